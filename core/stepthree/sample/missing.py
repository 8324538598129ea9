"""Values that the user declared to stand for a blank."""

from collections.abc import Mapping

import polars as pl

from stepthree.reading.table import Column, find_name
from stepthree.sample.matching import find_rows


def declared_codes(name: str, missing: Mapping[str, tuple[str, ...]]) -> tuple[str, ...]:
    return tuple(value for given, values in missing.items() if find_name(given, [name]) for value in values)


def without_codes(column: Column, missing: Mapping[str, tuple[str, ...]]) -> Column:
    """The column with a blank for each of its codes. A code that no row has changes nothing."""
    if not (codes := declared_codes(column.name, missing)):
        return column
    column.require_plain()
    cells = column.cells.to_frame("cell").select(pl.when(pl.Series(~find_rows(column, codes))).then("cell"))
    return Column(column.profile, cells.to_series().alias(column.cells.name))
