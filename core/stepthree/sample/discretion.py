"""What may be said of a few people in a report that leaves the office."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from stepthree.reading.table import Column
from stepthree.records.arrays import Flags, Ints
from stepthree.records.wording import counted, listed, quoted

_MOST_DESCRIBED = 8


def count_people(person: Ints, count: Ints | None = None) -> int:
    """`count` is the people that each row stands for, where none of them has another row."""
    return int(np.count_nonzero(np.bincount(person)) if count is None else count.sum())


def cover_for(few: Flags, among: Flags, person: Ints, least: int, count: Ints | None = None) -> Flags:
    """The rows of as many people, drawn by lot from `among`, as bring a few up to `least`.

    Whoever is left out of a figure can be had by taking it from the total, so a few never go alone. A row of
    counts goes whole, so the smallest go first.
    """
    if not 0 < (people := count_people(person[few], None if count is None else count[few])) < least:
        return np.zeros_like(few)
    if count is None:
        drawn = np.random.default_rng(0).permutation(np.setdiff1d(person[among], person[few]))
        return among & np.isin(person, drawn[: least - people])
    rows = np.flatnonzero(among & ~few)
    rows = rows[np.argsort(count[rows], kind="stable")]
    return np.isin(np.arange(len(few)), rows[np.cumsum(count[rows]) - count[rows] < least - people])


@dataclass(frozen=True)
class Discretion:
    person: Ints
    """For each of the sources' rows."""
    least: int
    """The fewest people whose value may be quoted, or whose figure shown. 1 withholds nothing."""
    count: Ints | None = None
    """The people that each row stands for. They are then what is counted."""

    def tally(self, rows: Flags) -> int:
        return int(rows.sum() if self.count is None else self.count[rows].sum())

    def counted(self, rows: Flags) -> str:
        if self.count is None:
            return counted(self.tally(rows))
        return "1 person" if self.tally(rows) == 1 else f"{self.tally(rows):,} people"

    def is_few(self, rows: Flags) -> bool:
        """Whether these rows hold some people, but too few."""
        return 0 < (count_people(self.person[rows]) if self.count is None else self.tally(rows)) < self.least

    def common_values(self, column: Column, rows: Flags) -> list[tuple[str, int]]:
        """The values that enough people hold among these rows, with their rows, most frequent first."""
        known = {"value": column.cells, "person": self.person if self.count is None else self.count}
        tally, people = (pl.len(), pl.n_unique("person")) if self.count is None else (pl.sum("person"),) * 2
        counts = (
            pl.DataFrame(known).filter(rows).drop_nulls().group_by("value").agg(rows=tally, people=people)
        )
        counts = counts.filter(pl.col("people") >= self.least).drop("people")
        counts = counts.with_columns(value=column.shown(counts["value"]))
        return list(counts.sort("rows", "value", descending=[True, False]).iter_rows())

    def describe(self, column: Column, rows: Flags) -> str:
        """The values of some rows, with their counts. Empty if all of those cells are blank."""
        shown = self.common_values(column, rows)[:_MOST_DESCRIBED]
        items = [f"{quoted(value)} ({count:,})" for value, count in shown]
        filled = self.tally(rows & column.cells.is_not_null().to_numpy())
        if rest := filled - sum(count for _, count in shown):
            items.append(f"rarer values ({rest:,})" if shown else f"values too rare to quote ({rest:,})")
        return listed(items)
