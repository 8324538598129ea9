"""Destroying a case, and the record that is left of it."""

from contextlib import suppress
from uuid import UUID

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from stepthree.records.errors import InputError
from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import check_chain
from stepthree_backend.cases.access import open_case
from stepthree_backend.cases.holds import holds_of
from stepthree_backend.cases.log import has_whole_copy
from stepthree_backend.cases.schemas import CaseView, DestructionOrder
from stepthree_backend.cases.service import case_view
from stepthree_backend.database import empty_write_ahead_log, utc_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ConflictError, NotFoundError
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case, Destruction, Member
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.models.files import StoredFile
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of
from stepthree_backend.records import DestroyedUpload, DestructionRecord, HoldRecord


def get_destroyable(actor: Actor, case_id: UUID) -> CaseView:
    with actor.deployment.transaction() as db:
        return case_view(_off_hold(open_case(db, actor, case_id, "owner")), "owner")


def destroy_case(actor: Actor, case_id: UUID, order: DestructionOrder) -> DestructionRecord:
    """Delete every row and file of the case. Work in progress stops, and can store nothing more."""
    with actor.deployment.transaction() as db:
        case = _off_hold(open_case(db, actor, case_id, "owner", lock=True))
        if order.name != case.name:
            raise InputError("That is not the case's name. To destroy the case, type its name exactly.")
        record = _describe(db, actor, case, order)
        if order.require_copy and not record.log_copied:
            raise ConflictError(
                "You have no copy of the log up to its last entry, and only such a copy will match the "
                "record. Download it now."
            )
        owners = db.scalars(select(Member.user_id).where(Member.case_id == case_id, Member.role == "owner"))
        db.add_all(
            Destruction(case_id=case_id, user_id=owner, destroyed_at=record.destroyed_at, record=record)
            for owner in owners.all()
        )
        db.flush()  # The database lets a log be deleted only once the destruction is on record.
        db.execute(delete(Case).where(Case.id == case_id))
    try:
        with suppress(PermissionError):  # A file is still open on Windows. The reconciler tries again.
            actor.deployment.files.erase(case_id)
        empty_write_ahead_log(actor.deployment.engine, seconds=2)
    finally:
        actor.deployment.destroying.set()
    return record


def finish_destructions(deployment: Deployment) -> bool:
    """Erase what a crash, a reader or a job in progress left of destroyed cases. True once nothing is."""
    with deployment.transaction() as db:
        destroyed = db.scalars(select(Destruction.case_id).distinct()).all()
    held = None
    for case_id in destroyed:
        try:
            deployment.files.erase(case_id)
        except PermissionError as error:
            held = error
    emptied = not destroyed or empty_write_ahead_log(deployment.engine, seconds=0.05)
    if held:
        deployment.destroying.set()
        raise held
    return emptied


def list_destructions(actor: Actor, paging: Paging = FIRST_PAGE) -> Page[DestructionRecord]:
    """The records of the destroyed cases that the actor owned, the latest first."""
    query = select(Destruction).where(Destruction.user_id == actor.user.id)
    with actor.deployment.transaction() as db:
        return page_of(db, query.order_by(Destruction.destroyed_at.desc()), paging, lambda row: row.record)


def get_destruction(actor: Actor, case_id: UUID) -> DestructionRecord:
    with actor.deployment.transaction() as db:
        destruction = db.get(Destruction, (case_id, actor.user.id))
        if destruction is None:
            raise NotFoundError("There is no such record.")
        return destruction.record


def _off_hold(case: Case) -> Case:
    if case.on_hold:
        raise ConflictError("This case is on hold, so it cannot be destroyed. Lift each hold first.")
    return case


def _describe(db: Session, actor: Actor, case: Case, order: DestructionOrder) -> DestructionRecord:
    uploads = db.scalars(select(Dataset).where(Dataset.case_id == case.id).order_by(Dataset.created_at)).all()
    sizes = db.scalars(select(StoredFile.size).where(StoredFile.case_id == case.id)).all()
    return DestructionRecord(
        case_id=case.id,
        case_name=case.name,
        destroyed_at=utc_now(),
        destroyed_by=actor.user.email,
        reason=order.reason,
        uploads=tuple(map(DestroyedUpload.model_validate, uploads)),
        analyses=db.execute(select(func.count()).where(Analysis.case_id == case.id)).scalar_one(),
        files=len(sizes),
        size=sum(sizes),
        log_length=case.log_length,
        log_head=case.log_head,
        holds=tuple(map(HoldRecord.model_validate, db.scalars(holds_of(case.id)))),
        damaged_entries=tuple(check_chain(db, case).damaged),
        log_copied=has_whole_copy(db, actor, case),
    )
