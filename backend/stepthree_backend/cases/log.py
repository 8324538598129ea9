"""Reading a case's log."""

from uuid import UUID

from sqlalchemy import select

from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import check_chain
from stepthree_backend.audit.schemas import EntryView, Event, LogCheck
from stepthree_backend.cases.access import open_case, role_in
from stepthree_backend.models.audit import LogEntry
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def list_entries(
    actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE, *, newest_first: bool = False
) -> Page[EntryView]:
    order = LogEntry.number.desc() if newest_first else LogEntry.number
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id)
        return page_of(db, select(LogEntry).where(LogEntry.case_id == case_id).order_by(order), paging, _view)


def check_log(actor: Actor, case_id: UUID) -> LogCheck:
    with actor.deployment.transaction() as db:
        return check_chain(db, open_case(db, actor, case_id, "viewer"))


def _view(entry: LogEntry) -> EntryView:
    return EntryView(text=entry.text, hash=entry.hash, **dict(Event.model_validate_json(entry.text)))
