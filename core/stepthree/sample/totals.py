"""Rows of a table of counts that only add other rows up."""

import numpy as np
import polars as pl

from stepthree.reading.spelling import fold, spell
from stepthree.records.arrays import Flags, Floats
from stepthree.records.declaration import columns_with_roles
from stepthree.records.roles import Roles
from stepthree.sample.sources import Sources

_TOTAL = r"^(.+ )?(sub.?)?totals?:?$"
_MAY_BE_TOTAL = r"^$|^(all|both|overall|combined|sum|total|any|everyone)\b"
_LEAST_SUMS = 4
"""A value with no telling name marks totals only if this many rows have it, and each is the sum of others."""


def find_totals(sources: Sources, roles: Roles, count: Floats, kept: Flags) -> Flags:
    """Where the row filters keep nothing but totals, those are the user's rows."""
    labels = _labels(sources, roles)
    totals = _totals(labels, count, np.ones_like(kept))
    return totals if (kept & ~totals).any() else _totals(labels, count, kept)


def _labels(sources: Sources, roles: Roles) -> list[pl.Series]:
    """The columns that say whom a row counts. Numbers that seldom repeat, such as rates, do not."""
    table, test = sources.table, sources.test
    counts = {table.find(name) for name in (roles.count, roles.selected_count, roles.weight) if name}
    named = {table.find(name) for name, _ in columns_with_roles(roles)}
    return [
        fold(spell(sources.column(profile.name).cells)).fill_null("").alias(str(place))
        for place, profile in enumerate(table.preview.columns)
        if profile.name not in counts and (test is None or test.find(profile.name))
        if profile.kind in ("category", "text", "date")
        or profile.name in named
        or (profile.kind == "number" and profile.distinct <= table.rows / 2)
    ]


def _totals(labels: list[pl.Series], count: Floats, among: Flags) -> Flags:
    totals = np.zeros(len(count), dtype=bool)
    for cells in labels:
        named = cells.str.contains(_TOTAL).to_numpy() & among
        if (among & ~named).any():
            totals |= named
    # A total in one column is checked against rows that may be totals in another, so all are tried alike.
    frame = pl.DataFrame([*labels, pl.Series("count", count, nan_to_null=True)]).filter(among)
    for cells in labels:
        others, value = [other.name for other in labels if other is not cells], pl.col(cells.name)
        is_plain, alike = ~value.str.contains(_TOTAL), others or pl.lit(0)
        adds_up = (2 * pl.col("count") == (pl.col("count") * is_plain).sum().over(alike)).fill_null(False)
        covers = ((pl.col("count") > 0) & is_plain).sum().over(alike) > 2
        least = pl.when(value.str.contains(_MAY_BE_TOTAL)).then(1).otherwise(_LEAST_SUMS)
        found = frame.select(value, adds_up=adds_up, covers=covers).select(
            pl.col("adds_up").all().over(value) & (pl.col("covers").sum().over(value) >= least)
        )
        totals[among] |= found.to_series().to_numpy()
    return totals
