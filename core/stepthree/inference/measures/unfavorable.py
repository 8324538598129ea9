"""The rate of unfavorable outcomes among the selected, negated: the measure where the rejected have none."""

from dataclasses import replace
from functools import cached_property

import numpy as np
from scipy.special import expit

from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Form, Output
from stepthree.inference.measures.measure import Measure, known
from stepthree.records.arrays import Flags, Floats, Ints


class UnfavorableRate(Measure):
    """An unseen outcome goes against the candidate. It is favorable if the contested model selects the row.

    Otherwise it is unfavorable or, given `odds`, has that many times the nearest selected's odds of being so.
    """

    of_decisions = True

    def __init__(self, form: Form, odds: float | None = None) -> None:
        super().__init__(form)
        self._odds = odds
        self._selected, self._seen = known(self.rows.selected), self.rows.outcome >= 0
        self._unknown = ~self._seen * (1 - self._selected)
        self._volume = self.rows.mean(self._selected)

    def _rate(self, rows: Flags, caution: float = 0.0) -> Estimate:
        """Among these rows, whose outcomes are seen, with `caution` rows of each outcome added."""
        mass = self.rows.mass[rows]
        caution *= float(mass.mean()) if len(mass) else 1
        total = float(mass.sum()) + 2 * caution or 1
        rate = (float(mass @ (self.rows.outcome[rows] == 0)) + caution) / total
        weights = rows * (len(rows) / total)
        return Estimate(rate, weights * ((self.rows.outcome == 0) - rate), -weights)

    @cached_property
    def nearest_rate(self) -> Estimate:
        return self._rate(self.rows.nearest, caution=0.5)

    @cached_property
    def assumed_rate(self) -> Estimate:
        if self._odds is None:
            return Estimate(1.0)
        rate = self.nearest_rate
        return (rate * self._odds).over(Estimate(1.0) + rate * (self._odds - 1))

    @cached_property
    def contested(self) -> Estimate:
        return self._rate(self._seen & (self._selected == 1)) * -1

    def of(self, output: Output, outcome: Ints | Floats) -> Estimate:
        return known(output.selection).mean(outcome - 1.0).over(self._volume)

    def chance(self) -> Estimate:
        """A lottery, if the rejected whose outcome is unseen are like the nearest selected."""
        return self._lottery(self.nearest_rate) * -1

    @cached_property
    def chance_cost(self) -> Estimate:
        return self._lottery(self.assumed_rate) + self.contested

    def _lottery(self, unseen_rate: Estimate) -> Estimate:
        rejected = self.rows.mean((self.rows.outcome == 0) * (1 - self._selected))
        return (
            rejected + self.rows.mean(self._unknown).times(unseen_rate) - self.contested.times(self._volume)
        )

    def cost(self, output: Output) -> Estimate:
        selection, rate = known(output.selection), self.assumed_rate
        unfavorable = (self.rows.outcome == 0) + self._unknown * rate.value
        change = selection.mean(unfavorable) - self.rows.mean(self._selected * unfavorable)
        change += Estimate(0.0, outcome_effect=(self._selected - selection.share) * self._seen)
        change += rate.centered() * self.rows.mean(selection.share * self._unknown).value
        return change.over(self._volume)

    def depth_cost(self, output: Output) -> float:
        """What it would cost besides, were the newly selected as bad as the contested model foresees.

        The search pays this too, lest it suit the declared odds by selecting people who plainly exceed them.
        """
        if self.form.forecast is None:
            return 0.0
        beyond = self._unknown * np.maximum(expit(-self.form.forecast) - self.assumed_rate.value, 0)
        return self.rows.mean(known(output.selection).share * beyond).value / self._volume.value

    def forecast_cost(self, output: Output) -> Estimate | None:
        """Seen outcomes give way to forecasts. The unseen stay as they are assumed to be."""
        if self.form.forecast is None:
            return None
        forecast = self._seen * expit(-self.form.forecast) + self._unknown * self.assumed_rate.value
        change = known(output.selection).mean(forecast) - self.rows.mean(self._selected * forecast)
        return replace(change.over(self._volume), outcome_effect=0.0)
