"""Numbers as people write them: 1,234.5, 1.234,5, $40, (12), 45%, 14:00."""

import re
from dataclasses import dataclass

import polars as pl

from stepthree.reading.spelling import clock_numbers, plain_numbers
from stepthree.records.numerals import BARING, CURRENCY, THOUSANDS, Mark, bare_pattern
from stepthree.records.wording import quoted

_SET_THE_MARK = "Set the decimal mark to a point or a comma (--decimal)."


@dataclass(frozen=True)
class Notation:
    """What is known of a file's decimal mark before a column is looked at."""

    mark: Mark | None = None
    declared: bool = False
    """The user said so, and no cell can say otherwise."""
    points_are_decimal: bool = True
    """Whether 1.234 is a little over one when nothing else decides. Not so between semicolons."""


@dataclass(frozen=True)
class Numbers:
    values: pl.Series
    """Null where a cell is no number."""
    note: str | None = None
    doubt: str | None = None
    is_percent: bool = False
    clock_parts: int = 0


def read_numbers(text: pl.Series, notation: Notation) -> Numbers:
    """Each column's own cells decide its decimal mark; where they cannot, the file's notation does."""
    clocks = clock_numbers(text)
    bare = _bare(text)
    point, comma = _parse(bare, "."), _parse(bare, ",")
    if clocks.count() >= max(1, point.count()):
        return _read_clocks(text, clocks, point)
    mark, doubt = (notation.mark, None) if notation.declared else _decide(text, point, comma, notation)
    values = comma if mark == "," else point
    if doubt:
        return Numbers(point.fill_null(comma), doubt=doubt)
    written = text.filter(values.is_not_null())
    percent = written.str.ends_with("%")
    notes = []
    if mark == "," and written.str.contains("[.,]").any():
        notes.append("The comma is read as the decimal mark.")
    if percent.any():
        notes.append("Percent signs are dropped: 45% is read as 45.")
        others = values.drop_nulls().filter(~percent).abs()
        if others.is_between(0, 1, closed="none").any() and (others <= 1).all():
            doubt = (
                f"It mixes percentages, such as {quoted(written.filter(percent)[0])}, with fractions, "
                f"such as {quoted(written.filter(~percent)[0])}. Ask its producer for a copy with one "
                "of the two."
            )
    currencies = written.str.extract(f"({CURRENCY})").drop_nulls().unique().sort()
    if len(currencies):
        notes.append(f"Currency signs are dropped: {', '.join(currencies)}.")
    return Numbers(values, " ".join(notes) or None, doubt, is_percent=percent.any())


def _read_clocks(text: pl.Series, clocks: pl.Series, plain: pl.Series) -> Numbers:
    """A plain number among them could be in any unit, unless it is 0."""
    parts = 3 if (text.filter(clocks.is_not_null()).str.count_matches(":") == 2).any() else 2
    example = "0:14:00" if parts == 3 else "14:00"
    note = f"Times count in the unit of their last part: {example} is 840. Write a cutoff either way."
    others = text.filter(plain != 0)
    doubt = None
    if len(others):
        doubt = f"It has both times and plain numbers, such as {quoted(others[0])}. Set its kind (--kind)."
    return Numbers(clocks.fill_null(plain), note, doubt, clock_parts=parts)


def infer_notation(columns: list[pl.Series], separator: str | None) -> Notation:
    """The mark that the first rows of a file's columns of numbers agree on. Give it cells of text only."""
    if not columns:
        return Notation()
    cells = pl.concat(
        [column.to_frame("text").with_columns(column=place) for place, column in enumerate(columns)]
    )
    cells = cells.filter(pl.col("text").str.contains("[.,]"))
    bare = _bare(cells["text"].str.strip_chars())
    cells = cells.with_columns(point=_parse(bare, ".").is_not_null(), comma=_parse(bare, ",").is_not_null())
    numeric = cells.filter((pl.col("point") | pl.col("comma")).mean().over("column") > 0.5)
    point, comma = (numeric["point"] & ~numeric["comma"]).any(), (numeric["comma"] & ~numeric["point"]).any()
    if point and not comma:
        return Notation(".")
    if comma and not point and separator == ";":
        return Notation(",", points_are_decimal=False)
    return Notation(points_are_decimal=not (comma or separator == ";"))


def _decide(
    text: pl.Series, point: pl.Series, comma: pl.Series, notation: Notation
) -> tuple[Mark | None, str | None]:
    only_point = text.filter(point.is_not_null() & comma.is_null())
    only_comma = text.filter(comma.is_not_null() & point.is_null())
    either = text.filter(point != comma)
    with_point = either.filter(either.str.contains(".", literal=True))
    if (
        len(only_comma)
        and notation.points_are_decimal
        and not only_comma.str.contains(".", literal=True).any()
    ):
        only_point = pl.concat([only_point, with_point])
    if len(only_point) and len(only_comma):
        mixed = (
            f"It has both {quoted(only_point[0])} and {quoted(only_comma[0])}, with different decimal marks."
        )
        return None, f"{mixed} {_SET_THE_MARK}"
    if len(only_point) or len(only_comma):
        return ("." if len(only_point) else ","), None
    if notation.mark or not len(either):
        return notation.mark, None
    dollars = either.str.contains(r"^\(?-?[$£]").all()
    if dollars or (notation.points_are_decimal and len(with_point) == len(either)):
        return ".", None
    return None, f"{quoted(either[0])} may hold a decimal mark or a thousands mark. {_SET_THE_MARK}"


def _bare(text: pl.Series) -> pl.Series:
    text = text.str.normalize("NFKC")
    for pattern, replacement in BARING:
        text = text.str.replace_all(pattern, re.sub(r"\\(\d)", r"${\1}", replacement))
    return text


def _parse(bare: pl.Series, mark: Mark) -> pl.Series:
    digits = bare.str.replace_all(THOUSANDS[mark], "").str.replace(",", ".", literal=True)
    return plain_numbers(digits.set(~bare.str.contains(bare_pattern(mark)).fill_null(False), None))
