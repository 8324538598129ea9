"""The rows of one analysis, with all that the roles say of each."""

from dataclasses import dataclass, field

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.table import Column
from stepthree.records.arrays import OTHER, PROTECTED, Flags, Floats, Ints
from stepthree.records.data import DataSummary, Ledger
from stepthree.records.reasons import Reason
from stepthree.records.roles import Roles
from stepthree.sample.groups import Grouping
from stepthree.sample.ledger import Census
from stepthree.sample.levels import Levels
from stepthree.sample.people import People
from stepthree.sample.sources import Sources


@dataclass(frozen=True)
class Division:
    order: Ints = field(default_factory=lambda: np.empty(0, np.int64))
    """All rows in a fixed random order, with each person's together, whatever their order in the file."""
    outcome: Ints = field(default_factory=lambda: np.empty(0, np.int8))
    """The outcomes that models may use: -1 too where one was filled in by rule."""
    inspected: Ints = field(default_factory=lambda: np.empty(0, np.int8))
    """Each row's part for the guards and the questions, which keep half of the rows when more are tested."""
    blocks: tuple[Ints, ...] = ()
    """Each way in which rows share their luck, as a number for each row."""
    withholding: tuple[Reason, ...] = ()
    """Why no finding can rest on these rows."""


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
    """PROTECTED, REFERENCE or OTHER. For estimated groups it is drawn by lot, and no figure rests on it."""
    part: NDArray[np.int8]
    """TRAINING, VALIDATION or TEST; UNUSED for the rows that the models' ledger excludes."""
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
    count: Ints | None = None
    """The people that each row stands for."""
    weight: Floats | None = None
    """The sampling weight, at a mean of about 1."""
    counted: "Sample | None" = None
    """Where a table of counts was spread into a row for each person: the same before that, for step one."""
    division: Division = field(default_factory=Division)
    """Empty until `with_split` has divided the rows."""
    features: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Empty until `with_features` has chosen them."""

    @property
    def person(self) -> NDArray[np.int64]:
        """Equal for the rows of one person."""
        return self.people.codes

    @property
    def chances(self) -> Floats | None:
        return self.groupings[0].chances

    @property
    def likeliest_group(self) -> Ints:
        """For finding one person's rows, which agree in it as they would not in a group drawn by lot."""
        if self.chances is None:
            return self.group
        likeliest = self.chances.argmax(axis=1)
        return np.where(likeliest > PROTECTED, OTHER, likeliest)

    @property
    def census(self) -> Census:
        return Census(self.group, self.count, self.chances)

    def rows_in(self, *parts: int) -> Ints:
        """In the split's own order, so that any beginning of them is a random subsample."""
        order = self.division.order
        return order[np.isin(self.part[order], parts)]

    def inspected(self, *parts: int) -> Ints:
        """One row of each person, for a guard or a question. They too are in the split's own order."""
        order = self.division.order
        return self.one_each(order[np.isin(self.division.inspected[order], parts)])

    def one_each(self, rows: Ints) -> Ints:
        """The first of each person's rows, of some that `rows_in` gave."""
        first: Ints = rows[np.diff(self.person[rows], prepend=-1) != 0]
        return first

    def column(self, name: str) -> Column:
        column = self.sources.column(name)
        return column if self.kept.all() else Column(column.profile, column.cells.filter(self.kept))
