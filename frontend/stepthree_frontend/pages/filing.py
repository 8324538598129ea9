"""What counsel and the expert add to the case's reports."""

from dataclasses import replace
from typing import Annotated, Any
from uuid import UUID

from fastapi import APIRouter, Query, Request, Response

from stepthree.records.filing import Filing
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.service import list_analyses
from stepthree_backend.cases.log import get_earlier_filing, list_entries
from stepthree_backend.cases.service import get_case
from stepthree_backend.errors import NotFoundError
from stepthree_backend.paging import Paging
from stepthree_backend.reports import filings
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Fields, Posted, flattened, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import EVERYTHING, render

router = APIRouter(prefix="/cases/{case_id}/filing")

_FIELDS = [name for name in filings.EDITABLE if name != "labels"]
_SPECS: dict[str, Any] = {name: Filing.model_json_schema()["properties"][name] for name in _FIELDS}


@router.get("")
def filing_page(
    request: Request, actor: PageActor, case_id: UUID, analysis: UUID | None = None, entry: int | None = None
) -> Response:
    """With the opinions of `analysis`, or of the latest. An `entry` of the log shows its version."""
    case, analyses = get_case(actor, case_id), list_analyses(actor, case_id, EVERYTHING).items
    numbers = {each.id: each.number for each in analyses}
    if analysis and analysis not in numbers:
        raise NotFoundError("There is no such analysis.")
    number = numbers[analysis] if analysis else max(numbers.values(), default=1)
    earlier = None if entry is None else get_earlier_filing(actor, case_id, entry)
    if entry:
        (logged,) = list_entries(actor, case_id, Paging(offset=entry - 1, limit=1)).items
        number = int(logged.details.get("analysis_number") or number)
    saved = filings.open_filing(actor, case_id, number)
    shown = next((each for each in analyses if each.number == number), None)
    draft = _draft(actor, case_id, number, shown.id if shown else None)
    return render(
        request,
        "cases/filing.html",
        draft=None if case.role == "viewer" else replace(draft, is_recalled=entry is None),
        case=case,
        analysis=shown,
        analyses=analyses,
        number=number,
        specs=_SPECS,
        typed=_as_fields(earlier or saved.filing, saved.version),
        entry=entry,
        saved=False,
        theirs={},
    )


@router.post("")
def save_filing(
    request: Request,
    actor: PageActor,
    case_id: UUID,
    fields: Posted,
    analysis: UUID | None = None,
    number: Annotated[int, Query(ge=1, lt=2**31)] = 1,
) -> Response:
    draft = _draft(actor, case_id, number, analysis)
    draft.keep(fields)
    try:
        sent, version = _read_filing(fields), fields.text("version") or None
        filings.set_filing(actor, case_id, sent, version, number=number, fields=_FIELDS)
    except filings.FilingConflictError as conflict:
        # The form keeps what was typed, and takes in the colleague's other changes.
        draft.keep(_as_fields(conflict.merged, conflict.saved.version))
        theirs = {name: getattr(conflict.saved.filing, name) for name in conflict.fields}
        return come_back(request, draft.page, refused(conflict, fields), theirs=theirs)
    except REFUSALS as error:
        return come_back(request, draft.page, refused(error, fields))
    draft.discard()
    return come_back(request, draft.page, saved=True)


def _draft(actor: Actor, case_id: UUID, number: int, analysis: UUID | None) -> Draft:
    page = f"/cases/{case_id}/filing"
    return Draft(actor, f"{page}/{number}", case_id, f"{page}?analysis={analysis}" if analysis else page)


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
    values = filing.model_dump(include=set(_FIELDS)) | {"version": version}
    return Fields(flattened(values | {"paragraphs": dict(enumerate(values["paragraphs"]))}))
