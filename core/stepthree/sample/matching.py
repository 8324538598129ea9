"""Which rows the user's values and numeric cuts name."""

import operator
import re
from collections.abc import Collection
from dataclasses import dataclass
from datetime import date

import polars as pl

from stepthree.reading.spelling import BLANKS, match_key, spell, spell_number
from stepthree.reading.table import Column
from stepthree.records.arrays import Flags
from stepthree.records.errors import InputError
from stepthree.records.numerals import read_number, read_share
from stepthree.records.wording import listed, quoted

BLANK_CELL = "(blank)"
"""How a role names an empty cell."""

_SIGNS = {">=": "≥", "=>": "≥", "<=": "≤", "=<": "≤"}
_TESTS = {"≥": operator.ge, "≤": operator.le, ">": operator.gt, "<": operator.lt}
_BOUND = r"(>=|=>|<=|=<|[≥≤<>])\s*([^<>≥≤=&]{0,5}?\d[^<>≥≤=&]*?)"
_CUT = re.compile(rf"{_BOUND}(?:\s*(?:and|&)?\s*{_BOUND})?", re.IGNORECASE)


@dataclass(frozen=True)
class Match:
    rows: Flags
    unknown: Flags
    """Rows that can be placed on neither side: blanks, and words where a cut needs a number."""
    label: str
    """The values as a short name: 'B or H', '≥ 40'."""
    phrase: str
    """The same for a sentence: '"B" or "H"', '≥ 40'."""
    is_cut: bool
    literal: Flags
    """The rows whose own value was named, as against those that fall to a cut."""


def match(
    column: Column,
    values: tuple[str, ...],
    role: str,
    unknowns: tuple[str, ...] = ("na",),
    blanks: Collection[str] = (),
) -> Match:
    """The rows with any of the values. `role` names them in messages, as in 'favorable value'.

    `unknowns` are words that count as blank unless they are among the values. `blanks` are the spellings
    that may name the empty cells.
    """
    column.require_calculated()
    distinct = Column(column.profile, column.cells.drop_nulls().unique(maintain_order=True))
    shown = column.shown(distinct.cells)
    codes, labels = match_key(spell(distinct.cells)), match_key(shown)
    named = literal = pl.repeat(False, len(shown), eager=True)
    names: list[str] = []
    phrases: list[str] = []
    is_cut = names_blank = False
    for value, key in zip(values, match_key(pl.Series(values, dtype=pl.String)), strict=True):
        hits = labels == key if (labels == key).any() else codes == key
        if hits.any():
            names += shown.filter(hits).to_list()
            phrases += map(quoted, shown.filter(hits))
            literal = literal | hits
        elif cut := _CUT.fullmatch(value.strip()):
            hits, words = _apply_cut(distinct, cut)
            if not hits.any():
                raise InputError(
                    f"No row has {quoted(column.name)} {words}, the {role}. "
                    f"{_contents(column)} Change the cut."
                )
            names.append(words)
            phrases.append(words)
            is_cut = True
        elif key in blanks:
            names_blank = True
            phrases.append("blank")
        else:
            raise _never_occurs(column, value, role, key in BLANKS, bool(blanks))
        named = named | hits
    unplaced = labels.is_in(unknowns)
    if is_cut:
        unplaced |= distinct.numbers().is_null()
    blank = column.cells.is_null().to_numpy()
    rows = _among(column, distinct.cells.filter(named)) | (blank & names_blank)
    unknown = (blank | _among(column, distinct.cells.filter(unplaced))) & ~rows
    label, phrase = (listed(dict.fromkeys(items), "or") for items in (names, phrases))
    return Match(
        rows,
        unknown,
        label,
        phrase,
        is_cut,
        _among(column, distinct.cells.filter(literal)) if is_cut else rows,
    )


def find_rows(column: Column, values: tuple[str, ...]) -> Flags:
    """The rows with any of the values, which need not occur."""
    distinct = Column(column.profile, column.cells.drop_nulls().unique())
    keys = match_key(pl.Series(values, dtype=pl.String)).implode()
    named = match_key(spell(distinct.cells)).is_in(keys) | match_key(column.shown(distinct.cells)).is_in(keys)
    for value in values:
        if (cut := _CUT.fullmatch(value.strip())) and distinct.numbers().is_not_null().any():
            named |= _apply_cut(distinct, cut)[0]
    return _among(column, distinct.cells.filter(named))


def value_counts(column: Column, rows: Flags | None = None) -> list[tuple[str, int]]:
    """The values among some rows, most frequent first."""
    cells = (column.cells if rows is None else column.cells.filter(rows)).drop_nulls()
    counts = cells.alias("value").value_counts(name="rows")
    counts = counts.with_columns(value=column.shown(counts["value"]))
    return list(counts.sort("rows", "value", descending=[True, False]).iter_rows())


def describe_values(column: Column, rows: Flags | None = None) -> str:
    return listed((f"{quoted(value)} ({count:,})" for value, count in value_counts(column, rows)), most=8)


def written(column: Column, number: float) -> str:
    """A number on the column's scale, such as 14:00 among times."""
    return (
        str(column.shown(pl.Series([float(number)]))[0])
        if column.profile.clock_parts
        else spell_number(number)
    )


def _among(column: Column, values: pl.Series) -> Flags:
    return column.cells.is_in(values.implode()).fill_null(False).to_numpy()


def _apply_cut(distinct: Column, cut: re.Match[str]) -> tuple[pl.Series, str]:
    distinct.require_certain()
    numbers = distinct.numbers()
    if numbers.null_count() == len(numbers):
        examples = distinct.shown(distinct.cells.head(5))
        raise InputError(
            f"The cut {quoted(cut[0])} needs numbers, and the column {quoted(distinct.name)} has none. "
            f"Name its values instead, such as {listed(map(quoted, examples), 'or')}."
        )
    hits, words = numbers.is_not_null(), []
    for sign, bound in filter(all, (cut.group(1, 2), cut.group(3, 4))):
        sign = _SIGNS.get(sign, sign)
        dated = distinct.cells.dtype == pl.Datetime
        try:
            limit = _day(bound) if dated else _amount(bound, distinct)
        except ValueError:
            raise InputError(
                f"The cut {quoted(cut[0])} does not suit the column {quoted(distinct.name)}, which holds "
                f"{'dates' if dated else 'numbers'}. "
                f"Write it like {'>=2024-01-31' if dated else '>=40, >=1.5 or >=50,000'}."
            ) from None
        hits &= _TESTS[sign](numbers.floor() if dated else numbers, limit).fill_null(False)
        words.append(f"{sign} {bound if dated else written(distinct, limit)}")
    return hits, " and ".join(words)


def _day(bound: str) -> float:
    return (date.fromisoformat(bound) - date(1970, 1, 1)).days


def _amount(bound: str, column: Column) -> float:
    """45% is 45, unless the column holds fractions, as a workbook stores its percentages."""
    if not column.is_percent and (column.numbers().abs() <= 1).all():
        return read_share(bound, "The cut")
    return read_number(bound.removesuffix("%"), "The cut")


def _contents(column: Column) -> str:
    if column.cells.null_count() == len(column.cells):
        return "The column is blank in every row."
    if column.profile.distinct > 12 and column.cells.dtype in (pl.Float64, pl.Datetime):
        low, high = spell(column.cells.drop_nulls().sort().gather([0, -1]))
        return f"Its values run from {low} to {high}."
    return f"Its values are {describe_values(column)}."


def _never_occurs(column: Column, value: str, role: str, is_blank: bool, may_be_blank: bool) -> InputError:
    if is_blank and may_be_blank:
        remedy = f"That spelling is read as a blank. To name every blank cell, write {BLANK_CELL}."
    elif is_blank:
        remedy = (
            "That spelling is read as a blank, and a blank cannot be given this role. Choose another value."
        )
    elif "," in value:
        remedy = "To pool several values, give each one separately."
    else:
        remedy = "Choose a value that occurs, or a cut such as >=40 for a column of numbers."
    return InputError(
        f"The {role} {quoted(value)} never occurs in the column {quoted(column.name)}. "
        f"{_contents(column)} {remedy}"
    )
