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
