"""The rows of one analysis, with all that the roles say of each."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.table import Column
from stepthree.records.arrays import Flags
from stepthree.records.data import DataSummary, Ledger
from stepthree.records.roles import Roles
from stepthree.sample.groups import Grouping
from stepthree.sample.levels import Levels
from stepthree.sample.people import People
from stepthree.sample.sources import Sources


@dataclass(frozen=True)
class Sample:
    """One entry per row that the filters keep."""

    roles: Roles
    sources: Sources
    kept: Flags
    """Which of the sources' rows these are."""
    summary: DataSummary
    row: NDArray[np.int64]
    """The row's place among the data rows of its own file, the table or the test table, from 1."""
    group: NDArray[np.int8]
    """PROTECTED, REFERENCE or OTHER."""
    part: NDArray[np.int8]
    """TRAINING, VALIDATION or TEST; UNUSED where the outcome, score or decision is blank."""
    outcome: NDArray[np.int8] | None
    """1 favorable, 0 not, -1 blank."""
    score: NDArray[np.float64] | None
    """Higher is favorable; NaN where blank."""
    probability: NDArray[np.float64] | None
    """The score as P(favorable), if all of it lies in [0, 1]."""
    selected: NDArray[np.int8] | None
    """1 selected, 0 not, -1 blank."""
    people: People
    pools: Levels | None
    clusters: Levels | None
    groupings: tuple[Grouping, ...]
    """The declared comparison, then each further one."""
    filtered: Ledger
    """The account of the rows that the filters dropped."""
    blanks: dict[str, tuple[str, Flags]]
    """For "outcome", "score" and "decision", where named: the ledger's words for a blank, and those rows."""
    draw: NDArray[np.uint64] = field(default_factory=lambda: np.empty(0, np.uint64))
    """From the split, but independent of the part. Sorting by it gives nested subsamples of whole people."""
    features: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Empty until `with_features` has chosen them."""

    @property
    def person(self) -> NDArray[np.int64]:
        """Equal for the rows of one person."""
        return self.people.codes

    def column(self, name: str) -> Column:
        column = self.sources.column(name)
        return column if self.kept.all() else Column(column.profile, column.cells.filter(self.kept))
