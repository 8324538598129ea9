"""Handing jobs to the queues, one for each idle worker, and again if they do not reach one."""

from datetime import timedelta
from typing import Protocol, get_args
from uuid import UUID

from sqlalchemy import update

from stepthree_backend.database import shared_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.turns import Line
from stepthree_backend.models.jobs import Job, Lane


class Queue(Protocol):
    def publish(self, job_id: UUID, lane: Lane) -> None: ...

    def size(self, lane: Lane) -> int: ...


def publish_due(deployment: Deployment, queue: Queue) -> None:
    """The rest wait in the database, where a job that comes later can still go before them."""
    with deployment.transaction() as db:
        line = Line.now(db, deployment.config)
    for job_id, lane in line.due():
        mark = update(Job).where(Job.id == job_id, Job.state == "pending", Job.published_at.is_(None))
        with deployment.transaction() as db:
            won = db.scalar(mark.values(published_at=shared_now(db), lane=lane).returning(Job.id))
        if won:
            queue.publish(job_id, lane)


def recall_lost(deployment: Deployment, queue: Queue) -> int:
    """Put back in line what a lane was given a while ago, if its queue holds less, or its workers are gone.

    Nothing tells which messages are missing, but a duplicate is harmless. While a worker is merely slow to
    ask the count is right, so the queue does not grow.
    """
    with deployment.transaction() as db:
        line = Line.now(db, deployment.config)
        settled = shared_now(db) - timedelta(seconds=deployment.config.reconcile_seconds)
    lost: list[UUID] = []
    for lane in get_args(Lane):
        published = [job for job in line.jobs if job.lane == lane and job.published_at and not job.is_running]
        old = [job.id for job in published if job.published_at and job.published_at < settled]
        if old and (line.room()[lane] < 0 or queue.size(lane) < len(published)):
            lost += old
    if lost:
        with deployment.transaction() as db:
            unclaimed = update(Job).where(
                Job.id.in_(lost), Job.state == "pending", Job.published_at < settled
            )
            db.execute(unclaimed.values(published_at=None))
    return len(lost)
