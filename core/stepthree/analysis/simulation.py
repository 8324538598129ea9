"""The simulated population of Cen et al. (arXiv:2509.05627), whose true frontier is known."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit, ndtri

from stepthree.inference.tilt import true_frontier
from stepthree.records.arrays import Floats
from stepthree.records.errors import InputError
from stepthree.training.recipe import Rows

_HIDDEN = 32
_POPULATION = 200_000


@dataclass(frozen=True)
class Simulation:
    """x is standard normal, a thresholds a direction in x's first two coordinates, and
    y ~ Bernoulli(σ(g(x) − ζ·a)) for a random network g.

    `seed` fixes the population, that is, g and the direction. Each `draw` is a fresh sample of it.
    """

    protected_share: float = 0.2
    """π, the share of the protected group."""
    disadvantage: float = 0.5
    """ζ, by which the protected group's log odds are lower."""
    features: int = 20
    seed: int = 0

    def __post_init__(self) -> None:
        if not 0 < self.protected_share < 1:
            raise InputError("The protected share must lie strictly between 0 and 1.")
        if not abs(self.disadvantage) <= 20:
            raise InputError("The disadvantage is in log odds, and must lie between -20 and 20.")
        if self.features < 2 or self.seed < 0:
            raise InputError("A simulation needs at least two features, and a seed that is not negative.")

    def truth(self, x: Floats) -> tuple[Floats, Floats]:
        """P(favorable | x) and P(protected | x). The latter is 0 or 1."""
        random = np.random.default_rng([self.seed, 0])
        direction = random.standard_normal(2)
        protected = x[:, :2] @ direction / np.linalg.norm(direction) > ndtri(1 - self.protected_share)
        first = random.standard_normal((self.features, _HIDDEN)) * np.sqrt(2 / self.features)
        second = random.standard_normal(_HIDDEN) * np.sqrt(2 / _HIDDEN)
        mean_hidden = np.linalg.norm(first, axis=0) / np.sqrt(2 * np.pi)
        g = (np.maximum(x @ first, 0) - mean_hidden) @ second
        return expit(g - self.disadvantage * protected), protected.astype(np.float64)

    def draw(self, rows: int, sample: int = 0) -> Rows:
        random = np.random.default_rng([self.seed, 1, sample])
        x = random.standard_normal((rows, self.features), dtype=np.float32)
        probability, protected = self.truth(x)
        return Rows(x, (random.random(rows) < probability).astype(np.int8), protected.astype(np.int8))

    def frontier(self, gaps: Floats) -> Floats:
        """The lowest loss of any model at each score gap (the exact view), on 200,000 rows."""
        x = np.random.default_rng([self.seed, 2]).standard_normal((_POPULATION, self.features))
        return true_frontier(*self.truth(x), np.asarray(gaps, dtype=np.float64))
