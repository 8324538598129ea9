from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import BigInteger, ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from stepthree.records.reading import Preview, ReadOptions
from stepthree_backend.database import Base, RecordText, utc_now
from stepthree_backend.models.accounts import User
from stepthree_backend.records import DatasetState

READER = 2
"""Raise it when a release reads some file otherwise. Each upload is then read again before its next use."""


class Dataset(Base):
    """An upload, which never changes, and its latest reading, which may.

    An analysis copies the reading that it was made from, and no file is ever overwritten.
    """

    __tablename__ = "datasets"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), index=True)
    name: Mapped[str]
    sha256: Mapped[str]
    size: Mapped[int] = mapped_column(BigInteger)
    simulated: Mapped[bool] = mapped_column(default=False)
    created_by: Mapped[UUID] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)

    options: Mapped[ReadOptions] = mapped_column(RecordText(ReadOptions))
    state: Mapped[DatasetState] = mapped_column(Text, default="reading")
    error: Mapped[str | None]
    rows: Mapped[int | None] = mapped_column(BigInteger)
    preview: Mapped[Preview | None] = mapped_column(RecordText(Preview), deferred=True)
    table_sha256: Mapped[str | None]
    """The table as it was read, in Parquet."""
    reader: Mapped[int] = mapped_column(default=READER, server_default="1")
    """The reader that made the latest reading."""
    uploader: Mapped[User] = relationship()

    @property
    def uploaded_by(self) -> str:
        return self.uploader.name

    @property
    def sheet(self) -> str | None:
        return self.options.sheet
