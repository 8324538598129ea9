"""Where one-use links lead: the first account, invitations and password resets.

A link's secret is in its fragment. The page that it opens posts the secret, and a cookie then carries it.
"""

import re
from datetime import timedelta
from typing import Annotated

from fastapi import APIRouter, Cookie, Request, Response

from stepthree_backend.accounts import invitations, service, single_sign_on
from stepthree_backend.accounts.links import link_path
from stepthree_backend.accounts.rules import get_rule
from stepthree_backend.accounts.schemas import Acceptance, PasswordReset, Setup
from stepthree_backend.models.accounts import LinkKind
from stepthree_backend.web.auth import ClientAddress, ThisDeployment, Visitor, set_secret_cookie
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.entering import enter
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import go_to, render

router = APIRouter()

LINK_COOKIE = "stepthree_link"
Token = Annotated[str, Cookie(alias=LINK_COOKIE)]


@router.get("/open/{kind}")
def opening_page(request: Request, kind: LinkKind) -> Response:
    return render(request, "accounts/open.html")


@router.post("/open/{kind}")
def open_link(deployment: ThisDeployment, kind: LinkKind, fields: Posted) -> Response:
    token = re.sub(r"[^\w-]", "", fields.text("token").rpartition("token=")[2], flags=re.ASCII)[:100]
    response = go_to(f"/{kind}")
    set_secret_cookie(deployment, response, LINK_COOKIE, token, timedelta(hours=1), f"/{kind}")
    return response


@router.get("/invitations/{token}")
def open_stored_invitation(token: str) -> Response:
    """This and the next are the links that release 0.1.0 issued, which may not have expired yet."""
    return go_to(link_path("invitation", token))


@router.get("/reset/{token}")
def open_stored_reset(token: str) -> Response:
    return go_to(link_path("reset", token))


@router.get("/setup")
def setup_page(request: Request, deployment: ThisDeployment, token: Token = "") -> Response:
    service.check_setup_link(deployment, token)
    return render(request, "accounts/setup.html", token=token)


@router.post("/setup")
def set_up(request: Request, deployment: ThisDeployment, fields: Posted) -> Response:
    service.check_setup_link(deployment, fields.text("token"))
    try:
        actor = service.complete_setup(deployment, Setup(**fields.pick("token", "email", "name", "password")))
    except REFUSALS as error:
        return come_back(request, "/setup", refused(error, fields))
    return enter(request, actor)


@router.get("/invitation")
def invitation_page(request: Request, deployment: ThisDeployment, _: Visitor, token: Token = "") -> Response:
    offer = invitations.read_invitation(deployment, token)
    return render(request, "accounts/invitation.html", offer=offer, token=token, rule=get_rule(deployment))


@router.post("/invitation")
def accept_invitation(
    request: Request, deployment: ThisDeployment, visitor: Visitor, address: ClientAddress, fields: Posted
) -> Response:
    case_id = invitations.read_invitation(deployment, fields.text("token")).case_id
    try:
        acceptance = Acceptance(**fields.pick("token", "password"), name=fields.text("name") or None)
        actor = invitations.accept_invitation(deployment, acceptance, address, signed_in=visitor)
    except REFUSALS as error:
        return come_back(request, "/invitation", refused(error, fields))
    return enter(request, actor, f"/cases/{case_id}" if case_id else "/")


@router.get("/reset")
def reset_page(request: Request, deployment: ThisDeployment, token: Token = "") -> Response:
    holder = service.check_reset_link(deployment, token)
    rule, may_link = get_rule(deployment), single_sign_on.offers_tie_by_reset(deployment, holder.id)
    return render(request, "accounts/reset.html", holder=holder, token=token, rule=rule, may_link=may_link)


@router.post("/reset")
def reset_password(request: Request, deployment: ThisDeployment, fields: Posted) -> Response:
    service.check_reset_link(deployment, fields.text("token"))
    try:
        actor = service.reset_password(deployment, PasswordReset(**fields.pick("token", "password")))
    except REFUSALS as error:
        return come_back(request, "/reset", refused(error, fields))
    return enter(request, actor)
