"""Setting an analysis up: the roles, the review before the start, and points trained elsewhere."""

from dataclasses import replace
from datetime import datetime
from functools import partial
from uuid import UUID

from fastapi import APIRouter, Request, Response

from stepthree.records.values import ValuesQuestionError
from stepthree.report.step_one import describe_disparity
from stepthree_backend.actor import Actor
from stepthree_backend.analyses import fits, reviews, service
from stepthree_backend.analyses.schemas import NewAnalysis, NewFit
from stepthree_backend.cases.schemas import CaseView
from stepthree_backend.cases.service import get_case
from stepthree_backend.datasets.schemas import DatasetSummary, DatasetView
from stepthree_backend.datasets.service import get_dataset, list_datasets, renew_reading
from stepthree_backend.errors import StillWorkingError
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_frontend.declaration import KNOWN, fields_of, read_points_settings, read_settings
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Fields, Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import EVERYTHING, go_to, moment, render
from stepthree_frontend.revisions import after_button, answers_to

router = APIRouter()

PATIENCE_SECONDS = 10
"""How long a click waits for a job, before a page says that the work goes on."""


@router.get("/datasets/{dataset_id}/roles")
def roles_page(request: Request, actor: PageActor, dataset_id: UUID) -> Response:
    case, dataset = _open(actor, dataset_id)
    draft = _draft(actor, dataset, "roles")
    kept = draft.recall()
    return _show_roles(request, case, dataset, kept.fields if kept else Fields(), draft)


@router.post("/datasets/{dataset_id}/roles")
def keep_or_start(request: Request, actor: PageActor, dataset_id: UUID, fields: Posted) -> Response:
    """The whole form travels with each step, so a start runs what its own page showed."""
    case, dataset = _open(actor, dataset_id)
    step, draft, fields = fields.text("do"), _draft(actor, dataset, "roles"), after_button(fields)
    draft.keep(fields)
    review = f"/datasets/{dataset_id}/review"
    if step != "start":
        return go_to(draft.place if step == "edit" else review)
    try:
        analysis = service.start_analysis(actor, case.id, _proposed(dataset_id, fields), PATIENCE_SECONDS)
    except StillWorkingError:
        waiting = StillWorkingError("Your changes had to be reviewed first. Check them, then start.")
        return come_back(request, review, refused(waiting, fields))
    except ValuesQuestionError:
        return go_to(review)
    except REFUSALS as error:
        return come_back(request, draft.place, refused(error, fields))
    # The answers stay for the next run, which has a name and a confirmation of its own.
    draft.keep(fields.without("name", KNOWN))
    return go_to(f"/analyses/{analysis.id}")


@router.get("/datasets/{dataset_id}/review")
def review_page(request: Request, actor: PageActor, dataset_id: UUID) -> Response:
    case, dataset = _open(actor, dataset_id)
    draft = _draft(actor, dataset, "roles")
    if not (kept := draft.recall()):
        return go_to(draft.place)
    fields, shown = kept.fields, partial(render, request, case=case, dataset=dataset, typed=kept.fields)
    try:
        new = _proposed(dataset_id, fields)
        check = reviews.check_analysis(actor, case.id, new, PATIENCE_SECONDS)
    except StillWorkingError:
        return shown("setup/reviewing.html")
    except ValuesQuestionError as error:
        question = error.question
        return shown("setup/values.html", asks=question.asks, answers=answers_to(question, fields))
    except REFUSALS as error:
        return come_back(request, draft.place, refused(error, fields))
    return shown(
        "setup/review.html",
        draft=replace(draft, shown_at=request.url.path, is_recalled=False),
        settings=new.settings,
        check=check,
        texts=_texts(dataset),
        disparity=describe_disparity(check.step_one.disparity) if check.step_one.disparity else [],
    )


@router.get("/datasets/{dataset_id}/points")
def points_page(request: Request, actor: PageActor, dataset_id: UUID) -> Response:
    case, dataset = _open(actor, dataset_id)
    draft = _draft(actor, dataset, "points")
    return render(request, "setup/points.html", draft=draft, case=case, dataset=dataset)


@router.post("/datasets/{dataset_id}/points")
def fit_points(request: Request, actor: PageActor, dataset_id: UUID, fields: Posted) -> Response:
    case, dataset = _open(actor, dataset_id)
    draft = _draft(actor, dataset, "points")
    draft.keep(fields)
    try:
        new = NewFit(dataset_id=dataset_id, settings=read_points_settings(fields), name=_name(fields))
        analysis = fits.fit_uploaded_points(actor, case.id, new)
    except REFUSALS as error:
        return come_back(request, draft.place, refused(error, fields))
    draft.keep(fields.without("name"))
    return go_to(f"/analyses/{analysis.id}")


@router.get("/analyses/{analysis_id}/copy")
def copy_page(request: Request, actor: PageActor, analysis_id: UUID) -> Response:
    """The copy becomes the user's draft for that table only once it is changed or sent."""
    copy = service.copy_analysis(actor, analysis_id)
    case, dataset = _open(actor, copy.dataset_id)
    if isinstance(copy, NewFit):
        draft, typed = replace(_draft(actor, dataset, "points"), is_recalled=False), fields_of(copy.settings)
        return render(request, "setup/points.html", draft=draft, case=case, dataset=dataset, typed=typed)
    draft, typed = _draft(actor, dataset, "roles"), fields_of(copy)
    kept = draft.recall()
    replaces = kept.saved_at if kept and not _says(kept.fields, copy) else None
    return _show_roles(request, case, dataset, typed, replace(draft, is_recalled=False), replaces)


def _draft(actor: Actor, dataset: DatasetView, form: str) -> Draft:
    return Draft(actor, f"/datasets/{dataset.id}/{form}", dataset.case_id)


def _proposed(dataset_id: UUID, fields: Fields) -> NewAnalysis:
    others = {name: fields.text(name) or None for name in ("test_dataset_id", "scores_dataset_id", "reading")}
    return NewAnalysis.model_validate(
        {"dataset_id": dataset_id, "settings": read_settings(fields), "name": _name(fields), **others}
    )


def _says(fields: Fields, copy: NewAnalysis) -> bool:
    try:
        return fields_of(_proposed(copy.dataset_id, fields.without("reading"))).pairs == fields_of(copy).pairs
    except REFUSALS:
        return False


def _name(fields: Fields) -> str | None:
    return fields.text("name").strip() or None


def _label(table: DatasetSummary, among: list[DatasetSummary]) -> str:
    sheet = "" if table.sheet is None else f", {table.sheet}"
    has_namesake = sum((other.name, other.sheet) == (table.name, table.sheet) for other in among) > 1
    apart = f", uploaded {moment(table.created_at)}, fingerprint {table.sha256[:8]}" * has_namesake
    return f"{table.name}{sheet} ({table.rows:,} rows{apart})"


def _texts(dataset: DatasetView) -> list[str]:
    return (
        [column.name for column in dataset.preview.columns if column.kind == "text"]
        if dataset.preview
        else []
    )


def _open(actor: Actor, dataset_id: UUID) -> tuple[CaseView, DatasetView]:
    renew_reading(actor, dataset_id, PATIENCE_SECONDS)
    dataset = get_dataset(actor, dataset_id)
    return get_case(actor, dataset.case_id), dataset


def _show_roles(
    request: Request,
    case: CaseView,
    dataset: DatasetView,
    fields: Fields,
    draft: Draft,
    replaces: datetime | None = None,
) -> Response:
    actor = draft.actor
    if dataset.preview is None:
        return go_to(f"/datasets/{dataset.id}")
    uploads = list_datasets(actor, case.id, EVERYTHING).items
    tables = [table for table in uploads if table.state == "ready" and table.id != dataset.id]
    columns = {column.name: column for column in dataset.preview.columns}
    joined = {}
    for table in tables:
        if str(table.id) == fields.text("scores_dataset_id") and (
            preview := get_dataset(actor, table.id).preview
        ):
            joined = {column.name: column for column in preview.columns}
    offered = {"name", "kind", "blank", "distinct", "common", "minimum", "maximum", "clock_parts"}
    return render(
        request,
        "setup/roles.html",
        draft=draft,
        replaces=replaces,
        case=case,
        dataset=dataset,
        typed=fields,
        tables=[(table.id, _label(table, uploads)) for table in tables],
        columns=[name for name, column in columns.items() if column.kind != "embedding"],
        outputs=[name for name, column in (joined | columns).items() if column.kind != "embedding"],
        joined=list(joined),
        features=columns.values(),
        has_encoder=bool(actor.deployment.config.text_encoder),
        profiles=[column.model_dump(include=offered) for column in (joined | columns).values()],
    )
