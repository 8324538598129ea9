from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey, Text, update
from sqlalchemy.orm import Mapped, Session, mapped_column

from stepthree_backend.database import Base, RecordText, utc_now
from stepthree_backend.records import DestructionRecord
from stepthree_backend.schemas import Role

EMPTY_LOG = "0" * 64


class Case(Base):
    """Everything in a case cascades from this row, and nothing in it can be deleted alone."""

    __tablename__ = "cases"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    name: Mapped[str]
    description: Mapped[str] = mapped_column(default="")
    simulated: Mapped[bool] = mapped_column(default=False)
    on_hold: Mapped[bool] = mapped_column(default=False)
    """Whether any of its holds is in force."""
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    log_length: Mapped[int] = mapped_column(default=0)
    log_head: Mapped[str] = mapped_column(default=EMPTY_LOG)
    """The hash of the last entry. Without it, a log cut short would still be a sound chain."""


class Member(Base):
    __tablename__ = "members"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    role: Mapped[Role] = mapped_column(Text)


class CaseHold(Base):
    """One duty to preserve the case. Each is released by itself, and stays on record."""

    __tablename__ = "holds"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), index=True)
    reason: Mapped[str]
    placed_by: Mapped[str]
    placed_at: Mapped[datetime] = mapped_column(default=utc_now)
    release_reason: Mapped[str | None]
    released_by: Mapped[str | None]
    released_at: Mapped[datetime | None]


class Destruction(Base):
    """All that is left of a destroyed case: one copy of the record for each of its owners."""

    __tablename__ = "destructions"

    case_id: Mapped[UUID] = mapped_column(primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True, index=True)
    destroyed_at: Mapped[datetime]
    record: Mapped[DestructionRecord] = mapped_column(RecordText(DestructionRecord))


def lock_case(db: Session, case_id: UUID) -> Case | None:
    """Wait for every other change to the case, and read it afresh. None if it has been destroyed.

    Every transaction that changes anything in a case begins so. It is an UPDATE because SQLite has no
    SELECT FOR UPDATE.
    """
    touch = update(Case).where(Case.id == case_id).values(log_length=Case.log_length).returning(Case)
    return db.scalar(touch, execution_options={"populate_existing": True, "synchronize_session": False})
