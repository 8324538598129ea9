"""Who is in a case, and invitations to it."""

from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree_backend.accounts import invitations
from stepthree_backend.accounts.schemas import CaseInvitation
from stepthree_backend.cases import members
from stepthree_backend.cases.schemas import RoleChange
from stepthree_backend.cases.service import get_case
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import EVERYTHING, go_to, render

router = APIRouter(prefix="/cases/{case_id}")


@router.get("/members")
def members_page(request: Request, actor: PageActor, case_id: UUID) -> Response:
    case = get_case(actor, case_id)
    invited = invitations.list_invitations(actor, case_id, EVERYTHING).items if case.role == "owner" else []
    everyone = members.list_members(actor, case_id, EVERYTHING).items
    return render(request, "cases/members.html", case=case, members=everyone, invitations=invited, link=None)


@router.post("/members/{user_id}")
def change_role(request: Request, actor: PageActor, case_id: UUID, user_id: UUID, fields: Posted) -> Response:
    try:
        members.change_role(actor, case_id, user_id, RoleChange.model_validate(fields.pick("role")))
    except REFUSALS as error:
        return come_back(request, _page(case_id), refused(error, fields, "members"))
    return go_to(_page(case_id))


@router.get("/members/{user_id}/remove")
def removal_page(request: Request, actor: PageActor, case_id: UUID, user_id: UUID) -> Response:
    member = members.get_removable(actor, case_id, user_id)
    return render(request, "cases/remove-member.html", case=get_case(actor, case_id), member=member)


@router.post("/members/{user_id}/remove")
def remove_member(
    request: Request, actor: PageActor, case_id: UUID, user_id: UUID, fields: Posted
) -> Response:
    try:
        members.remove_member(actor, case_id, user_id)
    except REFUSALS as error:
        return come_back(request, _page(case_id), refused(error, fields, "members"))
    return go_to("/" if user_id == actor.user.id else _page(case_id))


@router.post("/invitations")
def invite(request: Request, actor: PageActor, case_id: UUID, fields: Posted) -> Response:
    try:
        invitation = CaseInvitation.model_validate(fields.pick("email", "role"))
        link = invitations.invite_to_case(actor, case_id, invitation)
    except REFUSALS as error:
        return come_back(request, _page(case_id), refused(error, fields, "invite"))
    return come_back(request, _page(case_id), link=link, link_for=f"Invitation for {invitation.email}")


@router.post("/invitations/{invitation_id}/revoke")
def revoke_invitation(actor: PageActor, case_id: UUID, invitation_id: UUID) -> Response:
    invitations.revoke_invitation(actor, case_id, invitation_id)
    return go_to(_page(case_id))


def _page(case_id: UUID) -> str:
    return f"/cases/{case_id}/members"
