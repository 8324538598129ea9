"""What may be said of a few people in a report that leaves the office."""

from dataclasses import dataclass

import numpy as np
import polars as pl

from stepthree.reading.table import Column
from stepthree.records.arrays import Flags, Ints
from stepthree.records.wording import listed, quoted

_MOST_DESCRIBED = 8


def count_people(person: Ints) -> int:
    return int(np.count_nonzero(np.bincount(person)))


def people_by_code(code: Ints, person: Ints, codes: int) -> Ints:
    pairs = np.unique(person.astype(np.int64) * codes + code)
    return np.bincount(pairs % codes, minlength=codes)


def cover_for(few: Flags, among: Flags, person: Ints, least: int) -> Flags:
    """The rows of as many people, drawn by lot from `among`, as bring a few up to `least`.

    Whoever is left out of a figure can be had by taking it from the total, so a few never go alone.
    """
    if not 0 < (people := count_people(person[few])) < least:
        return np.zeros_like(few)
    drawn = np.random.default_rng(0).permutation(np.setdiff1d(person[among], person[few]))
    return among & np.isin(person, drawn[: least - people])


@dataclass(frozen=True)
class Discretion:
    person: Ints
    """For each of the sources' rows."""
    least: int
    """The fewest people whose value may be quoted, or whose figure shown. 1 withholds nothing."""

    def is_few(self, rows: Flags) -> bool:
        """Whether these rows hold some people, but too few."""
        return 0 < count_people(self.person[rows]) < self.least

    def common_values(self, column: Column, rows: Flags) -> list[tuple[str, int]]:
        """The values that enough people hold among these rows, with their rows, most frequent first."""
        held = pl.DataFrame({"value": column.cells, "person": self.person}).filter(rows).drop_nulls()
        counts = held.group_by("value").agg(rows=pl.len(), people=pl.n_unique("person"))
        counts = counts.filter(pl.col("people") >= self.least).drop("people")
        counts = counts.with_columns(value=column.shown(counts["value"]))
        return list(counts.sort("rows", "value", descending=[True, False]).iter_rows())

    def describe(self, column: Column, rows: Flags) -> str:
        """The values of some rows, with their counts. Empty if all of those cells are blank."""
        shown = self.common_values(column, rows)[:_MOST_DESCRIBED]
        items = [f"{quoted(value)} ({count:,})" for value, count in shown]
        if rest := int(column.cells.filter(rows).count()) - sum(count for _, count in shown):
            items.append(f"rarer values ({rest:,})" if shown else f"values too rare to quote ({rest:,})")
        return listed(items)
