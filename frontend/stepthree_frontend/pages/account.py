"""A user's own name, password and API tokens."""

from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree_backend.accounts import credentials, profile, service
from stepthree_backend.accounts.rules import get_rule
from stepthree_backend.accounts.schemas import NameChange, NewToken, PasswordChange
from stepthree_backend.web.auth import ClientAddress, PageActor, begin_session
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import EVERYTHING, go_to, render

router = APIRouter(prefix="/account")


@router.get("")
def account_page(request: Request, actor: PageActor) -> Response:
    return render(
        request,
        "accounts/account.html",
        account=profile.get_account(actor),
        rule=get_rule(actor.deployment),
        tokens=credentials.list_tokens(actor, EVERYTHING).items,
        issued=None,
        changed=False,
    )


@router.post("/name")
def change_name(request: Request, actor: PageActor, fields: Posted) -> Response:
    try:
        profile.change_name(actor, NameChange(name=fields.text("name")))
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "name"))
    return go_to("/account")


@router.post("/password")
def change_password(request: Request, actor: PageActor, address: ClientAddress, fields: Posted) -> Response:
    try:
        service.change_password(actor, PasswordChange(**fields.pick("current_password", "password")), address)
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "password"))
    response = come_back(request, "/account", changed=True)
    begin_session(request, response, actor)
    return response


@router.post("/tokens")
def create_token(request: Request, actor: PageActor, fields: Posted) -> Response:
    try:
        new = NewToken(name=fields.text("purpose"), days=fields.count("days", "The number of days"))
        return come_back(request, "/account", issued=credentials.create_token(actor, new))
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "token"))


@router.post("/tokens/{token_id}/revoke")
def revoke_token(actor: PageActor, token_id: UUID) -> Response:
    credentials.revoke_token(actor, token_id)
    return go_to("/account")
