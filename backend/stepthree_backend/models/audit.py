from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from stepthree_backend.database import Base


class LogEntry(Base):
    """A trigger refuses every update, and every delete but the destruction of the whole case."""

    __tablename__ = "log_entries"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    text: Mapped[str]
    """The entry as JSON, exactly as it was hashed, so no later change of format can break the chain."""
    hash: Mapped[str]
