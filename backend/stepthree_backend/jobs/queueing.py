"""Adding jobs. The caller holds the case's lock, and sets `new_work` once it has committed."""

from sqlalchemy import delete, func, select
from sqlalchemy.orm import Session

from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.models.jobs import Job
from stepthree_backend.models.reviews import KeptReview


def queue_reading(db: Session, dataset: Dataset) -> None:
    dataset.state = "reading"
    dataset.error = dataset.rows = dataset.preview = dataset.table_sha256 = None
    db.flush()
    # Without its row, an earlier reading that is still under way can store nothing.
    db.execute(delete(Job).where(Job.dataset_id == dataset.id))
    db.add(Job(case_id=dataset.case_id, dataset_id=dataset.id, kind="read", key="read"))


def queue_review(db: Session, review: KeptReview) -> None:
    review.error = review.question = None
    db.flush()
    db.execute(delete(Job).where(Job.review_id == review.id))
    db.add(Job(case_id=review.case_id, review_id=review.id, kind="review", key="review"))


def queue_analysis(db: Session, analysis: Analysis) -> None:
    queue_steps(db, analysis, [Job(kind="prepare", key="prepare")])


def queue_steps(db: Session, analysis: Analysis, jobs: list[Job]) -> None:
    count = db.execute(select(func.count()).where(Job.analysis_id == analysis.id)).scalar_one()
    for position, job in enumerate(jobs, count):
        job.case_id, job.analysis_id, job.position = analysis.case_id, analysis.id, position
        db.add(job)
