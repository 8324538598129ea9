"""What an analysis has produced so far."""

from pathlib import Path
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree.records.findings import Findings
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.naming import download_name
from stepthree_backend.analyses.schemas import Progress, UnitView
from stepthree_backend.audit.chain import log_run
from stepthree_backend.cases.access import find_part, lock_part, sees_rows
from stepthree_backend.errors import CAUSE_WITHHELD, ConflictError
from stepthree_backend.files.store import Download
from stepthree_backend.jobs.turns import Line
from stepthree_backend.jobs.workers import count_workers
from stepthree_backend.models.analyses import Analysis, AnalysisFile, AnalysisPoint
from stepthree_backend.models.jobs import Job
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of
from stepthree_backend.records import ResultFile, TrainedPoint


def get_progress(actor: Actor, analysis_id: UUID) -> Progress:
    counts = select(Job.kind, Job.state, func.count()).where(Job.analysis_id == analysis_id)
    with actor.deployment.transaction() as db:
        analysis = find_part(db, actor, Analysis, analysis_id)
        jobs = db.execute(counts.group_by(Job.kind, Job.state)).all()
        withheld = analysis.error and not sees_rows(db, actor, analysis.case_id)
        waits = {state for _, state, _ in jobs} - {"done"} == {"pending"}
        return Progress(
            state=analysis.state,
            error=CAUSE_WITHHELD if withheld else analysis.error,
            stage=next((kind for kind, state, _ in jobs if state in ("pending", "running")), None),
            units_done=sum(count for kind, state, count in jobs if (kind, state) == ("train", "done")),
            units_planned=sum(count for kind, _, count in jobs if kind == "train"),
            models_done=analysis.models_done,
            models_expected=max(analysis.models_expected, analysis.models_done),
            workers=count_workers(db, actor.deployment.config),
            place=Line.now(db, actor.deployment.config).place(analysis_id) if waits else None,
        )


def list_points(actor: Actor, analysis_id: UUID, paging: Paging = FIRST_PAGE) -> Page[TrainedPoint]:
    """In the order in which they finished, so an offset of as many as one has seen gives the new ones."""
    query = select(AnalysisPoint.point).where(AnalysisPoint.analysis_id == analysis_id)
    with actor.deployment.transaction() as db:
        find_part(db, actor, Analysis, analysis_id)
        return page_of(db, query.order_by(AnalysisPoint.number), paging, lambda point: point)


def list_units(actor: Actor, analysis_id: UUID, paging: Paging = FIRST_PAGE) -> Page[UnitView]:
    query = select(Job).where(Job.analysis_id == analysis_id, Job.kind == "train").order_by(Job.position)
    with actor.deployment.transaction() as db:
        find_part(db, actor, Analysis, analysis_id)
        return page_of(db, query, paging, _unit_view)


def get_findings(actor: Actor, analysis_id: UUID) -> Findings:
    with actor.deployment.transaction() as db:
        path = result_path(db, actor, find_part(db, actor, Analysis, analysis_id), "findings.json")
    return Findings.model_validate_json(path.read_bytes())


def download_findings(actor: Actor, analysis_id: UUID) -> Download:
    with actor.deployment.transaction() as db:
        case, analysis = lock_part(db, actor, Analysis, analysis_id, "viewer")
        path = result_path(db, actor, analysis, "findings.json")
        log_run(db, case, actor.user, analysis, "downloaded", file="findings.json", sha256=path.name)
    return Download.of(path, download_name(case.name, analysis, "findings.json"), "application/json")


def result_path(db: Session, actor: Actor, analysis: Analysis, name: ResultFile) -> Path:
    if analysis.state != "finished":
        remedy = "Wait for it to finish." if analysis.ended_at is None else "Resume it first."
        raise ConflictError(f"This analysis has no results yet: its state is {analysis.state}. {remedy}")
    return actor.deployment.files.path(analysis.case_id, db.get_one(AnalysisFile, (analysis.id, name)).sha256)


def _unit_view(job: Job) -> UnitView:
    return UnitView(
        key=job.key,
        kind=job.unit.kind if job.unit else job.kind,
        round=job.unit.round if job.unit else 0,
        state=job.state,
        attempts=job.attempt,
        worker=job.worker,
        device=job.result.device if job.result else None,
        seconds=job.result.seconds if job.result else None,
    )
