"""Adding jobs. The caller holds the case's lock, and sets `new_work` once it has committed."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from stepthree.records.settings import Settings
from stepthree_backend.jobs.turns import LONG_SECONDS
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.models.jobs import Job
from stepthree_backend.models.reviews import KeptReview
from stepthree_backend.records import InputTables

_BYTES_PER_SECOND = 30e6
"""About how fast one core reads, reviews or prepares an upload."""


def queue_reading(db: Session, dataset: Dataset) -> None:
    dataset.state = "reading"
    dataset.error = dataset.rows = dataset.preview = dataset.table_sha256 = None
    db.flush()
    # Without its row, an earlier reading that is still under way can store nothing.
    db.execute(delete(Job).where(Job.dataset_id == dataset.id))
    work = dataset.size / _BYTES_PER_SECOND
    db.add(Job(case_id=dataset.case_id, dataset_id=dataset.id, kind="read", key="read", work=work))


def queue_review(db: Session, review: KeptReview) -> None:
    review.error = review.question = None
    db.flush()
    db.execute(delete(Job).where(Job.review_id == review.id))
    work = _one_pass(db, review.inputs)
    db.add(Job(case_id=review.case_id, review_id=review.id, kind="review", key="review", work=work))


def queue_analysis(db: Session, analysis: Analysis) -> None:
    embeds = isinstance(analysis.settings, Settings) and analysis.settings.text_encoding == "sentences"
    foreseen = analysis.check.estimate_seconds if analysis.check else 0
    work = _one_pass(db, analysis.inputs) + embeds * LONG_SECONDS + foreseen
    queue_steps(db, analysis, [Job(kind="prepare", key="prepare")], work)


def queue_steps(db: Session, analysis: Analysis, jobs: list[Job], work: float) -> None:
    count = db.execute(select(func.count()).where(Job.analysis_id == analysis.id)).scalar_one()
    for position, job in enumerate(jobs, count):
        job.case_id, job.analysis_id, job.position, job.work = analysis.case_id, analysis.id, position, work
        db.add(job)


def _one_pass(db: Session, inputs: InputTables) -> float:
    ids = [table.dataset_id for _, table in inputs if table]
    return sum(db.scalars(select(Dataset.size).where(Dataset.id.in_(ids)))) / _BYTES_PER_SECOND
