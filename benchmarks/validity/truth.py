"""What is true of a model on fresh rows. None of the product's estimators is used here.

Figures are expectations over each row's outcome and group, so 30,000 rows leave little error.
"""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import xlog1py, xlogy

from benchmarks.validity.worlds import People
from stepthree.inference.tilt import tilt
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.settings import MeasureName

_NO_GAP = 0.002


def mean_loss(outcome: Floats, scores: Floats) -> float:
    scores = np.clip(scores, 1e-9, 1 - 1e-9)
    return float(-np.mean(xlogy(outcome, scores) + xlog1py(1.0 - outcome, -scores)))


def best_reading(scores: Floats, probability: Floats) -> Floats:
    """The rising function of the scores that has the lowest loss."""
    _, places, counts = np.unique(scores, return_inverse=True, return_counts=True)
    return isotonic_regression(np.bincount(places, probability) / counts, weights=counts).x[places]


@dataclass(frozen=True)
class Judged:
    cost: float
    """The share of the contested model's advantage over chance that the model gives up."""
    cost_points: float
    kept: float
    """The share of the contested gap that it leaves. Infinite where there is no gap to reduce."""
    beyond_chance: float
    """The share of the gap that it removes, less what chance buys at the same cost."""

    @property
    def narrower(self) -> bool:
        return bool(self.kept > -1 and self.beyond_chance > 0)

    def within(self, margin: float, points: float | None) -> bool:
        return self.cost <= margin if points is None else self.cost_points <= points


class Truth:
    """`selected` is None for a stated point, whose gap is the score gap."""

    def __init__(
        self, people: People, scores: Floats, selected: Flags | None, pool: Ints | None = None
    ) -> None:
        self._people, self._scores, self._selected = people, scores, selected
        self._pool = np.zeros(len(scores), int) if pool is None else np.unique(pool, return_inverse=True)[1]
        self._sizes = np.bincount(self._pool)
        self._reading = best_reading(scores, people.probability)
        share = self._pool_mean(people.protected)
        # Within pools these are the Mantel-Haenszel weights, and with one pool the plain ones.
        self._weight = (share - people.protected) / np.sum(share * (1 - share))
        self.gap = float(self._weight @ (self._reading if selected is None else selected))
        self.score_gap = abs(float(self._weight @ self._reading))

    def judge(self, measure: MeasureName, scores: Floats) -> Judged:
        """`scores` are a model's probabilities."""
        if self._selected is None:
            after, (cost, points) = scores, self._cost(measure, scores, None)
            by_chance = np.clip(cost, 0, 1) ** 0.5
        else:
            after = self.select(scores)
            cost, points = self._cost(measure, scores, after)
            by_chance = np.clip(self._cost("accuracy", scores, after)[0], 0, 1)
        kept = float(self._weight @ after) / self.gap if abs(self.gap) > _NO_GAP else np.inf
        return Judged(cost, points, kept, float(1 - by_chance - kept))

    def select(self, scores: Floats) -> Floats:
        """As many in each pool as the contested model selects. Ties share the last places."""
        order = np.lexsort((-scores, self._pool))
        pool, ordered = self._pool[order], scores[order]
        rank = np.arange(len(order)) - (np.cumsum(self._sizes) - self._sizes)[pool]
        chosen = rank < np.bincount(self._pool, self._selected)[pool]
        tie = np.cumsum(np.append(False, (np.diff(ordered) != 0) | (np.diff(pool) != 0)))
        shares = np.empty(len(order))
        shares[order] = (np.bincount(tie, chosen) / np.bincount(tie))[tie]
        return shares

    def can_be_halved(self, measure: MeasureName, margin: float, points: float | None) -> bool:
        """Whether the best forecast, tilted toward the protected group, halves the gap within the margin."""
        if abs(self.gap) < 0.02:
            return False
        people, low, high, halving = self._people, 0.0, 0.8, None
        pull = np.sign(self.gap) * (people.resemblance.mean() - people.resemblance)
        for _ in range(7):
            strength = (low + high) / 2
            scores = tilt(people.forecast, 4 * strength * pull)
            after = scores if self._selected is None else self.select(scores)
            if self._weight @ after / self.gap <= 0.5:
                high, halving = strength, scores
            else:
                low = strength
        return halving is not None and self.judge(measure, halving).within(margin, points)

    def unseen_odds(self, scores: Floats, seen: Flags, cutoff: float) -> float:
        """The odds of an unfavorable outcome among the unseen that a model adds, over the nearest's."""
        added = self.select(scores) * (~self._selected & ~seen)
        passing = self._scores >= cutoff
        nearest = passing & (self._scores <= np.quantile(self._scores[passing], 0.1))
        p = self._people.probability
        return (
            float((added @ (1 - p) / (added @ p)) / (nearest @ (1 - p) / (nearest @ p))) if added.any() else 0
        )

    def delta(self, margin: float) -> float:
        """The true δ; −∞ if the frontier is nowhere within the margin."""
        p = self._people.probability
        allowed = (1 - margin) * mean_loss(p, self._reading) + margin * mean_loss(p, p.mean()) + 1e-12
        gaps, losses = self.frontier
        if losses[-1] > allowed:
            return -np.inf
        return self.score_gap - float(np.interp(allowed, losses[::-1], gaps[::-1]))

    @cached_property
    def frontier(self) -> tuple[Floats, Floats]:
        """Gaps and losses of the true budget frontier, by rising gap."""
        p, forecast = self._people.probability, self._people.forecast
        natural = float(self._weight @ forecast)
        if abs(natural) < 1e-9:
            return np.zeros(1), np.array([mean_loss(p, forecast)])
        weight = self._weight * np.sign(natural) * len(p)
        step = abs(natural) / np.mean(weight**2 * forecast * (1 - forecast)) / 12
        points, penalty = [], 0.0
        while not points or points[-1][0] > 0:
            scores = tilt(forecast, penalty * weight)
            points.append((float(np.mean(weight * scores)), mean_loss(p, scores)))
            penalty += step * 1.05 ** len(points)
        gap, loss = np.array(points[::-1]).T
        loss = np.append(np.interp(0, gap, loss), loss[1:])
        return np.append(0, gap[1:]), np.minimum.accumulate(loss)

    def _pool_mean(self, values: Floats) -> Floats:
        return (np.bincount(self._pool, values) / self._sizes)[self._pool]

    def _cost(self, measure: MeasureName, scores: Floats, selected: Floats | None) -> tuple[float, float]:
        """As a share of the contested model's advantage over chance, and in points of the measure."""
        p = self._people.probability
        if measure == "loss":
            contested, model, chance = (-mean_loss(p, f) for f in (self._reading, scores, p.mean()))
        elif measure == "auc":
            contested, model, chance = self._auc(self._scores), self._auc(scores), 0.5
        else:
            choices = self._selected, selected, self._pool_mean(self._selected)
            if measure == "accuracy":
                contested, model, chance = (np.mean(s * p + (1 - s) * (1 - p)) for s in choices)
            else:
                contested, model, chance = (s @ p / s.sum() for s in choices)
        return float((contested - model) / (contested - chance)), float(100 * (contested - model))

    def _auc(self, scores: Floats) -> float:
        p, places = self._people.probability, np.unique(scores, return_inverse=True)[1]
        good, bad = np.bincount(places, p), np.bincount(places, 1 - p)
        return float(good @ (np.cumsum(bad) - bad / 2) / good.sum() / bad.sum())
