"""Which features go with the gap."""

import numpy as np

from stepthree.alternatives.choice import Search
from stepthree.records.alternatives import Driver


def find_drivers(search: Search) -> tuple[Driver, ...]:
    """Split the gap among the features, largest share first, as in a Blinder–Oaxaca decomposition.

    It is the gap in the contested decisions or, where those are unknown, in the recorded outcomes.
    """
    rows = search.training
    target = rows.outcome if rows.selected is None else rows.selected
    weights = rows.contrast.weights / len(rows)
    gap = float(weights @ target)
    if abs(gap) < 1e-9:
        return ()
    mass = rows.mass.astype(np.float32)
    centered = rows.features - (mass @ rows.features) / len(rows)
    moments = (centered.T * mass @ centered).astype(float) + 10 * np.eye(centered.shape[1])
    coefficients = np.linalg.solve(moments, (mass * target).astype(np.float32) @ centered)
    shares = dict.fromkeys(search.feature_of, 0.0)
    for feature, part in zip(
        search.feature_of, coefficients * (weights.astype(np.float32) @ centered), strict=True
    ):
        shares[feature] += part / gap
    return tuple(
        Driver(feature=name, share=shares[name]) for name in sorted(shares, key=lambda n: -shares[n])
    )
