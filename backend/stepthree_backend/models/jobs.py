from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from stepthree.records.units import Unit, UnitResult
from stepthree_backend.database import Base, RecordText
from stepthree_backend.records import JobKind, JobState

Lane = Literal["cores", "gpu", "spare"]
"""A kind of worker, with a queue of its own. Spare ones run on the cores while long work holds the others."""


class Job(Base):
    """One step of a dataset, a review or an analysis. An analysis's `train` jobs are its stored plan."""

    __tablename__ = "jobs"
    __table_args__ = (UniqueConstraint("analysis_id", "kind", "key"),)

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), index=True)
    dataset_id: Mapped[UUID | None] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), index=True)
    analysis_id: Mapped[UUID | None] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"))
    review_id: Mapped[UUID | None] = mapped_column(ForeignKey("reviews.id", ondelete="CASCADE"), index=True)
    kind: Mapped[JobKind] = mapped_column(Text)
    key: Mapped[str]
    position: Mapped[int] = mapped_column(default=0)
    """Its place in the analysis. Jobs are published, and results handed to the core, in this order."""
    unit: Mapped[Unit | None] = mapped_column(RecordText(Unit))
    is_network: Mapped[bool] = mapped_column(default=False, server_default=false())
    work: Mapped[float] = mapped_column(default=0, server_default="0")
    """Estimated seconds of one core. Each job of an analysis has those of the whole."""

    state: Mapped[JobState] = mapped_column(Text, default="pending", index=True)
    published_at: Mapped[datetime | None]
    lane: Mapped[Lane | None] = mapped_column(Text)
    """Where it was last published."""
    attempt: Mapped[int] = mapped_column(default=0)
    """Raised by each claim and never reset, so a worker that was given up for dead can write nothing."""
    lost: Mapped[int] = mapped_column(default=0)
    """Claimed attempts whose worker died. Only these count toward the cap."""
    worker: Mapped[str | None]
    heartbeat_at: Mapped[datetime | None]

    result: Mapped[UnitResult | None] = mapped_column(RecordText(UnitResult))
    file_sha256: Mapped[str | None]


class Worker(Base):
    """One worker process, for as long as its heart beats."""

    __tablename__ = "workers"

    name: Mapped[str] = mapped_column(primary_key=True)
    device: Mapped[str]
    lane: Mapped[Lane] = mapped_column(Text, server_default="cores")
    heartbeat_at: Mapped[datetime]
