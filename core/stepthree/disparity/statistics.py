"""The statistics of one group's selections against the reference group's."""

import math

import numpy as np

from stepthree.disparity.pair import Pair
from stepthree.records.arrays import Floats
from stepthree.records.disparity import GroupRate

Z_95 = 1.959963984540054


def impact_ratio(protected: GroupRate, reference: GroupRate) -> float | None:
    return protected.rate / reference.rate if protected.rate is not None and reference.rate else None


def pooled_z(protected: GroupRate, reference: GroupRate) -> float | None:
    """Negative when the protected group is selected less often."""
    if protected.rate is None or reference.rate is None:
        return None
    pooled = (protected.selected + reference.selected) / (protected.rows + reference.rows)
    variance = pooled * (1 - pooled) * (1 / protected.rows + 1 / reference.rows)
    return (protected.rate - reference.rate) / math.sqrt(variance) if variance else None


def fisher_p(protected: GroupRate, reference: GroupRate) -> float | None:
    """Two-sided. It is written out because `scipy.stats` takes longer to import than step one to run."""
    if not protected.rows or not reference.rows:
        return None
    own, other, selected = protected.rows, reference.rows, protected.selected + reference.selected
    # By Hoeffding's inequality, counts further from their mean have chances that no float can hold.
    mean, reach = own * selected // (own + other), 20 * math.isqrt(min(own, other)) + 20
    low, high = max(0, selected - other, mean - reach), min(own, selected, mean + reach)
    if not low <= protected.selected <= high:
        return 0.0
    a = np.arange(low, high, dtype=float)
    steps = np.log((own - a) * (selected - a) / ((a + 1) * (other - selected + a + 1)))
    ways = np.append(0, np.cumsum(steps))
    chances = np.exp(ways - ways.max())
    return float(chances[ways <= ways[protected.selected - low] + 1e-7].sum() / chances.sum())


def shortfall(protected: GroupRate, reference: GroupRate) -> float | None:
    """How many more of the protected group's rows the reference rate would select; negative if fewer."""
    if reference.rate is None or protected.rate is None:
        return None
    return protected.rows * (reference.rate - protected.rate)


def standardized_mean_difference(pair: Pair, score: Floats) -> float | None:
    """Positive when the protected group's scores are worse."""
    sides = [side & ~np.isnan(score) for side in (pair.protected, ~pair.protected)]
    if not all(side.any() for side in sides) or not any(np.ptp(score[side]) for side in sides):
        return None
    means = [np.average(score[side], weights=pair.mass[side]) for side in sides]
    sizes = [pair.heads[side].sum() for side in sides]
    variances = [
        np.average((score[side] - mean) ** 2, weights=pair.mass[side])
        for side, mean in zip(sides, means, strict=True)
    ]
    deviation = math.sqrt(np.dot(variances, sizes) / max(sum(sizes) - 2, 1))
    return float(means[1] - means[0]) / deviation if 0 < deviation < math.inf else None
