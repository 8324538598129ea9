"""What an analysis's report calls its columns and their coded values."""

import hashlib
from dataclasses import dataclass
from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree.reading.table import find_name
from stepthree.records.declaration import columns_with_roles
from stepthree.records.errors import InputError
from stepthree.records.filing import Filing, value_key
from stepthree.records.roles import Roles
from stepthree.records.settings import Settings
from stepthree.sample.filters import excluded_by
from stepthree.sample.matching import BLANK_CELL
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.schemas import AnalysisView
from stepthree_backend.analyses.service import copy_analysis, get_analysis
from stepthree_backend.cases.listing import in_counting_order
from stepthree_backend.cases.service import get_case
from stepthree_backend.datasets.service import get_dataset
from stepthree_backend.reports import filings
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Fields, Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import go_to, render

router = APIRouter(prefix="/analyses/{analysis_id}/labels")

_MOST_VALUES = 20


@dataclass(frozen=True)
class Labelled:
    column: str
    plays: str | None
    values: list[str]

    def field(self, value: str | None = None) -> str:
        """The same whatever else the page lists, so that a draft's text stays with its column."""
        return "label-" + hashlib.sha256(repr((self.column, value)).encode()).hexdigest()[:12]


@router.get("")
def labels_page(request: Request, actor: PageActor, analysis_id: UUID) -> Response:
    analysis, filing, columns = _open(actor, analysis_id)
    saved = [
        (each.field(value), _label(filing, each.column, value))
        for each in columns
        for value in (None, *each.values)
    ]
    return render(
        request,
        "analyses/labels.html",
        draft=_draft(actor, analysis),
        case=get_case(actor, analysis.case_id),
        analysis=analysis,
        columns=columns,
        typed=Fields([*saved, *((f"was.{name}", label) for name, label in saved)]),
    )


@router.post("")
def save_labels(request: Request, actor: PageActor, analysis_id: UUID, fields: Posted) -> Response:
    """Only what was edited is changed, so that a colleague's other labels stay."""
    analysis, filing, columns = _open(actor, analysis_id)
    draft = _draft(actor, analysis)
    draft.keep(fields)
    labels = {}
    for each in columns:
        now = {}
        for value in (None, *each.values):
            typed = fields.text(each.field(value))
            is_edited = typed != fields.text(f"was.{each.field(value)}")
            if label := (typed if is_edited else _label(filing, each.column, value)).strip():
                now[value] = label
        if now:
            labels[each.column] = {"name": now.pop(None, ""), "values": now}
    try:
        sent = Filing.model_validate({"labels": labels})
        filings.set_filing(actor, analysis.case_id, sent, number=analysis.number, fields=["labels"])
    except REFUSALS as error:
        return come_back(request, draft.place, refused(error, fields))
    draft.discard()
    return go_to(f"/analyses/{analysis_id}")


def _draft(actor: Actor, analysis: AnalysisView) -> Draft:
    return Draft(actor, f"/analyses/{analysis.id}/labels", analysis.case_id)


def _label(filing: Filing, column: str, value: str | None) -> str:
    label = filing.column_label(column) if value is None else filing.value_label(column, value)
    return "" if label == (value or column) else label


def _open(actor: Actor, analysis_id: UUID) -> tuple[AnalysisView, Filing, list[Labelled]]:
    """The columns and values with a role come first. Whatever has a label already is listed too."""
    copy_analysis(actor, analysis_id)  # The page lists a table's values, which are for editors.
    analysis = get_analysis(actor, analysis_id)
    if not isinstance(analysis.settings, Settings):
        raise InputError("An analysis of points has no columns of people to label.")
    filing, roles = (
        filings.open_filing(actor, analysis.case_id, analysis.number).filing,
        analysis.settings.roles,
    )
    previews = (get_dataset(actor, table.dataset_id).preview for _, table in analysis.inputs if table)
    profiles = {column.name: column for preview in previews if preview for column in preview.columns}

    def spelled(name: str) -> str:
        return find_name(name, list(profiles)) or name

    plays = {spelled(name): role for name, role in columns_with_roles(roles)}
    plays |= {spelled(name): "a row filter" for name in roles.keep if spelled(name) not in plays}
    values: dict[str, list[str]] = {name: [] for name in (*plays, *profiles)}
    coded = [
        (name, tuple(sorted((each.value for each in profile.common), key=in_counting_order)))
        for name, profile in profiles.items()
        if profile.distinct <= _MOST_VALUES and profile.kind in ("category", "number")
        if name != spelled(roles.score or "")
    ]
    labelled = [(name, tuple(labels.values)) for name, labels in filing.labels.items()]
    for name, named in (*_named_values(roles), *coded, *labelled):
        known = values.setdefault(spelled(name), [])
        known += [value for value in named if value_key(value) not in map(value_key, [*known, BLANK_CELL])]
    return analysis, filing, [Labelled(name, plays.get(name), listed) for name, listed in values.items()]


def _named_values(roles: Roles) -> list[tuple[str, tuple[str, ...]]]:
    named = [
        (roles.group, roles.protected + roles.reference),
        (roles.outcome, roles.favorable + roles.unfavorable),
        (roles.decision, roles.selected + roles.not_selected),
        *((also.column, also.protected + also.reference) for also in roles.also),
        *((name, tuple(excluded_by(each) or each for each in kept)) for name, kept in roles.keep.items()),
    ]
    return [(column, values) for column, values in named if column]
