"""The first argument of every service that acts for someone."""

from dataclasses import dataclass
from datetime import datetime
from uuid import UUID

from stepthree_backend.deployment import Deployment
from stepthree_backend.schemas import Proof, View


class UserView(View):
    id: UUID
    email: str
    name: str
    is_admin: bool
    """Administrators manage accounts. That gives them no view of any case."""
    is_active: bool
    created_at: datetime


@dataclass(frozen=True)
class Actor:
    deployment: Deployment
    user: UserView
    credential_id: UUID | None = None
    """The session or token that the request came with."""
    proof: Proof = "password"
    """What the user has shown in signing in."""
