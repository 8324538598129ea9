"""No secret is stored: a password has its argon2 hash, and a random secret its SHA-256."""

from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey, Text, false
from sqlalchemy.orm import Mapped, mapped_column

from stepthree_backend.database import Base, utc_now
from stepthree_backend.schemas import Role

CredentialKind = Literal["session", "token"]
LinkKind = Literal["setup", "invitation", "reset"]


class User(Base):
    """Deactivated, never deleted, so that the logs go on naming a real account."""

    __tablename__ = "users"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    password_hash: Mapped[str]
    is_admin: Mapped[bool] = mapped_column(default=False)
    is_active: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class Credential(Base):
    """A browser's session or a script's token. Neither is accepted in the other's place."""

    __tablename__ = "credentials"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[CredentialKind] = mapped_column(Text)
    name: Mapped[str]
    is_sign_in: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the password was exchanged for it, so that it ends when the password changes."""
    secret_hash: Mapped[str] = mapped_column(unique=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    expires_at: Mapped[datetime | None]
    last_used_at: Mapped[datetime | None]


class Link(Base):
    """A link that works once. Using it deletes the row, and only one transaction can do that."""

    __tablename__ = "links"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    kind: Mapped[LinkKind] = mapped_column(Text)
    secret_hash: Mapped[str] = mapped_column(unique=True)
    email: Mapped[str | None]
    case_id: Mapped[UUID | None] = mapped_column(ForeignKey("cases.id", ondelete="CASCADE"), index=True)
    role: Mapped[Role | None] = mapped_column(Text)
    created_by: Mapped[UUID | None] = mapped_column(ForeignKey("users.id"))
    created_at: Mapped[datetime] = mapped_column(default=utc_now)
    expires_at: Mapped[datetime]


class SignInAttempt(Base):
    """A recent attempt that has not succeeded. In the database, so that a restart lifts no throttle."""

    __tablename__ = "sign_in_attempts"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    email_hash: Mapped[str] = mapped_column(index=True)
    """Hashed, since people do type their password into the wrong box."""
    address: Mapped[str] = mapped_column(index=True)
    at: Mapped[datetime] = mapped_column(default=utc_now)
