from datetime import datetime
from uuid import UUID, uuid4

from sqlalchemy import BigInteger, ForeignKey, UniqueConstraint
from sqlalchemy.orm import Mapped, mapped_column

from stepthree.records.base import Record
from stepthree.records.filing import Filing, OtherAnalysis
from stepthree_backend.database import Base, RecordText, utc_now


class ReportContext(Record):
    """What a report says besides its findings."""

    title: str
    filing: Filing
    others: tuple[OtherAnalysis, ...]


class CaseFiling(Base):
    """Kept apart from the analyses, which cannot change: counsel goes on editing this after they finish."""

    __tablename__ = "filings"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    filing: Mapped[Filing] = mapped_column(RecordText(Filing))
    saved_at: Mapped[datetime | None]


class AnalysisFiling(Base):
    """The fields of the filing that belong to one analysis. The first's may be saved before it starts."""

    __tablename__ = "analysis_filings"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    number: Mapped[int] = mapped_column(primary_key=True, autoincrement=False)
    filing: Mapped[Filing] = mapped_column(RecordText(Filing))


class FilingVersion(Base):
    """Every filing that was saved or opened for editing, under the hash that the log gives it."""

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


class IssuedReport(Base):
    """A trigger refuses every update, and every delete but the destruction of the whole case."""

    __tablename__ = "issued_reports"
    __table_args__ = (UniqueConstraint("case_id", "number"),)

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"))
    analysis_id: Mapped[UUID] = mapped_column(ForeignKey("analyses.id", ondelete="CASCADE"), index=True)
    number: Mapped[int]
    issued_at: Mapped[datetime] = mapped_column(default=utc_now)
    issued_by: Mapped[str]
    basis: Mapped[str]
    """A hash of its context as it stood, before the report was numbered and dated."""
    context: Mapped[ReportContext] = mapped_column(RecordText(ReportContext))
    pages: Mapped[int]
    bates_prefix: Mapped[str]
    bates_end: Mapped[int | None] = mapped_column(BigInteger)
    """The number after its last page's."""


class IssuedFile(Base):
    __tablename__ = "issued_files"

    report_id: Mapped[UUID] = mapped_column(
        ForeignKey("issued_reports.id", ondelete="CASCADE"), primary_key=True
    )
    name: Mapped[str] = mapped_column(primary_key=True)
    sha256: Mapped[str]
