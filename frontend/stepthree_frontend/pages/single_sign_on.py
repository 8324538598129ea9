"""To the OpenID Connect provider, and back."""

from typing import Annotated

from fastapi import APIRouter, Cookie, Request, Response

from stepthree_backend.accounts import invitations, provider, service, single_sign_on
from stepthree_backend.deployment import Deployment
from stepthree_backend.web.auth import ClientAddress, PageActor, ThisDeployment, set_secret_cookie
from stepthree_backend.web.errors import REFUSALS, explain
from stepthree_frontend.entering import enter, local
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import go_to, render

router = APIRouter()

VISIT_COOKIE = "stepthree_visit"
Secret = Annotated[str, Cookie(alias=VISIT_COOKIE)]


@router.post("/sso")
def sign_in(deployment: ThisDeployment, fields: Posted) -> Response:
    return _set_out(deployment, single_sign_on.begin_visit(deployment, local(fields.text("next"))))


@router.post("/sso/invitation")
def accept_invitation(deployment: ThisDeployment, fields: Posted) -> Response:
    token = fields.text("token")
    case_id = invitations.read_invitation(deployment, token).case_id
    wanted = f"/cases/{case_id}" if case_id else "/"
    return _set_out(deployment, single_sign_on.begin_visit(deployment, wanted, link=("invitation", token)))


@router.post("/sso/reset")
def link_by_reset(deployment: ThisDeployment, fields: Posted) -> Response:
    secret = single_sign_on.begin_visit(deployment, "/", link=("reset", fields.text("token")))
    return _set_out(deployment, secret)


@router.post("/account/single-sign-on")
def link_own_account(request: Request, actor: PageActor, address: ClientAddress, fields: Posted) -> Response:
    try:
        service.confirm_password(actor, fields.text("sign_on_password"), address)
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "sign-on"))
    secret = single_sign_on.begin_visit(actor.deployment, "/account", session=actor.credential_id)
    return _set_out(actor.deployment, secret)


@router.post("/account/single-sign-on/remove")
def unlink_own_account(
    request: Request, actor: PageActor, address: ClientAddress, fields: Posted
) -> Response:
    try:
        service.confirm_password(actor, fields.text("sign_on_password"), address)
        single_sign_on.untie(actor)
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "sign-on"))
    return go_to("/account")


@router.get("/sso/leave")
def leave(request: Request, deployment: ThisDeployment, secret: Secret = "") -> Response:
    """A page, since the Content Security Policy lets no form be redirected to another site."""
    if not secret:
        return go_to("/login")
    onward = provider.authorization_url(deployment.config, secret)
    response = render(request, "accounts/leaving.html", onward=onward)
    response.headers["Refresh"] = f"0; url={onward}"
    return response


@router.get(provider.RETURN_PATH)
def come_home(
    request: Request, deployment: ThisDeployment, secret: Secret = "", state: str = "", code: str = ""
) -> Response:
    try:
        actor, wanted = single_sign_on.end_visit(deployment, secret, state, code)
    except REFUSALS as error:  # Onward, so that a reload does not bring the provider's code again.
        status, problem = explain(error)
        return come_back(request, "/problem", problem=problem, status=status, back=None)
    response = enter(request, actor, wanted)
    response.delete_cookie(VISIT_COOKIE, path="/sso")
    return response


def _set_out(deployment: Deployment, secret: str) -> Response:
    response = go_to("/sso/leave")
    set_secret_cookie(deployment, response, VISIT_COOKIE, secret, single_sign_on.VISIT_LASTS, "/sso")
    return response
