"""The tables of an analysis: from datasets to a record of how each stood, and on to the core's inputs."""

import hashlib
from collections.abc import Mapping
from uuid import UUID

from sqlalchemy import select
from sqlalchemy.orm import Session

from stepthree.analysis.review import Inputs
from stepthree.reading.files import read_table
from stepthree.reading.table import Table
from stepthree_backend.actor import Actor
from stepthree_backend.cases.access import role_in
from stepthree_backend.datasets.service import renew_reading
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import ConflictError, NotFoundError
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.records import InputTable, InputTables


def ready_datasets(actor: Actor, case_id: UUID, given: Mapping[str, UUID | None]) -> dict[str, Dataset]:
    """By their use, each as this release reads it."""
    ids = {use: dataset_id for use, dataset_id in given.items() if dataset_id}
    with actor.deployment.transaction() as db:
        role_in(db, actor, case_id, "editor")
        for dataset_id in ids.values():
            _find(db, case_id, dataset_id)
    for dataset_id in ids.values():
        renew_reading(actor, dataset_id)
    with actor.deployment.transaction() as db:
        datasets = {use: _find(db, case_id, dataset_id) for use, dataset_id in ids.items()}
    for dataset in datasets.values():
        if dataset.state == "reading":
            raise ConflictError(f"{dataset.name} is still being read. Wait until it is ready.")
        if dataset.state == "failed":
            raise ConflictError(f"{dataset.name} could not be read. {dataset.error}")
    return datasets


def input_table(dataset: Dataset) -> InputTable:
    return InputTable(
        dataset_id=dataset.id,
        name=dataset.name,
        sha256=dataset.sha256,
        options=dataset.options,
        table_sha256=dataset.table_sha256,
    )


def fingerprint(tables: InputTable | InputTables) -> str:
    """Equal for two readings that give the same rows, by the same options, from the same uploads."""
    return hashlib.sha256(tables.model_dump_json().encode()).hexdigest()


def load_inputs(deployment: Deployment, case_id: UUID, tables: InputTables, *, simulated: bool) -> Inputs:
    def load(given: InputTable) -> Table:
        if given.table_sha256 is None:
            return read_table(deployment.files.path(case_id, given.sha256), given.options, name=given.name)
        return Table.load(deployment.files.path(case_id, given.table_sha256))

    return Inputs(
        table=load(tables.table),
        test=load(tables.test) if tables.test else None,
        scores=load(tables.scores) if tables.scores else None,
        simulated=simulated,
    )


def _find(db: Session, case_id: UUID, dataset_id: UUID) -> Dataset:
    dataset = db.scalar(select(Dataset).where(Dataset.id == dataset_id, Dataset.case_id == case_id))
    if dataset is None:
        raise NotFoundError("There is no such dataset in this case.")
    return dataset
