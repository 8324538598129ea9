"""Selecting as many people as the contested model does."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stepthree.inference.contrast import Gap
from stepthree.inference.estimate import Estimate, mean_of
from stepthree.records.arrays import Floats, Ints

_ROUNDING = 1e-7


@dataclass(frozen=True)
class Selection:
    """Who is selected, with a share between 0 and 1 for rows tied at the boundary."""

    share: Floats
    boundary: Ints | None = None
    """The rows nearest to a cutoff that was set on these same rows; None for decisions given as they are."""
    surplus: Floats | float = 0.0
    """`share` less the selection whose volume it matches."""
    pool: Ints | None = None
    weight: Floats | None = None

    def at_boundary(self, values: Floats | Ints) -> Floats | float:
        """The mean of `values` among the rows nearest to each row's cutoff."""
        if self.boundary is None:
            return 0.0
        mass = np.ones(len(self.boundary)) if self.weight is None else self.weight[self.boundary]
        if self.pool is None:
            return float(np.average(values[self.boundary], weights=mass))
        pools = self.pool[self.boundary]
        sizes = np.bincount(pools, mass).clip(min=1e-300)
        means: Floats = np.bincount(pools, values[self.boundary] * mass) / sizes
        return means[self.pool]

    @property
    def by_lot(self) -> float:
        """The share of the selected by which the volume would be off, if each tie went one way as a whole."""
        mass = np.ones(len(self.share)) if self.weight is None else self.weight
        drawn = np.minimum(self.share, 1 - self.share)
        if self.pool is not None:
            # With weights, a pool's last place can be a part of one row, which ties with nobody.
            drawn *= np.bincount(self.pool, drawn > 0)[self.pool] > 1
        return float(drawn @ mass / max(float(self.share @ mass), 1e-300))

    def mean(self, values: Floats) -> Estimate:
        """The mean of share·values. A row that only this side selects pushes one at the boundary out."""
        return mean_of(self.share * values, self.weight) - Estimate(
            0, self.surplus * self.at_boundary(values)
        )

    def gap(self, contrast: Gap) -> Estimate:
        value, influence = contrast.influence(self.share)
        return Estimate(float(value), influence - self.surplus * self.at_boundary(contrast.leaning))


def match_volume(
    scores: Floats, selected: Floats, pool: Ints | None = None, weight: Floats | None = None
) -> Selection:
    """Select the highest scores, exactly as many as `selected` does, in each pool: by weight, if given."""
    if pool is None and weight is None:
        return _match_in_one_pool(scores, selected)
    own = np.zeros(len(scores), dtype=np.int64) if pool is None else pool
    rows = np.bincount(own)
    last = np.cumsum(rows) - 1
    if weight is None:
        ordered = scores[np.lexsort((scores, own))]
        mass, volume = np.ones(len(scores)), np.bincount(own, selected).round()
        counts = volume.astype(np.int64)
    else:
        order, mass = np.lexsort((scores, own)), weight / weight.mean()
        ordered, volume, below = scores[order], np.bincount(own, selected * mass), np.cumsum(mass[order])
        counts = (last + 1 - np.searchsorted(below, below[last] - volume + _ROUNDING)).clip(0, rows)
    place = np.minimum(last + 1 - counts, last)
    reach = np.sqrt(8 * np.minimum(counts, rows - counts)).astype(np.int64).clip(min=1)
    low, cutoff, high = (
        ordered[places.clip(max=len(scores) - 1)][own]
        for places in (np.maximum(place - reach, last + 1 - rows), place, np.minimum(place + reach, last))
    )
    above, tied = scores > cutoff, scores == cutoff
    left = (volume - np.bincount(own, above * mass)) / np.bincount(own, tied * mass).clip(min=1e-300)
    left = np.where(left > 1 - _ROUNDING, 1, left.clip(min=0))
    share = above + tied * left[own]
    boundary = np.flatnonzero((scores >= low) & (scores <= high))
    return Selection(share, boundary, share - selected, pool, weight)


def _match_in_one_pool(scores: Floats, selected: Floats) -> Selection:
    """The same for rows of equal weight, several times as fast."""
    ordered, last, count = np.sort(scores), len(scores) - 1, round(float(selected.sum()))
    place, reach = min(last + 1 - count, last), max(int(np.sqrt(8 * min(count, last + 1 - count))), 1)
    low, cutoff, high = ordered[[max(place - reach, 0), place, min(place + reach, last)]]
    above, tied = scores > cutoff, scores == cutoff
    share = above.astype(float)
    share[tied] = np.clip((count - np.count_nonzero(above)) / max(int(np.count_nonzero(tied)), 1), 0, 1)
    return Selection(share, np.flatnonzero((scores >= low) & (scores <= high)), share - selected)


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
