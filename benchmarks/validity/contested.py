"""The contested models, and the forms in which a table gives them."""

from dataclasses import dataclass
from typing import Literal

import numpy as np
from scipy.special import expit, logit

from benchmarks.validity.worlds import People, World
from stepthree.records.arrays import Floats
from stepthree.records.settings import Performance


@dataclass(frozen=True)
class Scenario:
    model: Literal["optimal", "improvable"]
    """The best forecast, or that with noise and a further shift against the protected group."""
    form: Literal["probabilities", "ranks", "decisions", "ranks and decisions", "stated"]
    performance: Performance | None = None
    """None leaves the measure to the product."""
    margin: float = 0.02

    @property
    def name(self) -> str:
        return ", ".join(filter(None, [self.model, self.form, self.performance, f"margin {self.margin:g}"]))


class Scorer:
    """A contested model. Its cutoff and its tied levels are fixed on `population`."""

    def __init__(self, world: World, scenario: Scenario, population: People, selected_share: float) -> None:
        self._world, self._scenario, self._edges = world, scenario, None
        self._lean = population.resemblance.mean(), population.resemblance.std()
        if levels := world.score_levels:
            scores = self(population)
            self._edges = np.quantile(scores, np.arange(1, levels) / levels)
            self._levels = np.quantile(scores, (np.arange(levels) + 0.5) / levels, method="lower")
        self.cutoff = float(np.quantile(self(population), 1 - selected_share, method="lower"))

    def __call__(self, people: People) -> Floats:
        """The scores as a file holds them. Ranks are no probabilities, and not linear in the log odds."""
        scores = people.forecast
        if self._scenario.model == "improvable":
            mean, spread = self._lean
            lean = (people.resemblance - mean) / spread if spread > 1e-6 else 0
            scores = expit(logit(scores) + self._world.signal * (0.3 * people.noise - 0.2 * lean))
        is_probability = self._scenario.form == "probabilities"
        scores = scores.round(6) if is_probability else (300 + 550 * scores**0.4).round(2)
        return scores if self._edges is None else self._levels[np.searchsorted(self._edges, scores)]
