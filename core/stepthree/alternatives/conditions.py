"""The conditions that an alternative must meet, measured on one set of rows."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from stepthree.inference.contrast import Contrast
from stepthree.inference.estimate import Estimate, Z
from stepthree.inference.forms.form import Output
from stepthree.inference.measures import Accuracy, Measure
from stepthree.inference.volume import Selection
from stepthree.records.alternatives import Check, CheckName
from stepthree.records.arrays import Floats
from stepthree.records.thresholds import LEVEL

ROUNDING = 1e-12
"""Rounding error is no evidence: a candidate that changes nothing must not pass on it."""
_MOST_BY_LOT = 0.05


@dataclass(frozen=True)
class Conditions:
    """One candidate against the contested model."""

    estimates: dict[CheckName, Estimate]
    """Each has to be above zero."""
    output: Output
    reduction: float | None
    chance_reduction: float
    probabilities: Floats
    """The probabilities behind the implied variances."""

    @property
    def is_lottery(self) -> bool:
        """Whether so many tie at the cutoff that only a draw among them could match the volume."""
        return self.output.selection is not None and self.output.selection.by_lot > _MOST_BY_LOT


class ConfirmingTest:
    """Holds candidates to the contested model, in one measure and on that measure's rows."""

    def __init__(self, measure: Measure) -> None:
        self.measure, self.form, self.rows = measure, measure.form, measure.rows
        self.criteria = self.form.criteria
        self._of_decisions = measure if measure.of_decisions else Accuracy(self.form)

    @cached_property
    def contested_gap(self) -> Estimate:
        """The decision gap, signed as fixed beforehand, where decisions are known, else the score gap."""
        if self.form.output.selection is not None:
            return self.gap(self.form.output)
        if self.form.score_gap is None:
            raise ValueError("Nothing is known of the contested model's gap.")
        return self.form.score_gap

    def gap(self, output: Output) -> Estimate:
        if output.selection is not None:
            return output.selection.gap(self.rows.contrast) * self.criteria.direction
        if output.logits is None:
            raise ValueError("A model gives neither decisions nor scores.")
        return self.rows.score_contrast.gap(expit(output.logits)) * self.criteria.direction

    def conditions(self, logits: Floats) -> Conditions:
        measure, output = self.measure, self.form.candidate(logits)
        cost, gap, theirs = measure.cost(output), self.gap(output), self.contested_gap
        probabilities = expit(logits) if self.form.probabilities is None else self.form.probabilities
        if output.selection is not None:
            # Reassigning a share of the rows at random gives up that share of both advantage and gap.
            lost = cost if measure.of_decisions else self._of_decisions.cost(output)
            by_chance = self._by_chance(lost, self._of_decisions.chance_cost, 1, probabilities)
        else:
            # To second order, the cost of shrinking scores grows with the square of the share removed.
            by_chance = self._by_chance(cost, measure.advantage, 0.5, probabilities)
        # Estimated groups bracket each gap, and every term takes its cautious side. Known ones give one gap.
        readings = [(theirs, gap), *self._linear_gaps(output)]
        least, most = _ends(before for before, _ in readings)
        least_fall, most_fall = _ends(before - after for before, after in readings)
        estimates: dict[CheckName, Estimate] = {
            "performance": measure.allowance - cost,
            "disparity": least_fall - most.times(by_chance),
            "reversal": least * 2 - most_fall,
        }
        if not self.criteria.spends_credit and (forecast := measure.forecast_cost(output)) is not None:
            estimates["no_credit"] = measure.allowance - forecast
        removed = min(least_fall.value, estimates["reversal"].value)
        reduction = removed / most.value if least.value > 0 else None
        return Conditions(estimates, output, reduction, by_chance.value, probabilities)

    def _linear_gaps(self, output: Output) -> Iterator[tuple[Estimate, Estimate]]:
        """The contested and the candidate's, where groups are estimated."""
        contrast, before, after = self.rows.linear_contrast, self.form.output.selection, output.selection
        if contrast is not None and before is not None and after is not None:
            yield (
                before.gap(contrast) * self.criteria.direction,
                after.gap(contrast) * self.criteria.direction,
            )

    def _by_chance(
        self, cost: Estimate, advantage: Estimate, power: float, probabilities: Floats
    ) -> Estimate:
        """(cost / advantage) ** power, held within [0, 1].

        That has a corner at no cost, so the error follows its chord up to the ratio's upper bound.
        """
        if advantage.value <= 0:
            return Estimate(0.0)
        ratio = cost.over(advantage)
        reach = max(Z * self.rows.sampling.error(ratio, probabilities), ROUNDING)
        share, most = np.clip([ratio.value, ratio.value + reach], 0, 1) ** power
        return Estimate(float(share)) + ratio.centered() * float((most - share) / reach)

    def checks(self, conditions: Conditions, level: float = LEVEL) -> tuple[Check, ...]:
        """The confirming test: one-sided tests at this level, all required."""
        checks, critical = [], self.rows.sampling.critical(level)
        for name, estimate in conditions.estimates.items():
            error = self.rows.sampling.error(estimate, conditions.probabilities)
            lower = estimate.value - critical * error
            passed = lower > ROUNDING
            p_value = float(ndtr(-estimate.value / error)) if error > ROUNDING else float(not passed)
            checks.append(
                Check(
                    name=name,
                    estimate=estimate.value,
                    error=error,
                    lower=lower,
                    p_value=p_value,
                    passed=passed,
                )
            )
        return tuple(checks)

    def passes(self, conditions: Conditions, level: float = LEVEL) -> bool:
        reduction = conditions.reduction
        worthwhile = reduction is not None and reduction >= self.criteria.settings.least_reduction
        met = all(check.passed for check in self.checks(conditions, level))
        return worthwhile and met and not conditions.is_lottery

    def is_clear(self, estimate: Estimate, probabilities: Floats | None = None) -> bool:
        """Whether it is above zero by z standard errors."""
        return estimate.value - Z * self.rows.sampling.error(estimate, probabilities) > ROUNDING

    def worsens(self, selection: Selection | None, contrast: Contrast) -> bool:
        """Whether this comparison's protected group is behind, and falls significantly further behind."""
        before = self.form.output.selection
        if selection is None or before is None or contrast.is_empty:
            return False
        behind = before.gap(contrast)
        return behind.value > 0 and self.is_clear(selection.gap(contrast) - behind)


def _ends(estimates: Iterable[Estimate]) -> tuple[Estimate, Estimate]:
    ordered = sorted(estimates, key=lambda estimate: estimate.value)
    return ordered[0], ordered[-1]
