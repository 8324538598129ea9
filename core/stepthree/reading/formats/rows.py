"""Sets aside rows that are not data: empty ones, repeats of the header, and totals or notes at the end."""

import re
from collections.abc import Callable

import numpy as np
import polars as pl

from stepthree.reading.formats.raw import RawColumn, RawTable
from stepthree.reading.spelling import spell
from stepthree.records.arrays import Ints
from stepthree.records.errors import InputError
from stepthree.records.wording import counted, quoted

MOST_FOOTERS = 10
FILLER = " \t\r\xa0\0\x1a-–—=_+"
"""A row of nothing but these is empty, or a rule drawn across the table."""
_TOTAL = re.compile(r"(grand )?totals?( \(?\d.*)?:?", re.IGNORECASE)
_SUMMARY = ("sum", "average", "mean")
"""Also a surname or a rating, so a row that starts with one is a total only if it has gaps."""


def is_note(filled: list[str], width: int) -> bool:
    """A sentence or a rule, alone on its line. A lone id or number may be a row that was cut short."""
    return width > 2 and len(filled) == 1 and bool(re.search(r"\S\s+\S|^\W+$", filled[0].strip()))


def keep_data_rows(raw: RawTable) -> tuple[int, ...]:
    """Drops the others in place, with a note. Returns the ragged rows' places among those left, from 1."""
    keep = np.ones(len(raw.columns[0].cells), dtype=bool)
    ragged = np.zeros(len(keep), dtype=bool)
    ragged[raw.ragged] = True
    keep[_rows_where(raw.columns, _is_empty)] = False
    if raw.from_text:
        if len(repeats := _header_repeats([column for column in raw.columns if column.name])):
            keep[repeats] = False
            raw.notes.append(f"Skipped as repeats of the header: {counted(len(repeats))}.")
        footers: list[str] = []
        for row in np.flatnonzero(keep)[:0:-1][:MOST_FOOTERS]:
            if ragged[row] or not (footer := _footer(raw.columns, int(row))):
                break
            keep[row] = False
            footers.insert(0, f"Below the table: {quoted(footer)}")
        if footers:
            raw.notes.append(f"Skipped as totals or notes below the table: {counted(len(footers))}.")
            raw.skipped += footers
    if hidden := int(keep[raw.hidden_rows].sum()):
        raw.notes.append(f"Hidden in the workbook, and read like the others: {counted(hidden)}.")
    keep |= ragged
    if ragged.any() or not keep.all():
        rows = pl.Series(np.flatnonzero(keep)).set(pl.Series(ragged[keep]), None)
        for column in raw.columns:
            column.cells = column.cells.gather(rows)
    return tuple((np.flatnonzero(ragged[keep]) + 1).tolist())


def _rows_where(columns: list[RawColumn], test: Callable[[pl.Series], pl.Series]) -> Ints:
    """The rows that pass in every column. The first column rules out nearly all, so the rest cost little."""
    columns = sorted(columns, key=lambda column: not column.cells.dtype.is_numeric())
    rows = test(columns[0].cells).arg_true()
    for column in columns[1:]:
        if rows.is_empty():
            break
        rows = rows.filter(test(column.cells.gather(rows)))
    return rows.to_numpy()


def _is_empty(cells: pl.Series) -> pl.Series:
    if cells.dtype not in (pl.String, pl.Categorical):
        return cells.is_null()
    return cells.cast(pl.String).str.strip_chars(FILLER).fill_null("") == ""


def _header_repeats(columns: list[RawColumn]) -> Ints:
    """Where files were pasted one below another, their headers remain."""
    names = [column.name.lower() for column in columns]
    if all(name.isdigit() for name in names):
        return np.empty(0, dtype=np.int64)
    rows = _rows_where(columns, lambda cells: _as_name(cells).is_in(names))
    if not len(rows):
        return rows
    found = [
        list(row) for row in zip(*(_as_name(column.cells.gather(rows)) for column in columns), strict=True)
    ]
    for row in found:
        if row != names and sorted(row) == sorted(names):
            raise InputError(
                "The header appears again further down with its columns in another order "
                f"({quoted(', '.join(row))}), so the rows below it would be misread. "
                "Ask for a copy whose parts have their columns in one order."
            )
    return rows.compress([row == names for row in found])


def _as_name(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_numeric():
        return pl.Series(dtype=pl.String).extend_constant(None, len(cells))
    return cells.cast(pl.String).str.strip_chars(" \t\xa0\ufeff").str.to_lowercase()


def _footer(columns: list[RawColumn], row: int) -> str | None:
    cells = [(column, spell(column.cells.slice(row, 1)).item()) for column in columns]
    filled = [(column, cell) for column, cell in cells if cell and cell.strip()]
    if not filled:
        return None
    column, first = filled[0]
    texts = [cell for _, cell in filled]
    named = _TOTAL.fullmatch(first.strip()) or (
        first.strip().lower() in _SUMMARY and len(filled) < len(cells)
    )
    is_total = named and (column.cells.cast(pl.String) == first).sum() == 1
    return " ".join(texts) if is_total or is_note(texts, len(columns)) else None
