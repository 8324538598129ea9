"""The division into training, validation and test rows.

The hash is written out here, and in docs/data.md, because it may never change: a library's own hash may
differ from one version to the next, and a redrawn split is a second chance at a false finding.
"""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.records.arrays import TEST, TRAINING, VALIDATION, Flags

Hashes = NDArray[np.uint64]

_FNV_OFFSET, _FNV_PRIME = np.uint64(0xCBF29CE484222325), np.uint64(0x100000001B3)
_GOLDEN_GAMMA = np.uint64(0x9E3779B97F4A7C15)


@dataclass(frozen=True)
class Division:
    part: NDArray[np.int8]
    person: NDArray[np.int64]
    draw: Hashes


def divide(ids: pl.Series | None, rows: int, in_test_table: Flags | None = None) -> Division:
    """Rows go 35/15/50 by their key; beside a test table, the others go 70/30."""
    keys = "#" + pl.int_range(1, rows + 1, eager=True).cast(pl.String)
    person = np.arange(rows, dtype=np.int64)
    if ids is not None:
        keys = ids.zip_with(ids.is_not_null(), keys)
        people = pl.DataFrame({"id": ids, "row": person})
        first = pl.when(pl.col("id").is_null()).then("row").otherwise(pl.col("row").min().over("id"))
        person = people.select(first).to_series().to_numpy()
    state = _fnv1a(keys) + _GOLDEN_GAMMA
    bucket = _mix(state) % np.uint64(100)
    if in_test_table is None:
        part = np.select([bucket < 35, bucket < 50], [TRAINING, VALIDATION], TEST)
    else:
        part = np.select([in_test_table, bucket < 70], [TEST, TRAINING], VALIDATION)
    return Division(part.astype(np.int8), person, _mix(state + _GOLDEN_GAMMA))


def _fnv1a(keys: pl.Series) -> Hashes:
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


def _mix(state: Hashes) -> Hashes:
    """SplitMix64's output function. FNV alone leaves neighbouring keys with related hashes."""
    state = (state ^ (state >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    state = (state ^ (state >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return state ^ (state >> np.uint64(31))
