from uuid import UUID

from fastapi import APIRouter

from stepthree_backend.audit.schemas import EntryView, LogCheck
from stepthree_backend.cases import log
from stepthree_backend.paging import Page
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery

router = APIRouter(tags=["log"])


@router.get("/cases/{case_id}/log")
def list_log_entries(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[EntryView]:
    """The oldest first."""
    return log.list_entries(actor, case_id, paging)


@router.get("/cases/{case_id}/log/check")
def check_log(actor: ApiActor, case_id: UUID) -> LogCheck:
    """Recompute the chain of hashes."""
    return log.check_log(actor, case_id)
