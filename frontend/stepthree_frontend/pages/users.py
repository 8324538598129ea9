"""The administrators' page."""

from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree_backend.accounts import administration, handover, invitations
from stepthree_backend.accounts.rules import get_rule
from stepthree_backend.accounts.schemas import AccountInvitation, Handover, RuleChange, UserChange
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import EVERYTHING, ThisPage, go_to, render

router = APIRouter(prefix="/users")


@router.get("")
def users_page(request: Request, actor: PageActor, paging: ThisPage) -> Response:
    ownerless = handover.list_ownerless(actor, EVERYTHING).items
    return render(
        request,
        "accounts/users.html",
        users=administration.list_users(actor, paging),
        invitations=invitations.list_invitations(actor, None, EVERYTHING).items,
        ownerless=ownerless,
        everyone=administration.list_users(actor, EVERYTHING).items if ownerless else (),
        rule=get_rule(actor.deployment),
        link=None,
    )


@router.post("/invitations")
def invite(request: Request, actor: PageActor, fields: Posted) -> Response:
    try:
        link = invitations.invite_to_account(actor, AccountInvitation(email=fields.text("email")))
    except REFUSALS as error:
        return come_back(request, "/users", refused(error, fields, "invite"))
    return come_back(request, "/users", link=link, link_for=f"Invitation for {fields.text('email')}")


@router.post("/invitations/{invitation_id}/revoke")
def revoke_invitation(actor: PageActor, invitation_id: UUID) -> Response:
    invitations.revoke_invitation(actor, None, invitation_id)
    return go_to("/users")


@router.post("/rule")
def change_rule(request: Request, actor: PageActor, fields: Posted) -> Response:
    administration.require_admin(actor)
    try:
        administration.change_rule(actor, RuleChange.model_validate(fields.pick("requires")))
    except REFUSALS as error:
        return come_back(request, "/users", refused(error, fields, "rule"))
    return go_to("/users")


@router.post("/ownerless/{ownerless_id}")
def hand_over(request: Request, actor: PageActor, ownerless_id: UUID, fields: Posted) -> Response:
    administration.require_admin(actor)
    try:
        handover.hand_over(actor, ownerless_id, Handover.model_validate(fields.pick("user_id", "reason")))
    except REFUSALS as error:
        return come_back(request, "/users", refused(error, fields, "users"))
    return go_to("/users")


@router.post("/{user_id}")
def change_user(request: Request, actor: PageActor, user_id: UUID, fields: Posted) -> Response:
    try:
        changed = administration.change_user(actor, user_id, UserChange.model_validate(dict(fields.pairs)))
    except REFUSALS as error:
        return come_back(request, "/users", refused(error, fields, "users"))
    return go_to("/" if changed.id == actor.user.id else "/users")


@router.get("/{user_id}/deactivate")
def deactivation_page(request: Request, actor: PageActor, user_id: UUID) -> Response:
    person, owned_alone = administration.get_user(actor, user_id), handover.count_owned_alone(actor, user_id)
    return render(request, "accounts/deactivate.html", person=person, owned_alone=owned_alone)


@router.get("/{user_id}/remove-second-factor")
def second_factor_page(request: Request, actor: PageActor, user_id: UUID) -> Response:
    return render(request, "accounts/remove-factor.html", person=administration.get_user(actor, user_id))


@router.post("/{user_id}/remove-second-factor")
def remove_second_factor(actor: PageActor, user_id: UUID) -> Response:
    administration.remove_second_factor_of(actor, user_id)
    return go_to("/users")


@router.post("/{user_id}/reset-link")
def issue_reset_link(request: Request, actor: PageActor, user_id: UUID, fields: Posted) -> Response:
    try:
        link = administration.issue_reset_link(actor, user_id)
    except REFUSALS as error:
        return come_back(request, "/users", refused(error, fields, "users"))
    return come_back(request, "/users", link=link, link_for=f"Reset link for {fields.text('account')}")
