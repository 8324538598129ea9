"""Whose turn it is, and on which kind of worker.

Reading and reviews go first. Then users take turns, those with the fewest jobs under way first. Short
analyses go before long ones, and one user's long ones run in the order in which they were started.
"""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import UTC, datetime
from typing import NamedTuple, Self
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree_backend.config import Config
from stepthree_backend.jobs.workers import stale_before
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.jobs import Job, Lane, Worker

LONG_SECONDS = 30
"""Of one core. Anything less is short."""
_NEVER = datetime.min.replace(tzinfo=UTC)
_IS_OPEN = Job.state.in_(("pending", "running"))


class OpenJob(NamedTuple):
    id: UUID
    analysis_id: UUID | None
    user_id: UUID | None
    work: float
    is_network: bool
    is_running: bool
    worker: str | None
    published_at: datetime | None
    lane: Lane | None

    @property
    def is_long(self) -> bool:
        return self.work >= LONG_SECONDS

    @property
    def is_under_way(self) -> bool:
        return self.is_running or self.published_at is not None


@dataclass(frozen=True)
class Line:
    """The unfinished jobs, the oldest analysis's first, and the live workers, at one moment."""

    jobs: list[OpenJob]
    workers: dict[str, Lane]
    last_turns: dict[UUID | None, datetime | None]

    @classmethod
    def now(cls, db: Session, config: Config) -> Self:
        asks = (Job.id, Job.analysis_id, Analysis.created_by, Job.work, Job.is_network)
        stands = (Job.state == "running", Job.worker, Job.published_at, Job.lane)
        jobs = select(*asks, *stands).select_from(Job).outerjoin(Analysis).where(_IS_OPEN)
        workers = select(Worker.name, Worker.lane).where(Worker.heartbeat_at > stale_before(db, config))
        turns = select(Analysis.created_by, func.max(Job.heartbeat_at)).join(Job)
        turns = turns.where(Analysis.id.in_(select(Job.analysis_id).where(_IS_OPEN).correlate(None)))
        return cls(
            [OpenJob(*row) for row in db.execute(jobs.order_by(Analysis.created_at, Job.position))],
            dict(db.execute(workers).all()),
            dict(db.execute(turns.group_by(Analysis.created_by)).all()),
        )

    def waiting(self) -> list[OpenJob]:
        """In the order of their turns."""
        held = Counter(job.user_id for job in self.jobs if job.is_under_way)
        turns = {}
        for job in sorted(self.jobs, key=_length):
            if not job.is_under_way:
                ahead = held[job.user_id] if job.analysis_id else -1
                turns[job] = ahead, _length(job), self.last_turns.get(job.user_id) or _NEVER
                held[job.user_id] += 1
        return sorted(turns, key=turns.__getitem__)

    def room(self) -> Counter[Lane]:
        """The idle workers of each lane, less the jobs that were published for them."""
        busy = {job.worker for job in self.jobs if job.is_running}
        room = Counter(lane for name, lane in self.workers.items() if name not in busy)
        room.subtract(job.lane for job in self.jobs if job.lane and job.published_at and not job.is_running)
        return room

    def due(self) -> Iterator[tuple[UUID, Lane]]:
        """A job for each idle worker.

        With spare workers, a user's short analyses get no more workers in all than they would get alone.
        """
        room, lanes = self.room(), Counter(self.workers.values())
        regular = max(1, lanes["cores"] + lanes["gpu"])
        short = Counter(job.user_id for job in self.jobs if job.is_under_way and not job.is_long)
        spares: tuple[Lane, ...] = ("spare",) if any(job.is_long for job in self.jobs) else ()
        usual: Lane = "cores" if lanes["cores"] else "gpu"
        for job in self.waiting():
            if job.analysis_id and not job.is_long and short[job.user_id] >= regular:
                continue
            fitting = (usual,) if job.is_long else (*spares, usual)
            # A network waits for a GPU even beside idle cores, or its weights would depend on the load.
            if job.is_network and lanes["gpu"]:
                fitting = ("gpu",)
            if lane := next((lane for lane in fitting if room[lane] > 0), None):
                room[lane] -= 1
                short[job.user_id] += not job.is_long
                yield job.id, lane

    def place(self, analysis_id: UUID) -> int | None:
        """From 1, among the analyses that no worker is on. None for any other."""
        served = {job.analysis_id for job in self.jobs if job.is_under_way} | {None}
        waiting = [*dict.fromkeys(job.analysis_id for job in self.waiting() if job.analysis_id not in served)]
        return waiting.index(analysis_id) + 1 if analysis_id in waiting else None


def has_long_work(db: Session) -> bool:
    return db.scalar(select(Job.id).where(_IS_OPEN, Job.work >= LONG_SECONDS).limit(1)) is not None


def _length(job: OpenJob) -> float:
    return min(job.work, LONG_SECONDS)
