from fastapi import APIRouter

from stepthree_backend.jobs import workers
from stepthree_backend.jobs.schemas import WorkerView
from stepthree_backend.paging import Page
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery

router = APIRouter(tags=["service"])


@router.get("/workers")
def list_workers(actor: ApiActor, paging: PagingQuery) -> Page[WorkerView]:
    """The worker processes that are alive."""
    return workers.list_workers(actor, paging)
