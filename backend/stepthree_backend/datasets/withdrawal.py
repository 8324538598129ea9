"""Withdrawing an upload that no analysis used, such as the wrong file or a privileged one."""

from contextlib import suppress
from uuid import UUID

import polars as pl
from sqlalchemy import delete, select
from sqlalchemy.orm import Session

from stepthree.reading.table import Table
from stepthree.records.wording import listed, quoted
from stepthree_backend.actor import Actor
from stepthree_backend.audit.chain import log
from stepthree_backend.cases.access import find_part, lock_part
from stepthree_backend.database import empty_write_ahead_log
from stepthree_backend.datasets.schemas import Withdrawal
from stepthree_backend.errors import ConflictError
from stepthree_backend.files.store import FileStore, remove
from stepthree_backend.models.analyses import Analysis, AnalysisFile
from stepthree_backend.models.audit import LogEntry
from stepthree_backend.models.cases import Case, lock_case
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.models.drafts import FormDraft
from stepthree_backend.models.files import StoredFile
from stepthree_backend.models.reviews import KeptReview
from stepthree_backend.records import InputTables


def why_it_stays(actor: Actor, dataset_id: UUID) -> str | None:
    """None if the upload can be withdrawn."""
    with actor.deployment.transaction() as db:
        dataset = find_part(db, actor, Dataset, dataset_id)
        return _objection(db, db.get_one(Case, dataset.case_id), dataset)


def withdraw_upload(actor: Actor, dataset_id: UUID, withdrawal: Withdrawal) -> None:
    """Its rows leave the server with it, unless another table of the case is read from the same file."""
    store = actor.deployment.files
    with actor.deployment.transaction() as db:
        case, dataset = lock_part(db, actor, Dataset, dataset_id, "editor")
        if objection := _objection(db, case, dataset):
            raise ConflictError(objection)
        hashes = _own_files(db, store, dataset)
        reviews = db.execute(select(KeptReview.id, KeptReview.inputs).filter_by(case_id=case.id))
        stale = [review for review, inputs in reviews if _reads(inputs, dataset)]
        db.execute(delete(KeptReview).where(KeptReview.id.in_(stale)))
        db.execute(delete(FormDraft).where(FormDraft.place.startswith(f"/datasets/{dataset.id}")))
        db.execute(delete(StoredFile).where(StoredFile.case_id == case.id, StoredFile.sha256.in_(hashes)))
        db.delete(dataset)
        details = {"dataset": str(dataset.id), "name": dataset.name, "sha256": dataset.sha256}
        log(db, case, actor.user, "dataset.withdrawn", **details, reason=withdrawal.reason)
    with actor.deployment.transaction() as db:
        lock_case(db, case.id)  # The same file may have been uploaded again meanwhile.
        for sha256 in hashes:
            if db.get(StoredFile, (case.id, sha256)) is None:
                remove(store.path(case.id, sha256))
    empty_write_ahead_log(actor.deployment.engine, seconds=2)


def _objection(db: Session, case: Case, dataset: Dataset) -> str | None:
    analyses = db.execute(select(Analysis.name, Analysis.inputs).filter_by(case_id=case.id))
    if users := [quoted(name) for name, inputs in analyses if _reads(inputs, dataset)]:
        return f"This table cannot be withdrawn, since it was used by {listed(users, most=5)}."
    return "This case is on hold, so nothing can be withdrawn from it." if case.on_hold else None


def _reads(inputs: InputTables, dataset: Dataset) -> bool:
    return any(table and table.dataset_id == dataset.id for _, table in inputs)


def _own_files(db: Session, store: FileStore, dataset: Dataset) -> list[str]:
    """The upload, and every reading that was ever made of it."""
    case_id = dataset.case_id
    uploads = set(
        db.scalars(select(Dataset.sha256).where(Dataset.case_id == case_id, Dataset.id != dataset.id))
    )
    if dataset.sha256 in uploads:
        return []
    stored = set(db.scalars(select(StoredFile.sha256).filter_by(case_id=case_id))) - uploads
    readings = []
    for sha256 in stored:
        with suppress(pl.exceptions.PolarsError, KeyError, OSError):  # Most are no reading at all.
            if Table.load(store.path(case_id, sha256)).preview.source.sha256 == dataset.sha256:
                readings.append(sha256)
    return readings if _is_a_result(db, dataset) else [dataset.sha256, *readings]


def _is_a_result(db: Session, dataset: Dataset) -> bool:
    """Files are stored by their hash, so a report that was uploaded by mistake is the case's own copy."""
    logged = select(LogEntry.number).where(
        LogEntry.case_id == dataset.case_id,
        LogEntry.text.contains(dataset.sha256),
        LogEntry.text.contains('"action":"analysis.'),
    )
    results = (
        select(AnalysisFile.name)
        .join(Analysis)
        .where(Analysis.case_id == dataset.case_id, AnalysisFile.sha256 == dataset.sha256)
    )
    return bool(db.scalar(logged.limit(1)) or db.scalar(results.limit(1)))
