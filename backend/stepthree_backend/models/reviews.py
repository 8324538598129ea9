from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from stepthree.records.review import Survey
from stepthree.records.settings import Settings
from stepthree.records.values import ValuesQuestion
from stepthree_backend.database import Base, RecordText, utc_now
from stepthree_backend.records import InputTables


class KeptReview(Base):
    """What a review read from some tables' rows. It can be read again, so it is kept only for a time."""

    __tablename__ = "reviews"
    __table_args__ = (UniqueConstraint("case_id", "key"),)

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"))
    key: Mapped[str]
    """A hash of all that the result depends on, the release included."""
    settings: Mapped[Settings] = mapped_column(RecordText(Settings))
    inputs: Mapped[InputTables] = mapped_column(RecordText(InputTables))
    simulated: Mapped[bool]
    asked_at: Mapped[datetime] = mapped_column(default=utc_now)

    result: Mapped[Survey | None] = mapped_column(RecordText(Survey))
    error: Mapped[str | None]
    is_bad_input: Mapped[bool] = mapped_column(default=False)
    """Whether the error is a refusal of the tables or the settings."""
    question: Mapped[ValuesQuestion | None] = mapped_column(RecordText(ValuesQuestion))
    """Where the refusal is a question. The error is then its remedy."""


class ReviewedReading(Base):
    """How a table stood when a user last saw its review, so that their start runs on no other rows."""

    __tablename__ = "reviewed_readings"

    dataset_id: Mapped[UUID] = mapped_column(ForeignKey("datasets.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True)
    fingerprint: Mapped[str]
