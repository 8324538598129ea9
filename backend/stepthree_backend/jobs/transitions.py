"""How each job ends: what it stores, and which jobs follow it.

    read
    review
    prepare → plan → train, train, … → plan → … → conclude

A worker does the work outside any transaction, and hands `attempts.settle` one of these transitions.
"""

from collections.abc import Callable, Mapping, Sequence

from sqlalchemy import func, select
from sqlalchemy.orm import Session

from stepthree.records.errors import InputError
from stepthree.records.findings import Findings
from stepthree.records.reading import Preview
from stepthree.records.review import Survey
from stepthree.records.units import NetworkUnit, Unit, UnitResult
from stepthree.records.values import ValuesQuestionError
from stepthree_backend.files.store import FileStore, Sealed
from stepthree_backend.jobs.lifecycle import VECTORS, finish, stop
from stepthree_backend.jobs.queueing import queue_steps
from stepthree_backend.models.analyses import Analysis, AnalysisFile, AnalysisPoint
from stepthree_backend.models.cases import Case
from stepthree_backend.models.datasets import READER, Dataset
from stepthree_backend.models.jobs import Job
from stepthree_backend.models.reviews import KeptReview
from stepthree_backend.records import Check, TrainedPoint

Transition = Callable[[Session, Case, Job], None]
"""Writes the end of an attempt, under the case's lock."""


def table_read(store: FileStore, table: Sealed, preview: Preview) -> Transition:
    def apply(db: Session, case: Case, job: Job) -> None:
        job.state = "done"
        dataset = db.get_one(Dataset, job.dataset_id)
        dataset.table_sha256, dataset.reader = store.keep(db, case.id, table), READER
        dataset.state, dataset.preview, dataset.rows = "ready", preview, preview.source.rows

    return apply


def reviewed(survey: Survey) -> Transition:
    def apply(db: Session, case: Case, job: Job) -> None:
        job.state = "done"
        db.get_one(KeptReview, job.review_id).result = survey

    return apply


def prepared(store: FileStore, rows: Sealed, vectors: Sealed | None, check: Check, work: float) -> Transition:
    def apply(db: Session, case: Case, job: Job) -> None:
        analysis = db.get_one(Analysis, job.analysis_id)
        analysis.prepared_sha256 = store.keep(db, case.id, rows)
        if vectors:
            db.merge(
                AnalysisFile(analysis_id=analysis.id, name=VECTORS, sha256=store.keep(db, case.id, vectors))
            )
        analysis.check, analysis.models_expected = check, check.grid.models if check.grid else 0
        job.work = work
        _end_step(db, analysis, job)

    return apply


def planned(units: Sequence[Unit]) -> Transition:
    def apply(db: Session, case: Case, job: Job) -> None:
        job.state = "done"
        training = [
            Job(kind="train", key=unit.key, unit=unit, is_network=isinstance(unit, NetworkUnit))
            for unit in units
        ]
        analysis = db.get_one(Analysis, job.analysis_id)
        queue_steps(db, analysis, training or [Job(kind="conclude", key="conclude")], job.work)

    return apply


def trained(store: FileStore, result: UnitResult, models: Sealed) -> Transition:
    def apply(db: Session, case: Case, job: Job) -> None:
        job.result, job.file_sha256 = result, store.keep(db, case.id, models)
        analysis = db.get_one(Analysis, job.analysis_id)
        for number, point in enumerate(result.points, analysis.models_done + 1):
            listed = TrainedPoint(unit=job.key, **dict(point))
            db.add(AnalysisPoint(analysis_id=analysis.id, number=number, point=listed))
        analysis.models_done += len(result.points)
        _end_step(db, analysis, job)

    return apply


def concluded(store: FileStore, findings: Findings, files: Mapping[str, Sealed]) -> Transition:
    def apply(db: Session, case: Case, job: Job) -> None:
        job.state = "done"
        finish(db, store, case, db.get_one(Analysis, job.analysis_id), findings, files)

    return apply


def failure(cause: str | InputError) -> Transition:
    """An InputError is the user's to mend."""
    message = _storable(str(cause))

    def apply(db: Session, case: Case, job: Job) -> None:
        job.state = "stopped"
        if job.analysis_id:
            stop(db, case, None, db.get_one(Analysis, job.analysis_id), error=message)
        elif job.review_id:
            review = db.get_one(KeptReview, job.review_id)
            review.error, review.is_bad_input = message, isinstance(cause, InputError)
            if isinstance(cause, ValuesQuestionError):
                review.question, review.error = cause.question, _storable(cause.remedy)
        else:
            dataset = db.get_one(Dataset, job.dataset_id)
            dataset.state, dataset.error, dataset.reader = "failed", message, READER

    return apply


def release(db: Session, case: Case, job: Job) -> None:
    job.state, job.published_at = "pending", None


def loss(cause: str, max_attempts: int) -> Transition:
    """The worker died. The job may be why, so it is tried again only so many times."""

    def apply(db: Session, case: Case, job: Job) -> None:
        job.lost += 1
        if job.lost < max_attempts:
            release(db, case, job)
            return
        remedy = {"read": "read the file again", "review": "try again"}.get(job.kind, "resume the analysis")
        failure(
            f"A worker {cause} on every attempt at one step ({job.lost} in all). The usual cause is too "
            f"little memory: run fewer workers or give them more, then {remedy}."
        )(db, case, job)

    return apply


def _end_step(db: Session, analysis: Analysis, job: Job) -> None:
    """Under the case's lock, just one job of a round is the last to finish. It queues the next plan."""
    job.state = "done"
    own = Job.analysis_id == analysis.id
    if db.scalar(select(Job.id).where(own, Job.state != "done").limit(1)) is None:
        plans = db.execute(select(func.count()).where(own, Job.kind == "plan")).scalar_one()
        queue_steps(db, analysis, [Job(kind="plan", key=str(plans + 1))], job.work)


def _storable(message: str) -> str:
    """A message may quote a cell, and PostgreSQL cannot store a NUL."""
    return message.replace("\0", "").encode(errors="replace").decode()[:4000]
