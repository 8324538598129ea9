"""One column of a file as clean cells of one kind."""

import re
from dataclasses import dataclass, replace

import polars as pl

from stepthree.reading.dates import DATE_PATTERN, read_dates
from stepthree.reading.numbers import Notation, read_numbers
from stepthree.reading.spelling import (
    DOUBTFUL_BLANKS,
    EXACT_DIGITS,
    finite,
    fold,
    means_blank,
    spell,
    spell_clock,
    tidy,
)
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind
from stepthree.records.wording import listed, quoted

MAX_ENUM_VALUES = 10_000
_PROBE = 1_000
_COUNTER_SPAN = 1.25
"""A counter of rows is still one when a fifth of them have been removed."""
_ID_NAME = re.compile(r"(?i:(^|[^a-z])(id|uid|uuid|uli|ssn|identifier)$|^id[^a-z])|[a-z]I[dD]$")
_CODE = rf"^(?:0[0-9]+|[0-9]{{{EXACT_DIGITS + 1},}})$"
"""Digits that would not survive as a number: a leading zero, or too many of them."""
_STORED = Notation(".", declared=True)
"""A number that the file stores as one is spelled with a point, whatever mark the file's text uses."""


@dataclass(frozen=True)
class Cleaned:
    cells: pl.Series
    kind: ColumnKind
    notes: tuple[str | None, ...] = ()
    doubt: str | None = None
    is_percent: bool = False
    clock_parts: int = 0
    uncalculated: int = 0


def clean(
    name: str, cells: pl.Series, kind: ColumnKind | None, notation: Notation, order: str | None
) -> Cleaned:
    """Reads the column as `kind`, or as the kind that its cells suggest."""
    if cells.dtype.is_numeric():
        notation = _STORED
    cells = _basic(cells)
    if cells.dtype == pl.Datetime and kind in (None, "date"):
        return Cleaned(cells, "date")
    if kind in (None, "number") and (numbers := _plain(cells, notation)) is not None:
        return Cleaned(numbers, kind or _number_kind(name, numbers))
    if cells.dtype not in (pl.String, pl.Categorical):
        cells, notation = spell(cells), _STORED
    # Most columns repeat a few values, so each distinct one is cleaned once and then put back in place.
    cells = cells.rechunk()
    counts = cells.drop_nulls().alias("raw").value_counts(name="rows")
    counts = counts.with_columns(text=pl.col("raw").cast(pl.String)).sort(
        "rows", "text", descending=[True, False]
    )
    cleaned = _clean_values(name, counts["text"], counts["rows"], kind, notation, order)
    values = cleaned.cells
    if (
        values.dtype == pl.String
        and cleaned.kind in ("category", "number")
        and len(values) <= MAX_ENUM_VALUES
    ):
        values = values.cast(pl.Enum(values.drop_nulls().unique().sort()))
    placed = values.gather(_places(cells, counts["raw"]))
    if cleaned.kind == "number" and kind is None and placed.dtype == pl.Float64 and not cleaned.clock_parts:
        cleaned = replace(cleaned, kind=_number_kind(name, placed))
    return replace(cleaned, cells=placed)


def _places(cells: pl.Series, distinct: pl.Series) -> pl.Series:
    """Where each cell's value is among the distinct ones."""
    places = pl.int_range(len(distinct), dtype=pl.UInt32, eager=True)
    if cells.dtype == pl.String or not len(distinct):
        return cells.cast(pl.String).replace_strict(
            distinct.cast(pl.String), places, default=None, return_dtype=pl.UInt32
        )
    codes = distinct.to_physical()
    by_code = pl.zeros(int(codes.to_numpy().max()) + 1, pl.UInt32, eager=True).scatter(codes, places)
    return by_code.gather(cells.to_physical())


def _basic(cells: pl.Series) -> pl.Series:
    """Any typed column as Float64, Datetime or text, with the value that a person would see."""
    if cells.dtype in (pl.String, pl.Categorical):
        return cells
    if cells.dtype == pl.Float64:
        return cells.cast(pl.String) if cells.is_infinite().any() else finite(cells)
    if cells.dtype in (pl.Date, pl.Datetime):
        return (
            cells.cast(pl.Datetime("ms"))
            if cells.dtype == pl.Date
            else cells.dt.replace_time_zone(None).cast(pl.Datetime("ms"))
        )
    if cells.dtype == pl.Duration:
        return spell_clock(cells.dt.total_milliseconds() / 1000, 3)
    if cells.dtype.is_integer() and (cells.cast(pl.Float64).abs() < 10**EXACT_DIGITS).all():
        return cells.cast(pl.Float64)
    # Through text, a 32-bit 0.7 stays 0.7 and still meets a cutoff of 0.7.
    return cells.cast(pl.String)


def _plain(cells: pl.Series, notation: Notation) -> pl.Series | None:
    """The quick way, for a column that holds nothing but bare numbers."""
    if cells.dtype != pl.String:
        return cells if cells.dtype == pl.Float64 else None
    if cells.head(_PROBE).cast(pl.Float64, strict=False).null_count() > _PROBE / 2:
        return None
    numbers = finite(cells.cast(pl.Float64, strict=False))
    if numbers.null_count() > cells.null_count():
        failed = cells.filter(numbers.is_null()).drop_nulls().unique()
        if not means_blank(tidy(failed)).all():
            return None
    if numbers.null_count() == len(numbers):
        return None
    if not notation.points_are_decimal and cells.str.contains(".", literal=True).any():
        return None
    suspects = cells.filter(cells.str.starts_with("0") | (numbers.abs() >= 10**EXACT_DIGITS))
    return None if suspects.str.contains(_CODE).any() else numbers


def _number_kind(name: str, numbers: pl.Series) -> ColumnKind:
    """Whole numbers are identifiers when they are named so, or when they count the rows, in any order."""
    first, count = numbers.head(_PROBE), numbers.count()
    if count < 20 or not (first == first.floor()).all():
        return "number"
    if _ID_NAME.search(name):
        identifies = numbers.drop_nulls().n_unique() > min(count, _PROBE) / 20
    else:
        span = numbers.to_frame().select(pl.first().max() - pl.first().min() + 1).item()
        identifies = count <= span <= _COUNTER_SPAN * count and numbers.drop_nulls().n_unique() == count
    return "identifier" if identifies and (numbers == numbers.floor()).all() else "number"


def _clean_values(
    name: str, raw: pl.Series, rows: pl.Series, kind: ColumnKind | None, notation: Notation, order: str | None
) -> Cleaned:
    """Cleans a column's distinct values, given most frequent first with the rows that hold each."""
    text = tidy(raw).str.replace(r'^=?"([^"]*)"$', "${1}")
    lower = text.str.to_lowercase()
    doubtful = lower.is_in(DOUBTFUL_BLANKS)
    blank = means_blank(text) | doubtful
    filled = text.set(blank, None)
    typed = None
    if kind in (None, "date"):
        typed = _as_dates(name, filled, rows, order, forced=kind == "date")
    if typed is None and kind in (None, "number"):
        typed = _as_numbers(name, filled, rows, notation, forced=kind == "number")
    if typed is None or typed.doubt:
        blank &= ~doubtful | ((kind is None and doubtful.all()) & (lower == "na"))
        words = _as_words(name, text.set(blank, None), rows, kind if typed is None else "category")
        typed = replace(words, doubt=typed.doubt if typed else None)
    tokens = text.filter(blank & (text != "")).unique(maintain_order=True)
    note = f"Read as blank: {listed(map(quoted, tokens))}." if len(tokens) else None
    return replace(typed, notes=(*typed.notes, note))


def _share(rows: pl.Series, part: pl.Series, whole: pl.Series) -> float:
    return float(rows.filter(part.is_not_null()).sum()) / max(
        1, float(rows.filter(whole.is_not_null()).sum())
    )


def _as_dates(name: str, text: pl.Series, rows: pl.Series, order: str | None, forced: bool) -> Cleaned | None:
    if not forced and not text.head(_PROBE).str.contains(DATE_PATTERN).any():
        return None
    if forced:
        text = text.str.replace(r"^([0-9]{4})([0-9]{2})([0-9]{2})$", "${1}-${2}-${3}")
    dates = read_dates(text, order)
    share = _share(rows, dates.values, text)
    others = text.filter(dates.values.is_null()).drop_nulls()
    if forced and not share and len(others):
        raise InputError(
            f"The column {quoted(name)} cannot be read as dates: it holds {quoted(others[0])}. "
            "Choose another kind for it, or check the date order."
        )
    if not forced and share < 0.8:
        return None
    lost = (
        f"Not dates, and read as blank: {listed(map(quoted, others.head(100)), most=5)}."
        if len(others)
        else None
    )
    return Cleaned(dates.values, "date", (dates.note, lost), dates.doubt)


def _as_numbers(
    name: str, text: pl.Series, rows: pl.Series, notation: Notation, forced: bool
) -> Cleaned | None:
    if not forced and (
        text.str.contains(_CODE).any() or not text.head(_PROBE).str.contains(r"^\D{0,5}\d").any()
    ):
        return None
    numbers = read_numbers(text, notation)
    others = text.set(numbers.values.is_not_null(), None)
    words, count = others.drop_nulls(), numbers.values.count()
    if forced and not count and len(words):
        raise InputError(
            f"The column {quoted(name)} cannot be read as numbers: it holds {quoted(words[0])}. "
            "Choose another kind for it, or check the decimal mark."
        )
    if not forced and _share(rows, numbers.values, text) <= 0.5 and count <= max(4, len(words)):
        return None
    read = Cleaned(
        numbers.values, "number", (numbers.note,), numbers.doubt, numbers.is_percent, numbers.clock_parts
    )
    if not len(words):
        return read
    cells = spell(numbers.values).fill_null(_merge_spellings(others))
    kept = f"Kept beside the numbers, as values of their own: {listed(map(quoted, words.head(100)), most=6)}."
    return replace(read, cells=cells, notes=(numbers.note, kept))


def _as_words(name: str, text: pl.Series, rows: pl.Series, kind: ColumnKind | None) -> Cleaned:
    kind = kind or _word_kind(name, text.drop_nulls(), int(rows.filter(text.is_not_null()).sum()))
    if kind == "text":
        return Cleaned(text, kind)
    text = text.str.replace(r"^(-?[0-9]+)\.0+$", "${1}")
    # Ids are compared exactly: some systems issue ids that differ only in letter case.
    if kind == "identifier":
        return Cleaned(text, kind)
    merged = _merge_spellings(text)
    changed = (merged != text).arg_true().head(100)
    pairs = dict.fromkeys(f"{quoted(text[place])} as {quoted(merged[place])}" for place in changed)
    notes = [f"Spellings merged: {listed(pairs, most=5)}."] if pairs else []
    if text.str.contains("^0[0-9]+$").any():
        notes.append("Its leading zeros mark it as codes, not amounts.")
    return Cleaned(merged, kind, tuple(notes))


def _word_kind(name: str, values: pl.Series, rows: int) -> ColumnKind:
    if len(values) < 20:
        return "category"
    spaces = values.gather_every(len(values) // _PROBE + 1).str.count_matches(" ", literal=True)
    if spaces.sum() >= 2.5 * len(spaces) and len(values) > rows / 4:
        return "text"
    named = _ID_NAME.search(name) and len(values) > rows / 20
    return "identifier" if named or len(values) > 0.95 * rows else "category"


def _merge_spellings(text: pl.Series) -> pl.Series:
    """Each value in the first, and so the most frequent, of the spellings that mean the same."""
    return pl.DataFrame({"text": text, "key": fold(text)}).select(pl.first("text").over("key")).to_series()
