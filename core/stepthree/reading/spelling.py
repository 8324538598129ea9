"""The one spelling of each value, and which spellings mean the same."""

import polars as pl

_BLANK_WORDS = "na n/a n.a. nan nat null (null) <na> (blank) \\n ? . - -- – —"
_SPREADSHEET_ERRORS = "#n/a #null! #value! #div/0! #ref! #name? #num!"
BLANKS = ("", *_BLANK_WORDS.split(), *_SPREADSHEET_ERRORS.split())
"""What programs and people write for a missing value, in lower case."""

DOUBTFUL_BLANKS = ("na", "none")
"""Blank among numbers, but among words they may be values: NA also stands for Native American."""

EXACT_DIGITS = 15
"""Longer whole numbers do not survive as floating point, so they stay text."""

MILLISECONDS_A_DAY = 86_400_000


def spell(cells: pl.Series) -> pl.Series:
    """Cells as text: 5.0 is '5', a date is in ISO form, and a vector is cut short."""
    if cells.dtype.is_float():
        cell = pl.first()
        whole = (cell == cell.floor()) & (cell.abs() < 2**53)
        digits = cell.cast(pl.Int64, strict=False).cast(pl.String)
        return (
            cells.to_frame().select(pl.when(whole).then(digits).otherwise(cell.cast(pl.String))).to_series()
        )
    if cells.dtype.is_nested():
        first = cells.cast(pl.List(pl.Float32)).list.head(3).cast(pl.List(pl.String))
        return ("[" + first.list.join(", ") + ", …]").alias(cells.name)
    if cells.dtype == pl.Datetime:
        return cells.dt.to_string("%Y-%m-%d %H:%M:%S%.f").str.strip_suffix(" 00:00:00")
    return cells.cast(pl.String)


def spell_number(number: float) -> str:
    return str(spell(pl.Series([number], dtype=pl.Float64))[0])


def plain_numbers(text: pl.Series) -> pl.Series:
    """The finite numbers among cells of text; null for the rest."""
    return finite(text.cast(pl.Float64, strict=False))


def finite(numbers: pl.Series) -> pl.Series:
    return numbers if numbers.is_finite().all() else numbers.set(~numbers.is_finite().fill_null(True), None)


def tidy(text: pl.Series) -> pl.Series:
    """Text without stray or invisible spaces."""
    visible = text.str.normalize("NFC").str.replace_all("[\0\x1a\u200b\u200e\u200f\u2060\ufeff]", "")
    return visible.str.replace_all(r"\s+", " ").str.strip_chars()


def fold(text: pl.Series) -> pl.Series:
    """Equal for spellings that differ only in case, spaces, style of quote or dash, or a final full stop."""
    plain = (
        tidy(text).str.normalize("NFKC").str.to_lowercase().str.replace_many(list("’‘“”–—"), list("''\"\"--"))
    )
    return plain.str.replace(r"([^.])\.$", "${1}")


def match_key(text: pl.Series) -> pl.Series:
    """What a role is matched on: the folded text, with 5, 5.0 and 05 as one."""
    folded = fold(text)
    numbers = plain_numbers(folded)
    exact = numbers.is_not_null() & (numbers.abs() < 10**EXACT_DIGITS)
    return spell(numbers).zip_with(exact.fill_null(False), folded)
