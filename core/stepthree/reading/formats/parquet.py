"""Parquet, and what pandas keeps in it beside the columns."""

import io
import json
import re

import polars as pl

from stepthree.reading import limits
from stepthree.reading.formats.raw import RawColumn, RawTable, asked_kind, typed_table
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind
from stepthree.records.wording import listed, quoted

_UNNAMED_INDEX = re.compile(r"__index_level_\d+__|__null_dask_index__")


def read_parquet(content: bytes, kinds: dict[str, ColumnKind]) -> RawTable:
    try:
        schema = pl.scan_parquet(content).collect_schema()
        # Named by their places, since polars takes some names for patterns.
        scan = pl.scan_parquet(content).rename({name: str(place) for place, name in enumerate(schema)})
        rows = scan.select(pl.len()).collect().item()
        limits.check_shape(rows, len(schema))
        unfit = [name for name, dtype in schema.items() if not _is_readable(dtype)]
        for place, dtype in enumerate(schema.dtypes()):
            if dtype.is_nested() and _is_readable(dtype):
                lengths = scan.head(100).select(pl.nth(place).cast(pl.List(pl.Float32)).list.len().max())
                limits.check_vectors(rows, lengths.collect().item() or 0)
        names = {str(place): name.strip() for place, name in enumerate(schema) if name not in unfit}
        frame = scan.select(list(names)).collect()
        columns = _named_ranges(pl.read_parquet_metadata(io.BytesIO(content)).get("pandas", "{}"), rows)
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError, json.JSONDecodeError):
        raise InputError(
            "The Parquet file is damaged or incomplete. Obtain it again, or export it as CSV."
        ) from None
    notes = ["Read as Parquet."]
    if unfit:
        notes.append(f"Not read, for holding records, bytes or lists of text: {listed(map(quoted, unfit))}.")
    for cells in frame:
        name = names[cells.name]
        if not _UNNAMED_INDEX.fullmatch(name) or asked_kind(name, kinds):
            columns.append(RawColumn(name, cells))
        elif cells.dtype.is_integer():
            notes.append(f"Not read, for being the row numbers that pandas adds: {quoted(name)}.")
        else:
            columns.append(
                RawColumn(name, cells, note="It is the index that pandas adds.", kind="identifier")
            )
    return typed_table(columns, notes)


def _named_ranges(metadata: str, rows: int) -> list[RawColumn]:
    """An index such as an id from 1 to 500 is stored as its first number and its step, with no column."""
    indexes = json.loads(metadata).get("index_columns", ())
    return [
        RawColumn(str(index["name"]).strip(), index["start"] + index["step"] * pl.int_range(rows, eager=True))
        for index in indexes
        if isinstance(index, dict) and index.get("kind") == "range" and index.get("name")
    ]


def _is_readable(dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.List | pl.Array):
        return dtype.inner.is_numeric()
    return not dtype.is_nested() and dtype != pl.Binary
