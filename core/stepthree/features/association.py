"""How much one column gives away about another.

Predictions from a column's levels leave the predicted row out, so that a column with many rare levels does
not look like a copy of everything.
"""

import numpy as np
import polars as pl

from stepthree.records.arrays import Floats, Ints

MAX_NUMBER_LEVELS = 100
MIN_ROWS = 10
"""Fewer rows than this on one side are no evidence."""


def levels(numbers: Floats, words: pl.Series, most: int = MAX_NUMBER_LEVELS) -> Ints:
    """A small integer for each row: 0 for a blank, then one per word and per number or band of numbers."""
    codes, known = np.zeros(len(numbers), dtype=np.int64), ~np.isnan(numbers)
    if words.null_count() < len(words):
        codes += words.rank("dense").fill_null(0).to_numpy()
    values, places, counts = np.unique(numbers[known], return_inverse=True, return_counts=True)
    if len(values) > most:
        bands = min(most, int(known.sum()) // 20)
        edges = np.quantile(values.repeat(counts), np.linspace(0, 1, bands + 1)[1:-1])
        places = np.searchsorted(edges, values)[places]
    codes[known] = codes.max(initial=0) + 1 + places
    return codes


def balanced_accuracy(numbers: Floats, codes: Ints, target: Ints) -> float:
    """The mean of both classes' accuracies, by level or by the best single cut. A target of -1 is ignored."""
    ones, zeros = _tally(codes, target)
    total_ones, total_zeros = ones.sum(), zeros.sum()
    if min(total_ones, total_zeros) < MIN_ROWS:
        return 0.5
    right_ones = (1 + np.sign((ones - 1) / total_ones - zeros / total_zeros)) / 2
    right_zeros = (1 + np.sign((zeros - 1) / total_zeros - ones / total_ones)) / 2
    by_level = (ones @ right_ones / total_ones + zeros @ right_zeros / total_zeros) / 2
    low, high = (np.sort(numbers[(target == side) & ~np.isnan(numbers)]) for side in (0, 1))
    if not len(low) or not len(high):
        return float(by_level)
    cuts = np.concatenate([low, high])
    apart = (
        np.searchsorted(low, cuts, "right") / total_zeros - np.searchsorted(high, cuts, "right") / total_ones
    )
    return float(max(by_level, (1 + np.abs(apart).max()) / 2))


def settled(codes: Ints, target: Ints, tolerance: float) -> float:
    """The largest share of one class that lies in levels where the other class is all but absent.

    Absent means at most `tolerance` times the rows expected of it, with at least MIN_ROWS expected. The
    commoner class is tried only where the rarer one would otherwise be plentiful, for a rare outcome is
    often absent from a safe category.
    """
    ones, zeros = _tally(codes, target)
    shares = [0.0]
    for own, other in ((ones, zeros), (zeros, ones)):
        rate = other.sum() / max(1, own.sum() + other.sum())
        expected = (own + other) * rate
        if rate >= 0.3 and own.any():
            shares.append(own[(expected >= MIN_ROWS) & (other <= tolerance * expected)].sum() / own.sum())
    return float(max(shares))


def determined(codes: Ints, by: Ints) -> float:
    """The share of the errors in guessing `codes` that knowing `by` removes."""
    cells, counts = np.unique(by * (codes.max() + 1) + codes, return_counts=True)
    best = np.zeros(by.max() + 1, dtype=np.int64)
    np.maximum.at(best, cells // (codes.max() + 1), counts)
    shared = np.bincount(by) > 1
    rows = shared[by]
    errors = int(rows.sum() - np.bincount(codes[rows], minlength=1).max())
    return 1 - float(rows.sum() - best[shared & (best > 1)].sum()) / errors if errors >= MIN_ROWS else 0.0


def in_order(values: Floats) -> Ints:
    """Ties are broken by a fixed shuffle: a file sorted on a feature would otherwise look banded."""
    return np.lexsort((np.random.default_rng(0).permutation(len(values)), values))


def banded(codes: Ints, order: Ints) -> float:
    """1 where each level is one stretch of the rows in this order, and about 0 where they are mixed."""
    counts = np.bincount(codes)
    needed = np.count_nonzero(counts) - 1
    by_chance = len(codes) - float(counts @ counts) / len(codes) - needed
    changes = np.count_nonzero(np.diff(codes[order])) - needed
    return 1 - changes / by_chance if by_chance >= 2 * MIN_ROWS else 0.0


def rank_correlation(numbers: Floats, codes: Ints, score: Floats) -> float:
    """The absolute Spearman correlation for numbers; for words, the adjusted correlation ratio of ranks."""
    known = ~np.isnan(numbers)
    if known.mean() >= 0.5:
        own, ranks = (_ranks(values[known]) for values in (numbers, score))
        varied = known.sum() >= MIN_ROWS and own.std() > 0 and ranks.std() > 0
        return abs(float(np.corrcoef(own, ranks)[0, 1])) if varied else 0.0
    ranks = _ranks(score)
    counts = np.bincount(codes)
    freedom = len(codes) - np.count_nonzero(counts)
    if freedom < MIN_ROWS or ranks.std() == 0:
        return 0.0
    residual = ranks - (np.bincount(codes, ranks) / np.maximum(counts, 1))[codes]
    return float(np.sqrt(max(0, 1 - residual @ residual / freedom / ranks.var(ddof=1))))


def _ranks(values: Floats) -> Floats:
    """Ties share the mean of their ranks."""
    _, places, counts = np.unique(values, return_inverse=True, return_counts=True)
    ranks: Floats = (np.cumsum(counts) - (counts - 1) / 2)[places]
    return ranks


def _tally(codes: Ints, target: Ints) -> tuple[Ints, Ints]:
    size = int(codes.max()) + 1
    return np.bincount(codes[target == 1], minlength=size), np.bincount(codes[target == 0], minlength=size)
