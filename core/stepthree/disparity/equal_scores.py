"""Whether people with equal scores got different decisions by group."""

from collections.abc import Callable

import numpy as np
from scipy.special import stdtr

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
    stratum = _strata(score, pair.heads, np.zeros(len(score), np.int64) if pool is None else pool[known])
    unexplained = _out_of_order(pair, score, stratum)
    z, p = _test(*pair.among(unexplained).informative(stratum[unexplained]))
    every = pair.tally(stratum)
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


def _strata(score: Floats, heads: Floats, pool: Ints) -> Ints:
    """Each pool's rows in narrow ranges of the score. Tied scores share a range."""
    order, people = np.argsort(score), round(heads.sum())
    ranges = max(_FEWEST_STRATA, people // (_ROWS_A_STRATUM * len(np.unique(pool))))
    rank = np.append(0, np.cumsum(heads[order])).astype(np.int64)[np.searchsorted(score[order], score)]
    return np.unique(pool * ranges + rank * ranges // people, return_inverse=True)[1]


def _out_of_order(pair: Pair, score: Floats, stratum: Ints) -> Flags:
    """The rows of the strata whose decisions no cutoff gives. In the others the scores were not equal."""
    worst, best = np.full(stratum.max() + 1, np.inf), np.full(stratum.max() + 1, -np.inf)
    np.minimum.at(worst, stratum[pair.selected], score[pair.selected])
    np.maximum.at(best, stratum[~pair.selected], score[~pair.selected])
    return (worst <= best)[stratum]


def _test(pair: Pair, stratum: Ints) -> tuple[float, float]:
    if not len(stratum):
        return 0.0, 1.0
    excess, errors = pair.excess(stratum)
    if not errors[0][0]:
        return 0.0, 1.0
    p = max(float(2 * stdtr(freedom, -abs(excess) / error)) for error, freedom in errors if error)
    return excess / errors[0][0], p


def _cutoff(group: Pair, score: Floats) -> float:
    """The score of the last one in, if as many as were selected are taken from the top."""
    order, places = np.argsort(-score), group.mass @ group.selected
    last = np.searchsorted(np.cumsum(group.mass[order]), places * (1 - 1e-12))
    return float(score[order[last]]) if places else np.inf


def _band(pair: Pair, score: Floats, labels: tuple[str, str], as_given: AsGiven, z: float) -> Band | None:
    sides = (pair.protected, ~pair.protected)
    low, high = sorted(_cutoff(pair.among(side), score[side]) for side in sides)
    rows = (score >= low) & (score < high) | (score == low)
    inside, outside = pair.among(rows), pair.among(~rows)
    if min(inside.people) < LEAST_SHOWN or any(0 < people < LEAST_SHOWN for people in outside.people):
        return None
    protected, reference = (
        _rate(label, pair.among(rows & side)) for label, side in zip(labels, sides, strict=True)
    )
    if (statistics.pooled_z(protected, reference) or 0) * np.sign(z) < statistics.Z_95:
        return None
    (low, first), (high, last) = sorted(map(as_given, (score[rows].min(), score[rows].max())))
    return Band(low=low, high=high, written=(first, last), protected=protected, reference=reference)


def _rate(label: str, group: Pair) -> GroupRate:
    rows, rate = round(group.heads.sum()), float(np.average(group.selected, weights=group.mass))
    return GroupRate(label=label, rows=rows, selected=round(rows * rate), rate=rate)


def _one_cutoff_ratio(pair: Pair, score: Floats) -> float | None:
    """Those who are tied at the cutoff are selected at the rate that the reference group's were."""
    reference, theirs = pair.among(~pair.protected), score[~pair.protected]
    if not (places := reference.mass @ reference.selected):
        return None
    cutoff, own = _cutoff(reference, theirs), score[pair.protected]
    tied = (places - reference.mass @ (theirs > cutoff)) / (reference.mass @ (theirs == cutoff))
    rate = np.average((own > cutoff) + tied * (own == cutoff), weights=pair.mass[pair.protected])
    return float(rate * reference.mass.sum() / places)
