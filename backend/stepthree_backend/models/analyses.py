from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey, Text, UniqueConstraint, false
from sqlalchemy.orm import Mapped, mapped_column

from stepthree.records.findings import METHOD, Finding
from stepthree.records.settings import PointsSettings, Settings
from stepthree_backend.database import Base, RecordText, utc_now
from stepthree_backend.records import AnalysisState, Check, InputTables, TrainedPoint


class Analysis(Base):
    """Its settings and uploads never change, and a trigger refuses any update once it has finished."""

    __tablename__ = "analyses"
    __table_args__ = (UniqueConstraint("case_id", "number"),)

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"))
    number: Mapped[int]
    name: Mapped[str]
    simulated: Mapped[bool]
    created_by: Mapped[UUID] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    settings: Mapped[Settings | PointsSettings] = mapped_column(
        RecordText(Settings | PointsSettings), deferred=True, deferred_group="declared"
    )
    inputs: Mapped[InputTables] = mapped_column(
        RecordText(InputTables), deferred=True, deferred_group="declared"
    )
    check: Mapped[Check | None] = mapped_column(RecordText(Check), deferred=True, deferred_group="declared")

    state: Mapped[AnalysisState] = mapped_column(Text, default="queued")
    method: Mapped[int] = mapped_column(default=METHOD, server_default="1")
    """The method that it was, or is being, computed by."""
    error: Mapped[str | None]
    models_done: Mapped[int] = mapped_column(default=0)
    models_expected: Mapped[int] = mapped_column(default=0)
    prepared_sha256: Mapped[str | None]
    finding: Mapped[Finding | None] = mapped_column(Text)
    qualified: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the finding has qualifiers, so that no list shows it bare."""
    ended_at: Mapped[datetime | None]


class AnalysisPoint(Base):
    """One trained model. Numbered as they finish, so a reader who pages on misses none."""

    __tablename__ = "points"

    analysis_id: Mapped[UUID] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    point: Mapped[TrainedPoint] = mapped_column(RecordText(TrainedPoint))


class AnalysisFile(Base):
    """A result by its name, such as findings.json. A new kind of result needs no new column."""

    __tablename__ = "analysis_files"

    analysis_id: Mapped[UUID] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"), primary_key=True)
    name: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str]
