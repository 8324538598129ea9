"""Mantel and Haenszel's statistics: two groups compared within each stratum, and the comparisons summed."""

import math
from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy import special

from stepthree.records.arrays import Flags, Floats, Ints

MOST_EXACT = 10_000
"""The exact test is made where the protected group's selections could take up to this many values."""


@dataclass(frozen=True)
class Ratio:
    value: float
    variance: float
    """Of its logarithm, for independent rows."""
    influence: Floats
    """What one row adds to the logarithm, for each of the four counts and each stratum."""


@dataclass(frozen=True)
class Strata:
    """In each stratum the protected group has `a` selected and `b` not, the reference group `c` and `d`."""

    a: Floats
    b: Floats
    c: Floats
    d: Floats

    @classmethod
    def count(cls, stratum: Ints, cell: Ints, strata: int, mass: Floats) -> Self:
        """`cell` is from `cells_of`."""
        counts = np.bincount(cell * strata + stratum, mass, minlength=4 * strata)
        return cls(*counts.reshape(4, strata).astype(float))

    def among(self, strata: Flags | Ints) -> Self:
        return type(self)(self.a[strata], self.b[strata], self.c[strata], self.d[strata])

    def at_rates_of(self, weighted: Self) -> Self:
        """These groups, selected as often as those."""
        a = self.protected * weighted.a / weighted.protected.clip(min=1e-300)
        c = self.reference * weighted.c / weighted.reference.clip(min=1e-300)
        return type(self)(a, self.protected - a, c, self.reference - c)

    @property
    def protected(self) -> Floats:
        return self.a + self.b

    @property
    def reference(self) -> Floats:
        return self.c + self.d

    @property
    def selected(self) -> Floats:
        return self.a + self.c

    @property
    def rows(self) -> Floats:
        return self.protected + self.reference

    @property
    def has_both_groups(self) -> Flags:
        return (self.protected > 0) & (self.reference > 0)

    @property
    def informative(self) -> Flags:
        """Those with both groups and both decisions. The statistics below take no others."""
        return self.has_both_groups & (self.selected > 0) & (self.b + self.d > 0)

    def impact_ratio(self) -> Ratio | None:
        """With the variance of Greenland and Robins."""
        a, c, own, other, rows = self.a, self.c, self.protected, self.reference, self.rows
        above, below = a * other / rows, c * own / rows
        if not below.sum():
            return None
        ratio = above.sum() / below.sum()
        if not ratio:
            return _ZERO
        variance = ((own * other * self.selected - a * c * rows) / rows**2).sum() / above.sum() / below.sum()
        slopes = np.array([other - ratio * c, -ratio * c, a - ratio * own, a]) - (above - ratio * below)
        return Ratio(float(ratio), float(variance), slopes / rows / above.sum())

    def odds_ratio(self) -> Ratio | None:
        """With the variance of Robins, Breslow and Greenland."""
        a, b, c, d, rows = self.a, self.b, self.c, self.d, self.rows
        above, below = a * d / rows, b * c / rows
        if not below.sum():
            return None
        ratio = above.sum() / below.sum()
        if not ratio:
            return _ZERO
        agreeing, shares = (a + d) / rows, above / above.sum() + below / below.sum()
        variance = (shares * (agreeing / above.sum() + (1 - agreeing) / below.sum())).sum() / 2
        slopes = np.array([d, -ratio * c, -ratio * b, a]) - (above - ratio * below)
        return Ratio(float(ratio), float(variance), slopes / rows / above.sum())

    def excess(self) -> float:
        """The protected group's selections beyond its share of each stratum's."""
        return float((self.a - self.protected * self.selected / self.rows).sum())

    def excess_error(self) -> float:
        """Given each stratum's margins, which must be counts."""
        rows, selected = self.rows, self.selected
        variance = self.protected * self.reference * selected * (rows - selected) / rows**2 / (rows - 1)
        return math.sqrt(variance.sum())

    def shortfall(self) -> float:
        return float((self.protected * self.c / self.reference - self.a).sum())

    def exact_p(self) -> float | None:
        """The chance of a total of selections that is no likelier than the one seen, as in Fisher's test."""
        least = np.maximum(0, self.selected - self.reference)
        most = np.minimum(self.protected, self.selected)
        if (most - least).sum() > MOST_EXACT:
            return None
        chances = np.ones(1)
        for low, high, own, other, selected in zip(
            least, most, self.protected, self.reference, self.selected, strict=True
        ):
            a = np.arange(low, high + 1)
            ways = -special.gammaln([a + 1, own - a + 1, selected - a + 1, other - selected + a + 1]).sum(0)
            weights = np.exp(ways - ways.max())
            chances = np.convolve(chances, weights / weights.sum())
            chances[chances < 1e-150] = 0  # Products of smaller numbers are subnormal, and very slow.
        seen = chances[round((self.a - least).sum())]
        return min(1.0, float(chances[chances <= seen * (1 + 1e-7)].sum())) if seen > 1e-130 else None

    def homogeneity_p(self, odds_ratio: float) -> float | None:
        """Breslow and Day's test, without Tarone's adjustment."""
        if len(self.a) < 2 or not odds_ratio:
            return None
        own, other, selected = self.protected, self.reference, self.selected
        # The root of a quadratic, in the form that holds at an odds ratio of 1 too.
        linear, constant = odds_ratio * (own + selected) + other - selected, odds_ratio * own * selected
        a = 2 * constant / (linear + np.sqrt(linear**2 + 4 * (1 - odds_ratio) * constant))
        precision = 1 / a + 1 / (own - a) + 1 / (selected - a) + 1 / (other - selected + a)
        return float(special.chdtrc(len(a) - 1, ((self.a - a) ** 2 * precision).sum()))

    def is_sparse(self) -> bool:
        """Whether over a fifth of the strata expect fewer than five rows in one of their counts."""
        rarer = np.minimum(self.selected, self.rows - self.selected)
        expected = np.minimum(self.protected, self.reference) * rarer / self.rows
        return bool(5 * (expected < 5).sum() > len(expected))


_ZERO = Ratio(0.0, 0.0, np.empty((4, 0)))


def cells_of(protected: Flags, selected: Flags) -> Ints:
    """Which of `a`, `b`, `c` and `d` counts each row, from 0."""
    return 2 * (~protected).astype(np.int64) + ~selected
