"""Appending to a case's log, and checking its chain of hashes."""

import hashlib
from uuid import UUID

from pydantic import ValidationError
from sqlalchemy import select
from sqlalchemy.orm import Session

from stepthree_backend.actor import UserView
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
    case.log_head = _hash(text)
    db.add(LogEntry(case_id=case.id, number=case.log_length, text=text, hash=case.log_head))


def log_run(
    db: Session, case: Case, user: UserView | None, analysis: Analysis, event: str, /, **details: Detail
) -> None:
    log(db, case, user, f"analysis.{event}", analysis=str(analysis.id), name=analysis.name, **details)


def log_in_cases_of(db: Session, member: UserView, user: UserView | None, action: str) -> None:
    cases = select(Member.case_id).where(Member.user_id == member.id).order_by(Member.case_id)
    for case_id in db.scalars(cases).all():
        if case := lock_case(db, case_id):
            log(db, case, user, action, email=member.email)


def latest_deed(db: Session, case_id: UUID, user: UserView, action: str) -> Event | None:
    texts = select(LogEntry.text).where(LogEntry.case_id == case_id, LogEntry.text.contains(action))
    events = map(Event.model_validate_json, db.scalars(texts.order_by(LogEntry.number.desc())).all())
    return next((event for event in events if (event.actor, event.action) == (user.email, action)), None)


def check_chain(db: Session, case: Case) -> LogCheck:
    """As far as the head that `case` was read with, so entries appended meanwhile do not disturb it."""
    entries = select(LogEntry).where(LogEntry.case_id == case.id, LogEntry.number <= case.log_length)
    sound, head = 0, EMPTY_LOG
    for entry in db.scalars(entries.order_by(LogEntry.number)):
        if not _follows(entry, sound + 1, head):
            break
        sound, head = entry.number, entry.hash
    intact = (sound, head) == (case.log_length, case.log_head)
    broken_at = None if intact else min(sound + 1, case.log_length)
    return LogCheck(intact=intact, length=case.log_length, head=case.log_head, broken_at=broken_at)


def _follows(entry: LogEntry, number: int, previous: str) -> bool:
    try:
        event = Event.model_validate_json(entry.text)
    except ValidationError:
        return False
    found = (event.case_id, event.number, entry.number, event.previous, _hash(entry.text))
    return found == (entry.case_id, number, number, previous, entry.hash)


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
