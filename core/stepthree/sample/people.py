"""Which rows belong to one person."""

from dataclasses import dataclass, replace
from typing import Literal, Self

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.records.arrays import Flags
from stepthree.records.roles import Roles
from stepthree.sample.sources import Sources


@dataclass(frozen=True)
class People:
    codes: NDArray[np.int64]
    """Equal for the rows of one person."""
    told_by: Literal["rows", "id", "found_id", "near_copies"]
    column: str | None = None
    ids: pl.Series | None = None

    def among(self, rows: Flags) -> Self:
        return replace(self, codes=self.codes[rows], ids=None if self.ids is None else self.ids.filter(rows))


def find_people(sources: Sources, roles: Roles) -> People:
    rows = np.arange(sources.rows, dtype=np.int64)
    if sources.ids is None:
        return People(rows, "rows")
    first = pl.when(pl.col("id").is_null()).then("row").otherwise(pl.col("row").min().over("id"))
    codes = pl.DataFrame({"id": sources.ids, "row": rows}).select(first).to_series().to_numpy()
    return People(codes, "id", roles.id, sources.ids)
