"""Reading a case's log, and the files that its entries stand for."""

from io import BytesIO
from uuid import UUID

from sqlalchemy.orm import Session

from stepthree.records.filing import Filing
from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import check_chain, log, read_entries
from stepthree_backend.audit.checking import Written, find_damage
from stepthree_backend.audit.copies import write_copy
from stepthree_backend.audit.schemas import EntryView, Event, LogCheck
from stepthree_backend.cases.access import open_case, role_in, sees_rows
from stepthree_backend.cases.naming import file_name
from stepthree_backend.errors import CAUSE_WITHHELD, ConflictError, ForbiddenError, NotFoundError
from stepthree_backend.files.store import Download
from stepthree_backend.models.audit import LogEntry
from stepthree_backend.models.cases import Case
from stepthree_backend.models.reports import FilingVersion
from stepthree_backend.paging import FIRST_PAGE, Page, Paging

COPIED = "log.copied"
LOG_TYPE = "application/jsonl"
_UNREADABLE: dict[str, object] = {
    "at": None,
    "actor": None,
    "action": "unreadable",
    "details": {},
    "previous": "",
}


def list_entries(
    actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE, *, newest_first: bool = False
) -> Page[EntryView]:
    with actor.deployment.transaction() as db:
        case, with_rows = open_case(db, actor, case_id, "viewer"), sees_rows(db, actor, case_id)
        length = case.log_length
        numbers = range(length, 0, -1) if newest_first else range(1, length + 1)
        numbers = numbers[paging.offset : paging.offset + paging.limit]
        near = LogEntry.number.between(min(numbers, default=0), max(numbers, default=0) + 1)
        entries = read_entries(db, case_id, near)
        damaged = set(find_damage(entries, numbers, case_id, length, case.log_head))
        items = [
            _view(db, case_id, entries.get(number, Written(number, "", "")), number in damaged, with_rows)
            for number in numbers
        ]
        role_in(db, actor, case_id)  # A case that was destroyed meanwhile has no damaged log.
        return Page(items=items, total=length, offset=paging.offset, limit=paging.limit)


def download_log(actor: Actor, case_id: UUID) -> Download:
    """The download is logged first, so the copy ends at the log's head until something else happens."""
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "viewer", lock=True)
        log(db, case, actor.user, COPIED)
        entries = read_entries(db, case_id).values()
        if not sees_rows(db, actor, case_id) and any(map(_may_quote_rows, entries)):
            raise ForbiddenError(
                "An entry may quote a table, so only an editor or an owner can take this log."
            )
    content = write_copy(entries)
    return Download(BytesIO(content), len(content), file_name(case.name, file="log.jsonl"), LOG_TYPE)


def has_whole_copy(db: Session, actor: Actor, case: Case) -> bool:
    """Whether nothing has happened in the case since the actor downloaded its log."""
    last = read_entries(db, case.id, LogEntry.number == case.log_length).get(case.log_length)
    return bool(last and last.event and (last.event.actor, last.event.action) == (actor.user.email, COPIED))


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
            name = file_name(case.name, f"log {number}", file="report.pdf")
            download = Download.of(actor.deployment.files.path(case_id, sha256), name, "application/pdf")
        else:
            version = _require_filing(db, actor, event)
            sha256, text = version.sha256, version.text.encode()
            name = file_name(case.name, f"log {number}", file="filing.json")
            download = Download(BytesIO(text), len(text), name, "application/json")
        log(db, case, actor.user, "log.downloaded", entry=number, file=name, sha256=sha256)
    return download


def get_earlier_filing(actor: Actor, case_id: UUID, number: int) -> Filing:
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")
        return Filing.model_validate_json(_require_filing(db, actor, _event(db, case_id, number)).text)


def _event(db: Session, case_id: UUID, number: int) -> Event:
    entry = read_entries(db, case_id, LogEntry.number == number).get(number) if 0 < number < 2**31 else None
    if entry is None:
        raise NotFoundError("There is no such entry in the log.")
    if entry.event is None or not entry.is_whole or entry.event.case_id != case_id:
        raise ConflictError(f"Entry {number} of the log is damaged, so it vouches for no file.")
    return entry.event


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


def _may_quote_rows(entry: Written) -> bool:
    """Release 0.1.0 logged the message of a failure, which may quote cells. A damaged entry may be one."""
    return entry.event is None or not entry.is_whole or "error" in entry.event.details


def _view(db: Session, case_id: UUID, entry: Written, damaged: bool, with_rows: bool) -> EntryView:
    event, text = entry.event, entry.text
    if withheld := _may_quote_rows(entry) and not with_rows:
        details = event.details | {"error": CAUSE_WITHHELD} if event and entry.is_whole else {}
        event = event and event.model_copy(update={"details": details})
        text = event.model_dump_json() if event else ""
    kept = None
    if event and not damaged:
        kept = "report" if _report_of(event) else "filing" if _filing_of(db, event) else None
    found = dict(event or _UNREADABLE) | {"case_id": case_id, "number": entry.number}
    return EntryView.model_validate(
        found | {"text": text, "hash": entry.hash, "withheld": withheld, "damaged": damaged, "kept": kept}
    )
