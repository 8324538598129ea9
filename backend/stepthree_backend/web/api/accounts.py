from uuid import UUID

from fastapi import APIRouter

from stepthree_backend.accounts import administration, credentials, handover, invitations, profile, service
from stepthree_backend.accounts.schemas import (
    AccountInvitation,
    AccountView,
    Handover,
    InvitationView,
    IssuedLink,
    IssuedToken,
    NameChange,
    NewToken,
    OwnerlessCase,
    PasswordChange,
    TokenView,
    UserChange,
)
from stepthree_backend.paging import Page
from stepthree_backend.web.auth import ApiActor, ClientAddress
from stepthree_backend.web.routing import PagingQuery

router = APIRouter(tags=["accounts"])


@router.get("/me")
def get_me(actor: ApiActor) -> AccountView:
    return profile.get_account(actor)


@router.patch("/me")
def change_name(actor: ApiActor, change: NameChange) -> AccountView:
    return profile.change_name(actor, change)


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
def list_users(actor: ApiActor, paging: PagingQuery) -> Page[AccountView]:
    return administration.list_users(actor, paging)


@router.patch("/users/{user_id}")
def change_user(actor: ApiActor, user_id: UUID, change: UserChange) -> AccountView:
    """Deactivating may leave cases without an owner: see /ownerless-cases."""
    return administration.change_user(actor, user_id, change)


@router.post("/users/{user_id}/reset-link", status_code=201)
def issue_reset_link(actor: ApiActor, user_id: UUID) -> IssuedLink:
    return administration.issue_reset_link(actor, user_id)


@router.get("/ownerless-cases")
def list_ownerless_cases(actor: ApiActor, paging: PagingQuery) -> Page[OwnerlessCase]:
    """The cases whose every owner is deactivated."""
    return handover.list_ownerless(actor, paging)


@router.post("/ownerless-cases/{ownerless_id}/owner", status_code=204)
def hand_over_case(actor: ApiActor, ownerless_id: UUID, given: Handover) -> None:
    """The case's log records it."""
    handover.hand_over(actor, ownerless_id, given)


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
