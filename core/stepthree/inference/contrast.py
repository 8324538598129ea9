"""Who is compared with whom."""

import numpy as np
from scipy.sparse import csr_array

from stepthree.inference.estimate import Estimate
from stepthree.records.arrays import PROTECTED, REFERENCE, Floats, Ints


def expected_weights(protected: Floats, group: Ints) -> Floats:
    """The weight in the gap that a compared row is expected to have, given its chance of being protected."""
    weights: Floats = (1 - protected) / np.mean(group == REFERENCE) - protected / np.mean(group == PROTECTED)
    return weights


class Contrast:
    """`weights` are such that mean(weights·f) is the reference group's mean of f less the protected group's.

    With pools it is the mean of the pools' gaps, by Mantel and Haenszel's weights. That is the slope of f on
    the group with an intercept for each pool, and the influences are that regression's.
    """

    def __init__(self, group: Ints, pool: Ints | None = None) -> None:
        self._reference, self._protected = group == REFERENCE, group == PROTECTED
        compared, rows = self._reference | self._protected, len(group)
        self._pool = (
            np.zeros(rows, dtype=np.int64) if pool is None else np.unique(pool, return_inverse=True)[1]
        )
        sizes = np.bincount(self._pool, compared).clip(min=1)
        self._averaging = csr_array((compared / sizes[self._pool], (self._pool, np.arange(rows))))
        self._within = compared * (self._reference - (self._averaging @ self._reference)[self._pool])
        self._within[np.abs(self._within) < 1e-9] = 0
        self.is_empty = not self._within.any()
        """Whether no pool holds both groups."""
        self.weights: Floats = self._within * (0 if self.is_empty else rows / (self._within @ self._within))

    def gap(self, values: Floats) -> Estimate:
        value, influence = self.influence(values)
        return Estimate(float(value), influence)

    def influence(self, values: Floats) -> tuple[Floats, Floats]:
        """The signed gap of values of [rows] or [models, rows], and each row's influence on it."""
        weights, within = self.weights.astype(values.dtype), self._within.astype(values.dtype)
        gap = values @ weights / len(weights)
        means = (self._averaging @ values.T).T.astype(values.dtype)[..., self._pool]
        return gap, (values - means - gap[..., None] * within) * weights

    def ratio(self, values: Floats) -> float | None:
        """The protected group's mean over the reference group's: with pools, Mantel and Haenszel's."""
        protected, reference = -self._within[self._protected], self._within[self._reference]
        below = float(reference @ values[self._reference])
        return float(protected @ values[self._protected]) / below if below > 0 else None
