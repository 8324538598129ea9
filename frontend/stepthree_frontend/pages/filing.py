"""What counsel and the expert add to the case's reports."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree.records.filing import Filing
from stepthree_backend.actor import Actor
from stepthree_backend.cases.log import get_earlier_filing
from stepthree_backend.cases.service import get_case
from stepthree_backend.reports import filings
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.forms import Fields, Posted, Refusal, flattened, refused
from stepthree_frontend.rendering import go_to, render

router = APIRouter(prefix="/cases/{case_id}/filing")

_SPECS: dict[str, Any] = Filing.model_json_schema()["properties"]


@router.get("")
def filing_page(
    request: Request, actor: PageActor, case_id: UUID, analysis: UUID | None = None, entry: int | None = None
) -> Response:
    """The user came from `analysis`. An `entry` of the log fills the form with its version."""
    saved = filings.open_filing(actor, case_id)
    shown = saved.filing if entry is None else get_earlier_filing(actor, case_id, entry)
    typed = _as_fields(shown, saved.version)
    return _show(
        request, actor, case_id, analysis, typed=typed, entry=entry, saved="saved" in request.query_params
    )


@router.post("")
def save_filing(
    request: Request, actor: PageActor, case_id: UUID, fields: Posted, analysis: UUID | None = None
) -> Response:
    try:
        filings.set_filing(actor, case_id, _read_filing(fields), fields.text("version") or None)
    except filings.FilingConflictError as conflict:
        # The form keeps what was typed, and takes in the colleague's other changes.
        refusal = refused(conflict, _as_fields(conflict.merged, conflict.saved.version))
        theirs = {name: getattr(conflict.saved.filing, name) for name in conflict.fields}
        return _show(request, actor, case_id, analysis, refusal, theirs=theirs)
    except REFUSALS as error:
        return _show(request, actor, case_id, analysis, refused(error, fields))
    return go_to(f"/cases/{case_id}/filing?saved" + (f"&analysis={analysis}" if analysis else ""))


def _read_filing(fields: Fields) -> Filing:
    paragraphs = [
        {"section": fields.text(f"{row}.section"), "text": fields.text(f"{row}.text")}
        for row in fields.rows("paragraphs", "text")
        if fields.text(f"{row}.text").strip()
    ]
    return Filing.model_validate(
        {name: fields.text(name) for name in _SPECS if fields.text(name)}
        | {
            "bates_start": fields.count("bates_start", "The first Bates number", least=0),
            "paragraphs": paragraphs,
        }
    )


def _as_fields(filing: Filing, version: str) -> Fields:
    values = filing.model_dump() | {"version": version}
    return Fields(flattened(values | {"paragraphs": dict(enumerate(values["paragraphs"]))}))


def _show(
    request: Request,
    actor: Actor,
    case_id: UUID,
    analysis: UUID | None,
    refusal: Refusal | None = None,
    **more: Any,
) -> Response:
    context: dict[str, Any] = {
        "analysis": analysis,
        "specs": _SPECS,
        "saved": False,
        "entry": None,
        "theirs": {},
    }
    return render(request, "cases/filing.html", refusal, case=get_case(actor, case_id), **context | more)
