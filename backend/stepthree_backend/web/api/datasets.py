from uuid import UUID

from fastapi import APIRouter, Request
from fastapi.responses import StreamingResponse

from stepthree.records.reading import ReadOptions
from stepthree_backend.datasets import service
from stepthree_backend.datasets.schemas import DatasetSummary, DatasetView, Withdrawal
from stepthree_backend.datasets.withdrawal import withdraw_upload
from stepthree_backend.paging import Page
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery, file_response
from stepthree_backend.web.transfers import receive_upload, send_download

router = APIRouter(tags=["datasets"])

# Described by hand, because a declared body would be read in full before the caller is known.
FORM = {
    "type": "object",
    "required": ["file"],
    "properties": {"file": {"type": "string", "format": "binary"}},
}
UPLOAD = {"requestBody": {"required": True, "content": {"multipart/form-data": {"schema": FORM}}}}


@router.get("/cases/{case_id}/datasets")
def list_datasets(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[DatasetSummary]:
    return service.list_datasets(actor, case_id, paging)


@router.post("/cases/{case_id}/datasets", status_code=202, openapi_extra=UPLOAD)
async def upload_dataset(actor: ApiActor, case_id: UUID, request: Request) -> DatasetView:
    """Store a table. A worker then reads it, and its state goes from `reading` to `ready` or `failed`."""
    return await receive_upload(request, actor, case_id)


@router.get("/datasets/{dataset_id}")
def get_dataset(actor: ApiActor, dataset_id: UUID) -> DatasetView:
    return service.get_dataset(actor, dataset_id)


@router.post("/datasets/{dataset_id}/withdraw", status_code=204)
def withdraw_dataset(actor: ApiActor, dataset_id: UUID, withdrawal: Withdrawal) -> None:
    """Delete an upload that no analysis used. The log keeps its name and hash. Refused under a hold."""
    withdraw_upload(actor, dataset_id, withdrawal)


@router.put("/datasets/{dataset_id}/options", status_code=202)
def read_dataset_again(actor: ApiActor, dataset_id: UUID, options: ReadOptions) -> DatasetView:
    """Read the same upload with these options. Analyses that were made from it are not affected."""
    return service.read_again(actor, dataset_id, options)


@router.post("/datasets/{dataset_id}/copies", status_code=202)
def copy_dataset(actor: ApiActor, dataset_id: UUID, options: ReadOptions) -> DatasetView:
    """Read the same upload as a second table, such as another sheet of a workbook."""
    return service.copy_dataset(actor, dataset_id, options)


@router.get(
    "/datasets/{dataset_id}/original",
    response_class=StreamingResponse,
    responses=file_response("application/octet-stream"),
)
def download_original(actor: ApiActor, dataset_id: UUID) -> StreamingResponse:
    """The upload, byte for byte."""
    return send_download(service.download_original(actor, dataset_id))
