from uuid import UUID

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from stepthree.records.filing import Filing
from stepthree_backend.database import Base, RecordText


class CaseFiling(Base):
    """Kept apart from the analyses, which cannot change: counsel goes on editing this after they finish."""

    __tablename__ = "filings"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    filing: Mapped[Filing] = mapped_column(RecordText(Filing))


class FilingVersion(Base):
    """Every filing that was saved, under the hash that the log gives it."""

    __tablename__ = "filing_versions"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    sha256: Mapped[str] = mapped_column(primary_key=True)
    text: Mapped[str]
    """As JSON, exactly as it was hashed."""


class FilingBase(Base):
    """The filing as a user last read or sent it. What their next save changes is measured from here."""

    __tablename__ = "filing_bases"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True)
    filing: Mapped[Filing] = mapped_column(RecordText(Filing))
