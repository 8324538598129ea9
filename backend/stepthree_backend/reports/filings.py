"""The filing of a report: the case's caption, and each analysis's own opinions and labels."""

import hashlib
from collections.abc import Collection
from dataclasses import dataclass
from typing import Any
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree.records.filing import NO_FILING, OF_ONE_ANALYSIS, ColumnLabels, Filing
from stepthree.records.wording import listed, quoted
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import latest_deed, log
from stepthree_backend.cases.access import open_case, role_in
from stepthree_backend.database import utc_now
from stepthree_backend.errors import ConflictError, NotFoundError
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.reports import AnalysisFiling, CaseFiling, FilingBase, FilingVersion

EDITABLE = tuple(name for name in Filing.model_fields if name != "report_number")


@dataclass(frozen=True)
class SavedFiling:
    filing: Filing
    number: int
    """Of the analysis whose opinions and labels it holds."""

    @property
    def version(self) -> str:
        """The hash that the log gives it."""
        return hashlib.sha256(self.filing.model_dump_json().encode()).hexdigest()


class FilingConflictError(ConflictError):
    """A colleague has changed the same fields. Nothing was saved."""

    def __init__(self, saved: SavedFiling, merged: Filing, fields: list[str]) -> None:
        titles = listed(quoted(str(Filing.model_fields[name].title)) for name in fields)
        super().__init__(
            f"Someone else has changed {titles} since you read the details, so nothing was saved. "
            "Read their text, then save again."
        )
        self.saved, self.merged, self.fields = saved, merged, fields


def open_filing(actor: Actor, case_id: UUID, number: int | None = None) -> SavedFiling:
    """With the opinions and labels of the analysis of this `number`, or else of the latest.

    An editor's next save is measured from what this returns.
    """
    with actor.deployment.transaction() as db:
        role = role_in(db, actor, case_id)
        saved = saved_filing(db, case_id, number)
        base = db.get(FilingBase, (case_id, actor.user.id))
        is_known = db.get(FilingVersion, (case_id, saved.version)) is not None
    is_base = number is not None or (base is not None and base.filing == saved.filing)
    if role != "viewer" and not (is_known and is_base):
        with actor.deployment.transaction() as db:
            open_case(db, actor, case_id, "viewer", lock=True)
            _keep_version(db, case_id, saved)
            if number is None:
                db.merge(FilingBase(case_id=case_id, user_id=actor.user.id, filing=saved.filing))
    return saved


def set_filing(
    actor: Actor,
    case_id: UUID,
    sent: Filing,
    version: str | None = None,
    *,
    number: int | None = None,
    fields: Collection[str] = EDITABLE,
) -> SavedFiling:
    """Save what the actor changed of `fields`, and keep what others changed meanwhile.

    `version` is the one that was edited. Without it, that is the present one where an analysis's `number` is
    given, and otherwise the one which the actor last read or sent.
    """
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")
    check_printable([sent.model_dump_json()])
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "editor", lock=True)
        saved = saved_filing(db, case_id, number)
        theirs = dict(saved.filing)
        base = dict(saved.filing if number and not version else _base(db, actor, case_id, version))
        if number is None and db.get(AnalysisFiling, (case_id, saved.number)) is None:
            base |= _own(saved.filing)  # Any opinions that the actor last saw were an earlier analysis's.
        own = {
            name: value for name, value in sent if name in fields and value not in (base[name], theirs[name])
        }
        merged = SavedFiling(saved.filing.model_copy(update=own), saved.number)
        if clashes := [name for name in own if theirs[name] != base[name]]:
            raise FilingConflictError(saved, merged.filing, clashes)
        if number is None:
            db.merge(FilingBase(case_id=case_id, user_id=actor.user.id, filing=sent))
        if own:
            _save(db, case_id, merged, with_own=not own.keys().isdisjoint(OF_ONE_ANALYSIS))
            # Viewers read the log, so it names the fields and holds no drafts of the expert's words.
            details = {"fields": ", ".join(own), "sha256": merged.version}
            log(db, case, actor.user, "filing.changed", **details, analysis_number=saved.number)
    return merged


def saved_filing(db: Session, case_id: UUID, number: int | None) -> SavedFiling:
    latest = max(1, db.execute(select(func.count()).where(Analysis.case_id == case_id)).scalar_one())
    if not 1 <= (number := latest if number is None else number) <= latest:
        raise NotFoundError("There is no such analysis.")
    shared, own = db.get(CaseFiling, case_id), db.get(AnalysisFiling, (case_id, number))
    words = own.filing if own else Filing(labels=_earlier_labels(db, case_id, number))
    return SavedFiling((shared.filing if shared else NO_FILING).model_copy(update=_own(words)), number)


def _own(filing: Filing) -> dict[str, Any]:
    return {name: getattr(filing, name) for name in OF_ONE_ANALYSIS}


def _earlier_labels(db: Session, case_id: UUID, number: int) -> dict[str, ColumnLabels]:
    """From the last analysis of the very same table, since a code may mean something else in another."""
    rows = db.execute(
        select(Analysis.inputs, AnalysisFiling.filing)
        .join(
            AnalysisFiling, (AnalysisFiling.case_id == case_id) & (AnalysisFiling.number == Analysis.number)
        )
        .where(Analysis.case_id == case_id, Analysis.number < number)
        .order_by(Analysis.number.desc())
    ).all()
    if not rows:
        return {}
    own = db.execute(select(Analysis.inputs).filter_by(case_id=case_id, number=number)).scalar_one().table
    same = (own.sha256, own.options.sheet)
    return next(
        (words.labels for read, words in rows if (read.table.sha256, read.table.options.sheet) == same), {}
    )


def _save(db: Session, case_id: UUID, saved: SavedFiling, *, with_own: bool) -> None:
    shared = saved.filing.model_copy(update=_own(NO_FILING))
    db.merge(CaseFiling(case_id=case_id, filing=shared, saved_at=utc_now()))
    if with_own:
        db.merge(AnalysisFiling(case_id=case_id, number=saved.number, filing=Filing(**_own(saved.filing))))
    _keep_version(db, case_id, saved)


def _keep_version(db: Session, case_id: UUID, saved: SavedFiling) -> None:
    db.merge(FilingVersion(case_id=case_id, sha256=saved.version, text=saved.filing.model_dump_json()))


def _base(db: Session, actor: Actor, case_id: UUID, version: str | None) -> Filing:
    if version is None:
        if seen := db.get(FilingBase, (case_id, actor.user.id)):
            return seen.filing
        sent = latest_deed(db, case_id, actor.user, "filing.changed")  # Release 0.1.0 kept no bases.
        version = str(sent.details["sha256"]) if sent else "none"
    kept = db.get(FilingVersion, (case_id, version)) if version.isalnum() else None
    return Filing.model_validate_json(kept.text) if kept else NO_FILING
