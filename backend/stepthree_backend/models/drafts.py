from datetime import datetime
from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from stepthree.records.base import Record
from stepthree_backend.database import Base, RecordText


class TypedForm(Record):
    pairs: tuple[tuple[str, str], ...]
    """Each field's name and value."""


class FormDraft(Base):
    """What one user has typed into one form. It is no part of the case's record, so it is not logged."""

    __tablename__ = "drafts"

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True)
    place: Mapped[str] = mapped_column(primary_key=True)
    case_id: Mapped[UUID | None] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), index=True)
    form: Mapped[TypedForm] = mapped_column(RecordText(TypedForm))
    saved_at: Mapped[datetime]
