"""When each decision was made, and which rows share a period."""

import re

import numpy as np
import polars as pl

from stepthree.reading.spelling import spell
from stepthree.reading.table import Column
from stepthree.records.arrays import Floats, Ints
from stepthree.records.errors import InputError
from stepthree.records.wording import quoted
from stepthree.sample.names import names_period

_WANTED_PERIODS = 16
_MOST_LABELS = 2_000
_MONTHS = ["jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec"]
_YEAR = re.compile(r"(?<!\d)((?:19|20)\d\d)(?!\d)|(?:fy|'|^[a-z]{3,9}[ -]|^q\d[ -]?)(\d\d)(?!\d)")
_WITHIN_YEAR = re.compile(rf"^\W*(?:fy)?\W*(?:(?:[qhmwp]\W*)?(\d\d?)[qh]?|({'|'.join(_MONTHS)})[a-z]*)?\W*$")
_NUMBERED = re.compile(r"(\D*)(\d+)")


def read_times(column: Column) -> Floats:
    """Numbers that rise with time, by whole days for dates; NaN for a blank."""
    column.require_plain()
    column.require_certain()
    if (times := _times(column, numbered=True)) is None:
        raise InputError(
            f"The date column {quoted(column.name)} cannot be put in order. It must hold dates, numbers, or "
            "periods with their year, such as 2021 Q3 or Mar 2021. If its values have no order, name it as "
            "the cluster instead (--cluster)."
        )
    return times


def calendar_times(column: Column) -> Floats | None:
    """The times of a column that is a calendar date by its values, or a year by its values and its name."""
    profile = column.profile
    if profile.kind == "number" and profile.minimum is not None and profile.maximum is not None:
        if any(low <= profile.minimum and profile.maximum < 4 * low for low in (6e8, 6e11)):
            return column.numbers().to_numpy()  # Seconds or milliseconds since 1970.
        scale = next(
            (s for s in (1, 100, 10_000) if 1950 * s <= profile.minimum and profile.maximum < 2100 * s), 0
        )
        numbers = column.numbers().drop_nulls().to_numpy()
        if not scale or (numbers % 1).any() or (scale == 1 and not names_period(column.name)):
            return None
        if scale > 1 and not np.isin(numbers // (scale // 100) % 100, range(1, 13)).all():
            return None
    elif profile.kind not in ("date", "category") or profile.doubt:
        return None
    return _times(column, numbered=False)


def periods_of(times: Floats, is_date: bool, wanted: int = _WANTED_PERIODS) -> Ints:
    """The longest calendar unit that gives `wanted` periods; for other numbers, about as many stretches.

    Blanks are a period of their own.
    """
    known, codes = ~np.isnan(times), np.zeros(len(times), dtype=np.int64)
    distinct = np.unique(times[known])
    units: Floats | Ints = distinct
    if is_date:
        days = distinct.astype(np.int64)
        months = days.astype("datetime64[D]").astype("datetime64[M]").astype(np.int64)
        ladder = (months // 12, months // 3, months, (days + 3) // 7)
        units = next((unit for unit in ladder if len(np.unique(unit)) >= wanted), days)
    elif len(distinct) >= 2 * wanted:
        units = np.searchsorted(np.quantile(times[known], np.linspace(0, 1, wanted + 1)[1:-1]), distinct)
    codes[known] = np.unique(units, return_inverse=True)[1][np.searchsorted(distinct, times[known])] + 1
    return codes


def _times(column: Column, numbered: bool) -> Floats | None:
    if column.cells.dtype == pl.Datetime:
        return column.numbers().floor().to_numpy()
    if column.profile.kind == "number" or column.cells.dtype.is_float():
        return column.numbers().to_numpy()
    if column.profile.distinct > _MOST_LABELS:
        return None
    cells = spell(column.cells).str.to_lowercase()
    labels = cells.drop_nulls().unique().to_list()
    times = [_labelled_time(label) for label in labels]
    if None in times and numbered:
        matches = [match for label in labels if (match := _NUMBERED.fullmatch(label))]
        if len(matches) == len(labels) and len({match[1] for match in matches}) == 1:
            times = [float(match[2]) for match in matches]
    if not times or None in times:
        return None
    return cells.replace_strict(labels, times, default=None, return_dtype=pl.Float64).to_numpy()


def _labelled_time(label: str) -> float | None:
    """Such as 2021q3, q3 2021, fy21, 2021-03 or mar 2021."""
    if (year := _YEAR.search(label)) is None:
        return None
    start, end = year.span(year.lastindex or 0)
    if (rest := _WITHIN_YEAR.match(f"{label[:start]} {label[end:]}")) is None:
        return None
    within = _MONTHS.index(rest[2]) + 1 if rest[2] else int(rest[1] or 0)
    return 100.0 * (int(year[1]) if year[1] else 1950 + (int(year[2]) + 50) % 100) + within
