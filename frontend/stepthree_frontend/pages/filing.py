"""What counsel and the expert add to the case's reports."""

from typing import Any
from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree.records.filing import Filing
from stepthree_backend.actor import Actor
from stepthree_backend.cases.service import get_case
from stepthree_backend.reports import filings
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.forms import Fields, Posted, Refusal, flattened, refused
from stepthree_frontend.rendering import go_to, render

router = APIRouter(prefix="/cases/{case_id}/filing")

_SPECS: dict[str, Any] = Filing.model_json_schema()["properties"]


@router.get("")
def filing_page(request: Request, actor: PageActor, case_id: UUID, analysis: UUID | None = None) -> Response:
    """`analysis` is the one that the user came from, and is led back to."""
    return _show(request, actor, case_id, analysis)


@router.post("")
def save_filing(
    request: Request, actor: PageActor, case_id: UUID, fields: Posted, analysis: UUID | None = None
) -> Response:
    try:
        filings.set_filing(actor, case_id, _read_filing(fields))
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


def _show(
    request: Request, actor: Actor, case_id: UUID, analysis: UUID | None, refusal: Refusal | None = None
) -> Response:
    stored = filings.get_filing(actor, case_id).model_dump()
    stored["paragraphs"] = dict(enumerate(stored["paragraphs"]))
    return render(
        request,
        "cases/filing.html",
        refusal,
        case=get_case(actor, case_id),
        analysis=analysis,
        specs=_SPECS,
        typed=refusal.fields if refusal else Fields(flattened(stored)),
        saved="saved" in request.query_params and not refusal,
    )
