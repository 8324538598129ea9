"""Setting an analysis up: the roles, the review before the start, and points trained elsewhere."""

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
from stepthree_frontend.declaration import fields_of, read_points_settings, read_settings
from stepthree_frontend.forms import Fields, Posted, Refusal, refused
from stepthree_frontend.rendering import EVERYTHING, go_to, render
from stepthree_frontend.revisions import after_button, answers_to

router = APIRouter()

PATIENCE_SECONDS = 10
"""How long a click waits for a job, before a page says that the work goes on."""


@router.get("/datasets/{dataset_id}/roles")
def roles_page(request: Request, actor: PageActor, dataset_id: UUID) -> Response:
    return _show_roles(request, actor, *_open(actor, dataset_id), Fields())


@router.post("/datasets/{dataset_id}/roles")
def review_or_start(request: Request, actor: PageActor, dataset_id: UUID, fields: Posted) -> Response:
    """The whole form travels with each step, so nothing is stored before the start and nothing is lost."""
    case, dataset = _open(actor, dataset_id)
    step = fields.text("do")
    if step == "edit":
        return _show_roles(request, actor, case, dataset, fields)
    fields = after_button(fields)
    try:
        others = {
            name: fields.text(name) or None for name in ("test_dataset_id", "scores_dataset_id", "reading")
        }
        new = NewAnalysis.model_validate(
            {"dataset_id": dataset_id, "settings": read_settings(fields), "name": _name(fields), **others}
        )
        if step == "start":
            return go_to(f"/analyses/{service.start_analysis(actor, case.id, new, PATIENCE_SECONDS).id}")
        check = reviews.check_analysis(actor, case.id, new, PATIENCE_SECONDS)
    except StillWorkingError:
        return render(request, "setup/reviewing.html", case=case, dataset=dataset, typed=fields)
    except ValuesQuestionError as error:
        question, answers = error.question, answers_to(error.question, fields)
        return render(
            request,
            "setup/values.html",
            case=case,
            dataset=dataset,
            typed=fields,
            asks=question.asks,
            answers=answers,
        )
    except REFUSALS as error:
        return _show_roles(request, actor, case, dataset, fields, refused(error, fields))
    return render(
        request,
        "setup/review.html",
        case=case,
        dataset=dataset,
        typed=fields,
        settings=new.settings,
        check=check,
        texts=_texts(dataset),
        disparity=describe_disparity(check.step_one.disparity) if check.step_one.disparity else [],
    )


@router.get("/datasets/{dataset_id}/points")
def points_page(request: Request, actor: PageActor, dataset_id: UUID) -> Response:
    case, dataset = _open(actor, dataset_id)
    return render(request, "setup/points.html", case=case, dataset=dataset)


@router.post("/datasets/{dataset_id}/points")
def fit_points(request: Request, actor: PageActor, dataset_id: UUID, fields: Posted) -> Response:
    case, dataset = _open(actor, dataset_id)
    try:
        new = NewFit(dataset_id=dataset_id, settings=read_points_settings(fields), name=_name(fields))
        return go_to(f"/analyses/{fits.fit_uploaded_points(actor, case.id, new).id}")
    except REFUSALS as error:
        return render(request, "setup/points.html", refused(error, fields), case=case, dataset=dataset)


@router.get("/analyses/{analysis_id}/copy")
def copy_page(request: Request, actor: PageActor, analysis_id: UUID) -> Response:
    copy = service.copy_analysis(actor, analysis_id)
    case, dataset = _open(actor, copy.dataset_id)
    if isinstance(copy, NewFit):
        return render(
            request, "setup/points.html", case=case, dataset=dataset, typed=fields_of(copy.settings)
        )
    return _show_roles(request, actor, case, dataset, fields_of(copy))


def _name(fields: Fields) -> str | None:
    return fields.text("name").strip() or None


def _label(table: DatasetSummary) -> str:
    sheet = "" if table.sheet is None else f", {table.sheet}"
    return f"{table.name}{sheet} ({table.rows:,} rows)"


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
    actor: Actor,
    case: CaseView,
    dataset: DatasetView,
    fields: Fields,
    refusal: Refusal | None = None,
) -> Response:
    if dataset.preview is None:
        return go_to(f"/datasets/{dataset.id}")
    tables = [
        d
        for d in list_datasets(actor, case.id, EVERYTHING).items
        if d.state == "ready" and d.id != dataset.id
    ]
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
        refusal,
        case=case,
        dataset=dataset,
        typed=fields,
        tables=[(table.id, _label(table)) for table in tables],
        columns=[name for name, column in columns.items() if column.kind != "embedding"],
        outputs=[name for name, column in (joined | columns).items() if column.kind != "embedding"],
        joined=list(joined),
        features=columns.values(),
        has_encoder=bool(actor.deployment.config.text_encoder),
        profiles=[column.model_dump(include=offered) for column in (joined | columns).values()],
    )
