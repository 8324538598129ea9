"""Columns whose values name sets of rows, such as pools and clusters."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.spelling import spell
from stepthree.records.arrays import Flags
from stepthree.records.errors import InputError
from stepthree.records.wording import listed, quoted
from stepthree.sample.sources import Sources


@dataclass(frozen=True)
class Levels:
    columns: tuple[str, ...]
    labels: tuple[str, ...]
    """Sorted. The values of crossed columns are joined by " × "."""
    codes: NDArray[np.int64]
    """Each row's place in `labels`, or -1 where a column is blank."""

    @property
    def name(self) -> str:
        return " × ".join(map(quoted, self.columns))


def read_levels(sources: Sources, names: Sequence[str], kept: Flags) -> Levels | None:
    """The sets that the kept rows fall into by all of these columns; None for no column."""
    columns = list({column.name: column for column in map(sources.column, names)}.values())
    if not columns:
        return None
    for column in columns:
        column.require_plain()
    values = level_names([column.cells.filter(kept) for column in columns])
    if values.null_count() == len(values):
        named = listed((quoted(column.name) for column in columns), "or")
        raise InputError(f"{named} is blank in every row used. Choose another column, or none.")
    codes = values.rank("dense").cast(pl.Int64).fill_null(0).to_numpy() - 1
    return Levels(tuple(c.name for c in columns), tuple(values.drop_nulls().unique().sort()), codes)


def level_names(cells: Sequence[pl.Series]) -> pl.Series:
    names = spell(cells[0])
    for further in cells[1:]:
        names = names + " × " + spell(further)
    return names
