"""Estimates that remember each row's influence, so that any sum of them knows its paired error."""

from dataclasses import dataclass, replace

import numpy as np
from scipy.sparse import csr_array

from stepthree.records.arrays import Floats, Ints

Z = 1.959963984540054
"""The normal quantile for a one-sided error of 2.5%."""


@dataclass(frozen=True)
class Estimate:
    """To first order, the sampling error of `value` is the mean of `influence` over the rows."""

    value: float
    influence: Floats | float = 0.0
    outcome_effect: Floats | float = 0.0
    """How much higher each row's influence is with a favorable outcome than with an unfavorable one."""
    outside_error: float = 0.0
    """The standard error that comes from other rows than these."""

    def __add__(self, other: "Estimate") -> "Estimate":
        return Estimate(
            self.value + other.value,
            self.influence + other.influence,
            self.outcome_effect + other.outcome_effect,
            float(np.hypot(self.outside_error, other.outside_error)),
        )

    def __mul__(self, factor: float) -> "Estimate":
        return Estimate(
            self.value * factor,
            self.influence * factor,
            self.outcome_effect * factor,
            self.outside_error * abs(factor),
        )

    def __sub__(self, other: "Estimate") -> "Estimate":
        return self + other * -1.0

    def centered(self) -> "Estimate":
        """The sampling error alone."""
        return replace(self, value=0.0)


class Sampling:
    """How a set of rows varies from sample to sample: people are drawn whole, with all their rows."""

    def __init__(self, outcome: Ints, person: Ints) -> None:
        self.outcome = outcome
        self.rows = len(outcome)
        people, places = np.unique(person, return_inverse=True)
        self.people = len(people)
        self._by_person = None
        if self.people < self.rows:
            self._by_person = csr_array(
                (np.ones(self.rows, dtype=np.float32), (places, np.arange(self.rows)))
            )

    def draws(self, influence: Floats) -> Floats:
        """Each person's share of the sampling error, for influences of [..., rows]."""
        centered = influence - influence.mean(axis=-1, keepdims=True)
        if self._by_person is not None:
            summed = (self._by_person @ centered.reshape(-1, self.rows).T).T
            centered = summed.reshape(*influence.shape[:-1], self.people)
        scaled: Floats = centered * (float(self.people / max(self.people - 1, 1)) ** 0.5 / self.rows)
        return scaled

    def variance(
        self, influence: Floats, outcome_effect: Floats | float = 0.0, probabilities: Floats | None = None
    ) -> Floats:
        """The sample variance, or the one that the probabilities in `probabilities` imply if that is larger.

        When one outcome is rare, a sample that happens to lack the few costly rows understates both the
        cost and its variance. The implied variance does not depend on which outcomes turned up.
        """
        draws = self.draws(influence)
        variance: Floats = np.einsum("...i,...i->...", draws, draws)
        if probabilities is None or np.ndim(outcome_effect) == 0:
            return variance
        probabilities = probabilities.astype(influence.dtype)
        expected = influence + outcome_effect * (probabilities - self.outcome)
        implied = (
            expected.var(axis=-1)
            + np.square(outcome_effect) @ (probabilities * (1 - probabilities)) / self.rows
        )
        larger: Floats = np.maximum(variance, implied / self.rows)
        return larger

    def error(self, estimate: Estimate, probabilities: Floats | None = None) -> float:
        influence = np.broadcast_to(estimate.influence, self.rows)
        return float(
            np.sqrt(
                self.variance(influence, estimate.outcome_effect, probabilities) + estimate.outside_error**2
            )
        )

    def interval(self, estimate: Estimate) -> tuple[float, float]:
        """A two-sided 95% interval for a quantity that cannot be negative."""
        reach = Z * self.error(estimate)
        return max(abs(estimate.value) - reach, 0.0), abs(estimate.value) + reach
