from uuid import UUID

from fastapi import APIRouter

from stepthree_backend.accounts import administration, credentials, invitations, service
from stepthree_backend.accounts.schemas import (
    Acceptance,
    AccountInvitation,
    InvitationView,
    IssuedLink,
    IssuedToken,
    NewToken,
    PasswordChange,
    PasswordReset,
    Setup,
    SignIn,
    TokenView,
    UserChange,
)
from stepthree_backend.actor import UserView
from stepthree_backend.paging import Page
from stepthree_backend.web.auth import ApiActor, ClientAddress, ThisDeployment
from stepthree_backend.web.routing import PagingQuery

router = APIRouter(tags=["accounts"])


@router.post("/auth/setup", status_code=201)
def complete_setup(deployment: ThisDeployment, setup: Setup) -> IssuedToken:
    """Create the first account. Like the other routes under /auth, it answers with a token for one day."""
    return credentials.open_api_sign_in(service.complete_setup(deployment, setup))


@router.post("/auth/sign-in", status_code=201)
def sign_in(deployment: ThisDeployment, address: ClientAddress, given: SignIn) -> IssuedToken:
    return credentials.open_api_sign_in(service.sign_in(deployment, given, address))


@router.post("/auth/accept-invitation", status_code=201)
def accept_invitation(deployment: ThisDeployment, address: ClientAddress, given: Acceptance) -> IssuedToken:
    return credentials.open_api_sign_in(invitations.accept_invitation(deployment, given, address))


@router.post("/auth/reset-password", status_code=201)
def reset_password(deployment: ThisDeployment, reset: PasswordReset) -> IssuedToken:
    """Set a new password with a reset link's token. Every earlier session and token ends."""
    return credentials.open_api_sign_in(service.reset_password(deployment, reset))


@router.get("/me")
def get_me(actor: ApiActor) -> UserView:
    return actor.user


@router.put("/me/password", status_code=204)
def change_password(actor: ApiActor, address: ClientAddress, change: PasswordChange) -> None:
    """Every other sign-in ends. Tokens that were made by name go on working."""
    service.change_password(actor, change, address)


@router.get("/tokens")
def list_tokens(actor: ApiActor, paging: PagingQuery) -> Page[TokenView]:
    return credentials.list_tokens(actor, paging)


@router.post("/tokens", status_code=201)
def create_token(actor: ApiActor, new: NewToken) -> IssuedToken:
    return credentials.create_token(actor, new)


@router.delete("/tokens/{token_id}", status_code=204)
def revoke_token(actor: ApiActor, token_id: UUID) -> None:
    credentials.revoke_token(actor, token_id)


@router.get("/users")
def list_users(actor: ApiActor, paging: PagingQuery) -> Page[UserView]:
    return administration.list_users(actor, paging)


@router.patch("/users/{user_id}")
def change_user(actor: ApiActor, user_id: UUID, change: UserChange) -> UserView:
    return administration.change_user(actor, user_id, change)


@router.post("/users/{user_id}/reset-link", status_code=201)
def issue_reset_link(actor: ApiActor, user_id: UUID) -> IssuedLink:
    return administration.issue_reset_link(actor, user_id)


@router.get("/invitations")
def list_account_invitations(actor: ApiActor, paging: PagingQuery) -> Page[InvitationView]:
    return invitations.list_invitations(actor, None, paging)


@router.post("/invitations", status_code=201)
def invite_to_account(actor: ApiActor, invitation: AccountInvitation) -> IssuedLink:
    """Invite someone to an account that is in no case yet."""
    return invitations.invite_to_account(actor, invitation)


@router.delete("/invitations/{invitation_id}", status_code=204)
def revoke_account_invitation(actor: ApiActor, invitation_id: UUID) -> None:
    invitations.revoke_invitation(actor, None, invitation_id)
