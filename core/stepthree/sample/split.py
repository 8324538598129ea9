"""The ways in which rows go to training, validation and test."""

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.records.arrays import TEST, TRAINING, VALIDATION, Flags, Floats, Ints
from stepthree.sample.keys import GOLDEN_GAMMA, Hashes, fnv1a, mix
from stepthree.sample.levels import Levels

Parts = NDArray[np.int8]
Shares = tuple[int, int, int]
"""The percentages for training, validation and test."""
EVEN: Shares = (35, 15, 50)
FOR_CORRECTIONS: Shares = (20, 10, 70)
"""A correction of a known score has little to learn, so more of the rows can test it."""


def by_key(keys: Hashes, in_test: Flags | None = None, shares: Shares = EVEN) -> Parts:
    """In these shares; or where the test rows are given, the others 70/30."""
    return _parts((mix(keys + GOLDEN_GAMMA) % np.uint64(100)).astype(float), in_test, shares)


def by_level(levels: Levels, used: Flags, in_test: Flags | None = None) -> Parts:
    """Whole levels, in the order of their names' hashes, until each part has its share of the rows."""
    order = np.argsort(mix(fnv1a(pl.Series(levels.labels)) + GOLDEN_GAMMA), kind="stable")
    dealt = used if in_test is None else used & ~in_test
    sizes = np.bincount(levels.codes[dealt], minlength=len(order))[order]
    middles = np.empty(len(order))
    middles[order] = 100 * (np.cumsum(sizes) - sizes / 2) / sizes.sum()
    return _parts(middles[levels.codes], in_test, EVEN)


def later_half(times: Floats, used: Flags) -> Flags | None:
    """The rows from the date on that comes nearest to halving them; None if all have one date."""
    dates, counts = np.unique(times[used], return_counts=True)
    if len(dates) < 2:
        return None
    later: Flags = times >= dates[1:][np.abs(np.cumsum(counts)[:-1] - counts.sum() / 2).argmin()]
    return later


def strays(part: Parts, person: Ints, order: Ints, test_is_fixed: bool) -> Flags:
    """The rows that must go for nobody to be both tested and trained on. `order` holds the rows in use.

    Each person stays on the side of their first row in `order`, or if the test rows are fixed, on theirs.
    """
    tested = np.zeros(person.max() + 1, dtype=bool)
    if test_is_fixed:
        tested[person[order[part[order] == TEST]]] = True
    else:
        people, first = np.unique(person[order], return_index=True)
        tested[people] = part[order[first]] == TEST
    stray: Flags = tested[person] != (part == TEST)
    return stray


def draw_order(person_keys: Hashes, row_keys: Hashes) -> Ints:
    """Independent of the parts. Its beginnings are nested subsamples that keep a person's rows together."""
    return np.lexsort((row_keys, mix(person_keys + GOLDEN_GAMMA + GOLDEN_GAMMA)))


def _parts(percentile: Floats, in_test: Flags | None, shares: Shares) -> Parts:
    if in_test is None:
        return np.select(
            [percentile < shares[0], percentile < sum(shares[:2])], [TRAINING, VALIDATION], TEST
        ).astype(np.int8)
    return np.select([in_test, percentile < 70], [TEST, TRAINING], VALIDATION).astype(np.int8)
