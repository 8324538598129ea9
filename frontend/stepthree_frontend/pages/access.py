"""Signing in with a password, and signing out."""

from fastapi import APIRouter, Request, Response

from stepthree_backend.accounts import service
from stepthree_backend.accounts.rules import get_rule
from stepthree_backend.accounts.schemas import SignIn
from stepthree_backend.web.auth import ClientAddress, ThisDeployment, end_session
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.entering import enter, leading_to, local
from stepthree_frontend.forms import Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import go_to, render

router = APIRouter()


@router.get("/login")
def login_page(request: Request, deployment: ThisDeployment, next: str = "/") -> Response:
    return render(
        request,
        "accounts/login.html",
        next=local(next),
        needs_setup=service.needs_setup(deployment),
        rule=get_rule(deployment),
    )


@router.post("/login")
def sign_in(request: Request, deployment: ThisDeployment, address: ClientAddress, fields: Posted) -> Response:
    try:
        actor = service.sign_in(deployment, SignIn(**fields.pick("email", "password")), address)
    except REFUSALS as error:
        return come_back(request, leading_to("/login", fields.text("next")), refused(error, fields))
    return enter(request, actor, fields.text("next"))


@router.post("/logout")
def sign_out(request: Request) -> Response:
    response = go_to("/login")
    end_session(request, response)
    return response
