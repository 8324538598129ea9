"""Appending to a case's log, and checking its chain of hashes."""

from uuid import UUID

from sqlalchemy import ColumnElement, LargeBinary, cast, select
from sqlalchemy.orm import Session

from stepthree_backend.actor import UserView
from stepthree_backend.audit.checking import Written, find_damage, hash_of
from stepthree_backend.audit.schemas import Detail, Event, LogCheck
from stepthree_backend.database import utc_now
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.audit import LogEntry
from stepthree_backend.models.cases import EMPTY_LOG, Case, Member, lock_case


def log(db: Session, case: Case, user: UserView | None, action: str, /, **details: Detail) -> None:
    """Append in the transaction that does the deed, which holds the case's lock."""
    text = Event(
        case_id=case.id,
        number=case.log_length + 1,
        at=utc_now(),
        actor=user.email if user else None,
        action=action,
        details=details,
        previous=case.log_head,
    ).model_dump_json()
    case.log_length += 1
    case.log_head = hash_of(text)
    db.add(LogEntry(case_id=case.id, number=case.log_length, text=text, hash=case.log_head))


def log_run(
    db: Session, case: Case, user: UserView | None, analysis: Analysis, event: str, /, **details: Detail
) -> None:
    log(db, case, user, f"analysis.{event}", analysis=str(analysis.id), name=analysis.name, **details)


def log_in_cases_of(
    db: Session, member: UserView, user: UserView | None, action: str, /, **details: Detail
) -> None:
    cases = select(Member.case_id).where(Member.user_id == member.id).order_by(Member.case_id)
    for case_id in db.scalars(cases).all():
        if case := lock_case(db, case_id):
            log(db, case, user, action, email=member.email, **details)


def read_entries(db: Session, case_id: UUID, *where: ColumnElement[bool]) -> dict[int, Written]:
    """By number, in order. Nothing that an entry holds can keep the others from being read."""
    # SQLite's driver would give up on the whole query at one byte that is no UTF-8.
    is_sqlite = db.get_bind().dialect.name == "sqlite"
    texts = (cast(each, LargeBinary) if is_sqlite else each for each in (LogEntry.hash, LogEntry.text))
    query = select(LogEntry.number, *texts).where(LogEntry.case_id == case_id, *where)
    return {
        number: Written(number, *map(_as_text, found))
        for number, *found in db.execute(query.order_by(LogEntry.number))
    }


def _as_text(stored: object) -> str:
    return stored.decode(errors="replace") if isinstance(stored, bytes) else str(stored)


def latest_deed(db: Session, case_id: UUID, user: UserView, action: str) -> Event | None:
    entries = reversed(read_entries(db, case_id, LogEntry.text.contains(action)).values())
    events = (entry.event for entry in entries if entry.event and entry.is_whole)
    return next((event for event in events if (event.actor, event.action) == (user.email, action)), None)


def check_chain(db: Session, case: Case) -> LogCheck:
    """As far as the head that `case` was read with, so entries appended meanwhile do not disturb it."""
    length, head = case.log_length, case.log_head
    entries = read_entries(db, case.id, LogEntry.number <= length)
    damaged = list(find_damage(entries, range(1, length + 1), case.id, length, head))
    intact = not damaged and (length > 0 or head == EMPTY_LOG)
    return LogCheck(
        intact=intact, length=length, head=head, broken_at=min(damaged, default=None), damaged=damaged
    )
