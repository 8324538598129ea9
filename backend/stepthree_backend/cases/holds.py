"""Holds. A case cannot be destroyed while any is in force, and each is released by itself."""

from uuid import UUID

from sqlalchemy import Select, select
from sqlalchemy.orm import Session

from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import open_case, role_in
from stepthree_backend.cases.schemas import CaseView, Hold, Reason
from stepthree_backend.cases.service import case_view
from stepthree_backend.database import utc_now
from stepthree_backend.errors import ConflictError, NotFoundError
from stepthree_backend.models.cases import Case, CaseHold
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of
from stepthree_backend.records import HoldRecord


def holds_of(case_id: UUID) -> Select[CaseHold]:
    return select(CaseHold).where(CaseHold.case_id == case_id).order_by(CaseHold.placed_at, CaseHold.id)


def list_holds(actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE) -> Page[HoldRecord]:
    """The oldest first, with those that were released."""
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id)
        return page_of(db, holds_of(case_id), paging, HoldRecord.model_validate)


def get_hold(actor: Actor, case_id: UUID, hold_id: UUID) -> HoldRecord:
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "owner")
        return HoldRecord.model_validate(_find(db, case_id, hold_id))


def place_hold(actor: Actor, case_id: UUID, given: Reason) -> HoldRecord:
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "owner", lock=True)
        return HoldRecord.model_validate(_place(db, actor, case, given.reason))


def release_hold(actor: Actor, case_id: UUID, hold_id: UUID, given: Reason) -> HoldRecord:
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "owner", lock=True)
        hold = _find(db, case_id, hold_id)
        if hold.released_at:
            raise ConflictError(f"This hold was lifted already, by {hold.released_by}.")
        _release(db, actor, case, hold, given.reason)
        return HoldRecord.model_validate(hold)


def set_hold(actor: Actor, case_id: UUID, given: Hold) -> CaseView:
    """For a caller that thinks of one hold. It never lifts more than one."""
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "owner", lock=True)
        if given.on_hold:
            _place(db, actor, case, given.reason)
        elif len(in_force := _in_force(db, case)) > 1:
            raise ConflictError(f"This case is under {len(in_force)} holds. Release each by itself.")
        elif in_force:
            _release(db, actor, case, in_force[0], given.reason)
        return case_view(case, "owner")


def _place(db: Session, actor: Actor, case: Case, reason: str) -> CaseHold:
    """The same author and reason are the same hold, so a request that is sent twice places one."""
    for hold in _in_force(db, case):
        if (hold.placed_by, hold.reason) == (actor.user.email, reason):
            return hold
    db.add(hold := CaseHold(case_id=case.id, reason=reason, placed_by=actor.user.email))
    db.flush()
    case.on_hold = True
    log(db, case, actor.user, "hold.placed", hold=str(hold.id), reason=reason)
    return hold


def _release(db: Session, actor: Actor, case: Case, hold: CaseHold, reason: str) -> None:
    hold.released_at, hold.released_by, hold.release_reason = utc_now(), actor.user.email, reason
    case.on_hold = bool(_in_force(db, case))
    log(db, case, actor.user, "hold.lifted", hold=str(hold.id), placed_by=hold.placed_by, reason=reason)


def _in_force(db: Session, case: Case) -> list[CaseHold]:
    return list(db.scalars(holds_of(case.id).where(CaseHold.released_at.is_(None))))


def _find(db: Session, case_id: UUID, hold_id: UUID) -> CaseHold:
    hold = db.scalar(holds_of(case_id).where(CaseHold.id == hold_id))
    if hold is None:
        raise NotFoundError("There is no such hold.")
    return hold
