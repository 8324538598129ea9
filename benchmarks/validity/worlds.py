"""Simulated populations whose true probabilities, and so whose true frontier, are known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit, logit

from stepthree.analysis.simulation import Simulation
from stepthree.records.arrays import Floats

_NODES, _NODE_WEIGHTS = np.polynomial.hermite_e.hermegauss(5)


@dataclass(frozen=True)
class Luck:
    """A shift in the log odds of the outcome that no model could know beforehand."""

    level: float = 0.0
    """The standard deviation of a shift for everyone alike."""
    slope: float = 0.0
    """That of a shift along the direction in which the groups differ."""
    draws: Floats | None = None
    """Two standard normal numbers for each row. Without them, outcomes are averaged over all luck."""


@dataclass(frozen=True)
class People:
    x: Floats
    forecast: Floats
    """P(favorable | all that could be known beforehand)."""
    probability: Floats
    """The same, given the luck too."""
    resemblance: Floats
    """P(protected | x)."""
    protected: Floats
    """P(protected | x and the make-up of the row's cluster, pool or area)."""
    noise: Floats
    """Standard normal. It is the error of a flawed contested model."""
    outcome: np.ndarray
    group: np.ndarray

    def __getitem__(self, rows: np.ndarray) -> "People":
        return People(*(values[rows] for values in vars(self).values()))


_NO_LUCK = Luck()


@dataclass(frozen=True)
class World:
    """y ~ Bernoulli(σ(g(x) − ζ·a)), with a drawn from a logistic model of x except in the paper's worlds."""

    name: str
    seed: int
    share: float = 0.3
    zeta: float = 0.5
    predictability: float = 2.0
    """The standard deviation of the group's log odds. At 0 the group is independent of the features."""
    truth: Literal["paper", "network", "linear", "steps"] = "network"
    signal: float = 1.3
    """The standard deviation of g."""
    overlap: float = 0.4
    """How much of g runs against the group's own direction, which makes a gap even where ζ is 0."""
    rate: float = 0.5
    inputs: Literal["normal", "heavy", "categorical"] = "normal"
    features: int = 10
    score_levels: int | None = None
    """Contested scores are cut into this many tied levels."""

    def draw(
        self,
        rows: int,
        random: np.random.Generator,
        *,
        lasting: Floats | float = 0.0,
        makeup: Floats | float = 0.0,
        luck: Luck = _NO_LUCK,
        again: People | None = None,
    ) -> People:
        """`lasting` is a known shift in the outcome's log odds, and `makeup` one in the group's.

        `again` gives new outcomes to people who keep their features, group and noise.
        """
        x = self._features(rows, random) if again is None else again.x
        logits, lean, group_logits = self._logits(x)
        resemblance = expit(group_logits)
        protected = expit(group_logits + makeup) if again is None else again.protected
        group = random.random(rows) < protected if again is None else again.group

        def chance(shift: Floats | float, share: Floats) -> Floats:
            if_reference = expit(logits + lasting + shift)
            return if_reference + share * (expit(logits + lasting + shift - self.zeta) - if_reference)

        shift, forecast = 0.0, chance(0, protected)
        if luck.level or luck.slope:
            spread = np.hypot(luck.level, luck.slope * lean)
            forecast = np.average([chance(n * spread, protected) for n in _NODES], 0, _NODE_WEIGHTS)
            level, slope = random.standard_normal((2, rows)) if luck.draws is None else luck.draws
            shift = luck.level * level + luck.slope * slope * lean
        return People(
            x=x,
            forecast=forecast,
            probability=forecast if luck.draws is None else chance(shift, protected),
            resemblance=resemblance,
            protected=protected,
            noise=random.standard_normal(rows) if again is None else again.noise,
            outcome=random.random(rows) < chance(shift, group),
            group=group,
        )

    def _logits(self, x: Floats) -> tuple[Floats, Floats, Floats]:
        """The reference group's log odds of a favorable outcome, the group's direction, and its log odds."""
        if self.truth == "paper":
            probability, protected = Simulation(self.share, 0, self.features, self.seed).truth(x)
            return logit(probability), protected, logit(protected)
        g, lean = self._raw(x)
        (g_mean, g_spread), (lean_mean, lean_spread), group_offset, offset = self._scales
        lean = (lean - lean_mean) / lean_spread
        logits = self._mix((g - g_mean) / g_spread, lean) + offset
        return logits, lean, self.predictability * lean + group_offset

    def _features(self, rows: int, random: np.random.Generator) -> Floats:
        shape = (rows, self.features)
        if self.inputs == "categorical":
            return np.minimum(random.geometric(0.4, shape) - 1, _LEVELS - 1).astype(np.float32)
        x = random.standard_normal(shape, dtype=np.float32)
        return x / np.sqrt(random.chisquare(3, shape) / 3) if self.inputs == "heavy" else x

    def _raw(self, x: Floats) -> tuple[Floats, Floats]:
        """g and the group's direction, before they are scaled."""
        random = np.random.default_rng(self.seed)
        if self.inputs == "categorical":
            x = random.standard_normal((self.features, _LEVELS))[np.arange(self.features), x.astype(int)]
        elif self.inputs == "heavy":
            x = np.arcsinh(x)
        lean = x[:, :3] @ random.standard_normal(3)
        if self.truth == "linear":
            return x[:, 3:] @ random.standard_normal(self.features - 3), lean
        if self.truth == "steps":
            pairs, cuts = random.integers(self.features, size=(2, 12)), random.normal(0, 0.6, (2, 12))
            return ((x[:, pairs[0]] > cuts[0]) & (x[:, pairs[1]] > cuts[1])) @ random.standard_normal(
                12
            ), lean
        hidden = np.maximum(x @ random.standard_normal((self.features, 16)).astype(np.float32), 0)
        return hidden @ random.standard_normal(16), lean

    def _mix(self, g: Floats, lean: Floats) -> Floats:
        return self.signal * (np.sqrt(1 - self.overlap**2) * g - self.overlap * lean)

    @cached_property
    def _scales(self) -> tuple[tuple[float, float], tuple[float, float], float, float]:
        g, lean = self._raw(self._features(50_000, np.random.default_rng([self.seed, 1])))
        scales = (g.mean(), g.std()), (lean.mean(), lean.std())
        g, lean = (g - g.mean()) / g.std(), (lean - lean.mean()) / lean.std()
        group_offset = brentq(lambda b: expit(self.predictability * lean + b).mean() - self.share, -40, 40)
        logits = self._mix(g, lean) - self.zeta * expit(self.predictability * lean + group_offset)
        return *scales, group_offset, brentq(lambda b: expit(logits + b).mean() - self.rate, -40, 40)


_LEVELS = 6

REPORTED = (
    World("paper, π 0.2, ζ 0.5", 201, share=0.2, zeta=0.5, truth="paper", features=20),
    World("paper, π 0.4, ζ 2", 202, share=0.4, zeta=2, truth="paper", features=20),
    World("independent group", 203, predictability=0, zeta=1),
    World("independent group, linear", 204, predictability=0, zeta=1, truth="linear"),
    World("barely predictable group", 205, predictability=0.5),
    World("partly predictable group", 206, predictability=1.5),
    World("well predictable group", 207, predictability=5),
    World("rare outcome", 208, rate=0.05),
    World("rare outcome, linear", 209, rate=0.03, truth="linear"),
    World("rare failure", 210, rate=0.94, truth="steps"),
    World("5% group", 211, share=0.05),
    World("5% group, linear", 212, share=0.05, truth="linear", zeta=1),
    World("heavy tails", 213, inputs="heavy"),
    World("heavy tails, linear", 214, inputs="heavy", truth="linear"),
    World("categories", 215, inputs="categorical", features=6),
    World("categories, additive", 216, inputs="categorical", features=6, truth="linear"),
    World("ten tied scores", 217, score_levels=10),
    World("four tied scores, linear", 218, score_levels=4, truth="linear"),
    World("linear, strong signal", 219, truth="linear", signal=3, features=5),
    World("steps, weak signal", 220, truth="steps", signal=0.6),
    World("protected group ahead", 221, zeta=-0.5, overlap=-0.4),
)
TUNING = (
    World("paper", 1, share=0.3, zeta=1, truth="paper", features=20),
    World("network", 2),
    World("linear", 3, truth="linear", features=6, signal=2),
    World("rare, small group", 4, rate=0.04, share=0.08, truth="linear"),
    World("categories, steps, ties", 5, inputs="categorical", features=6, truth="steps", score_levels=7),
    World("heavy, barely predictable", 6, inputs="heavy", predictability=0.4),
)
"""Rules were tuned on these, and never on the reported worlds."""


def random_world(random: np.random.Generator) -> World:
    """A population like a lender's or an employer's."""
    return World(
        "random",
        seed=int(random.integers(2**31)),
        share=random.uniform(0.15, 0.45),
        zeta=random.uniform(0, 0.7),
        predictability=random.uniform(1, 3),
        truth=random.choice(["linear", "network", "steps"]),
        signal=random.uniform(1, 1.6),
        rate=random.uniform(0.5, 0.8),
        features=int(random.integers(5, 11)),
    )
