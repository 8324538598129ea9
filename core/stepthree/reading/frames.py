"""A pandas or Polars frame becomes a Parquet file, so that it is read, hashed and replayed like any other."""

import io
from collections import Counter
from typing import Any, Protocol

import polars as pl

from stepthree.records.errors import InputError
from stepthree.records.wording import quoted


class Frame(Protocol):
    @property
    def columns(self) -> Any: ...


def as_parquet(frame: Frame) -> bytes:
    file = io.BytesIO()
    try:
        _in_polars(frame).write_parquet(file)
    except pl.exceptions.PolarsError as error:
        raise InputError(
            f"The frame cannot be made a table of numbers, dates and text ({str(error).splitlines()[0]})."
        ) from None
    return file.getvalue()


def _in_polars(frame: Any) -> pl.DataFrame:
    if isinstance(frame, pl.DataFrame | pl.LazyFrame):
        return frame.lazy().collect()
    import pandas as pd  # type: ignore[import-untyped, unused-ignore]

    if not isinstance(frame, pd.DataFrame):
        raise InputError(
            "A table is a file's path, its bytes, or a pandas or Polars frame, and not "
            f"{type(frame).__name__}."
        )
    # An index with a name is data, such as an id. One without only numbers the rows.
    named = [name for name in frame.index.names if name is not None and name not in frame.columns]
    frame = frame.reset_index(named) if named else frame
    names = [" ".join(map(str, name)).strip() if isinstance(name, tuple) else str(name) for name in frame]
    if repeated := [name for name, count in Counter(names).items() if count > 1]:
        raise InputError(f"Several columns are named {quoted(repeated[0])}. Give each a name of its own.")
    return pl.DataFrame([_series(frame.iloc[:, place]).alias(name) for place, name in enumerate(names)])


def _series(cells: Any) -> pl.Series:
    """Polars' own conversion needs pyarrow."""
    if getattr(cells.dtype, "tz", None):
        cells = cells.dt.tz_localize(None)
    if (values := cells.to_numpy()).dtype.kind in "biuf":
        return pl.Series(values, nan_to_null=True)
    if values.dtype.kind in "mM":
        return pl.Series(values.astype(f"{values.dtype.kind}8[us]"))
    cells = cells.astype(object)
    plain = [
        value.tolist() if hasattr(value, "tolist") else value for value in cells.where(cells.notna(), None)
    ]
    kinds = {type(value) for value in plain if value is not None}
    if kinds == {int, float} or (len(kinds) == 1 and kinds <= {bool, int, float, list}):
        return pl.Series(plain, strict=False)
    return pl.Series([None if value is None else str(value) for value in plain], dtype=pl.String)
