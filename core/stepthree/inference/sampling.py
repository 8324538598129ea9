"""How a set of rows varies from sample to sample."""

import numpy as np
from scipy.sparse import csr_array
from scipy.special import ndtri, stdtrit

from stepthree.inference.estimate import Estimate, Z, at_mean_one, effective_number
from stepthree.records.arrays import Floats, Ints
from stepthree.records.thresholds import LEAST_BLOCKS


class _Draws:
    """Sets of rows that are drawn whole."""

    def __init__(self, codes: Ints, mass: Floats) -> None:
        places = np.unique(codes, return_inverse=True)[1]
        self.sizes = np.bincount(places, mass).astype(float)
        self.count, self._rows = len(self.sizes), len(codes)
        self._sum = None
        if self.count < self._rows:
            self._sum = csr_array((np.ones(self._rows, dtype=np.float32), (places, np.arange(self._rows))))

    def totals(self, centered: Floats) -> Floats:
        if self._sum is None:
            return centered
        summed: Floats = (self._sum @ centered.reshape(-1, self._rows).T).T
        return summed.reshape(*centered.shape[:-1], self.count)


class Sampling:
    """People are drawn whole, with all their rows, and so are blocks: clusters, periods and small pools.

    `blocks` is [rows, ways]. Of the variances by person and by each way of blocking, the largest counts.
    With sampling weights they are the linearized ones, for draws with replacement.
    """

    def __init__(
        self, outcome: Ints, person: Ints, blocks: Ints | None = None, weight: Floats | None = None
    ) -> None:
        self.outcome, self.rows = outcome, len(outcome)
        self._is_weighted, self._mass = weight is not None, at_mean_one(weight, self.rows)
        self._people = _Draws(person, self._mass)
        self.people = self._people.count
        self._scale: float = (self.people / max(self.people - 1, 1)) ** 0.5 / self.rows
        ways = () if blocks is None else (_Draws(way, self._mass) for way in blocks.T)
        self._blocks = [(way, _jackknife(way.sizes)) for way in ways if way.count >= LEAST_BLOCKS]

    @property
    def is_blocked(self) -> bool:
        return bool(self._blocks)

    def critical(self, level: float) -> float:
        """The errors that a one-sided test at this level needs. Errors already reach Student's t at 2.5%."""
        freedom = min((_freedom(way.sizes) for way, _ in self._blocks), default=None)
        if freedom is None:
            return float(-ndtri(level))
        return float(Z * stdtrit(freedom, 1 - level) / stdtrit(freedom, 0.975))

    def draws(self, influence: Floats) -> Floats:
        """Each person's share of the sampling error, for influences of [..., rows]."""
        return self._people.totals(self._weighted(influence)) * self._scale

    def variance(
        self, influence: Floats, outcome_effect: Floats | float = 0.0, probabilities: Floats | None = None
    ) -> Floats:
        """The sample variance, or the one that `probabilities` of the outcome imply if that is larger.

        When one outcome is rare, a sample that happens to lack the few costly rows understates both the
        cost and its variance. The implied variance does not depend on which outcomes turned up.
        """
        weighted = self._weighted(influence)
        variance = _sum_of_squares(self._people.totals(weighted)) * self._scale**2
        for way, scale in self._blocks:
            variance = np.maximum(variance, _sum_of_squares(way.totals(weighted) * scale))
        if probabilities is None or np.ndim(outcome_effect) == 0:
            return variance
        probabilities = probabilities.astype(influence.dtype, copy=False)
        expected = outcome_effect * (probabilities - self.outcome) + influence
        if self._is_weighted:
            implied = self._implied(expected, outcome_effect, probabilities)
        else:
            spread = probabilities * (1 - probabilities)
            expected -= expected.mean(axis=-1, keepdims=True)
            implied = (_sum_of_squares(expected) + np.square(outcome_effect) @ spread) / self.rows
        larger: Floats = np.maximum(variance, implied / self.rows)
        return larger

    def _weighted(self, influence: Floats) -> Floats:
        """Centered, and times each row's weight."""
        if not self._is_weighted:
            centered: Floats = influence - influence.mean(axis=-1, keepdims=True)
            return centered
        mass = self._mass.astype(influence.dtype)
        return (influence - (influence @ mass / self.rows)[..., None]) * mass

    def _implied(self, expected: Floats, effect: Floats | float, probabilities: Floats) -> Floats:
        """Weights may follow the outcome, so a row would have had another weight with the other one."""
        kind = self.outcome + 1
        typical = np.bincount(kind, self._mass, 3) / np.bincount(kind, minlength=3).clip(min=1)
        bad, good = (np.where(kind == 0, 1, typical[own] / typical[kind]) for own in (1, 2))
        centered = expected - (expected @ self._mass / self.rows)[..., None]
        squares = good * probabilities * np.square(centered + effect * (1 - probabilities))
        squares += bad * (1 - probabilities) * np.square(centered - effect * probabilities)
        implied: Floats = squares @ np.square(self._mass) / self.rows
        return implied

    def error(self, estimate: Estimate, probabilities: Floats | None = None) -> float:
        influence = np.broadcast_to(estimate.influence, self.rows)
        variance = self.variance(influence, estimate.outcome_effect, probabilities)
        return float(np.sqrt(variance + estimate.outside_error**2))

    def interval(self, estimate: Estimate) -> tuple[float, float]:
        """A two-sided 95% interval for a quantity that cannot be negative."""
        reach = Z * self.error(estimate)
        return max(abs(estimate.value) - reach, 0.0), abs(estimate.value) + reach


def _sum_of_squares(values: Floats) -> Floats:
    total: Floats = np.vecdot(values, values)
    return total


def _freedom(sizes: Floats) -> float:
    return max(effective_number(sizes) - 1, 2)


def _jackknife(sizes: Floats) -> Floats:
    """Scales each block's total as leaving it out would, and so that z errors reach as far as Student's t."""
    count = len(sizes)
    scale: Floats = np.sqrt((count - 1) / count) * stdtrit(_freedom(sizes), 0.975) / Z / (sizes.sum() - sizes)
    return scale
