"""Columns of 0 and 1 that are one category between them, as programs write it out for a model."""

from collections.abc import Iterable, Sequence

import numpy as np

from stepthree.reading.spelling import spell
from stepthree.reading.table import Column
from stepthree.records.arrays import Flags, Ints

_LEAST_COLUMNS = 3


def find_indicator_sets(columns: Iterable[Column]) -> list[tuple[str, ...]]:
    """Runs of two-valued columns of which no row is marked in two, and most rows are in one."""
    runs: list[tuple[list[str], Flags]] = []
    for column in columns:
        if column.profile.distinct > 2 or column.profile.kind not in ("number", "category"):
            continue
        marks = _marks(column)
        if runs and not (runs[-1][1] & marks).any():
            runs[-1] = ([*runs[-1][0], column.name], runs[-1][1] | marks)
        else:
            runs.append(([column.name], marks))
    return [tuple(names) for names, marked in runs if len(names) >= _LEAST_COLUMNS and marked.mean() > 0.5]


def indicated_levels(columns: Sequence[Column]) -> Ints:
    """Which of them marks each row, from 1; 0 for none."""
    levels = np.zeros(len(columns[0].cells), dtype=np.int64)
    for place, column in enumerate(columns, start=1):
        levels[_marks(column)] = place
    return levels


def _marks(column: Column) -> Flags:
    if column.cells.dtype.is_float():
        return np.asarray(column.cells.to_numpy() == 1)
    cells = spell(column.cells).str.to_lowercase()
    return cells.is_in(["1", "true", "yes", "y", "x"]).fill_null(False).to_numpy()
