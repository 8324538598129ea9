"""A dataset as one member may see it. A viewer sees its columns and counts, and no cell."""

from sqlalchemy.orm import Session

from stepthree.records.reading import ColumnProfile, Preview
from stepthree_backend.actor import Actor
from stepthree_backend.cases.access import sees_rows
from stepthree_backend.datasets.schemas import DatasetSummary, DatasetView
from stepthree_backend.errors import CAUSE_WITHHELD
from stepthree_backend.models.datasets import READER, Dataset

_COUNTS = {"name", "kind", "blank", "distinct", "distinct_is_estimate"}
"""Listed, so that a field which a profile gains later is withheld until it is known to quote nothing."""


def dataset_summary(dataset: Dataset, *, with_rows: bool) -> DatasetSummary:
    summary = DatasetSummary.model_validate(dataset)
    return summary if with_rows or not summary.error else summary.model_copy(update={"error": CAUSE_WITHHELD})


def dataset_view(db: Session, actor: Actor, dataset: Dataset) -> DatasetView:
    with_rows, preview = sees_rows(db, actor, dataset.case_id), dataset.preview
    if preview and not with_rows:
        preview = Preview(
            # The first reader's notes may quote cells.
            source=preview.source
            if dataset.reader == READER
            else preview.source.model_copy(update={"notes": ()}),
            columns=tuple(
                ColumnProfile(common=(), **each.model_dump(include=_COUNTS)) for each in preview.columns
            ),
            first_rows=(),
            sheets=preview.sheets,
        )
    summary = dataset_summary(dataset, with_rows=with_rows)
    return DatasetView(**dict(summary), options=dataset.options, preview=preview)
