from typing import Annotated
from uuid import UUID

from fastapi import APIRouter, Query

from stepthree_backend.accounts import invitations
from stepthree_backend.accounts.schemas import CaseInvitation, InvitationView, IssuedLink
from stepthree_backend.cases import listing, members, service
from stepthree_backend.cases.schemas import (
    CaseChange,
    CaseView,
    MemberView,
    NewCase,
    RoleChange,
)
from stepthree_backend.paging import Page
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery

router = APIRouter(tags=["cases"])


@router.get("/cases")
def list_cases(actor: ApiActor, query: Annotated[listing.CaseQuery, Query()]) -> Page[listing.ListedCase]:
    """The caller's cases, each with its latest finding."""
    return listing.list_cases(actor, query)


@router.post("/cases", status_code=201)
def create_case(actor: ApiActor, new: NewCase) -> CaseView:
    return service.create_case(actor, new)


@router.get("/cases/{case_id}")
def get_case(actor: ApiActor, case_id: UUID) -> CaseView:
    return service.get_case(actor, case_id)


@router.patch("/cases/{case_id}")
def change_case(actor: ApiActor, case_id: UUID, change: CaseChange) -> CaseView:
    return service.change_case(actor, case_id, change)


@router.get("/cases/{case_id}/members")
def list_members(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[MemberView]:
    return members.list_members(actor, case_id, paging)


@router.patch("/cases/{case_id}/members/{user_id}")
def change_role(actor: ApiActor, case_id: UUID, user_id: UUID, change: RoleChange) -> MemberView:
    return members.change_role(actor, case_id, user_id, change)


@router.delete("/cases/{case_id}/members/{user_id}", status_code=204)
def remove_member(actor: ApiActor, case_id: UUID, user_id: UUID) -> None:
    """An owner may remove anyone, and anyone may leave."""
    members.remove_member(actor, case_id, user_id)


@router.get("/cases/{case_id}/invitations")
def list_case_invitations(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[InvitationView]:
    return invitations.list_invitations(actor, case_id, paging)


@router.post("/cases/{case_id}/invitations", status_code=201)
def invite_to_case(actor: ApiActor, case_id: UUID, invitation: CaseInvitation) -> IssuedLink:
    return invitations.invite_to_case(actor, case_id, invitation)


@router.delete("/cases/{case_id}/invitations/{invitation_id}", status_code=204)
def revoke_case_invitation(actor: ApiActor, case_id: UUID, invitation_id: UUID) -> None:
    invitations.revoke_invitation(actor, case_id, invitation_id)
