"""Which inputs of a very wide table the search's trees may split on.

Trees cost as much for an input that they never use as for any other. The guards, the linear models and the
networks read every input all the same.
"""

import numpy as np

from stepthree.alternatives.lessons import fit_lines
from stepthree.records.arrays import Floats, Ints
from stepthree.records.thresholds import MOST_UNSCREENED, SCREENED_INPUTS

_ROUNDS = 4


def screen(features: Floats, target: Floats, weights: Floats) -> Ints | None:
    """Their places in rising order, or None where the trees may take all.

    Each round takes the inputs that best explain what the earlier ones leave of the target. An input counts
    by its value and by its square, so that an effect at both ends is seen too.
    """
    if features.shape[1] <= MOST_UNSCREENED:
        return None
    shares = (weights / weights.sum()).astype(np.float32)
    values = _standardized(features, shares)
    squares = _standardized(np.square(values), shares)
    chosen, left = np.empty(0, dtype=np.int64), target
    for _ in range(_ROUNDS):
        pull = (shares * left).astype(np.float32)
        gains = np.maximum(np.abs(pull @ values), np.abs(pull @ squares))
        gains[chosen] = -1
        chosen = np.append(chosen, np.argsort(-gains, kind="stable")[: SCREENED_INPUTS // _ROUNDS])
        design = np.hstack([values[:, chosen], squares[:, chosen]])
        line = fit_lines(design, target[None], weights)[0]
        left = target - design @ line[:-1] - line[-1]
    return np.sort(chosen)


def _standardized(values: Floats, shares: Floats) -> Floats:
    """All zeros where a column does not vary."""
    centered: Floats = values - shares @ values
    spread = np.sqrt(np.einsum("i,ij,ij->j", shares, centered, centered))
    centered *= (spread > 1e-4) / spread.clip(min=1e-4)
    return centered
