"""Values that the user declared to stand for a blank."""

from collections.abc import Iterator, Mapping, Sequence

import polars as pl

from stepthree.reading.table import Column, Table, find_name
from stepthree.records.wording import counted, listed, quoted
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


def describe_codes(tables: Sequence[Table], missing: Mapping[str, tuple[str, ...]]) -> Iterator[str]:
    for name, codes in missing.items():
        columns = [table.column(name) for table in tables if table.find(name)]
        cells = sum(int(find_rows(column, codes).sum()) for column in columns)
        yield (
            f"In {quoted(columns[0].name)}, {listed(map(quoted, codes), 'or')} stands for a blank: "
            f"{counted(cells, 'cell')}."
        )
