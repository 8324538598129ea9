"""The ways in which a table's columns divide its rows into sets, any of which may be a pool or share luck."""

from collections.abc import Callable, Collection, Iterator, Sequence
from dataclasses import dataclass
from functools import partial
from typing import Literal

import numpy as np
import polars as pl

from stepthree.features.indicators import find_indicator_sets, indicated_levels
from stepthree.reading.table import Column
from stepthree.records.arrays import Floats, Ints
from stepthree.records.wording import quoted
from stepthree.sample.names import names_period, names_place, names_pool
from stepthree.sample.people import lies_evenly
from stepthree.sample.periods import calendar_times, periods_of
from stepthree.sample.rows import Sample

Look = Literal["periods", "named", "words", "codes", "index", "amount"]
Reader = Callable[[Sequence[Column]], Ints]

_SERIAL_DAYS = (32_874, 55_000)
"""1990 to 2050, as spreadsheets count days."""


@dataclass(frozen=True)
class Partition:
    columns: tuple[str, ...]
    look: Look
    """Codes are a few consecutive numbers, about equally common, and an index is many such."""
    read: Reader
    levels: Ints
    """On the rows that were looked at."""

    @property
    def name(self) -> str:
        first, *others = self.columns
        return f"{quoted(first)} and the {len(others)} columns like it" if others else quoted(first)

    @property
    def count(self) -> int:
        return len(np.unique(self.levels))


def list_partitions(sample: Sample, names: Collection[str], rows: Ints) -> Iterator[Partition]:
    """Of these columns, going by these rows. A date gives several, in shorter and shorter periods."""
    table, test = sample.sources.table, sample.sources.test
    marked = {table.find(name) for name in sample.roles.categorical}
    columns = {
        profile.name: Column(profile, sample.column(profile.name).cells.gather(rows))
        for profile in table.preview.columns
        if profile.name in names and profile.kind not in ("text", "embedding") and not profile.doubt
        if test is None or test.find(profile.name)
    }
    for together in find_indicator_sets(columns.values()):
        yield Partition(
            together, "words", indicated_levels, indicated_levels([columns[name] for name in together])
        )
    for name, column in columns.items():
        for look, read in _readings(column, name in marked, len(sample.row)):
            yield Partition((name,), look, read, read([column]))


def _readings(column: Column, is_category: bool, rows: int) -> Iterator[tuple[Look, Reader]]:
    name, distinct = column.name, column.profile.distinct
    is_number = column.profile.kind == "number" and not is_category
    numbers = column.numbers().drop_nulls().to_numpy() if is_number else np.empty(0)
    if distinct < 2 or (is_number and not len(numbers)):
        return
    if calendar_times(column) is not None or (is_number and _may_be_time(name, numbers, distinct)):
        yield from (("periods", partial(_periods, wanted=wanted)) for wanted in (4, 16, 48))
        return
    is_named = names_place(name) or names_pool(name) or names_period(name)
    if is_named or not is_number:
        if distinct <= rows / 2:
            yield "named" if is_named else "words", _values
    elif distinct <= rows / 10:
        values, counts = np.unique(numbers, return_counts=True)
        sizable = counts.sum() ** 2 / (counts @ counts)
        is_even = len(values) > 1 and (np.diff(values) == 1).mean() > 0.9 and sizable >= 0.75 * len(values)
        yield "amount" if not is_even else "codes" if distinct <= 12 else "index", _values
    if is_number and distinct > 60 and lies_evenly(numbers, 0.05):
        yield "index", partial(_periods, wanted=24)


def _may_be_time(name: str, numbers: Floats, distinct: int) -> bool:
    low, high = numbers.min(), numbers.max()
    are_years, are_days = low >= 1950 and high < 2100, _SERIAL_DAYS[0] <= low and high <= _SERIAL_DAYS[1]
    return bool(are_years or are_days or (names_period(name) and distinct > 60))


def _values(columns: Sequence[Column]) -> Ints:
    cells = columns[0].cells
    ordered = cells if cells.dtype.is_float() else cells.cast(pl.String)
    return ordered.rank("dense").fill_null(0).to_numpy().astype(np.int64)


def _periods(columns: Sequence[Column], wanted: int) -> Ints:
    times = calendar_times(columns[0])
    times = columns[0].numbers().to_numpy() if times is None else times
    return periods_of(times, columns[0].cells.dtype == pl.Datetime, wanted)
