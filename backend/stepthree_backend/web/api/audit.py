from uuid import UUID

from fastapi import APIRouter
from fastapi.responses import StreamingResponse

from stepthree_backend.audit.schemas import EntryView, LogCheck
from stepthree_backend.cases import log
from stepthree_backend.paging import Page
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery, file_response
from stepthree_backend.web.transfers import send_download

router = APIRouter(tags=["log"])


@router.get("/cases/{case_id}/log")
def list_log_entries(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[EntryView]:
    """The oldest first."""
    return log.list_entries(actor, case_id, paging)


@router.get("/cases/{case_id}/log/check")
def check_log(actor: ApiActor, case_id: UUID) -> LogCheck:
    """Recompute the chain of hashes."""
    return log.check_log(actor, case_id)


@router.get(
    "/cases/{case_id}/log.jsonl", response_class=StreamingResponse, responses=file_response(log.LOG_TYPE)
)
def download_log(actor: ApiActor, case_id: UUID) -> StreamingResponse:
    """The whole log, for `stepthree verify-log`. Its last entry records this very download."""
    return send_download(log.download_log(actor, case_id))


@router.get(
    "/cases/{case_id}/log/{number}/file",
    response_class=StreamingResponse,
    responses=file_response("application/pdf", "application/json"),
)
def download_kept_file(actor: ApiActor, case_id: UUID, number: int) -> StreamingResponse:
    """The very bytes whose hash an entry gives: a report that was handed out or, for editors, a filing."""
    return send_download(log.download_kept(actor, case_id, number))
