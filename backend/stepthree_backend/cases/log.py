"""Reading a case's log, and the files that its entries stand for."""

from functools import partial
from io import BytesIO
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from stepthree.records.filing import Filing
from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import check_chain, log
from stepthree_backend.audit.schemas import EntryView, Event, LogCheck
from stepthree_backend.cases.access import open_case, role_in, sees_rows
from stepthree_backend.errors import CAUSE_WITHHELD, NotFoundError
from stepthree_backend.files.store import Download
from stepthree_backend.models.audit import LogEntry
from stepthree_backend.models.reports import FilingVersion
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def list_entries(
    actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE, *, newest_first: bool = False
) -> Page[EntryView]:
    order = LogEntry.number.desc() if newest_first else LogEntry.number
    with actor.deployment.transaction() as db:
        with_rows = sees_rows(db, actor, case_id)
        entries = select(LogEntry).where(LogEntry.case_id == case_id).order_by(order)
        return page_of(db, entries, paging, partial(_view, db, with_rows))


def check_log(actor: Actor, case_id: UUID) -> LogCheck:
    with actor.deployment.transaction() as db:
        check = check_chain(db, open_case(db, actor, case_id, "viewer"))
        role_in(db, actor, case_id)  # A case that was destroyed meanwhile has no broken log.
        return check


def download_kept(actor: Actor, case_id: UUID, number: int) -> Download:
    """Earlier filings are the expert's drafts, and so are for editors and owners."""
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "viewer", lock=True)
        event = _event(db, case_id, number)
        if sha256 := _report_of(event):
            name = f"report-log-{number}.pdf"
            download = Download.of(actor.deployment.files.path(case_id, sha256), name, "application/pdf")
        else:
            version = _require_filing(db, actor, event)
            sha256, name, text = version.sha256, f"filing-log-{number}.json", version.text.encode()
            download = Download(BytesIO(text), len(text), name, "application/json")
        log(db, case, actor.user, "log.downloaded", entry=number, file=name, sha256=sha256)
    return download


def get_earlier_filing(actor: Actor, case_id: UUID, number: int) -> Filing:
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")
        return Filing.model_validate_json(_require_filing(db, actor, _event(db, case_id, number)).text)


def _event(db: Session, case_id: UUID, number: int) -> Event:
    entry = db.get(LogEntry, (case_id, number)) if 0 < number < 2**31 else None
    if entry is None:
        raise NotFoundError("There is no such entry in the log.")
    return Event.model_validate_json(entry.text)


def _report_of(event: Event) -> str | None:
    if event.action != "analysis.downloaded":
        return None
    sha256 = event.details.get("sha256" if event.details["file"] == "report.pdf" else "report_sha256")
    return str(sha256) if sha256 else None


def _filing_of(db: Session, event: Event) -> FilingVersion | None:
    """Of what release 0.1.0 saved, only the last version is left."""
    if event.action != "filing.changed":
        return None
    return db.get(FilingVersion, (event.case_id, event.details["sha256"]))


def _require_filing(db: Session, actor: Actor, event: Event) -> FilingVersion:
    version = _filing_of(db, event)
    if version is None:
        raise NotFoundError("No file is kept for this entry of the log.")
    role_in(db, actor, event.case_id, "editor")
    return version


def _view(db: Session, with_rows: bool, entry: LogEntry) -> EntryView:
    event, text = Event.model_validate_json(entry.text), entry.text
    # Release 0.1.0 logged the message of a failure, which may quote cells.
    if withheld := "error" in event.details and not with_rows:
        event = event.model_copy(update={"details": event.details | {"error": CAUSE_WITHHELD}})
        text = event.model_dump_json()
    return EntryView(
        **dict(event),
        text=text,
        withheld=withheld,
        hash=entry.hash,
        kept="report" if _report_of(event) else "filing" if _filing_of(db, event) else None,
    )
