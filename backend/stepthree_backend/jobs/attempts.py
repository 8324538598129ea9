"""One worker's attempt at one job. Each write after the claim checks the attempt's number."""

from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import ColumnElement, and_, select, update
from sqlalchemy.orm import Session

from stepthree.records.findings import METHOD
from stepthree_backend.database import shared_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.lifecycle import restart
from stepthree_backend.jobs.transitions import Transition
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import lock_case
from stepthree_backend.models.jobs import Job


@dataclass(frozen=True)
class Attempt:
    job_id: UUID
    case_id: UUID
    number: int

    @classmethod
    def at(cls, job: Job) -> "Attempt":
        return cls(job.id, job.case_id, job.attempt)

    def holds(self) -> ColumnElement[bool]:
        return and_(Job.id == self.job_id, Job.state == "running", Job.attempt == self.number)


def claim(deployment: Deployment, job_id: UUID, worker: str) -> Job | None:
    """None if the job is taken, done, stopped or gone, so a message that comes twice does no harm."""
    pending = and_(Job.id == job_id, Job.state == "pending")
    with deployment.transaction() as db:
        case_id = db.scalar(select(Job.case_id).where(pending))
        case = lock_case(db, case_id) if case_id else None
        if case is None:
            return None
        if earlier := db.scalar(select(Analysis).join(Job).where(pending, Analysis.method != METHOD)):
            restart(db, case, earlier)
            return None
        taken = {
            "state": "running",
            "attempt": Job.attempt + 1,
            "worker": worker,
            "heartbeat_at": shared_now(db),
        }
        job = db.scalar(update(Job).where(pending).values(taken).returning(Job))
        if job:
            queued = update(Analysis).where(Analysis.id == job.analysis_id, Analysis.state == "queued")
            db.execute(queued.values(state="running"))
        return job


def beat(db: Session, attempt: Attempt) -> bool:
    """False once the attempt should stop: it was cancelled, or given up for dead."""
    touch = update(Job).where(attempt.holds()).values(heartbeat_at=shared_now(db))
    return db.scalar(touch.returning(Job.id)) is not None


def settle(deployment: Deployment, attempt: Attempt, transition: Transition) -> bool:
    """Apply the transition if, and only if, the attempt still holds its job."""
    with deployment.transaction() as db:
        case = lock_case(db, attempt.case_id)
        job = db.scalar(select(Job).where(attempt.holds()))
        if case is None or job is None:
            return False
        transition(db, case, job)
        return True
