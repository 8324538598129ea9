"""Finishing, stopping and restarting an analysis together with its jobs. The caller holds the case's lock."""

from collections.abc import Mapping
from typing import get_args

from sqlalchemy import delete, update
from sqlalchemy.orm import Session

from stepthree.records.findings import METHOD, Findings
from stepthree_backend.actor import UserView
from stepthree_backend.audit.chain import log_run
from stepthree_backend.database import utc_now
from stepthree_backend.files.store import FileStore, Sealed
from stepthree_backend.jobs.queueing import queue_analysis
from stepthree_backend.models.analyses import Analysis, AnalysisFile, AnalysisPoint
from stepthree_backend.models.cases import Case
from stepthree_backend.models.jobs import Job
from stepthree_backend.records import InputTables, ResultFile

RESULT_FILES: tuple[str, ...] = get_args(ResultFile)
"""The report is not among them: it lists later analyses too, so it is typeset for each download."""
VECTORS = "vectors"
"""A sentence encoder's output. Later analyses of the case reuse it, and it is never handed out."""


def finish(
    db: Session,
    store: FileStore,
    case: Case,
    analysis: Analysis,
    findings: Findings,
    files: Mapping[str, Sealed],
) -> None:
    hashes = {name: store.keep(db, case.id, file) for name, file in files.items()}
    db.add_all(AnalysisFile(analysis_id=analysis.id, name=name, sha256=hashes[name]) for name in hashes)
    analysis.finding, analysis.qualified = findings.finding, bool(findings.qualifiers)
    analysis.models_expected = analysis.models_done
    analysis.state, analysis.ended_at = "finished", utc_now()
    log_run(db, case, None, analysis, "finished", finding=findings.finding, **hashes)


def stop(db: Session, case: Case, user: UserView | None, analysis: Analysis, *, error: str | None) -> None:
    """Fail it or, with no error, cancel it. A worker learns of it at its next heartbeat."""
    analysis.state = "failed" if error else "cancelled"
    analysis.error, analysis.ended_at = error, utc_now()
    db.execute(update(Job).where(Job.analysis_id == analysis.id, Job.state != "done").values(state="stopped"))
    # The error stays out of the log, which viewers read, since it may quote a cell.
    log_run(db, case, user, analysis, analysis.state)


def resume(db: Session, case: Case, user: UserView, analysis: Analysis) -> None:
    analysis.state, analysis.error, analysis.ended_at = "queued", None, None
    stopped = update(Job).where(Job.analysis_id == analysis.id, Job.state == "stopped")
    db.execute(stopped.values(state="pending", published_at=None, lost=0))
    log_run(db, case, user, analysis, "resumed")
    if analysis.method != METHOD:
        restart(db, case, analysis)


def restart(db: Session, case: Case, analysis: Analysis) -> None:
    """Begin an unfinished analysis of an earlier method afresh, from its uploads as they are read today."""
    log_run(db, case, None, analysis, "restarted", method=METHOD, earlier_method=analysis.method)
    for table in (Job, AnalysisPoint, AnalysisFile):
        db.execute(delete(table).where(table.analysis_id == analysis.id))
    unread = {use: each.model_copy(update={"table_sha256": None}) for use, each in analysis.inputs if each}
    analysis.inputs, analysis.method, analysis.state = InputTables(**unread), METHOD, "queued"
    analysis.check = analysis.prepared_sha256 = None
    analysis.models_done = analysis.models_expected = 0
    queue_analysis(db, analysis)
