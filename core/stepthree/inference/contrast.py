"""Who is compared with whom."""

from abc import ABC, abstractmethod
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.sparse import csr_array

from stepthree.inference.estimate import Estimate, at_mean_one, mean_of
from stepthree.records.arrays import PROTECTED, REFERENCE, Floats, Ints
from stepthree.records.thresholds import LEAST_SHARPNESS


@dataclass(frozen=True)
class Members:
    """How far each row belongs to either side of a comparison: 1 or 0, or else a probability."""

    protected: Floats
    reference: Floats

    @classmethod
    def of(cls, group: Ints) -> "Members":
        return cls((group == PROTECTED) * 1.0, (group == REFERENCE) * 1.0)

    @classmethod
    def by_chance(cls, chances: Floats, protected: int = PROTECTED) -> "Members":
        """`chances` are [rows, groups], with the reference group first."""
        return cls(chances[:, protected], chances[:, REFERENCE])

    @property
    def compared(self) -> Floats:
        return self.protected + self.reference

    def expected_weights(self, protected: Floats, weight: Floats | None) -> Floats:
        """What a compared row's `Contrast.leaning` is expected to be, given its chance of being protected."""
        own, other = (np.average(side, weights=weight) for side in (self.protected, self.reference))
        weights: Floats = (1 - protected) / other - protected / own
        return weights


class Gap(ABC):
    """A difference between two groups that is a weighted sum of the rows' values."""

    leaning: Floats
    """The weight in the gap of each person that a row stands for."""

    def __init__(self, counted: Floats, pool: Ints | None, weight: Floats | None) -> None:
        rows = len(counted)
        self._mass = at_mean_one(weight, rows)
        self._pool = np.zeros(rows, np.int64) if pool is None else np.unique(pool, return_inverse=True)[1]
        self._sizes = np.bincount(self._pool, counted * self._mass).clip(min=1e-300)
        self._shares = counted * self._mass / self._sizes[self._pool]

    @cached_property
    def weights(self) -> Floats:
        """mean(weights·f) is the reference group's mean of f less the protected group's."""
        return self.leaning * self._mass

    @property
    def is_empty(self) -> bool:
        """Whether no pool holds both groups."""
        return not self.leaning.any()

    def gap(self, values: Floats) -> Estimate:
        value, influence = self.influence(values)
        return Estimate(float(value), influence)

    @abstractmethod
    def influence(self, values: Floats) -> tuple[Floats, Floats]:
        """The signed gap of values of [rows] or [models, rows], and each row's influence on it."""

    @cached_property
    def _averaging(self) -> csr_array:
        return csr_array((self._shares, (self._pool, np.arange(len(self._pool)))))

    def _within(self, values: Floats) -> Floats:
        """Each value less its pool's mean."""
        if len(self._sizes) == 1:
            means = np.einsum("...i,i->...", values, self._shares.astype(values.dtype, copy=False))[..., None]
        else:
            means = (self._averaging @ values.T).T.astype(values.dtype)[..., self._pool]
        within: Floats = values - means
        return within


class Contrast(Gap):
    """The difference of the groups' means. With pools it is the mean of the pools' gaps, by Mantel and
    Haenszel's weights. With probabilities each row counts in both groups, which gives the weighted estimate.
    """

    def __init__(self, group: Ints | Members, pool: Ints | None = None, weight: Floats | None = None) -> None:
        self.members = members = group if isinstance(group, Members) else Members.of(group)
        super().__init__(members.compared, pool, weight)
        own, other = (
            (np.bincount(self._pool, side * self._mass) / self._sizes)[self._pool]
            for side in (members.protected, members.reference)
        )
        self._protected, self._reference = members.protected * other, members.reference * own
        spread = self._protected * other + self._reference * own
        total = float(np.mean(spread * self._mass))
        self._spread = spread / total if total else spread
        self.leaning = (self._reference - self._protected) / (total or 1)

    def influence(self, values: Floats) -> tuple[Floats, Floats]:
        weights, leaning, spread = (
            each.astype(values.dtype, copy=False) for each in (self.weights, self.leaning, self._spread)
        )
        gap = values @ weights / len(weights)
        influence = self._within(values)
        influence *= leaning
        influence -= gap[..., None] * spread
        return gap, influence

    def ratio(self, values: Floats) -> float | None:
        """The protected group's mean over the reference group's: with pools, Mantel and Haenszel's."""
        above, below = (float(side * self._mass @ values) for side in (self._protected, self._reference))
        return above / below if below > 0 else None


class LinearContrast(Gap):
    """The linear estimate: a regression on the probabilities and the pool, read at certainty of each group.

    `chances` are [rows, groups], with the reference group first. They sum to 1, or to 0 for a row of which
    nothing is known.
    """

    def __init__(
        self,
        chances: Floats,
        pool: Ints | None = None,
        weight: Floats | None = None,
        protected: int = PROTECTED,
    ) -> None:
        self._known = (chances.sum(axis=1) > 0) * 1.0
        super().__init__(self._known, pool, weight)
        # A group whose probability hardly varies would only make the others' slopes unsteady.
        means, spreads = (of(chances[self._known > 0], axis=0) for of in (np.mean, np.var))
        varies = spreads > LEAST_SHARPNESS * means * (1 - means)
        others = [group for group in range(1, chances.shape[1]) if group != protected and varies[group]]
        self._chances = chances.T[[protected, *others]]
        self._design = self._within(self._chances) * self._known
        self._design[np.abs(self._design) < 1e-9] = 0
        moments = self._design * self._mass @ self._design.T / len(chances)
        self._solver = np.linalg.pinv(moments, 1e-9) @ self._design
        self.leaning = -self._solver[0]

    def influence(self, values: Floats) -> tuple[Floats, Floats]:
        slopes, residuals = self._regress(values)
        return -slopes[..., 0], residuals * self.leaning

    def means(self, values: Floats) -> tuple[Estimate, Estimate]:
        """The protected and the reference group's, as if each were spread over the pools as everyone is."""
        slopes, residuals = self._regress(values)
        known = mean_of(self._known, self._mass)

        def mean(each: Floats) -> Estimate:
            return mean_of(each * self._known, self._mass).over(known)

        reference = mean(values)
        for slope, solver, chance in zip(slopes, self._solver, self._chances, strict=True):
            reference -= Estimate(float(slope), residuals * solver).times(mean(chance))
        return reference - self.gap(values), reference

    def _regress(self, values: Floats) -> tuple[Floats, Floats]:
        slopes = values * self._mass @ self._solver.T / len(self._mass)
        return slopes, self._within(values) - slopes @ self._design


def sharpness(chances: Floats, pool: Ints | None = None, weight: Floats | None = None) -> float:
    """About the weighted estimate of a gap over the linear one: 1 for known groups, 0 for no knowledge."""
    return -Contrast(Members.by_chance(chances), pool, weight).gap(chances[:, PROTECTED]).value
