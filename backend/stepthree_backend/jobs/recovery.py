"""Taking jobs back from workers that are gone."""

from datetime import timedelta

from sqlalchemy import ColumnElement, and_, delete, or_, select

from stepthree_backend.database import shared_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.attempts import Attempt, settle
from stepthree_backend.jobs.transitions import Transition, loss
from stepthree_backend.models.jobs import Job, Worker

READING_PATIENCE = 10
"""Some file readers hold the interpreter's lock from start to end, and so silence the heartbeat."""


def recover_stale(deployment: Deployment) -> int:
    patience = timedelta(seconds=deployment.config.stale_seconds)
    with deployment.transaction() as db:
        now = shared_now(db)
        db.execute(delete(Worker).where(Worker.heartbeat_at < now - patience))
    stale = or_(
        and_(Job.kind != "read", Job.heartbeat_at < now - patience),
        Job.heartbeat_at < now - READING_PATIENCE * patience,
    )
    return _take_back(deployment, stale, loss("stopped answering", deployment.config.max_attempts))


def retire_worker(deployment: Deployment, name: str, transition: Transition) -> None:
    """For a worker that is known to have ended, so that its job need not wait to go stale."""
    with deployment.transaction() as db:
        db.execute(delete(Worker).where(Worker.name == name))
    _take_back(deployment, Job.worker == name, transition)


def _take_back(deployment: Deployment, which: ColumnElement[bool], transition: Transition) -> int:
    with deployment.transaction() as db:
        attempts = [Attempt.at(job) for job in db.scalars(select(Job).where(Job.state == "running", which))]
    return sum(settle(deployment, attempt, transition) for attempt in attempts)
