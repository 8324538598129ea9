from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from stepthree_backend.schemas import Body, Email, Name, Role, View

MIN_PASSWORD = 12
Secret = Annotated[str, StringConstraints(max_length=1024), Field(repr=False)]
NewPassword = Annotated[str, StringConstraints(min_length=MIN_PASSWORD, max_length=1024), Field(repr=False)]


class Setup(Body):
    token: Secret
    """From the link that the server prints while it has no account."""
    email: Email
    name: Name
    password: NewPassword


class SignIn(Body):
    email: Email
    password: Secret


class PasswordChange(Body):
    current_password: Secret
    password: NewPassword


class PasswordReset(Body):
    token: Secret
    password: NewPassword


class UserChange(Body):
    """What is left out stays as it is."""

    is_admin: bool | None = None
    is_active: bool | None = None


class NewToken(Body):
    name: Name
    days: int | None = Field(None, ge=1, le=3650)
    """How long it lasts; by default, until it is revoked."""


class TokenView(View):
    id: UUID
    name: str
    created_at: datetime
    expires_at: datetime | None
    last_used_at: datetime | None


class IssuedToken(TokenView):
    token: str = Field(repr=False)
    """Shown only this once. Send it as `Authorization: Bearer TOKEN`."""


class IssuedLink(View):
    id: UUID
    url: str = Field(repr=False)
    """Shown only this once. The server sends no mail: pass it on yourself."""
    token: str = Field(repr=False)
    expires_at: datetime


class AccountInvitation(Body):
    email: Email


class CaseInvitation(AccountInvitation):
    role: Role


class InvitationView(View):
    id: UUID
    email: str
    case_id: UUID | None
    role: Role | None
    created_at: datetime
    expires_at: datetime


class InvitationOffer(View):
    """What the holder of an invitation link is told before accepting it."""

    email: str
    invited_by: str
    case_id: UUID | None
    case_name: str | None
    role: Role | None
    has_account: bool


class Acceptance(Body):
    token: Secret
    password: Secret
    """The account's own where the invited address has one; otherwise a new one."""
    name: Name | None = None
    """Needed for a new account."""
