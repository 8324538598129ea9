"""Uploads. A worker reads each one; nothing is parsed here."""

from functools import partial
from uuid import UUID

from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from stepthree.records.reading import ReadOptions
from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import find_part, lock_part, open_case, role_in, sees_rows
from stepthree_backend.datasets.schemas import DatasetSummary, DatasetView
from stepthree_backend.datasets.views import dataset_summary, dataset_view
from stepthree_backend.files.store import Download, Sealed
from stepthree_backend.jobs.queueing import queue_reading
from stepthree_backend.jobs.waiting import wait_for_job
from stepthree_backend.models.cases import Case
from stepthree_backend.models.datasets import READER, Dataset
from stepthree_backend.models.jobs import Job
from stepthree_backend.models.reviews import ReviewedReading
from stepthree_backend.paging import FIRST_PAGE, Page, Paging, page_of


def check_may_upload(actor: Actor, case_id: UUID) -> None:
    """Asked before the first byte is taken."""
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")


def create_dataset(actor: Actor, case_id: UUID, name: str, file: Sealed) -> DatasetView:
    with actor.deployment.transaction() as db:
        case = open_case(db, actor, case_id, "editor", lock=True)
        view = DatasetView.model_validate(add_dataset(db, actor, case, name, file))
    actor.deployment.new_work.set()
    return view


def add_dataset(
    db: Session, actor: Actor, case: Case, name: str, file: Sealed, *, simulated: bool = False
) -> Dataset:
    dataset = Dataset(
        case_id=case.id,
        name=name,
        sha256=actor.deployment.files.keep(db, case.id, file),
        size=file.size,
        simulated=simulated,
        created_by=actor.user.id,
        options=ReadOptions(),
    )
    db.add(dataset)
    queue_reading(db, dataset)
    details = {"dataset": str(dataset.id), "name": name, "sha256": file.sha256}
    log(db, case, actor.user, "dataset.uploaded", **details, size=file.size)
    return dataset


def list_datasets(actor: Actor, case_id: UUID, paging: Paging = FIRST_PAGE) -> Page[DatasetSummary]:
    """The newest first."""
    query = select(Dataset).where(Dataset.case_id == case_id).order_by(Dataset.created_at.desc(), Dataset.id)
    with actor.deployment.transaction() as db:
        return page_of(db, query, paging, partial(dataset_summary, with_rows=sees_rows(db, actor, case_id)))


def get_dataset(actor: Actor, dataset_id: UUID) -> DatasetView:
    with actor.deployment.transaction() as db:
        return dataset_view(db, actor, find_part(db, actor, Dataset, dataset_id))


def read_again(actor: Actor, dataset_id: UUID, options: ReadOptions) -> DatasetView:
    """Read the same upload with other options. Analyses that were made from it are not affected."""
    with actor.deployment.transaction() as db:
        case, dataset = lock_part(db, actor, Dataset, dataset_id, "editor")
        dataset.options, dataset.reader = options, READER
        # Whoever changes a reading knows of it. Everyone else must see the review again before a start.
        db.execute(delete(ReviewedReading).filter_by(dataset_id=dataset.id, user_id=actor.user.id))
        queue_reading(db, dataset)
        details = {"dataset": str(dataset.id), "name": dataset.name}
        log(
            db,
            case,
            actor.user,
            "dataset.reread",
            **details,
            options=options.model_dump_json(exclude_defaults=True),
        )
        view = DatasetView.model_validate(dataset)
    actor.deployment.new_work.set()
    return view


def copy_dataset(actor: Actor, dataset_id: UUID, options: ReadOptions) -> DatasetView:
    """A second table from the same upload, such as the sheet that holds the scores."""
    with actor.deployment.transaction() as db:
        case, first = lock_part(db, actor, Dataset, dataset_id, "editor")
        upload = {name: getattr(first, name) for name in ("case_id", "name", "sha256", "size", "simulated")}
        copy = Dataset(**upload, created_by=actor.user.id, options=options)
        db.add(copy)
        queue_reading(db, copy)
        details = {"dataset": str(copy.id), "name": copy.name, "sha256": copy.sha256}
        log(
            db,
            case,
            actor.user,
            "dataset.copied",
            **details,
            options=options.model_dump_json(exclude_defaults=True),
        )
        view = DatasetView.model_validate(copy)
    actor.deployment.new_work.set()
    return view


def renew_reading(actor: Actor, dataset_id: UUID, patience: float | None = None) -> None:
    """Have an upload read again if an earlier release read it, and wait for that."""
    with actor.deployment.transaction() as db:
        if find_part(db, actor, Dataset, dataset_id, "editor").reader == READER:
            return
    with actor.deployment.transaction() as db:
        case, dataset = lock_part(db, actor, Dataset, dataset_id, "editor")
        if dataset.reader != READER and dataset.state != "reading":
            details = {"dataset": str(dataset.id), "name": dataset.name, "earlier_rows": dataset.rows}
            log(db, case, None, "dataset.reread", **details, reason="An earlier release read it.")
            queue_reading(db, dataset)
    actor.deployment.new_work.set()
    wait_for_job(actor.deployment, Job.dataset_id == dataset_id, patience)


def download_original(actor: Actor, dataset_id: UUID) -> Download:
    """For editors and owners: a viewer reads results, and takes away no table."""
    with actor.deployment.transaction() as db:
        case, dataset = lock_part(db, actor, Dataset, dataset_id, "editor")
        details = {"dataset": str(dataset.id), "name": dataset.name, "sha256": dataset.sha256}
        log(db, case, actor.user, "dataset.downloaded", **details)
    path = actor.deployment.files.path(case.id, dataset.sha256)
    return Download.of(path, dataset.name, "application/octet-stream")
