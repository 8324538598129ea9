"""A sample's rows as the estimators take them."""

import numpy as np

from stepthree.inference.part import Part
from stepthree.records.arrays import Ints
from stepthree.sample.rows import Sample


def part_of(sample: Sample, rows: Ints) -> Part:
    """With no features and no further comparisons yet."""
    blocks = sample.division.blocks
    return Part(
        features=np.empty((len(rows), 0), dtype=np.float32),
        outcome=sample.division.outcome[rows],
        group=sample.group[rows],
        person=sample.person[rows],
        row=sample.row[rows],
        others=np.empty((len(rows), 0), dtype=np.int8),
        score=None if sample.score is None else sample.score[rows],
        probability=None if sample.probability is None else sample.probability[rows],
        selected=None if sample.selected is None else sample.selected[rows].astype(float),
        # In 32 bits, weights that differ only in their scale are the same to the last digit.
        weight=None if sample.weight is None else sample.weight[rows].astype(np.float32).astype(float),
        chances=None if sample.chances is None else sample.chances[rows],
        pool=None if sample.pools is None else sample.pools.codes[rows],
        blocks=np.column_stack([way[rows] for way in blocks]) if blocks else None,
    )
