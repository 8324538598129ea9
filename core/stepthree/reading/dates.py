"""Dates as people write them. Which of 01/02/2024's numbers is the day is never guessed."""

import re
from dataclasses import dataclass

import polars as pl

from stepthree.records.wording import quoted

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_MONTH = f"(?:{'|'.join(_MONTHS)})[a-z]{{0,6}}"
_SHORT, _YEAR = "[0-9]{1,2}", "[0-9]{4}|[0-9]{2}"
_TIME = (
    rf"(?:(?:,? |t|:)(?<hour>{_SHORT}):(?<minute>[0-9]{{2}})(?::(?<second>[0-9]{{2}})(?:\.[0-9]+)?)?"
    r" ?(?<half>am|pm)? ?(?:z|utc|[-+][0-9]{2}:?[0-9]{2})?)?"
)
_CERTAIN = (
    rf"(?<year>[0-9]{{4}})[-/.](?<month>{_SHORT})[-/.](?<day>{_SHORT})",
    rf"(?<day>{_SHORT})[-/. ]*(?<month>{_MONTH})[-/., ]*(?<year>{_YEAR})",
    rf"(?<month>{_MONTH})[-/. ]+(?<day>{_SHORT})(?:st|nd|rd|th)?[-/, ]+(?<year>{_YEAR})",
)
_ORDERS = {
    "day-first": rf"(?<day>{_SHORT})[-/.](?<month>{_SHORT})[-/.](?<year>{_YEAR})",
    "month-first": rf"(?<month>{_SHORT})[-/.](?<day>{_SHORT})[-/.](?<year>{_YEAR})",
}
DATE_PATTERN = re.sub(r"\?<\w+>", "?:", f"(?i)^(?:{'|'.join((*_CERTAIN, *_ORDERS.values()))}){_TIME}$")
"""Whatever is shaped like a date, in a form that both polars and `re` accept."""

_SET_THE_ORDER = "Set the date order (--date-order)."
_CENTURY_TURNS_AT = 30
"""As in Excel: 29 is 2029, and 30 is 1930."""


@dataclass(frozen=True)
class Dates:
    values: pl.Series
    """Null where a cell is no date."""
    note: str | None = None
    doubt: str | None = None


def read_dates(text: pl.Series, order: str | None) -> Dates:
    lower = text.str.to_lowercase()
    values = _parse(lower, _CERTAIN[0])
    if values.null_count() == text.null_count():
        return Dates(values)
    for pattern in _CERTAIN[1:]:
        values = values.fill_null(_parse(lower, pattern))
    day_first, month_first = (_parse(lower, pattern) for pattern in _ORDERS.values())
    only_day = text.filter(day_first.is_not_null() & month_first.is_null())
    only_month = text.filter(month_first.is_not_null() & day_first.is_null())
    either = text.filter(day_first != month_first)
    if order is None and len(only_day) and len(only_month):
        doubt = f"It has both {quoted(only_day[0])} and {quoted(only_month[0])}. {_SET_THE_ORDER}"
        return Dates(values.fill_null(day_first).fill_null(month_first), doubt=doubt)
    if order is None and len(either) and not len(only_day) and not len(only_month):
        doubt = f"{quoted(either[0])} may have the day or the month first. {_SET_THE_ORDER}"
        return Dates(values.fill_null(day_first), doubt=doubt)
    order = order or ("day-first" if len(only_day) else "month-first")
    ordered = day_first if order == "day-first" else month_first
    notes = [f"Dates are read {order}."] if ordered.is_not_null().any() else []
    values = values.fill_null(ordered)
    if (values.is_not_null() & ~text.str.contains("[0-9]{4}")).any():
        notes.append("Two-digit years are read as 1930 to 2029.")
    return Dates(values, " ".join(notes) or None)


def _parse(text: pl.Series, pattern: str) -> pl.Series:
    parts = text.str.extract_groups(f"^{pattern}{_TIME}$").struct.unnest()
    year, hour = pl.col("year").cast(pl.Int32), pl.col("hour").cast(pl.Int32).fill_null(0)
    century = pl.when(year < _CENTURY_TURNS_AT).then(2000).otherwise(1900)
    stamp = pl.format(
        "{}-{}-{} {}:{}:{}",
        pl.when(pl.col("year").str.len_bytes() == 2).then(year + century).otherwise(year),
        pl.col("month").str.head(3).replace({name: str(place + 1) for place, name in enumerate(_MONTHS)}),
        pl.col("day"),
        pl.when(pl.col("half").is_null()).then(hour).otherwise(hour % 12 + 12 * (pl.col("half") == "pm")),
        pl.col("minute").fill_null("0"),
        pl.col("second").fill_null("0"),
    )
    return parts.select(stamp.str.to_datetime("%Y-%m-%d %H:%M:%S", time_unit="ms", strict=False)).to_series()
