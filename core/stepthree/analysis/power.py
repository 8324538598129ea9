"""How many more rows would give the confirming test 80% power at the effect that was measured."""

from math import ceil, floor, log10

import numpy as np
from scipy.optimize import brentq
from scipy.special import ndtr

from stepthree.alternatives.choice import beyond_least_reduction
from stepthree.alternatives.contest import Tested
from stepthree.inference.estimate import Estimate, Z
from stepthree.reading.limits import MAX_ROWS

_POWER = 0.85
"""Aimed at, so that 80% is reached: the first-order errors used here overstate it by a few points."""


def rows_needed(tested: Tested | None, rows: int, least_growth: float = 1.0) -> int | None:
    """Beyond `rows`. None where more rows are not the remedy, or not as many as a table may have.

    More rows of the same clusters or periods leave the variation between those as it is.
    """
    if tested is None:
        return None
    confirming, conditions = tested.confirming, tested.conditions
    sampling, least = confirming.rows.sampling, confirming.criteria.settings.least_reduction
    if sampling.is_blocked or conditions.reduction is None or conditions.reduction <= least:
        return None
    wanted: list[tuple[Estimate, float]] = [
        *((each, Z) for each in conditions.estimates.values()),
        (beyond_least_reduction(confirming, conditions), 0),
    ]
    value, bar, outside, error = np.array(
        [(e.value, z, e.outside_error, sampling.error(e, conditions.probabilities)) for e, z in wanted]
    ).T

    def shortfall(growth: float) -> float:
        errors = np.sqrt((error**2 - outside**2).clip(min=1e-24) / growth + outside**2)
        # However the conditions are correlated, they fail together no more often than in sum.
        return float(ndtr(bar - value / errors).sum()) - (1 - _POWER)

    most = MAX_ROWS / rows
    if (value <= 0).any() or most <= least_growth or shortfall(most) > 0:
        return None
    growth = least_growth if shortfall(least_growth) <= 0 else brentq(shortfall, least_growth, most)
    return _rounded(rows * (growth - 1)) if growth > 1 else None


def _rounded(more: float) -> int:
    """Up to two digits, since it is a rough figure."""
    unit = int(10 ** max(floor(log10(max(more, 1))) - 1, 0))
    return ceil(more / unit) * unit
