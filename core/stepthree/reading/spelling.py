"""The one spelling of each value, and which spellings mean the same."""

import polars as pl

from stepthree.records.numerals import CLOCK

BLANKS = ("", *"na n/a n.a. nan nat null (null) <na> (blank) \\n ? . - -- – —".split())  # noqa: SIM905
"""What programs and people write for a missing value, in lower case."""

ERROR_CODE = (
    r"^(?:#[¡¿]?[^\W\d][\w/ .]{1,22}[!?]|#(?:n/[abd]|nv|н/д|getting_data|fmt)|#{3,}"
    r"|(?:err|fehler) ?:[57]\d\d)$"
)
"""A spreadsheet's error in any language, in lower case: #SPILL!, #¡VALOR!, #N/A, Err:502 or ####."""

UNCALCULATED = "#UNCALCULATED!"
"""Stands in the cell of a formula that was never calculated, and is read like any other error."""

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


def spell_clock(numbers: pl.Series, parts: int) -> pl.Series:
    """840 as 14:00 in two parts, and as 00:14:00 in three."""
    thousandths = (pl.first().abs() * 1000).round().cast(pl.Int64, strict=False)
    whole = thousandths // 1000
    fields = [whole // 60] if parts == 2 else [whole // 3600, whole // 60 % 60]
    clock = pl.concat_str(
        [field.cast(pl.String).str.zfill(2) for field in (*fields, whole % 60)], separator=":"
    )
    fraction = ("." + (thousandths % 1000).cast(pl.String).str.zfill(3)).str.strip_chars_end(".0")
    sign = pl.when(pl.first() < 0).then(pl.lit("-")).otherwise(pl.lit(""))
    return numbers.to_frame("number").select(pl.concat_str(sign, clock, fraction).alias("")).to_series()


def spell_shown(cells: pl.Series, labels: dict[str, str], clock_parts: int) -> pl.Series:
    """Cells as the user knows them: by their labels, where the file has any, and times as on a clock."""
    text = spell(cells)
    if clock_parts:
        return spell_clock(plain_numbers(text), clock_parts).fill_null(text)
    return text.replace(labels) if labels else text


def clock_numbers(text: pl.Series) -> pl.Series:
    """The times and durations among cells of text, as numbers; null for the rest."""
    if not text.str.contains(":", literal=True).any():
        return pl.repeat(None, len(text), dtype=pl.Float64, eager=True)
    sign, *parts = text.str.extract_groups(CLOCK).struct.unnest()
    first, middle, last = (part.cast(pl.Float64) for part in parts)
    return (
        ((first * 60 + middle).fill_null(first) * 60 + last) * (1 - 2 * (sign == "-").cast(pl.Int8))
    ).round(6)


def means_blank(text: pl.Series) -> pl.Series:
    lower = text.str.to_lowercase()
    return lower.is_in(BLANKS) | lower.str.contains(ERROR_CODE)


def frame_name(name: str) -> str:
    """A column's name in a frame of polars, which takes * and ^…$ for patterns. No name ends in a space."""
    return f"{name} " if name == "*" or (name.startswith("^") and name.endswith("$")) else name


def user_name(name: str) -> str:
    """The reverse of `frame_name`."""
    return name.removesuffix(" ")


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
    """What a role is matched on: the folded text, with 5, 5.0, 05 and 0:05 as one."""
    folded = fold(text)
    numbers = plain_numbers(folded).fill_null(clock_numbers(folded))
    exact = numbers.is_not_null() & (numbers.abs() < 10**EXACT_DIGITS)
    return spell(numbers).zip_with(exact.fill_null(False), folded)
