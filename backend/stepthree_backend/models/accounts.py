"""A password is stored as its argon2 hash, and a random secret as its SHA-256.

Only an authenticator's key is stored as it is, since checking a code needs it.
"""

from datetime import datetime
from typing import Literal
from uuid import UUID, uuid4

from sqlalchemy import ForeignKey, Text, false
from sqlalchemy.orm import Mapped, mapped_column

from stepthree_backend.database import Base, utc_now
from stepthree_backend.schemas import Proof, Role

CredentialKind = Literal["session", "token", "halfway"]
LinkKind = Literal["setup", "invitation", "reset"]


class User(Base):
    """Deactivated, never deleted, so that the logs go on naming a real account."""

    __tablename__ = "users"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    email: Mapped[str] = mapped_column(unique=True)
    name: Mapped[str]
    password_hash: Mapped[str | None]
    """None for an account that has only ever used single sign-on."""
    is_admin: Mapped[bool] = mapped_column(default=False)
    is_active: Mapped[bool] = mapped_column(default=True)
    created_at: Mapped[datetime] = mapped_column(default=utc_now)


class Credential(Base):
    """A browser's session, a script's token, or a sign-in that still needs its second factor.

    None is accepted in another's place.
    """

    __tablename__ = "credentials"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), index=True)
    kind: Mapped[CredentialKind] = mapped_column(Text)
    name: Mapped[str]
    is_sign_in: Mapped[bool] = mapped_column(default=False, server_default=false())
    """Whether the password was exchanged for it, so that it ends when the password changes."""
    proof: Mapped[Proof] = mapped_column(Text, default="password", server_default="password")
    """How the user signed in, so that the sign-in ends when an administrator requires more."""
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


class Authenticator(Base):
    """A user's second factor."""

    __tablename__ = "authenticators"

    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), primary_key=True)
    key: Mapped[str]
    is_confirmed: Mapped[bool] = mapped_column(default=False)
    """It counts only once the user has typed a code from it."""
    last_step: Mapped[int] = mapped_column(default=0)
    """The 30-second step of the last code that was accepted, so that no code works twice."""


class RecoveryCode(Base):
    __tablename__ = "recovery_codes"

    user_id: Mapped[UUID] = mapped_column(
        ForeignKey("authenticators.user_id", ondelete="CASCADE"), primary_key=True
    )
    secret_hash: Mapped[str] = mapped_column(primary_key=True)


class Identity(Base):
    """Who a user is to an OpenID Connect provider. Never an address, which it may not have checked."""

    __tablename__ = "identities"

    issuer: Mapped[str] = mapped_column(primary_key=True)
    subject: Mapped[str] = mapped_column(primary_key=True)
    user_id: Mapped[UUID] = mapped_column(ForeignKey("users.id"), unique=True)


class ProviderVisit(Base):
    """A browser that was sent to the provider, and what is to be done when it returns."""

    __tablename__ = "provider_visits"

    secret_hash: Mapped[str] = mapped_column(primary_key=True)
    credential_id: Mapped[UUID | None] = mapped_column(ForeignKey("credentials.id", ondelete="CASCADE"))
    """The session whose account is to be linked."""
    link_id: Mapped[UUID | None] = mapped_column(ForeignKey("links.id", ondelete="CASCADE"))
    """The invitation or the reset link that is to be used."""
    wanted: Mapped[str]
    """The page to go to afterwards."""
    expires_at: Mapped[datetime]


class SignInRule(Base):
    """What an administrator required of every sign-in. The latest row holds."""

    __tablename__ = "sign_in_rules"

    id: Mapped[UUID] = mapped_column(primary_key=True, default=uuid4)
    requires: Mapped[Proof] = mapped_column(Text)
    set_by: Mapped[str | None]
    """An email address, or None for whoever runs the server."""
    set_at: Mapped[datetime] = mapped_column(default=utc_now)
