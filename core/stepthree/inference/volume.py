"""Selecting as many people as the contested model does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stepthree.inference.contrast import Contrast
from stepthree.inference.estimate import Estimate
from stepthree.records.arrays import Floats, Ints


@dataclass(frozen=True)
class Selection:
    """Who is selected, with a share between 0 and 1 for rows tied at the boundary."""

    share: Floats
    boundary: Ints | None = None
    """The rows nearest to a cutoff that was set on these same rows; None for decisions given as they are."""
    surplus: Floats | float = 0.0
    """`share` less the selection whose volume it matches."""
    pool: Ints | None = None

    def at_boundary(self, values: Floats | Ints) -> Floats | float:
        """The mean of `values` among the rows nearest to each row's cutoff."""
        if self.boundary is None:
            return 0.0
        if self.pool is None:
            return float(values[self.boundary].mean())
        pools = self.pool[self.boundary]
        means: Floats = np.bincount(pools, values[self.boundary]) / np.bincount(pools).clip(min=1)
        return means[self.pool]

    def mean(self, values: Floats) -> Estimate:
        """The mean of share·values. A row that only this side selects pushes one at the boundary out."""
        chosen = self.share * values
        value = float(chosen.mean())
        return Estimate(value, chosen - value - self.surplus * self.at_boundary(values))

    def gap(self, contrast: Contrast) -> Estimate:
        value, influence = contrast.influence(self.share)
        return Estimate(float(value), influence - self.surplus * self.at_boundary(contrast.weights))


def match_volume(scores: Floats, selected: Floats, pool: Ints | None = None) -> Selection:
    """Select the highest scores, exactly as many as `selected` does, in each pool."""
    own: Ints
    if pool is None:
        rows, counts = np.array([len(scores)]), np.array([selected.sum()])
        ordered, own = np.sort(scores), np.zeros(len(scores), dtype=np.int64)
    else:
        rows, counts = np.bincount(pool), np.bincount(pool, selected)
        ordered, own = scores[np.lexsort((scores, pool))], pool
    counts = counts.round().astype(np.int64)
    last = np.cumsum(rows) - 1
    place = np.minimum(last + 1 - counts, last)
    reach = np.sqrt(8 * np.minimum(counts, rows - counts)).astype(np.int64).clip(min=1)
    low, cutoff, high = (
        ordered[places.clip(max=len(scores) - 1)][own]
        for places in (np.maximum(place - reach, last + 1 - rows), place, np.minimum(place + reach, last))
    )
    above, tied = scores > cutoff, scores == cutoff
    left = (counts - np.bincount(own, above)) / np.bincount(own, tied).clip(min=1)
    share = above + tied * left[own]
    return Selection(share, np.flatnonzero((scores >= low) & (scores <= high)), share - selected, pool)


def best_cutoffs(scores: Floats, selected: Floats | Ints, block: Ints) -> tuple[Floats, Floats]:
    """For each block: the least score selected by the cutoff that best gives its decisions, and its misses.

    Blocks are numbered from 0. A block in which that cutoff selects nobody gets infinity.
    """
    order = np.lexsort((-scores, block))
    ranked, own = scores[order], block[order]
    balance = np.cumsum(2.0 * selected[order] - 1)
    starts = np.flatnonzero(np.diff(own, prepend=-1))
    balance -= np.repeat(np.append(0, balance)[starts], np.diff(starts, append=len(own)))
    balance[:-1][(np.diff(ranked) == 0) & (np.diff(own) == 0)] = -np.inf
    best, cutoffs = np.zeros(block.max() + 1), np.full(block.max() + 1, np.inf)
    np.maximum.at(best, own, balance)
    winners = (balance == best[own]) & (balance > 0)
    np.minimum.at(cutoffs, own[winners], ranked[winners])
    return cutoffs, np.subtract(np.bincount(block, selected), best, dtype=float)


def each_pool(pool: Ints) -> Iterator[tuple[int, Ints]]:
    """Each pool's number and rows."""
    order = np.argsort(pool, kind="stable")
    codes, starts = np.unique(pool[order], return_index=True)
    return zip(codes.tolist(), np.split(order, starts[1:]), strict=True)
