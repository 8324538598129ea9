"""Handing jobs to the queue, a few at a time, and again if the queue loses them."""

from datetime import timedelta
from typing import Protocol
from uuid import UUID

from sqlalchemy import func, select, update

from stepthree_backend.database import shared_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.workers import count_workers
from stepthree_backend.models.jobs import Job


class Queue(Protocol):
    def publish(self, job_id: UUID) -> None: ...

    def size(self) -> int: ...


def publish_due(deployment: Deployment, queue: Queue) -> None:
    """Keep as many of each analysis's jobs in the queue as there are workers, and no more.

    That is enough to keep every worker busy, and few enough that another analysis soon gets its turn.
    """
    place = func.row_number().over(
        partition_by=func.coalesce(Job.analysis_id, Job.dataset_id, Job.review_id),
        order_by=(Job.published_at.is_(None), Job.position),
    )
    waiting = select(Job.id, Job.published_at, place.label("place")).where(Job.state == "pending").subquery()
    with deployment.transaction() as db:
        window = max(count_workers(db, deployment.config), 1)
        due = select(waiting.c.id).where(waiting.c.place <= window, waiting.c.published_at.is_(None))
        job_ids = db.scalars(due.order_by(waiting.c.place)).all()

    for job_id in job_ids:
        mark = update(Job).where(Job.id == job_id, Job.state == "pending", Job.published_at.is_(None))
        with deployment.transaction() as db:
            won = db.scalar(mark.values(published_at=shared_now(db)).returning(Job.id))
        if won:
            queue.publish(job_id)


def republish_lost(deployment: Deployment, queue: Queue) -> int:
    """If the queue holds fewer messages than it was given, publish again all that are not fresh.

    Nothing tells which are missing, but a duplicate is harmless. While workers are merely busy or absent
    the count is right, so the queue does not grow.
    """
    published = select(Job.id, Job.published_at).where(Job.state == "pending", Job.published_at.is_not(None))
    with deployment.transaction() as db:
        jobs = db.execute(published).all()
        settled = shared_now(db) - timedelta(seconds=deployment.config.reconcile_seconds)
    old = [job_id for job_id, published_at in jobs if published_at and published_at < settled]
    if not old or queue.size() >= len(jobs):
        return 0
    for job_id in old:
        queue.publish(job_id)
        with deployment.transaction() as db:
            db.execute(
                update(Job)
                .where(Job.id == job_id, Job.published_at < settled)
                .values(published_at=shared_now(db))
            )
    return len(old)
