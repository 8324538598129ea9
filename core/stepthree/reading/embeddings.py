"""Vectors made elsewhere, as one column: from lists of numbers, or gathered from numbered columns."""

import re
from collections import defaultdict

import numpy as np
import polars as pl

from stepthree.reading import limits
from stepthree.reading.cleaning import Cleaned, clean
from stepthree.reading.formats.raw import RawColumn, RawTable
from stepthree.reading.numbers import Notation
from stepthree.reading.spelling import means_blank
from stepthree.reading.table import find_name
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind
from stepthree.records.wording import counted, quoted

_SUGGESTED_RUN = 100
_NUMBERED = re.compile(r"(.*?)[ _.\[(-]*\d+[\])]?")
_LIST = r"^\s*\[\s*[-+.\d][-+.\deE]*(?:[,\s]+[-+.\d][-+.\deE]*){7}"
"""The start of a list of at least eight numbers, as JSON, Python or numpy print it."""


def gather_embeddings(
    raw: RawTable, kinds: dict[str, ColumnKind], notation: Notation
) -> dict[str, ColumnKind]:
    """Makes one column of each run, such as emb_0 to emb_383, that `kinds` names by a member or its stem.

    Returns `kinds` with the new columns' names.
    """
    runs: dict[str, list[RawColumn]] = defaultdict(list)
    for column in raw.columns:
        if (numbered := _NUMBERED.fullmatch(column.name)) and not holds_lists(column.cells):
            runs[numbered[1] or "embedding"].append(column)
    names = [column.name for column in raw.columns]
    asked = [name for name, kind in kinds.items() if kind == "embedding"]
    for stem, run in runs.items():
        own = [column.name for column in run]
        span = f"{counted(len(run), 'column')} from {quoted(own[0])} to {quoted(own[-1])}"
        # Where a column has the stem's name, as the file of a photograph may, the stem means that column.
        name = f"{stem} embedding" if find_name(stem, names) else stem
        naming = [entry for entry in asked if find_name(entry, [name, *own])]
        if len(run) < 2 or not naming:
            if len(run) >= _SUGGESTED_RUN:
                raw.notes.append(f"If the {span} are one vector, set the kind of the first to embedding.")
            continue
        gathered = RawColumn(name, _side_by_side(run, notation), note=f"Gathered from the {span}.")
        raw.columns = [gathered if c is run[0] else c for c in raw.columns if c.name not in own[1:]]
        kinds = {entry: kind for entry, kind in kinds.items() if entry not in naming} | {name: "embedding"}
    return kinds


def holds_lists(cells: pl.Series) -> bool:
    if cells.dtype not in (pl.String, pl.Categorical):
        return cells.dtype.is_nested()
    first = cells.head(300).drop_nulls().cast(pl.String)
    return bool(first.str.contains(_LIST).sum() > len(first) / 2)


def read_embedding(name: str, cells: pl.Series, declared: bool) -> Cleaned:
    """Cells as Array(Float32). Lists that are no vectors are left as text, unless they were declared."""
    try:
        vectors = _as_vectors(cells)
    except InputError as error:
        if declared:
            raise InputError(f"The column {quoted(name)} cannot be read as an embedding: {error}") from None
        return Cleaned(lists_as_text(cells), "text", (f"It is not an embedding: {error}",))
    values = vectors.to_numpy()
    limits.check_vectors(*values.shape)
    unfit = ~np.isfinite(values).all(axis=1)
    notes = [f"A vector of {counted(values.shape[1], 'number')} in each row."]
    if partial := int((unfit & ~np.isnan(values).all(axis=1)).sum()):
        notes.append(f"Read as blank, for lacking some of them: {counted(partial)}.")
    if unfit.any():
        vectors = vectors.gather(pl.int_range(len(vectors), eager=True).set(pl.Series(unfit), None))
    return Cleaned(vectors, "embedding", tuple(notes))


def lists_as_text(cells: pl.Series) -> pl.Series:
    if cells.dtype.is_nested():
        return "[" + cells.cast(pl.List(pl.String)).list.join(", ") + "]"
    return cells.cast(pl.String)


def _as_vectors(cells: pl.Series) -> pl.Series:
    if isinstance(cells.dtype, pl.Array):
        return cells.cast(pl.Array(pl.Float32, cells.dtype.size), strict=False)
    if cells.dtype != pl.List:
        text = cells.cast(pl.String).str.strip_chars()
        if text.str.contains("...", literal=True).any():
            raise InputError('its lists were cut short with "...". Export them in full, or as Parquet.')
        cells = text.set(means_blank(text), None).str.extract_all(r"[^\s,\[\]]+")
    lengths = cells.list.len()
    cells = cells.gather(pl.int_range(len(cells), eager=True).set(lengths.fill_null(0) == 0, None))
    sizes = lengths.filter(lengths > 0).unique().sort()
    if len(sizes) > 1:
        raise InputError(f"its lists have from {sizes[0]:,} to {sizes[-1]:,} entries. Give them one length.")
    numbers = cells.cast(pl.List(pl.Float32), strict=False)
    if not len(sizes) or sizes[0] < 2 or numbers.list.first().count() < cells.count() / 2:
        raise InputError("it holds no lists of numbers, and is not one of a run of numbered columns.")
    return _as_vectors(numbers.list.to_array(sizes[0]))


def _side_by_side(run: list[RawColumn], notation: Notation) -> pl.Series:
    """In the order of their numbers, so that a file with its columns sorted another way gives the same."""
    matrix = np.empty((len(run[0].cells), len(run)), dtype=np.float32, order="F")
    for place, column in enumerate(sorted(run, key=lambda c: int(re.findall(r"\d+", c.name)[-1]))):
        cells = column.cells
        if not cells.dtype.is_numeric():
            cleaned = clean(column.name, cells, "number", notation, None)
            if cleaned.doubt or cleaned.cells.dtype != pl.Float64:
                problem = (
                    cleaned.doubt or "It holds words among its numbers. Ask for a copy with numbers only."
                )
                raise InputError(f"{quoted(column.name)} cannot be part of an embedding. {problem}")
            cells = cleaned.cells
        matrix[:, place] = cells.cast(pl.Float32).to_numpy()
    return pl.Series(np.ascontiguousarray(matrix))
