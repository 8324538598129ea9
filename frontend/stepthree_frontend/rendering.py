"""Templates, and the responses that pages share."""

import re
from collections.abc import Iterable
from datetime import UTC, datetime
from decimal import Decimal
from typing import Annotated, Any

from fastapi import Depends, Query, Request
from fastapi.responses import HTMLResponse, RedirectResponse
from jinja2 import Environment, PackageLoader, StrictUndefined

from stepthree.records.findings import METHOD
from stepthree.records.settings import MEASURES
from stepthree.report import numbers
from stepthree.report.answers import answer_in_words, list_answers
from stepthree.report.glossary import GLOSSARY
from stepthree.report.terms import FINDINGS
from stepthree_backend.accounts.schemas import MIN_PASSWORD
from stepthree_backend.paging import Paging
from stepthree_frontend.charts.library import inline_style_ids
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Fields, Refusal, without_flags
from stepthree_frontend.notes import find_note

EVERYTHING = Paging(limit=1000)
"""For the lists within one case or account, which are shown whole."""


async def _paging(offset: Annotated[int, Query(ge=0, lt=2**31)] = 0) -> Paging:
    return Paging(offset=offset)


ThisPage = Annotated[Paging, Depends(_paging)]


def moment(at: datetime) -> str:
    return f"{at.astimezone(UTC):%Y-%m-%d %H:%M} UTC"


def duration(seconds: float) -> str:
    """Rounded, since it is an estimate."""
    if seconds < 55:
        return f"{max(5, 5 * round(seconds / 5))} seconds"
    if seconds < 90:
        return "a minute"
    return f"{seconds / 60:.0f} minutes" if seconds < 5400 else f"{seconds / 3600:.1f} hours"


def digits(value: float) -> str:
    """A cell's number as people write it: 0.000046, and not 4.6e-05."""
    short = f"{value:.12g}"
    return f"{Decimal(short):f}" if 1e-9 < abs(value) < 1e15 else short


def twice(values: Iterable[str]) -> list[tuple[str, str]]:
    """The choices of a list whose values are their own labels."""
    return [(value, value) for value in values]


def kind(value: object) -> str:
    return type(value).__name__


def terms_in(text: str) -> list[str]:
    return [term for term in GLOSSARY if re.search(rf"(?<!\w){re.escape(term)}s?(?!\w)", text, re.IGNORECASE)]


templates = Environment(
    loader=PackageLoader("stepthree_frontend"),
    autoescape=True,
    undefined=StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
    auto_reload=False,
)
templates.filters.update(
    moment=moment,
    duration=duration,
    digits=digits,
    thousands="{:,}".format,
    twice=twice,
    kind=kind,
    terms_in=terms_in,
    without_flags=without_flags,
)
templates.globals.update(
    METHOD=METHOD,
    MIN_PASSWORD=MIN_PASSWORD,
    GLOSSARY=GLOSSARY,
    FINDINGS=FINDINGS,
    MEASURES=MEASURES,
    numbers=numbers,
    answer_in_words=answer_in_words,
    list_answers=list_answers,
    inline_style_ids=inline_style_ids,
)


def render(
    request: Request,
    template: str,
    refusal: Refusal | None = None,
    *,
    status: int = 200,
    draft: Draft | None = None,
    **context: Any,
) -> HTMLResponse:
    """The fields show the user's draft, or else what a refused form sent, or else `typed`."""
    actor = getattr(request.state, "actor", None)
    if note := find_note(request):
        refusal, context = note.refusal or refusal, context | note.shown
    kept = draft.recall() if draft else None
    if typed := kept.fields if kept else refusal and refusal.fields:
        context["typed"] = typed
    labels: dict[str, str] = {}
    shared = {
        "user": actor.user if actor else None,
        "path": request.scope["path"],
        "refusal": refusal,
        "typed": Fields(),
        "draft": draft,
        "drafted_at": kept and kept.saved_at,
        "field_labels": labels,
        "at_fault": (),
        "status": refusal.status if refusal else status,
        "upload_limit": request.app.state.deployment.config.max_upload_bytes,
    }
    page = templates.get_template(template).render(shared | context)
    if refusal and refusal.faults:  # Only a page that has been drawn knows its labels.
        shared["refusal"], shared["at_fault"] = refusal.among(labels)
        page = templates.get_template(template).render(shared | context)
    return HTMLResponse(page, context.get("status", shared["status"]))


def go_to(path: str) -> RedirectResponse:
    return RedirectResponse(path, 303)


def wants_json(request: Request) -> bool:
    return request.headers.get("accept") == "application/json"
