"""A case's log, its name, its hold and its destruction."""

from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree_backend.actor import Actor
from stepthree_backend.cases import custody, log
from stepthree_backend.cases.schemas import CaseChange, DestructionOrder, Hold
from stepthree_backend.cases.service import change_case, get_case
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_backend.web.transfers import send_download
from stepthree_frontend.forms import Posted, Refusal, refused
from stepthree_frontend.rendering import ThisPage, go_to, render

router = APIRouter()


@router.get("/cases/{case_id}/log")
def log_page(request: Request, actor: PageActor, case_id: UUID, paging: ThisPage) -> Response:
    return render(
        request,
        "cases/log.html",
        case=get_case(actor, case_id),
        entries=log.list_entries(actor, case_id, paging, newest_first=True),
        check=log.check_log(actor, case_id),
    )


@router.get("/cases/{case_id}/log/{number}/file")
def download_kept_file(actor: PageActor, case_id: UUID, number: int) -> Response:
    return send_download(log.download_kept(actor, case_id, number))


@router.get("/cases/{case_id}/settings")
def settings_page(request: Request, actor: PageActor, case_id: UUID) -> Response:
    return _show(request, actor, case_id)


@router.post("/cases/{case_id}/settings")
def rename(request: Request, actor: PageActor, case_id: UUID, fields: Posted) -> Response:
    """Only what was edited is sent on, so that a colleague's change to the other field stays."""
    edited = [name for name in ("name", "description") if fields.text(name) != fields.text(f"was.{name}")]
    try:
        change_case(actor, case_id, CaseChange(**fields.pick(*edited)))
    except REFUSALS as error:
        return _show(request, actor, case_id, refused(error, fields, "rename"))
    return go_to(f"/cases/{case_id}")


@router.post("/cases/{case_id}/hold")
def set_hold(request: Request, actor: PageActor, case_id: UUID, fields: Posted) -> Response:
    try:
        hold = Hold.model_validate({"on_hold": fields.text("on_hold"), "reason": fields.text("hold_reason")})
        custody.set_hold(actor, case_id, hold)
    except REFUSALS as error:
        return _show(request, actor, case_id, refused(error, fields, "hold"))
    return go_to(f"/cases/{case_id}/settings")


@router.post("/cases/{case_id}/destroy")
def destroy(request: Request, actor: PageActor, case_id: UUID, fields: Posted) -> Response:
    try:
        order = DestructionOrder(name=fields.text("name_again"), reason=fields.text("reason"))
        custody.destroy_case(actor, case_id, order)
    except REFUSALS as error:
        return _show(request, actor, case_id, refused(error, fields, "destroy"))
    return go_to(f"/destructions/{case_id}")


@router.get("/destructions/{case_id}")
def destruction_page(request: Request, actor: PageActor, case_id: UUID) -> Response:
    return render(request, "cases/destruction.html", record=custody.get_destruction(actor, case_id))


def _show(request: Request, actor: Actor, case_id: UUID, refusal: Refusal | None = None) -> Response:
    return render(request, "cases/settings.html", refusal, case=get_case(actor, case_id))
