from uuid import UUID

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from stepthree_backend.database import Base


class StoredFile(Base):
    """One file that must exist at `files/<case>/<sha256>`: the list that backups and checks go by."""

    __tablename__ = "files"

    case_id: Mapped[UUID] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), primary_key=True)
    sha256: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)
