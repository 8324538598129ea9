"""Simulated populations whose true probabilities, and so whose true frontier, are known."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
import polars as pl
from scipy.optimize import brentq
from scipy.special import expit

from stepthree.analysis.simulation import Simulation
from stepthree.records.arrays import Floats


@dataclass(frozen=True)
class Draw:
    frame: pl.DataFrame
    probability: Floats
    """P(favorable | x)."""
    protected: Floats
    """P(protected | x)."""
    outcome: np.ndarray
    group: np.ndarray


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

    def draw(self, rows: int, random: np.random.Generator) -> Draw:
        x = self._features(rows, random)
        if self.truth == "paper":
            probability, protected = Simulation(self.share, self.zeta, self.features, self.seed).truth(x)
            group, chance = protected.astype(np.int8), probability
        else:
            g, lean = self._raw(x)
            (g_mean, g_spread), (lean_mean, lean_spread), group_offset, offset = self._scales
            lean = (lean - lean_mean) / lean_spread
            protected = expit(self.predictability * lean + group_offset)
            logits = self._mix((g - g_mean) / g_spread, lean) + offset
            if_reference, if_protected = expit(logits), expit(logits - self.zeta)
            probability = if_reference + protected * (if_protected - if_reference)
            group = (random.random(rows) < protected).astype(np.int8)
            chance = np.where(group, if_protected, if_reference)
        frame = pl.DataFrame(x, orient="row")
        if self.inputs == "categorical":
            frame = (
                frame.cast(pl.Int8).cast(pl.String).cast(pl.Enum([str(level) for level in range(_LEVELS)]))
            )
        return Draw(frame, probability, protected, (random.random(rows) < chance).astype(np.int8), group)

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
DEVELOPMENT = (
    World("paper", 1, share=0.3, zeta=1, truth="paper", features=20),
    World("network", 2),
    World("linear", 3, truth="linear", features=6, signal=2),
    World("rare, small group", 4, rate=0.04, share=0.08, truth="linear"),
    World("categories, steps, ties", 5, inputs="categorical", features=6, truth="steps", score_levels=7),
    World("heavy, barely predictable", 6, inputs="heavy", predictability=0.4),
)
"""Rules were tuned on these, and never on the reported worlds."""
