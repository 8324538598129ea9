"""A column's entry in the preview."""

import polars as pl

from stepthree.reading.cleaning import Cleaned
from stepthree.reading.spelling import plain_numbers, spell_shown
from stepthree.records.reading import ColumnProfile, ValueCount

COMMON_VALUES = 50
LONGEST_SHOWN = 300
EXACT_DISTINCT = 50_000
"""Counting more values than this would take longer than reading the file."""


def profile(name: str, cleaned: Cleaned, labels: dict[str, str], file_note: str | None) -> ColumnProfile:
    # Vectors are not counted or listed.
    cells = pl.Series(dtype=pl.String) if cleaned.kind == "embedding" else cleaned.cells.drop_nulls()
    cells = cells.alias("value")
    estimate = 0
    if len(cells) > 2 * EXACT_DISTINCT and cells.dtype != pl.Enum:
        estimate = min(len(cells), cells.to_frame().select(pl.first().to_physical().approx_n_unique()).item())
    is_estimate = estimate > EXACT_DISTINCT
    if is_estimate:
        likely = _commonest(cells.gather_every(len(cells) // 10_000).value_counts(name="rows"))
        counts = cells.filter(cells.is_in(likely["value"].implode())).value_counts(name="rows")
    else:
        counts = cells.value_counts(name="rows")
    common = _commonest(counts)
    shown = spell_shown(common["value"], labels, cleaned.clock_parts).str.head(LONGEST_SHOWN)
    low = high = None
    if cleaned.kind == "number":
        numbers = cells if cells.dtype.is_float() else plain_numbers(cells.unique().cast(pl.String))
        low, high = numbers.to_frame().select(low=pl.first().min(), high=pl.first().max()).row(0)
    return ColumnProfile(
        name=name,
        kind=cleaned.kind,
        blank=cleaned.cells.null_count(),
        distinct=estimate if is_estimate else counts.height,
        distinct_is_estimate=is_estimate,
        common=tuple(
            ValueCount(value=value, rows=rows) for value, rows in zip(shown, common["rows"], strict=True)
        ),
        minimum=low,
        maximum=high,
        note=" ".join(filter(None, (cleaned.doubt, *cleaned.notes, file_note))) or None,
        labels=labels,
        doubt=cleaned.doubt,
        uncalculated=cleaned.uncalculated,
        is_percent=cleaned.is_percent,
        clock_parts=cleaned.clock_parts,
    )


def _commonest(counts: pl.DataFrame) -> pl.DataFrame:
    return counts.lazy().sort("rows", "value", descending=[True, False]).head(COMMON_VALUES).collect()
