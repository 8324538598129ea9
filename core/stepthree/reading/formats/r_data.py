"""The data frames of R's .rds and .rda files. They are only parsed: no code in them is run."""

import warnings
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from datetime import datetime
from typing import Any

import numpy as np
import polars as pl

from stepthree.reading import limits
from stepthree.reading.formats.calendars import moments
from stepthree.reading.formats.raw import RawColumn, RawTable, as_sheet, find_sheet, typed_table
from stepthree.reading.formats.statistical import labelled
from stepthree.reading.spelling import MILLISECONDS_A_DAY, spell, spell_clock
from stepthree.records.errors import InputError
from stepthree.records.reading import ReadOptions
from stepthree.records.wording import listed, quoted

_1970 = datetime(1970, 1, 1)
_SECONDS = {"secs": 1, "mins": 60, "hours": 3600}

Attributes = Mapping[str, Any]


@dataclass(frozen=True)
class _Frame:
    columns: Mapping[str, Any]
    attributes: Attributes


def read_r_data(content: bytes, options: ReadOptions) -> RawTable:
    stored = _parse(content, options.encoding)
    objects = stored if isinstance(stored, dict) else {"table": stored}
    frames = {str(name): value for name, value in objects.items() if isinstance(value, _Frame)}
    if not frames:
        raise InputError("The R file holds no data frame. Save one with saveRDS(), or export it as CSV.")
    names = list(frames)
    name = names[0] if options.sheet is None else find_sheet(options.sheet, names)
    raw = _table(frames[name])
    return as_sheet(raw, name, names, "data frame") if len(names) > 1 else raw


def _parse(content: bytes, encoding: str | None) -> object:
    import rdata  # It loads pandas.

    try:
        # rdata warns of each class that it passes over, such as a tibble's own.
        with warnings.catch_warnings(action="ignore"):
            parsed = rdata.parser.parse_data(content)
            encoding = encoding or parsed.extra.encoding or "utf-8"
            return rdata.conversion.convert(parsed, _CLASSES, default_encoding=encoding)
    except Exception:  # rdata has no error of its own, and a damaged file raises any kind.
        raise InputError(
            "The R file cannot be read. If it is complete, set its encoding or export it as CSV."
        ) from None


def _table(frame: _Frame) -> RawTable:
    if not isinstance(frame.columns, Mapping) or len(frame.columns) < len(frame.attributes["names"]):
        raise InputError("The data frame lacks a name of its own for each column. Export it as CSV.")
    columns, unfit = [], []
    row_names = frame.attributes.get("row.names")
    if isinstance(row_names, np.ndarray) and row_names.dtype.kind == "U":
        columns.append(RawColumn("row.names", _cells(row_names), kind="identifier"))
    for name, values in frame.columns.items():
        if isinstance(values, RawColumn):
            values.name = name.strip()
            columns.append(values)
        elif isinstance(values, pl.Series):
            columns.append(RawColumn(name.strip(), values))
        elif isinstance(values, np.ndarray) and values.ndim == 1 and values.dtype.kind in "biufUO":
            columns.append(RawColumn(name.strip(), _cells(values)))
        else:
            unfit.append(name)
    if len({len(column.cells) for column in columns}) > 1:
        raise InputError("The data frame's columns differ in length. Obtain it again, or export it as CSV.")
    limits.check_shape(len(columns[0].cells) if columns else 0, len(columns))
    notes = ["Read as R data."]
    if unfit:
        notes.append(f"Not read, for holding lists or matrices: {listed(map(quoted, unfit))}.")
    return typed_table(columns, notes)


def _cells(values: Any) -> pl.Series:
    if np.asarray(values).dtype.kind not in "biuf":
        texts = np.asarray(values).tolist()
        if any(isinstance(text, bytes) for text in texts):
            raise InputError("The R file's text is in another encoding. Set it (--encoding), such as cp1252.")
        return pl.Series(texts, dtype=pl.String, strict=False)
    data = np.asarray(np.ma.getdata(values))
    cells = pl.Series(data.astype(data.dtype.newbyteorder("=")), nan_to_null=True)
    return cells.set(pl.Series(np.ma.getmaskarray(values)), None)


def _factor(codes: Any, attributes: Attributes) -> pl.Series:
    return _cells(attributes["levels"]).gather(_cells(codes) - 1)


def _date(days: Any, _: Attributes) -> pl.Series:
    return moments(_cells(days).floor(), MILLISECONDS_A_DAY, _1970)


def _moment(seconds: Any, attributes: Attributes) -> pl.Series:
    """As a clock in the column's own time zone showed it."""
    zone = str(next(iter(attributes.get("tzone", ())), "")) or "UTC"
    return moments(_cells(seconds), 1000, _1970).dt.replace_time_zone("UTC").dt.convert_time_zone(zone)


def _duration(counts: Any, attributes: Attributes) -> pl.Series:
    """Days and weeks stay plain numbers, as R prints them."""
    seconds = _SECONDS.get(str(attributes["units"][0]))
    return spell_clock(_cells(counts) * seconds, 3) if seconds else _cells(counts)


def _long_integers(bits: Any, _: Attributes) -> pl.Series:
    numbers = pl.Series(np.asarray(bits, dtype=np.float64).view(np.int64))
    return numbers.set(numbers == np.iinfo(np.int64).min, None)


def _labelled(values: Any, attributes: Attributes) -> RawColumn:
    """A column that haven brought from Stata or SPSS."""
    cells, codes = _cells(values), attributes.get("labels")
    if "na_values" in attributes:
        cells = cells.set(
            spell(cells).is_in(spell(_cells(attributes["na_values"])).implode()).fill_null(False), None
        )
    if "na_range" in attributes:
        cells = cells.set(cells.is_between(*_cells(attributes["na_range"])).fill_null(False), None)
    names = getattr(codes, "coords", {}).values()
    labels = (
        zip(spell(_cells(codes)), *(name.values.tolist() for name in names), strict=True) if names else ()
    )
    return labelled("", cells, {code: label for code, label in labels if code}, [])


_CLASSES: dict[str | bytes, Callable[[Any, Attributes], object]] = {
    "data.frame": _Frame,
    "factor": _factor,
    "Date": _date,
    "POSIXct": _moment,
    "difftime": _duration,
    "integer64": _long_integers,
    "haven_labelled": _labelled,
}
