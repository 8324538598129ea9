"""Rows of a table of counts that only add other rows up."""

import re

import numpy as np
import polars as pl

from stepthree.reading.spelling import fold, spell
from stepthree.records.arrays import Flags, Floats
from stepthree.records.declaration import columns_with_roles
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import quoted
from stepthree.sample.sources import Sources

_TOTAL = r"^(.+ )?(sub.?)?totals?:?$"
_MAY_BE_TOTAL = r"^$|^(all|both|overall|combined|sum|total|any|everyone)\b"
_ROUNDING = 0.01
Doubt = tuple[str, str, Flags]
"""A column, a value in it that may mark totals, and that value's rows."""
_LEAST_SUMS = 4
"""A value with no telling name marks totals only if this many rows have it, and each is the sum of others."""


def find_totals(sources: Sources, roles: Roles, count: Floats, kept: Flags) -> Flags:
    """Where the row filters keep nothing but totals, those are the user's rows."""
    labels = _labels(sources, roles)
    totals, doubtful = _totals(labels, count, np.ones_like(kept))
    if not (kept & ~totals).any():
        totals, doubtful = _totals(labels, count, kept)
    listed = {value for values in roles.keep.values() for value in fold(pl.Series(values, dtype=pl.String))}
    for name, value, rows in doubtful:
        if value not in listed and (rows & kept & ~totals).any():
            raise InputError(
                f"In {quoted(name)}, {quoted(value)} is named like a total, but its counts are not the sums "
                "of the other values'. If it adds other rows up, leave it out with a row filter (--keep). If "
                "it counts people of its own, name it in a row filter among the values to keep."
            )
    return totals


def _labels(sources: Sources, roles: Roles) -> list[pl.Series]:
    """The columns that say whom a row counts. Numbers that seldom repeat, such as rates, do not."""
    table, test = sources.table, sources.test
    counts = {table.find(name) for name in (roles.count, roles.selected_count, roles.weight) if name}
    named = {table.find(name) for name, _ in columns_with_roles(roles)}
    return [
        fold(spell(sources.column(profile.name).cells)).fill_null("").alias(f"={profile.name}")
        for profile in table.preview.columns
        if profile.name not in counts and (test is None or test.find(profile.name))
        if profile.kind in ("category", "text", "date")
        or profile.name in named
        or (profile.kind == "number" and profile.distinct <= table.rows / 2)
    ]


def _named(
    labels: list[pl.Series], cells: pl.Series, count: Floats, among: Flags
) -> tuple[Flags, list[Doubt]]:
    """The rows that are called totals, and that the rows otherwise alike do not show to be something else.

    A disability can be "Total" too. It may then be far smaller than the rest together, which no total is.
    """
    named = cells.str.contains(_TOTAL).to_numpy() & among
    if not (named.any() and (among & ~named).any()):
        return np.zeros_like(named), []
    alike = [other.name for other in labels if other is not cells] or pl.lit(0)
    frame = pl.DataFrame([*labels, pl.Series("count", count, nan_to_null=True), pl.Series("named", named)])
    counts = pl.col("count") * pl.Series(among)
    own, together, rest = (
        frame.with_columns(count=counts)
        .select(
            "count",
            together=(pl.col("count") * pl.col("named")).sum().over(alike),
            rest=pl.when(pl.col("count").is_not_null().all().over(alike)).then(
                (pl.col("count") * ~pl.col("named")).sum().over(alike)
            ),
        )
        .to_numpy()
        .T
    )
    agrees = np.isclose([own, together], rest, rtol=_ROUNDING).any(axis=0) | ~(rest > 0)
    doubtful = []
    for value in cells.filter(named & ~agrees).unique(maintain_order=True):
        if not re.search("sub.?total|grand total", value):
            rows = named & (cells == value).to_numpy()
            named = named & ~rows
            if value != "total" or not (together < rest / 2)[rows].any():
                doubtful.append((cells.name[1:], value, rows))
    return named, doubtful


def _totals(labels: list[pl.Series], count: Floats, among: Flags) -> tuple[Flags, list[Doubt]]:
    totals, doubtful = np.zeros(len(count), dtype=bool), []
    for cells in labels:
        named, doubts = _named(labels, cells, count, among)
        totals |= named
        doubtful += doubts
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
    return totals, doubtful
