from uuid import UUID

from fastapi import APIRouter

from stepthree_backend.cases import custody, holds
from stepthree_backend.cases.schemas import CaseView, DestructionOrder, Hold, Reason
from stepthree_backend.paging import Page
from stepthree_backend.records import DestructionRecord, HoldRecord
from stepthree_backend.web.auth import ApiActor
from stepthree_backend.web.routing import PagingQuery

router = APIRouter(tags=["cases"])


@router.get("/cases/{case_id}/holds")
def list_holds(actor: ApiActor, case_id: UUID, paging: PagingQuery) -> Page[HoldRecord]:
    """The oldest first, with those that were released."""
    return holds.list_holds(actor, case_id, paging)


@router.post("/cases/{case_id}/holds", status_code=201)
def place_hold(actor: ApiActor, case_id: UUID, given: Reason) -> HoldRecord:
    return holds.place_hold(actor, case_id, given)


@router.post("/cases/{case_id}/holds/{hold_id}/release")
def release_hold(actor: ApiActor, case_id: UUID, hold_id: UUID, given: Reason) -> HoldRecord:
    return holds.release_hold(actor, case_id, hold_id, given)


@router.put("/cases/{case_id}/hold")
def set_hold(actor: ApiActor, case_id: UUID, hold: Hold) -> CaseView:
    """Place a hold, or release the only one in force."""
    return holds.set_hold(actor, case_id, hold)


@router.post("/cases/{case_id}/destroy")
def destroy_case(actor: ApiActor, case_id: UUID, order: DestructionOrder) -> DestructionRecord:
    """Delete the case with all its files and its log. This cannot be undone."""
    return custody.destroy_case(actor, case_id, order)


@router.get("/destructions")
def list_destructions(actor: ApiActor, paging: PagingQuery) -> Page[DestructionRecord]:
    """The records of the destroyed cases that the caller owned."""
    return custody.list_destructions(actor, paging)


@router.get("/destructions/{destroyed_id}")
def get_destruction(actor: ApiActor, destroyed_id: UUID) -> DestructionRecord:
    """By the id that the case had. `stepthree verify-log` takes this as its `--record`."""
    return custody.get_destruction(actor, destroyed_id)
