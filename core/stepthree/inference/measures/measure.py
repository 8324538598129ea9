"""What every measure of performance offers. Higher is always better."""

from abc import ABC, abstractmethod
from dataclasses import replace
from functools import cached_property
from typing import TypeVar

from scipy.special import expit

from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Form, Output
from stepthree.records.arrays import Floats, Ints

_Known = TypeVar("_Known")


def known(value: _Known | None) -> _Known:
    """The review refuses a measure that the contested model's form cannot give."""
    if value is None:
        raise ValueError("The contested model's form does not give this measure.")
    return value


class Measure(ABC):
    of_decisions = False
    """Whether it depends on nothing but who is selected."""

    def __init__(self, form: Form) -> None:
        self.form, self.rows = form, form.rows

    @abstractmethod
    def of(self, output: Output, outcome: Ints | Floats) -> Estimate:
        """A model's performance."""

    @abstractmethod
    def chance(self) -> Estimate:
        """The performance of knowing nothing about the rows."""

    @cached_property
    def contested(self) -> Estimate:
        return self.of(self.form.output, self.rows.outcome)

    @cached_property
    def advantage(self) -> Estimate:
        return self.contested - self.chance()

    @cached_property
    def chance_cost(self) -> Estimate:
        """What `cost` would charge a model that knows nothing."""
        return self.advantage

    @cached_property
    def allowance(self) -> Estimate:
        """What a candidate may give up. A model no better than chance has no advantage to share."""
        settings = self.form.criteria.settings
        if settings.margin_points is not None:
            return Estimate(settings.margin_points / 100)
        return self.advantage * (settings.margin if self.advantage.value > 0 else 0.0)

    def cost(self, output: Output) -> Estimate:
        return self.contested - self.of(output, self.rows.outcome)

    def forecast_cost(self, output: Output) -> Estimate | None:
        """The cost if the contested model's forecasts were the truth, which nothing can out-predict."""
        if self._forecast is None:
            return None
        truth, contested = self._forecast
        return replace(contested - self.of(output, truth), outcome_effect=0.0)

    @cached_property
    def _forecast(self) -> tuple[Floats, Estimate] | None:
        if self.form.forecast is None:
            return None
        truth = expit(self.form.forecast)
        return truth, self.of(replace(self.form.output, logits=self.form.forecast), truth)
