"""Formats whose columns carry names and types of their own: Parquet, Stata, SAS and SPSS."""

from pathlib import Path
from typing import Any

import polars as pl
import pyreadstat

from stepthree.reading import limits
from stepthree.reading.formats.layout import SAMPLE_ROWS
from stepthree.reading.formats.raw import RawColumn, RawTable
from stepthree.reading.numbers import Notation, infer_notation
from stepthree.reading.spelling import spell_number
from stepthree.records.errors import InputError
from stepthree.records.reading import ReadOptions
from stepthree.records.wording import listed, quoted

_READERS = {"Stata": "read_dta", "SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}


def read_parquet(path: Path) -> RawTable:
    try:
        scan = pl.scan_parquet(path, glob=False, hive_partitioning=False)
        schema = scan.collect_schema()
        rows = scan.select(pl.len()).collect().item()
        limits.check_shape(rows, len(schema))
        unfit = [name for name, dtype in schema.items() if not _is_readable(dtype)]
        for place, dtype in enumerate(schema.dtypes()):
            if dtype.is_nested() and _is_readable(dtype):
                lengths = scan.head(100).select(pl.nth(place).cast(pl.List(pl.Float32)).list.len().max())
                limits.check_vectors(rows, lengths.collect().item() or 0)
        frame = scan.select(
            pl.nth([place for place, name in enumerate(schema) if name not in unfit])
        ).collect()
    except (pl.exceptions.PolarsError, pl.exceptions.PanicException, OSError):
        raise InputError(
            "The Parquet file is damaged or incomplete. Obtain it again, or export it as CSV."
        ) from None
    notes = ["Read as Parquet."]
    if unfit:
        notes.append(f"Not read, for holding records, bytes or lists of text: {listed(map(quoted, unfit))}.")
    columns = [RawColumn(cells.name.strip(), cells) for cells in frame.iter_columns()]
    return RawTable(columns, notes, _notation(frame))


def _notation(frame: pl.DataFrame) -> Notation:
    """Of any numbers that are stored as text."""
    texts = [cells for cells in frame.head(SAMPLE_ROWS) if cells.dtype in (pl.String, pl.Categorical)]
    return infer_notation([cells.cast(pl.String) for cells in texts], None)


def _is_readable(dtype: pl.DataType) -> bool:
    if isinstance(dtype, pl.List | pl.Array):
        return dtype.inner.is_numeric()
    return not dtype.is_nested() and dtype != pl.Binary


def read_statistical(path: Path, program: str, options: ReadOptions) -> RawTable:
    read = getattr(pyreadstat, _READERS[program])
    arguments = {"output_format": "polars", "encoding": options.encoding}
    try:
        # Missing codes are listed only when they are asked for; the rows are read with them blanked.
        _, about = read(
            path, metadataonly=True, **arguments, **({"user_missing": True} if program == "SPSS" else {})
        )
        limits.check_shape(about.number_rows or 0, about.number_columns)
        frame, _ = read(path, row_limit=limits.MAX_CELLS // max(50, about.number_columns) + 1, **arguments)
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"The {program} file cannot be read ({quoted(str(error), 100)}). If it is complete, set its "
            "encoding or export it as CSV."
        ) from None
    limits.check_shape(*frame.shape)
    columns = [_column(cells, about) for cells in frame.iter_columns()]
    return RawTable(columns, [f"Read as {program} data."], _notation(frame))


def _column(cells: pl.Series, about: Any) -> RawColumn:
    name = cells.name
    if about.readstat_variable_types.get(name) == "float" and cells.dtype.is_float():
        cells = cells.cast(pl.Float32)
    labels = {_code(code): label.strip() for code, label in about.variable_value_labels.get(name, {}).items()}
    spans = (
        dict.fromkeys(map(_code, (span["lo"], span["hi"]))) for span in about.missing_ranges.get(name, ())
    )
    missing = listed(" to ".join(span) for span in spans)
    note = f"The file declares {missing} as missing, read as blank." if missing else None
    return RawColumn(
        name, cells, {code: label for code, label in labels.items() if label and label != code}, note
    )


def _code(code: str | float) -> str:
    return code.strip() if isinstance(code, str) else spell_number(code)
