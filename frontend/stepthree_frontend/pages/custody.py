"""A case's log, its name, its holds and its destruction."""

from io import BytesIO
from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree_backend.actor import Actor
from stepthree_backend.audit.checking import name_entries
from stepthree_backend.cases import custody, holds, log
from stepthree_backend.cases.naming import file_name
from stepthree_backend.cases.schemas import CaseChange, DestructionOrder, Reason
from stepthree_backend.cases.service import change_case, get_case
from stepthree_backend.files.store import Download
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_backend.web.transfers import send_download
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Fields, Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import EVERYTHING, ThisPage, go_to, render

router = APIRouter()


@router.get("/cases/{case_id}/log")
def log_page(request: Request, actor: PageActor, case_id: UUID, paging: ThisPage) -> Response:
    return render(
        request,
        "cases/log.html",
        case=get_case(actor, case_id),
        entries=log.list_entries(actor, case_id, paging, newest_first=True),
        check=log.check_log(actor, case_id),
        name_entries=name_entries,
    )


@router.get("/cases/{case_id}/log.jsonl")
def download_log(actor: PageActor, case_id: UUID) -> Response:
    return send_download(log.download_log(actor, case_id))


@router.get("/cases/{case_id}/log/{number}/file")
def download_kept_file(actor: PageActor, case_id: UUID, number: int) -> Response:
    return send_download(log.download_kept(actor, case_id, number))


@router.get("/cases/{case_id}/settings")
def settings_page(request: Request, actor: PageActor, case_id: UUID) -> Response:
    case = get_case(actor, case_id)
    return render(
        request,
        "cases/settings.html",
        draft=None if case.role == "viewer" else _draft(actor, case_id),
        case=case,
        holds=holds.list_holds(actor, case_id, EVERYTHING).items,
    )


@router.post("/cases/{case_id}/settings")
def rename(request: Request, actor: PageActor, case_id: UUID, fields: Posted) -> Response:
    """Only what was edited is sent on, so that a colleague's change to the other field stays."""
    edited = [name for name in ("name", "description") if fields.text(name) != fields.text(f"was.{name}")]
    draft = _draft(actor, case_id)
    try:
        change_case(actor, case_id, CaseChange(**fields.pick(*edited)))
    except REFUSALS as error:
        refusal = refused(error, fields, "rename")
        draft.keep(fields)
        return come_back(request, draft.page, refusal)
    draft.discard()
    return go_to(f"/cases/{case_id}")


@router.post("/cases/{case_id}/holds")
def place_hold(request: Request, actor: PageActor, case_id: UUID, fields: Posted) -> Response:
    try:
        holds.place_hold(actor, case_id, _reason(fields))
    except REFUSALS as error:
        return come_back(request, _settings(case_id), refused(error, fields, "hold"))
    return go_to(_settings(case_id))


@router.get("/cases/{case_id}/holds/{hold_id}/release")
def release_page(request: Request, actor: PageActor, case_id: UUID, hold_id: UUID) -> Response:
    hold = holds.get_hold(actor, case_id, hold_id)
    if hold.released_at:
        return go_to(_settings(case_id))
    every = holds.list_holds(actor, case_id, EVERYTHING).items
    others = sum(each.released_at is None for each in every) - 1
    return render(request, "cases/lift-hold.html", case=get_case(actor, case_id), hold=hold, others=others)


@router.post("/cases/{case_id}/holds/{hold_id}/release")
def release_hold(
    request: Request, actor: PageActor, case_id: UUID, hold_id: UUID, fields: Posted
) -> Response:
    try:
        holds.release_hold(actor, case_id, hold_id, _reason(fields))
    except REFUSALS as error:
        return come_back(request, _settings(case_id), refused(error, Fields(), "hold"))
    return go_to(_settings(case_id))


@router.get("/cases/{case_id}/destroy")
def destroy_page(request: Request, actor: PageActor, case_id: UUID) -> Response:
    return render(request, "cases/destroy.html", case=custody.get_destroyable(actor, case_id))


@router.post("/cases/{case_id}/destroy")
def destroy(request: Request, actor: PageActor, case_id: UUID, fields: Posted) -> Response:
    try:
        order = DestructionOrder(
            name=fields.text("name_again"),
            reason=fields.text("reason"),
            require_copy=not fields.text("without_copy"),
        )
        custody.destroy_case(actor, case_id, order)
    except REFUSALS as error:
        return come_back(request, f"/cases/{case_id}/destroy", refused(error, fields))
    return go_to(f"/destructions/{case_id}")


@router.get("/destructions/{case_id}")
def destruction_page(request: Request, actor: PageActor, case_id: UUID) -> Response:
    record = custody.get_destruction(actor, case_id)
    return render(request, "cases/destruction.html", record=record, name_entries=name_entries)


@router.get("/destructions/{case_id}/record.json")
def download_record(actor: PageActor, case_id: UUID) -> Response:
    record = custody.get_destruction(actor, case_id)
    text, name = (
        record.model_dump_json(indent=1).encode(),
        file_name(record.case_name, file="destruction.json"),
    )
    return send_download(Download(BytesIO(text), len(text), name, "application/json"))


def _settings(case_id: UUID) -> str:
    return f"/cases/{case_id}/settings"


def _draft(actor: Actor, case_id: UUID) -> Draft:
    return Draft(actor, _settings(case_id), case_id)


def _reason(fields: Fields) -> Reason:
    return Reason(reason=fields.text("reason"))
