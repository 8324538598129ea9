"""Whether people with equal scores got different decisions by group."""

from collections.abc import Callable

import numpy as np
from scipy import stats

from stepthree.disparity import statistics
from stepthree.disparity.pair import Pair
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.disparity import Band, EqualScores, GroupRate
from stepthree.records.thresholds import LEAST_SHOWN

AsGiven = Callable[[float], tuple[float, str]]
"""From a score of which higher is favorable, the number in the table and its spelling."""

LEVEL = 0.001
"""Strict, since the result leads the report."""
_ROWS_A_STRATUM, _FEWEST_STRATA = 20, 50


def compare_equal_scores(
    pair: Pair, score: Floats, pool: Ints | None, labels: tuple[str, str], as_given: AsGiven
) -> EqualScores | None:
    """None unless the difference is beyond chance. Higher scores are favorable."""
    known = ~np.isnan(score) if pool is None else ~np.isnan(score) & (pool >= 0)
    pair, score = pair.among(known), score[known]
    if not min(pair.people):
        return None
    stratum = _strata(score, np.zeros(len(score), np.int64) if pool is None else pool[known])
    unexplained = _out_of_order(pair, score, stratum)
    z, p = _test(*pair.among(unexplained).informative(stratum[unexplained]))
    every = pair.count(stratum)
    shortfall = every.among(every.informative).shortfall()
    if p >= LEVEL or shortfall * z >= 0:
        return None
    return EqualScores(
        shortfall=shortfall,
        z=z,
        p=p,
        band=_band(pair, score, labels, as_given, z),
        one_cutoff_ratio=_one_cutoff_ratio(pair, score) if pool is None else None,
    )


def _strata(score: Floats, pool: Ints) -> Ints:
    """Each pool's rows in narrow ranges of the score. Tied scores share a range."""
    ranges = max(_FEWEST_STRATA, len(score) // (_ROWS_A_STRATUM * len(np.unique(pool))))
    rank = np.searchsorted(np.sort(score), score)
    return np.unique(pool * ranges + rank * ranges // len(score), return_inverse=True)[1]


def _out_of_order(pair: Pair, score: Floats, stratum: Ints) -> Flags:
    """The rows of the strata whose decisions no cutoff gives. In the others the scores were not equal."""
    worst, best = np.full(stratum.max() + 1, np.inf), np.full(stratum.max() + 1, -np.inf)
    np.minimum.at(worst, stratum[pair.selected], score[pair.selected])
    np.maximum.at(best, stratum[~pair.selected], score[~pair.selected])
    return (worst <= best)[stratum]


def _test(pair: Pair, stratum: Ints) -> tuple[float, float]:
    if not len(stratum):
        return 0.0, 1.0
    strata = pair.count(stratum)
    excess, plain = strata.excess()
    share, rate = (strata.protected / strata.rows)[stratum], (strata.selected / strata.rows)[stratum]
    weight = (pair.protected - share) ** 2
    influence = (pair.protected - share) * (pair.selected - rate) - excess * weight / weight.sum()
    errors = [(error, freedom) for error, freedom in pair.errors(plain, influence, stratum) if error]
    return excess / plain, max(float(2 * stats.t.sf(abs(excess) / error, free)) for error, free in errors)


def _cutoff(score: Floats, selected: int) -> float:
    """The score of the last one in, if so many are selected from the top."""
    return float(np.sort(score)[-selected]) if selected else np.inf


def _band(pair: Pair, score: Floats, labels: tuple[str, str], as_given: AsGiven, z: float) -> Band | None:
    sides = (pair.protected, ~pair.protected)
    low, high = sorted(_cutoff(score[side], int(pair.selected[side].sum())) for side in sides)
    rows = (score >= low) & (score < high) | (score == low)
    inside, outside = pair.among(rows), pair.among(~rows)
    if min(inside.people) < LEAST_SHOWN or any(0 < people < LEAST_SHOWN for people in outside.people):
        return None
    protected, reference = (
        _rate(label, pair.selected[rows & side]) for label, side in zip(labels, sides, strict=True)
    )
    if (statistics.pooled_z(protected, reference) or 0) * np.sign(z) < statistics.Z_95:
        return None
    (low, first), (high, last) = sorted(map(as_given, (score[rows].min(), score[rows].max())))
    return Band(low=low, high=high, written=(first, last), protected=protected, reference=reference)


def _rate(label: str, selected: Flags) -> GroupRate:
    return GroupRate(label=label, rows=len(selected), selected=selected.sum(), rate=selected.mean())


def _one_cutoff_ratio(pair: Pair, score: Floats) -> float | None:
    """Those who are tied at the cutoff are selected at the rate that the reference group's were."""
    reference = score[~pair.protected]
    if not (places := int(pair.selected[~pair.protected].sum())):
        return None
    cutoff, own = _cutoff(reference, places), score[pair.protected]
    tied = (places - (reference > cutoff).sum()) / (reference == cutoff).sum()
    return float(((own > cutoff).mean() + tied * (own == cutoff).mean()) * len(reference) / places)
