"""The second factor: asking for its code, setting it up, and its recovery codes."""

from dataclasses import replace

import segno
from fastapi import APIRouter, Request, Response

from stepthree_backend.accounts import second_factor, service
from stepthree_backend.actor import Actor
from stepthree_backend.web.auth import ClientAddress, HalfwayActor, PageActor, begin_session
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.entering import enter, leading_to, local
from stepthree_frontend.forms import Fields, Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import go_to, render

router = APIRouter()

OWN = "/account/second-factor"
CODES = f"{OWN}/recovery-codes"


@router.get("/login/code")
def code_page(request: Request, actor: HalfwayActor, next: str = "/") -> Response:
    return render(request, "accounts/code.html", holder=actor.user, next=local(next))


@router.post("/login/code")
def give_code(request: Request, actor: HalfwayActor, address: ClientAddress, fields: Posted) -> Response:
    try:
        actor = second_factor.pass_code(actor, fields.text("code"), address)
    except REFUSALS as error:
        return come_back(request, leading_to("/login/code", fields.text("next")), refused(error, Fields()))
    return enter(request, actor, fields.text("next"))


@router.get("/login/enrolment")
def required_enrolment_page(request: Request, actor: HalfwayActor, next: str = "/") -> Response:
    return _show_key(request, actor, next)


@router.post("/login/enrolment")
def confirm_required_enrolment(request: Request, actor: HalfwayActor, fields: Posted) -> Response:
    return _confirm(request, actor, fields)


@router.post(f"{OWN}/begin")
def begin_enrolment(request: Request, actor: PageActor, address: ClientAddress, fields: Posted) -> Response:
    try:
        service.confirm_password(actor, fields.text("factor_password"), address)
        second_factor.begin_enrolment(actor)
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "factor"))
    return go_to(OWN)


@router.get(OWN)
def enrolment_page(request: Request, actor: PageActor) -> Response:
    return _show_key(request, actor, "/account")


@router.post(OWN)
def confirm_enrolment(request: Request, actor: PageActor, fields: Posted) -> Response:
    return _confirm(request, actor, fields)


@router.get(CODES)
def recovery_codes_page(request: Request, _: PageActor, next: str = "/account") -> Response:
    return render(request, "accounts/recovery.html", codes=(), next=local(next))


@router.post(CODES)
def renew_recovery_codes(
    request: Request, actor: PageActor, address: ClientAddress, fields: Posted
) -> Response:
    try:
        service.confirm_password(actor, fields.text("factor_password"), address)
        return come_back(request, CODES, codes=second_factor.renew_recovery_codes(actor).codes)
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "factor"))


@router.post(f"{OWN}/remove")
def remove_second_factor(
    request: Request, actor: PageActor, address: ClientAddress, fields: Posted
) -> Response:
    try:
        service.confirm_password(actor, fields.text("factor_password"), address)
    except REFUSALS as error:
        return come_back(request, "/account", refused(error, fields, "factor"))
    second_factor.remove_own(actor)
    return go_to("/account")


def _show_key(request: Request, actor: Actor, wanted: str) -> Response:
    enrolment = second_factor.get_enrolment(actor)
    picture = segno.make(enrolment.uri).svg_data_uri(scale=4, light="white")
    return render(request, "accounts/enrolment.html", key=enrolment.key, picture=picture, next=local(wanted))


def _confirm(request: Request, actor: Actor, fields: Fields) -> Response:
    wanted = fields.text("next")
    try:
        recovery = second_factor.confirm_enrolment(actor, fields.text("code"))
    except REFUSALS as error:
        return come_back(request, leading_to(request.scope["path"], wanted), refused(error, Fields()))
    request.state.actor = actor  # So that the codes are shown to this user alone.
    response = come_back(request, leading_to(CODES, wanted), codes=recovery.codes)
    proof = "second_factor" if actor.proof == "password" else actor.proof
    begin_session(request, response, replace(actor, proof=proof))
    return response
