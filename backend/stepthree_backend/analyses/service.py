"""Starting, copying, cancelling and resuming analyses."""

from functools import partial
from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree.records.settings import PointsSettings
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.reviews import (
    declare,
    obtain_check,
    require_reviewed_reading,
)
from stepthree_backend.analyses.schemas import AnalysisSummary, AnalysisView, NewAnalysis, NewFit
from stepthree_backend.audit.chain import log_run
from stepthree_backend.cases.access import find_part, lock_part, open_case, sees_rows
from stepthree_backend.errors import CAUSE_WITHHELD, ConflictError
from stepthree_backend.jobs.lifecycle import resume, stop
from stepthree_backend.jobs.queueing import queue_analysis
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import Case
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def start_analysis(
    actor: Actor, case_id: UUID, new: NewAnalysis, patience: float | None = None
) -> AnalysisView:
    """Starts nothing that its review refuses. `patience` is as in `check_analysis`."""
    declared = declare(actor, case_id, new)
    require_reviewed_reading(actor, declared.inputs, new.reading)
    check_printable([new.name or ""])
    check = obtain_check(actor, declared, patience)
    analysis = Analysis(name=new.name, check=check, **vars(declared))
    analysis.models_expected = check.grid.models if check.grid else 0
    with actor.deployment.transaction() as db:
        view = add_analysis(db, actor, open_case(db, actor, case_id, "editor", lock=True), analysis)
    actor.deployment.new_work.set()
    return view


def add_analysis(db: Session, actor: Actor, case: Case, analysis: Analysis) -> AnalysisView:
    register(db, actor, case, analysis)
    queue_analysis(db, analysis)
    return AnalysisView.model_validate(analysis)


def register(db: Session, actor: Actor, case: Case, analysis: Analysis) -> None:
    """From here on, every report of the case lists it. The caller holds the case's lock."""
    if not all(db.get(Dataset, table.dataset_id) for _, table in analysis.inputs if table):
        raise ConflictError(
            "One of the tables has just been withdrawn, so nothing was started. Choose another."
        )
    analysis.number = 1 + db.execute(select(func.count()).where(Analysis.case_id == case.id)).scalar_one()
    analysis.name = analysis.name or f"Analysis {analysis.number}"
    analysis.case_id, analysis.created_by = case.id, actor.user.id
    db.add(analysis)
    db.flush()
    declared = analysis.settings.model_dump_json(exclude_defaults=True)
    log_run(db, case, actor.user, analysis, "started", sha256=analysis.inputs.table.sha256, settings=declared)


def list_analyses(actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE) -> Page[AnalysisSummary]:
    """The newest first."""
    query = select(Analysis).where(Analysis.case_id == case_id).order_by(Analysis.number.desc())
    with actor.deployment.transaction() as db:
        return page_of(db, query, paging, partial(_summary, with_rows=sees_rows(db, actor, case_id)))


def get_analysis(actor: Actor, analysis_id: UUID) -> AnalysisView:
    with actor.deployment.transaction() as db:
        analysis = find_part(db, actor, Analysis, analysis_id)
        with_rows = sees_rows(db, actor, analysis.case_id)
        return AnalysisView(
            **dict(_summary(analysis, with_rows=with_rows)),
            settings=analysis.settings,
            inputs=analysis.inputs,
            check=analysis.check if with_rows else None,
        )


def copy_analysis(actor: Actor, analysis_id: UUID) -> NewAnalysis | NewFit:
    """The request that would run it again, to be changed and sent. Stores nothing."""
    with actor.deployment.transaction() as db:
        analysis = find_part(db, actor, Analysis, analysis_id, "editor")
        settings, inputs = analysis.settings, analysis.inputs
    if isinstance(settings, PointsSettings):
        return NewFit(dataset_id=inputs.table.dataset_id, settings=settings)
    return NewAnalysis(
        dataset_id=inputs.table.dataset_id,
        test_dataset_id=inputs.test.dataset_id if inputs.test else None,
        scores_dataset_id=inputs.scores.dataset_id if inputs.scores else None,
        settings=settings,
    )


def cancel_analysis(actor: Actor, analysis_id: UUID) -> AnalysisView:
    with actor.deployment.transaction() as db:
        case, analysis = lock_part(db, actor, Analysis, analysis_id, "editor")
        if analysis.state in ("finished", "failed"):
            raise ConflictError(f"This analysis has {analysis.state} already, so there is nothing to cancel.")
        if analysis.state != "cancelled":
            stop(db, case, actor.user, analysis, error=None)
        return AnalysisView.model_validate(analysis)


def resume_analysis(actor: Actor, analysis_id: UUID) -> AnalysisView:
    """Go on from where it was cancelled or failed. Finished units are not trained again."""
    with actor.deployment.transaction() as db:
        case, analysis = lock_part(db, actor, Analysis, analysis_id, "editor")
        if analysis.state == "finished":
            raise ConflictError("This analysis has finished and cannot change. Start a new one instead.")
        if analysis.state in ("cancelled", "failed"):
            resume(db, case, actor.user, analysis)
        view = AnalysisView.model_validate(analysis)
    actor.deployment.new_work.set()
    return view


def _summary(analysis: Analysis, *, with_rows: bool) -> AnalysisSummary:
    summary = AnalysisSummary.model_validate(analysis)
    return summary if with_rows or not summary.error else summary.model_copy(update={"error": CAUSE_WITHHELD})
