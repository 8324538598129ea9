"""Where to put the penalties λ, so that no network is wasted and no stretch of the hull is thin."""

from collections.abc import Sequence

import numpy as np
from scipy.optimize import isotonic_regression

from stepthree.records.thresholds import PILOT_PENALTIES


def place_penalties(pilot_gaps: Sequence[float], count: int) -> tuple[float, ...]:
    """Penalties whose gaps should be evenly spaced, from wider than the unpenalized gap to just past zero."""
    penalties = np.array(PILOT_PENALTIES)
    gaps = isotonic_regression(pilot_gaps, increasing=False).x
    natural = float(np.interp(0, penalties, gaps))
    scale = np.copysign(max(abs(natural), 0.02), natural)
    wider = count // 4
    steps = (np.arange(count) - wider) * 1.25 / (count - wider - 1)
    # The slight tilt keeps the curve invertible where the pilot's penalties moved nothing.
    falling = gaps - 0.01 * abs(scale) * penalties
    placed = np.interp(scale * steps - natural, -falling, penalties)
    return tuple(
        float(f"{penalty:.3g}") if step else 0.0 for penalty, step in zip(placed, steps, strict=True)
    )
