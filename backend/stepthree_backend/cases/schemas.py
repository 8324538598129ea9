from datetime import datetime
from uuid import UUID

from stepthree_backend.schemas import Body, Name, Paragraphs, Role, View


class NewCase(Body):
    name: Name
    description: Paragraphs = ""


class CaseChange(Body):
    """What is left out stays as it is."""

    name: Name | None = None
    description: Paragraphs | None = None


class CaseView(View):
    id: UUID
    name: str
    description: str
    simulated: bool
    """Whether it began as the example, on simulated data."""
    on_hold: bool
    created_at: datetime
    role: Role
    """The caller's own."""


class MemberView(View):
    user_id: UUID
    email: str
    name: str
    is_active: bool
    role: Role


class RoleChange(Body):
    role: Role


class Reason(Body):
    reason: Paragraphs = ""


class Hold(Reason):
    on_hold: bool
    """A case on hold cannot be destroyed. Work on it goes on."""


class DestructionOrder(Reason):
    name: Name
    """The case's name, typed again."""
    require_copy: bool = False
    """Refuse unless the last thing done in the case was your own download of its log."""
