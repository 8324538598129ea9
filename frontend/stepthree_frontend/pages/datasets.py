"""Uploading a table, and checking how it was read."""

from typing import get_args
from uuid import UUID

from fastapi import APIRouter, Request, Response
from fastapi.responses import JSONResponse

from stepthree.records.reading import ColumnKind, ReadOptions
from stepthree_backend.actor import Actor
from stepthree_backend.cases.service import get_case
from stepthree_backend.datasets import service
from stepthree_backend.datasets.schemas import DatasetView, Withdrawal
from stepthree_backend.datasets.withdrawal import why_it_stays, withdraw_upload
from stepthree_backend.jobs.workers import list_workers
from stepthree_backend.web.auth import PageActor
from stepthree_backend.web.errors import REFUSALS
from stepthree_backend.web.transfers import receive_upload, send_download
from stepthree_frontend.drafts import Draft
from stepthree_frontend.forms import Fields, Posted, refused
from stepthree_frontend.notes import come_back
from stepthree_frontend.rendering import go_to, render

router = APIRouter()

_CHOICES = ("uncalculated", "sheet", "separator", "encoding", "decimal", "date_order")
_KIND = "kind."


@router.post("/cases/{case_id}/datasets")
async def upload(request: Request, actor: PageActor, case_id: UUID) -> Response:
    dataset = await receive_upload(request, actor, case_id)
    return JSONResponse({"id": str(dataset.id), "url": f"/datasets/{dataset.id}"}, 202)


@router.get("/datasets/{dataset_id}")
def dataset_page(
    request: Request, actor: PageActor, dataset_id: UUID, beside: UUID | None = None
) -> Response:
    """`beside` is the table that this sheet was added to, and to whose roles the page leads on."""
    dataset = service.get_dataset(actor, dataset_id)
    case = get_case(actor, dataset.case_id)
    options = dataset.options.model_dump(exclude={"kinds"}, exclude_defaults=True)
    options |= {_KIND + name: kind for name, kind in _as_read(dataset).kinds.items()}
    is_editable = case.role != "viewer" and dataset.state != "reading"
    return render(
        request,
        "datasets/dataset.html",
        draft=_draft(actor, dataset, beside) if is_editable else None,
        case=case,
        dataset=dataset,
        beside=beside,
        stays=why_it_stays(actor, dataset_id),
        kinds=get_args(ColumnKind),
        typed=Fields((name, str(value)) for name, value in options.items()),
    )


@router.get("/datasets/{dataset_id}/state")
def dataset_state(actor: PageActor, dataset_id: UUID) -> Response:
    dataset = service.get_dataset(actor, dataset_id)
    return JSONResponse(
        {"state": dataset.state, "error": dataset.error, "workers": list_workers(actor).total}
    )


@router.post("/datasets/{dataset_id}/options")
def read_again(
    request: Request, actor: PageActor, dataset_id: UUID, fields: Posted, beside: UUID | None = None
) -> Response:
    dataset = service.get_dataset(actor, dataset_id)
    current, draft = _as_read(dataset), _draft(actor, dataset, beside)
    onward = draft.page
    try:
        options = _read_options(fields, current)
        if fields.text("then") == "roles" and options == current:
            onward = f"/datasets/{beside or dataset_id}/roles"
        else:
            service.read_again(actor, dataset_id, options)
    except REFUSALS as error:
        refusal = refused(error, fields)
        draft.keep(fields)
        return come_back(request, draft.page, refusal)
    draft.discard()
    return go_to(onward)


@router.post("/datasets/{dataset_id}/copies")
def add_sheet(actor: PageActor, dataset_id: UUID, fields: Posted) -> Response:
    copy = service.copy_dataset(actor, dataset_id, ReadOptions(sheet=fields.text("other_sheet") or None))
    return go_to(f"/datasets/{copy.id}?beside={dataset_id}")


@router.post("/datasets/{dataset_id}/withdraw")
def withdraw(actor: PageActor, dataset_id: UUID, fields: Posted) -> Response:
    case_id = service.get_dataset(actor, dataset_id).case_id
    withdraw_upload(actor, dataset_id, Withdrawal(reason=fields.text("reason")))
    return go_to(f"/cases/{case_id}")


@router.get("/datasets/{dataset_id}/original")
def download_original(actor: PageActor, dataset_id: UUID) -> Response:
    return send_download(service.download_original(actor, dataset_id))


def _as_read(dataset: DatasetView) -> ReadOptions:
    """Reading gathers an embedding's numbered columns under one name, which its overrule then goes by."""
    read = dataset.preview.source.options if dataset.preview else dataset.options
    return dataset.options.model_copy(update={"kinds": read.kinds})


def _read_options(fields: Fields, current: ReadOptions) -> ReadOptions:
    options = ReadOptions.model_validate(
        {name: fields.text(name) or None for name in _CHOICES}
        | {
            "header_row": fields.count("header_row", "The row of column names", least=0),
            "skip_ragged": bool(fields.text("skip_ragged")),
            "kinds": {
                name.removeprefix(_KIND): kind for name, kind in fields.pairs if name.startswith(_KIND)
            },
        }
    )
    # Another sheet has other columns, to which this one's overrules do not apply.
    return options.model_copy(update={"kinds": {}}) if options.sheet != current.sheet else options


def _draft(actor: Actor, dataset: DatasetView, beside: UUID | None) -> Draft:
    place = f"/datasets/{dataset.id}"
    return Draft(actor, place, dataset.case_id, shown_at=f"{place}?beside={beside}" if beside else None)
