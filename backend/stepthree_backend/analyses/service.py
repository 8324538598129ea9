"""Checking, starting, copying, cancelling and resuming analyses."""

from uuid import UUID

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree.analysis.review import review
from stepthree.records.errors import InputError
from stepthree.records.settings import PointsSettings
from stepthree.report.typesetting import check_printable
from stepthree_backend.actor import Actor
from stepthree_backend.analyses.checking import check_of, load_inputs, whole_table
from stepthree_backend.analyses.lifecycle import log_run, resume, stop
from stepthree_backend.analyses.models import Analysis
from stepthree_backend.analyses.schemas import (
    AnalysisSummary,
    AnalysisView,
    Check,
    NewAnalysis,
    NewFit,
    Proposal,
    Reading,
    Readings,
)
from stepthree_backend.cases.access import find_part, lock_part, open_case, role_in
from stepthree_backend.cases.models import Case
from stepthree_backend.datasets.models import Dataset
from stepthree_backend.errors import ConflictError, NotFoundError
from stepthree_backend.jobs.models import Job
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def check_analysis(actor: Actor, case_id: UUID, proposal: Proposal) -> Check:
    """Stores nothing. Raises InputError for whatever would make the analysis fail as bad input."""
    return _examine(actor, case_id, proposal)[0]


def start_analysis(actor: Actor, case_id: UUID, new: NewAnalysis) -> AnalysisView:
    check, inputs, simulated = _examine(actor, case_id, new)
    check_printable([new.name or ""])
    analysis = Analysis(name=new.name, settings=new.settings, inputs=inputs, check=check, simulated=simulated)
    analysis.models_expected = check.grid.models if check.grid else 0
    with actor.deployment.transaction() as db:
        view = add_analysis(db, actor, open_case(db, actor, case_id, "editor", lock=True), analysis)
    actor.deployment.new_work.set()
    return view


def add_analysis(db: Session, actor: Actor, case: Case, analysis: Analysis) -> AnalysisView:
    register(db, actor, case, analysis)
    db.add(Job(case_id=case.id, analysis_id=analysis.id, kind="prepare", key="prepare"))
    return AnalysisView.model_validate(analysis)


def register(db: Session, actor: Actor, case: Case, analysis: Analysis) -> None:
    """From here on, every report of the case lists it. The caller holds the case's lock."""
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
        role_in(db, actor, case_id)
        return page_of(db, query, paging, AnalysisSummary.model_validate)


def get_analysis(actor: Actor, analysis_id: UUID) -> AnalysisView:
    with actor.deployment.transaction() as db:
        return AnalysisView.model_validate(find_part(db, actor, Analysis, analysis_id))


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


def reading_of(dataset: Dataset) -> Reading:
    return Reading(
        dataset_id=dataset.id,
        name=dataset.name,
        sha256=dataset.sha256,
        options=dataset.options,
        table_sha256=dataset.table_sha256,
    )


def _examine(actor: Actor, case_id: UUID, proposal: Proposal) -> tuple[Check, Readings, bool]:
    given = {
        "table": proposal.dataset_id,
        "test": proposal.test_dataset_id,
        "scores": proposal.scores_dataset_id,
    }
    with actor.deployment.transaction() as db:
        title = open_case(db, actor, case_id, "editor").name
        datasets = {
            use: ready_dataset(db, case_id, dataset_id) for use, dataset_id in given.items() if dataset_id
        }
    if "test" in datasets and datasets["test"].id == datasets["table"].id:
        raise InputError("The test table is the same as the main table. Choose another, or leave it out.")
    if proposal.settings.text_encoding == "sentences" and not actor.deployment.config.text_encoder:
        raise InputError(
            "This deployment has no sentence encoder. Read the text by its words, or ask the administrator "
            "to set STEPTHREE_TEXT_ENCODER."
        )
    readings = Readings(**{use: reading_of(dataset) for use, dataset in datasets.items()})
    simulated = any(dataset.simulated for dataset in datasets.values())
    with whole_table:
        reviewed = review(
            load_inputs(actor.deployment, case_id, readings, simulated=simulated), proposal.settings
        )
    check_printable([title, reviewed.model_dump_json()])
    return check_of(actor.deployment, reviewed), readings, simulated


def ready_dataset(db: Session, case_id: UUID, dataset_id: UUID) -> Dataset:
    dataset = db.scalar(select(Dataset).where(Dataset.id == dataset_id, Dataset.case_id == case_id))
    if dataset is None:
        raise NotFoundError("There is no such dataset in this case.")
    if dataset.state == "reading":
        raise ConflictError(f"{dataset.name} is still being read. Wait until it is ready.")
    if dataset.state == "failed":
        raise ConflictError(f"{dataset.name} could not be read. {dataset.error}")
    return dataset
