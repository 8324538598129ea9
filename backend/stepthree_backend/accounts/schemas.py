from datetime import datetime
from typing import Annotated
from uuid import UUID

from pydantic import Field, StringConstraints

from stepthree_backend.actor import UserView
from stepthree_backend.cases.schemas import MemberView
from stepthree_backend.schemas import Body, Email, Name, Paragraphs, Proof, Role, View

MIN_PASSWORD = 12
Secret = Annotated[str, StringConstraints(max_length=1024), Field(repr=False)]
NewPassword = Annotated[str, StringConstraints(min_length=MIN_PASSWORD, max_length=1024), Field(repr=False)]


class Setup(Body):
    token: Secret
    """From the link that the server prints while it has no account."""
    email: Email
    name: Name
    password: NewPassword


class _WithCode(Body):
    code: str | None = Field(None, max_length=1024, repr=False)
    """From the authenticator app, or a recovery code. Needed where the account has a second factor."""


class SignIn(_WithCode):
    email: Email
    password: Secret


class CurrentPassword(Body):
    current_password: Secret


class PasswordChange(CurrentPassword):
    password: NewPassword


class PasswordReset(_WithCode):
    token: Secret
    password: NewPassword


class AccountView(UserView):
    has_password: bool
    has_second_factor: bool
    recovery_codes_left: int
    has_single_sign_on: bool


class NameChange(Body):
    name: Name


class Enrolment(View):
    key: str = Field(repr=False)
    """In base 32, for six digits every 30 seconds."""
    uri: str = Field(repr=False)
    """The same, as authenticator apps read it from a QR code."""


class Code(Body):
    code: Secret


class RecoveryCodes(View):
    codes: list[str] = Field(repr=False)
    """Shown only this once. Each stands in for a code once."""


class RuleChange(Body):
    requires: Proof
    """With `second_factor`, single sign-on is accepted too. With `single_sign_on`, no password is."""


class RuleView(View):
    requires: Proof
    set_by: str | None
    set_at: datetime | None
    has_single_sign_on: bool
    """Whether the server has a provider."""


class OwnerlessCase(View):
    """All that an administrator learns of it. Its name is not among that."""

    id: UUID
    created_at: datetime
    members: list[MemberView]
    open_to_outsiders: bool
    """Whether the new owner may be someone who is no member, which is so where it has no active editor."""


class Handover(Body):
    user_id: UUID
    reason: Paragraphs = ""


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


class Acceptance(_WithCode):
    token: Secret
    password: Secret
    """The account's own where the invited address has one; otherwise a new one."""
    name: Name | None = None
    """Needed for a new account."""
