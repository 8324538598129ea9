"""Estimates that remember each row's influence, so that any sum of them knows its paired error."""

from dataclasses import dataclass, replace

import numpy as np

from stepthree.records.arrays import Flags, Floats

Z = 1.959963984540054
"""The normal quantile for a one-sided error of 2.5%."""


@dataclass(frozen=True)
class Estimate:
    """To first order, the sampling error of `value` is the mean of `influence` over the rows.

    With sampling weights that mean is weighted, and `Sampling` applies them: an influence never holds one.
    """

    value: float
    influence: Floats | float = 0.0
    outcome_effect: Floats | float = 0.0
    """How much higher each row's influence is with a favorable outcome than with an unfavorable one."""
    outside: Floats | float = 0.0
    """Its signed standard error from each stated figure. Signs let a figure that enters twice cancel."""

    @property
    def outside_error(self) -> float:
        """Stated figures come from the same rows, so their errors are taken to add up in full."""
        return float(np.abs(self.outside).sum())

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value + other.value,
            _sum(self.influence, other.influence),
            _sum(self.outcome_effect, other.outcome_effect),
            self.outside + other.outside,
        )

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(
            self.value * factor, self.influence * factor, self.outcome_effect * factor, self.outside * factor
        )

    def __sub__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value - other.value,
            self.influence if _is_zero(other.influence) else self.influence - other.influence,
            self.outcome_effect - other.outcome_effect,
            self.outside - other.outside,
        )

    def times(self, other: "Estimate") -> "Estimate":
        return self * other.value + other.centered() * self.value

    def over(self, other: "Estimate") -> "Estimate":
        return (self - other.centered() * (self.value / other.value)) * (1 / other.value)

    def centered(self) -> "Estimate":
        """The sampling error alone."""
        return replace(self, value=0.0)


def _is_zero(values: Floats | float) -> bool:
    return isinstance(values, float) and not values


def _sum(one: Floats | float, other: Floats | float) -> Floats | float:
    """Adding zero would copy every row's figure."""
    return one if _is_zero(other) else other if _is_zero(one) else one + other


def mean_of(values: Floats | Flags, weight: Floats | None = None) -> Estimate:
    value = float(np.average(values, weights=weight))
    return Estimate(value, values - value)


def at_mean_one(weight: Floats | None, rows: int) -> Floats:
    """How much each row counts, so that mean(that·f) is the weighted mean of f."""
    return np.ones(rows) if weight is None else weight / weight.mean()


def effective_number(weight: Floats) -> float:
    """Kish's: as many rows of equal weight would measure a mean as closely."""
    return float(weight.sum() ** 2 / (weight @ weight)) if weight.any() else 0.0
