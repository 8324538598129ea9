"""Which rows belong to one person, by an id that the user named or that the table holds."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.spelling import spell
from stepthree.reading.table import Column
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.declaration import columns_with_roles
from stepthree.records.roles import Roles
from stepthree.sample.names import denied, names_place, names_pool
from stepthree.sample.sources import Sources

_LEAST_PEOPLE = 50
_MOST_ROWS_EACH = {"identifier": 100, "category": 20, "number": 20}
"""A first name or a neighborhood goes with the group too, but has more rows to a value."""
_AGREEMENT = 0.8
"""How far from chance to certainty rows with one value must agree, for it to pass for an id."""


@dataclass(frozen=True)
class People:
    codes: NDArray[np.int64]
    """Equal for the rows of one person."""
    told_by: Literal["rows", "id", "found_id", "near_copies"]
    column: str | None = None
    ids: pl.Series | None = None

    @property
    def count(self) -> int:
        return int(np.count_nonzero(np.bincount(self.codes)))

    @property
    def repeat(self) -> bool:
        return self.count < len(self.codes)

    def among(self, rows: Flags) -> Self:
        return replace(self, codes=self.codes[rows], ids=None if self.ids is None else self.ids.filter(rows))


def find_people(sources: Sources, roles: Roles) -> People:
    """A named id that hardly repeats may number applications, so the table is searched in that case too."""
    people = People(np.arange(sources.rows, dtype=np.int64), "rows")
    if sources.ids is not None:
        people = People(_codes(sources.ids), "id", roles.id, sources.ids)
    if people.count < 0.9 * sources.rows or roles.count:
        return people
    taken = {sources.table.find(name) for name, _ in columns_with_roles(roles)} | denied(sources, roles, "id")
    found = []
    for profile in sources.table.preview.columns:
        most_rows = profile.distinct * _MOST_ROWS_EACH.get(profile.kind, 0)
        if profile.distinct < _LEAST_PEOPLE or sources.table.rows > most_rows or profile.name in taken:
            continue
        if sources.test is not None and sources.test.find(profile.name) is None:
            continue
        if _may_identify(column := sources.column(profile.name)):
            ids = spell(column.cells)
            # A value that very many rows have, such as 0, stands for nobody.
            codes = _codes(ids)
            ids = ids.set(pl.Series(np.bincount(codes)[codes] > _MOST_ROWS_EACH["identifier"]), None)
            candidate = People(_codes(ids), "found_id", profile.name, ids)
            if candidate.count < 0.98 * people.count and _holds_people(candidate.codes, sources, roles):
                found.append(candidate)
    return min(found, key=lambda each: each.count, default=people)


def _codes(ids: pl.Series) -> NDArray[np.int64]:
    first = pl.when(pl.col("id").is_null()).then("row").otherwise(pl.col("row").min().over("id"))
    return pl.DataFrame({"id": ids, "row": np.arange(len(ids))}).select(first).to_series().to_numpy()


def _may_identify(column: Column) -> bool:
    """Amounts are no ids. Whole numbers may be, where they lie evenly over their range."""
    if names_place(column.name) or names_pool(column.name):
        return False
    if column.profile.kind != "number":
        return True
    numbers = column.numbers().drop_nulls().to_numpy()
    return len(numbers) > 0 and not (numbers % 1).any() and lies_evenly(np.unique(numbers), 0.15)


def lies_evenly(numbers: Floats, tolerance: float) -> bool:
    """Whether they spread over their range as codes and dates do, and amounts do not."""
    even = np.linspace(0, 1, 21)
    quantiles = np.nanquantile(numbers, even)
    return bool(
        np.abs(quantiles - quantiles[0] - even * np.ptp(quantiles)).max() <= tolerance * np.ptp(quantiles)
    )


def _holds_people(codes: Ints, sources: Sources, roles: Roles) -> bool:
    """Whether rows that share a value agree in group, or in outcome, as an employer's do not."""
    later = codes != np.arange(len(codes))
    for name in filter(None, (roles.group or roles.protected_probability or roles.surname, roles.outcome)):
        attribute = sources.column(name)
        side = attribute.cells.rank("dense").fill_null(0).to_numpy()
        if attribute.profile.kind == "number" and attribute.profile.distinct > 12:
            side = (side > np.median(side)).astype(side.dtype)
        chance = float(np.square(np.bincount(side) / len(side)).sum())
        if (side == side[codes])[later].mean() > chance + _AGREEMENT * (1 - chance):
            return True
    return False
