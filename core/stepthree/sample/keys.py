"""The keys that the split is drawn by.

The hashes are written out here, and in docs/method.md, because they may never change: a library's own hash
may differ from one version to the next, and a redrawn split is a second chance at a false finding.
"""

from collections.abc import Iterable
from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.spelling import plain_numbers
from stepthree.reading.table import Column
from stepthree.records.arrays import Floats, Ints

Hashes: TypeAlias = NDArray[np.uint64]

GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)
_FNV_OFFSET, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_LONGEST_TEXT = 100


def content_keys(columns: Iterable[Column], rows: int) -> Hashes:
    """Equal for rows with equal cells, whatever the order of the rows and the format of the file."""
    keys = np.zeros(rows, dtype=np.uint64)
    for column in columns:
        name = "".join(filter(str.isalnum, column.name.lower()))
        cells = mix(_cell_keys(column) + fnv1a(pl.Series([name])))
        keys += cells * column.cells.is_not_null().to_numpy()
    return keys


def numbered(keys: Hashes, tiebreak: Floats | Ints | None) -> Hashes:
    """Each key with its row's number among the rows that have it, so that look-alikes part like anyone."""
    order = np.argsort(keys) if tiebreak is None else np.lexsort((tiebreak, keys))
    ordered, numbers = keys[order], np.empty(len(keys), dtype=np.uint64)
    numbers[order] = np.arange(len(keys)) - np.searchsorted(ordered, ordered)
    return mix(keys + numbers * GOLDEN_GAMMA)


def counts_rows(column: Column) -> bool:
    """Whether it holds consecutive numbers, once each. Programs write such a column anew after a sort."""
    profile, rows = column.profile, len(column.cells)
    if not column.cells.dtype.is_float() or profile.blank or profile.distinct < rows * 0.9:
        return False
    return bool((np.diff(np.sort(column.cells.to_numpy())) == 1).all())


def _cell_keys(column: Column) -> Hashes:
    if column.cells.dtype in (pl.Float64, pl.Datetime) and not column.profile.labels:
        return _bits(column.numbers())
    cells = column.cells.str.head(2 * _LONGEST_TEXT) if column.profile.kind == "text" else column.cells
    text = Column(column.profile, cells).canonical().str.head(_LONGEST_TEXT).fill_null("")
    distinct = text.unique().sort()
    numbers = plain_numbers(distinct.replace(["true", "false"], ["1", "0"]))
    keys = np.where(numbers.is_null().to_numpy(), fnv1a(distinct), _bits(numbers))
    own: Hashes = keys[text.rank("dense").to_numpy() - 1]
    return own


def _bits(numbers: pl.Series) -> Hashes:
    """As 32-bit floats, which is all that some formats keep."""
    rounded: NDArray[np.float32] = numbers.fill_null(0).cast(pl.Float32).to_numpy() + np.float32(0)
    return rounded.view(np.uint32).astype(np.uint64)


def fnv1a(keys: pl.Series) -> Hashes:
    """64-bit FNV-1a of each key's UTF-8 bytes, one byte position at a time."""
    data = np.frombuffer(keys.str.join("").item().encode(), dtype=np.uint8)
    lengths = keys.str.len_bytes().to_numpy().astype(np.int64)
    starts = np.cumsum(lengths) - lengths
    hashes = np.full(len(keys), _FNV_OFFSET)
    unfinished = np.arange(len(keys))
    for position in range(int(lengths.max(initial=0))):
        unfinished = unfinished[lengths[unfinished] > position]
        hashes[unfinished] = (hashes[unfinished] ^ data[starts[unfinished] + position]) * _FNV_PRIME
    return hashes


def mix(state: Hashes) -> Hashes:
    """SplitMix64's output function. FNV alone leaves neighbouring keys with related hashes."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
