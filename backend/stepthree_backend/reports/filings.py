"""What a report says besides its findings: its title, the case's filing and the other analyses."""

import hashlib
from dataclasses import dataclass
from uuid import UUID

from sqlalchemy import Text, select, type_coerce
from sqlalchemy.orm import Session

from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.records.wording import listed, quoted
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.siblings import other_analyses
from stepthree_backend.audit.chain import latest_deed, log
from stepthree_backend.cases.access import find_part, open_case, role_in
from stepthree_backend.errors import ConflictError
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case
from stepthree_backend.models.reports import CaseFiling, FilingBase, FilingVersion


@dataclass(frozen=True)
class ReportContext:
    title: str
    filing: Filing
    others: list[OtherAnalysis]


@dataclass(frozen=True)
class SavedFiling:
    filing: Filing
    version: str
    """The hash that the log gives it, or "none" where none has been saved."""


class FilingConflictError(ConflictError):
    """A colleague has changed the same fields. Nothing was saved."""

    def __init__(self, saved: SavedFiling, merged: Filing, fields: list[str]) -> None:
        titles = listed(quoted(str(Filing.model_fields[name].title)) for name in fields)
        super().__init__(
            f"Someone else has changed {titles} since you read the details, so nothing was saved. "
            "Read their text, then save again."
        )
        self.saved, self.merged, self.fields = saved, merged, fields


def open_filing(actor: Actor, case_id: UUID) -> SavedFiling:
    """An editor's next save is measured from what this returns."""
    with actor.deployment.transaction() as db:
        role = role_in(db, actor, case_id)
        saved = _saved(db, case_id)
        base = db.get(FilingBase, (case_id, actor.user.id))
    if role != "viewer" and (base is None or base.filing != saved.filing):
        with actor.deployment.transaction() as db:
            open_case(db, actor, case_id, "viewer", lock=True)
            db.merge(FilingBase(case_id=case_id, user_id=actor.user.id, filing=saved.filing))
    return saved


def set_filing(actor: Actor, case_id: UUID, sent: Filing, version: str | None = None) -> Filing:
    """Save what the actor changed, and keep what others changed meanwhile.

    `version` is the one that was edited. Without it, that is the one which the actor last read or sent.
    """
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")
    check_printable([sent.model_dump_json()])
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "editor", lock=True)
        saved = _saved(db, case_id)
        base, theirs = dict(_base(db, actor, case_id, version)), dict(saved.filing)
        own = {name: value for name, value in sent if value not in (base[name], theirs[name])}
        merged = saved.filing.model_copy(update=own)
        if clashes := [name for name in own if theirs[name] != base[name]]:
            raise FilingConflictError(saved, merged, clashes)
        db.merge(FilingBase(case_id=case_id, user_id=actor.user.id, filing=sent))
        if own:
            text = merged.model_dump_json()
            db.merge(CaseFiling(case_id=case_id, filing=merged))
            db.merge(FilingVersion(case_id=case_id, sha256=_hash(text), text=text))
            # Viewers read the log, so it names the fields and holds no drafts of the expert's words.
            log(db, case, actor.user, "filing.changed", fields=", ".join(own), sha256=_hash(text))
    return merged


def get_report_context(actor: Actor, analysis_id: UUID) -> ReportContext:
    """As they stand now, so that a report lists the analyses that were started after its own."""
    with actor.deployment.transaction() as db:
        analysis = find_part(db, actor, Analysis, analysis_id)
        title = f"{db.get_one(Case, analysis.case_id).name}: {analysis.name}"
        return ReportContext(title, _saved(db, analysis.case_id).filing, other_analyses(db, analysis))


def _saved(db: Session, case_id: UUID) -> SavedFiling:
    text = db.scalar(select(type_coerce(CaseFiling.filing, Text)).where(CaseFiling.case_id == case_id))
    return (
        SavedFiling(Filing.model_validate_json(text), _hash(text)) if text else SavedFiling(Filing(), "none")
    )


def _base(db: Session, actor: Actor, case_id: UUID, version: str | None) -> Filing:
    if version is None:
        if seen := db.get(FilingBase, (case_id, actor.user.id)):
            return seen.filing
        sent = latest_deed(db, case_id, actor.user, "filing.changed")  # Release 0.1.0 kept no bases.
        version = str(sent.details["sha256"]) if sent else "none"
    kept = db.get(FilingVersion, (case_id, version)) if version.isalnum() else None
    return Filing.model_validate_json(kept.text) if kept else Filing()


def _hash(text: str) -> str:
    return hashlib.sha256(text.encode()).hexdigest()
