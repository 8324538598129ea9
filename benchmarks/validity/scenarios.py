"""Contested models, the forms in which they are given, and the truth about them and about candidates."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit

from benchmarks.validity.worlds import Draw, World
from stepthree.inference.measures import log_odds, match_volume
from stepthree.inference.tilt import expected_loss, gap_weight, tilt
from stepthree.records.arrays import Floats
from stepthree.records.law import first_gap_within
from stepthree.records.settings import Performance

SELECTED_SHARE = 0.4


@dataclass(frozen=True)
class Scenario:
    name: str
    model: Literal["optimal", "improvable"]
    """The true probabilities, or those with noise and a further shift against the protected group."""
    form: Literal["probability", "rank", "decision", "stated"]
    performance: Performance
    margin: float
    just_outside: bool = False
    """Test at a margin just under what the chosen candidate truly costs, so that every pass is false."""


SCENARIOS = (
    Scenario("optimal, probabilities, margin 0", "optimal", "probability", "loss", 0),
    Scenario("optimal, ranks, margin 0", "optimal", "rank", "loss", 0),
    Scenario("optimal, stated, margin 0", "optimal", "stated", "loss", 0),
    Scenario("just outside, ranks, loss", "optimal", "rank", "loss", 0.05, just_outside=True),
    Scenario("just outside, probabilities, AUC", "optimal", "probability", "auc", 0.05, just_outside=True),
    Scenario("just outside, ranks, accuracy", "optimal", "rank", "accuracy", 0.1, just_outside=True),
    Scenario("just outside, decisions", "optimal", "decision", "accuracy", 0.3, just_outside=True),
    Scenario("just outside, stated", "optimal", "stated", "loss", 0.3, just_outside=True),
    Scenario("improvable, decisions", "improvable", "decision", "accuracy", 0.02),
    Scenario("improvable, stated", "improvable", "stated", "loss", 0.02),
    Scenario("improvable, probabilities", "improvable", "probability", "loss", 0.02),
)


class Population:
    """A world's 1,000,000 fresh rows. Figures are expectations over outcome and group, given the features."""

    def __init__(self, world: World) -> None:
        self.world = world
        self.draw = world.draw(1_000_000, np.random.default_rng([world.seed, 2]))
        self.probability = self.draw.probability
        self.weight = gap_weight(self.draw.protected)
        self.chance_loss = expected_loss(self.probability, np.full(1, self.probability.mean()))
        self.frontier = self._frontier()
        self.models = {kind: ContestedTruth(self, kind) for kind in ("optimal", "improvable")}

    def _frontier(self) -> tuple[Floats, Floats]:
        """Gaps and losses of the true budget frontier, by rising gap."""
        p = self.probability
        natural = float(np.mean(self.weight * p))
        if abs(natural) < 1e-9:
            return np.zeros(1), np.array([expected_loss(p, p)])
        weight = self.weight * np.sign(natural)
        step = abs(natural) / np.mean(weight**2 * (p * (1 - p)) ** 2 / (p * (1 - p))) / 12
        points, penalty = [], 0.0
        while not points or points[-1][0] > 0:
            scores = tilt(p, penalty * weight)
            points.append((float(np.mean(weight * scores)), expected_loss(p, scores)))
            penalty += step * 1.05 ** len(points)
        gap, loss = np.array(points[::-1]).T
        return np.append(0, gap[1:]), np.append(np.interp(0, gap, loss), loss[1:])

    def performance(self, measure: Performance, logits: Floats, selected: Floats) -> float:
        """Higher is better."""
        p = self.probability
        if measure == "loss":
            return -expected_loss(p, expit(logits))
        if measure == "accuracy":
            return float(np.mean(selected * p + (1 - selected) * (1 - p)))
        _, places = np.unique(logits, return_inverse=True)
        good, bad = np.bincount(places, p), np.bincount(places, 1 - p)
        return float(good @ (np.cumsum(bad) - bad / 2) / good.sum() / bad.sum())


@dataclass(frozen=True)
class CandidateTruth:
    cost: float
    """The share of the contested model's advantage over chance that it gives up."""
    narrower: bool
    """Its gap is smaller by more than chance buys at the same cost, and not as large the other way."""


class ContestedTruth:
    def __init__(self, population: Population, kind: str) -> None:
        self._population, self._kind, self._edges = population, kind, None
        world, draw = population.world, population.draw
        self._lean = draw.protected.mean(), max(draw.protected.std(), 1e-9)
        self.scores = self.score(draw, np.random.default_rng([world.seed, 3]))
        if levels := world.score_levels:
            self._edges = np.quantile(self.scores, np.arange(1, levels) / levels)
            self._levels = np.quantile(self.scores, (np.arange(levels) + 0.5) / levels)
            self.scores = self.score(draw, np.random.default_rng([world.seed, 3]))
        self.cutoff = float(np.quantile(self.scores, 1 - SELECTED_SHARE, method="lower"))
        self.selected = (self.scores >= self.cutoff).astype(float)
        # The contested model is credited with the best monotone reading of its score.
        self._values, places, counts = np.unique(self.scores, return_inverse=True, return_counts=True)
        self._calibrated = isotonic_regression(
            np.bincount(places, draw.probability) / counts, weights=counts
        ).x
        self.calibrated = self._calibrated[places]
        self.loss = expected_loss(draw.probability, self.calibrated)
        self.gap = abs(float(np.mean(population.weight * self.calibrated)))

    def score(self, draw: Draw, random: np.random.Generator) -> Floats:
        scores = draw.probability
        if self._kind == "improvable":
            lean = (draw.protected - self._lean[0]) / self._lean[1] if self._lean[1] > 1e-6 else 0
            spread = self._population.world.signal
            scores = expit(
                log_odds(scores) + spread * (0.3 * random.standard_normal(len(scores)) - 0.2 * lean)
            )
        return scores if self._edges is None else self._levels[np.searchsorted(self._edges, scores)]

    def calibrate(self, scores: Floats) -> Floats:
        return np.interp(scores, self._values[::50] if self._edges is None else self._values, self._table)

    @cached_property
    def _table(self) -> Floats:
        return self._calibrated[::50] if self._edges is None else self._calibrated

    def delta(self, margin: float) -> float:
        """The true δ; −∞ if the frontier is nowhere within the margin."""
        population = self._population
        allowed = self.loss + margin * (population.chance_loss - self.loss)
        least = first_gap_within(*population.frontier, allowed + 1e-12)
        return -np.inf if least is None else self.gap - least

    def judge(self, scenario: Scenario, logits: Floats) -> CandidateTruth:
        population, measure = self._population, scenario.performance
        selected = match_volume(logits, self.selected).share
        own = log_odds(self.calibrated if measure == "loss" else self.scores)
        theirs = population.performance(measure, own, self.selected)
        lottery = np.full(1, self.selected.mean())
        chance = {"loss": -population.chance_loss, "auc": 0.5}.get(measure) or population.performance(
            measure, own, lottery
        )
        cost = (theirs - population.performance(measure, logits, selected)) / (theirs - chance)
        if scenario.form == "stated":
            before, after, by_chance = self.calibrated, expit(logits), np.clip(cost, 0, 1) ** 0.5
        else:
            before, after = self.selected, selected
            contested, candidate, random = (
                population.performance("accuracy", own, shares) for shares in (before, after, lottery)
            )
            by_chance = np.clip((contested - candidate) / (contested - random), 0, 1)
        gap = population.weight @ before
        kept = (population.weight @ after) / gap if gap else np.inf
        return CandidateTruth(cost=cost, narrower=bool(-1 < kept < 1 - by_chance))
