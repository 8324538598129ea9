"""The statistics of one group's selections against the reference group's."""

import math

import numpy as np
from scipy import stats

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
    if not protected.rows or not reference.rows:
        return None
    counts = [[side.selected, side.rows - side.selected] for side in (protected, reference)]
    return float(stats.fisher_exact(np.array(counts)).pvalue)


def shortfall(protected: GroupRate, reference: GroupRate) -> float | None:
    """How many more of the protected group the reference rate would select; negative if fewer."""
    if reference.rate is None or not protected.rows:
        return None
    return protected.rows * reference.selected / reference.rows - protected.selected


def standardized_mean_difference(protected: Floats, reference: Floats) -> float | None:
    """Positive when the protected group's scores are worse."""
    if not len(protected) or not len(reference) or (np.ptp(protected) == 0 and np.ptp(reference) == 0):
        return None
    squares = protected.var() * len(protected) + reference.var() * len(reference)
    deviation = math.sqrt(squares / (len(protected) + len(reference) - 2))
    return float(reference.mean() - protected.mean()) / deviation if 0 < deviation < math.inf else None
