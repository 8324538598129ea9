"""The conditions that an alternative must meet, measured on one set of rows."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, ndtr

from stepthree.inference import measures
from stepthree.inference.contest import Contest
from stepthree.inference.estimate import Estimate, Z
from stepthree.inference.measures import Selection
from stepthree.records.alternatives import Check
from stepthree.records.arrays import PROTECTED, REFERENCE, Floats, Ints


@dataclass(frozen=True)
class Conditions:
    """One candidate against the contested model. Each estimate has to be above zero."""

    performance: Estimate
    disparity: Estimate
    reversal: Estimate
    cost: Estimate
    """The contested model's performance less the candidate's."""
    reduction: float | None
    chance_reduction: float
    selection: Selection | None
    """At matched volume; None where the contested decisions are unknown."""
    probabilities: Floats
    """The probabilities behind the implied variances."""


class ConfirmingTest:
    """Holds candidates to the contested model on the contest's rows."""

    def __init__(self, contest: Contest) -> None:
        self.contest, self._rows, self._criteria = contest, contest.rows, contest.criteria
        self._allowed = contest.least_allowed(self._criteria.performance)
        self._contested, chance = contest.standard(self._criteria.performance)
        self.advantage = self._contested - chance

    @cached_property
    def contested_gap(self) -> Estimate:
        """The decision gap, signed as fixed beforehand, where decisions are known, else the score gap."""
        if self.contest.selection is not None:
            return self.contest.selection.gap(self._rows.group) * self._criteria.direction
        if self.contest.score_gap is None:
            raise ValueError("Nothing is known of the contested model's gap.")
        return self.contest.score_gap

    @cached_property
    def _accuracies(self) -> tuple[Estimate, Estimate]:
        return self.contest.standard("accuracy")

    def conditions(self, logits: Floats) -> Conditions:
        rows, contest = self._rows, self.contest
        selection = None if rows.selected is None else measures.match_volume(logits, rows.selected)
        accuracy = None if selection is None else selection.accuracy(rows.outcome)
        if self._criteria.performance == "accuracy" and accuracy is not None:
            performance = accuracy
        elif self._criteria.performance == "auc":
            performance = measures.auc(logits, rows.outcome)
        else:
            performance = measures.loss(logits, rows.outcome) * -1
        cost = self._contested - performance

        probabilities = expit(logits) if contest.probabilities is None else contest.probabilities
        if selection is not None and accuracy is not None:
            gap = selection.gap(rows.group) * self._criteria.direction
            # Reassigning a share of the rows at random gives up that share of both advantage and gap.
            contested, lottery = self._accuracies
            by_chance = self._by_chance(contested - accuracy, contested - lottery, 1, probabilities)
        else:
            gap = measures.score_gap(expit(logits), rows.group) * self._criteria.direction
            # To second order, the cost of shrinking scores grows with the square of the share removed.
            by_chance = self._by_chance(cost, self.advantage, 0.5, probabilities)
        theirs = self.contested_gap
        return Conditions(
            performance=performance - self._allowed,
            disparity=theirs * (1 - by_chance.value) - by_chance.centered() * theirs.value - gap,
            reversal=theirs + gap,
            cost=cost,
            reduction=1 - abs(gap.value) / theirs.value if theirs.value > 0 else None,
            chance_reduction=by_chance.value,
            selection=selection,
            probabilities=probabilities,
        )

    def _by_chance(
        self, cost: Estimate, advantage: Estimate, power: float, probabilities: Floats
    ) -> Estimate:
        """(cost / advantage) ** power, held within [0, 1].

        That has a corner at no cost, so the error follows its chord up to the ratio's upper bound.
        """
        if advantage.value <= 0:
            return Estimate(0.0)
        ratio = cost.value / advantage.value
        noise = (cost - advantage * ratio) * (1 / advantage.value)
        reach = max(Z * self._rows.sampling.error(noise, probabilities), 1e-12)
        share, most = np.clip([ratio, ratio + reach], 0, 1) ** power
        return Estimate(float(share)) + noise.centered() * float((most - share) / reach)

    def checks(self, conditions: Conditions) -> tuple[Check, ...]:
        """The confirming test: three one-sided tests at 2.5%, all required."""
        checks = []
        for name in ("performance", "disparity", "reversal"):
            estimate: Estimate = getattr(conditions, name)
            error = self._rows.sampling.error(estimate, conditions.probabilities)
            lower = estimate.value - Z * error
            # Rounding error is no evidence: a candidate that changes nothing must not pass on it.
            passed = lower > 1e-12
            p_value = float(ndtr(-estimate.value / error)) if error > 1e-12 else float(not passed)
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

    def passes(self, conditions: Conditions, checks: tuple[Check, ...]) -> bool:
        worthwhile = (
            conditions.reduction is not None and conditions.reduction >= self._criteria.least_reduction
        )
        return worthwhile and all(check.passed for check in checks)

    def worsens(self, selection: Selection | None, group: Ints) -> bool:
        """Whether this comparison's protected group is behind, and falls significantly further behind."""
        before = self.contest.selection
        if selection is None or before is None or not np.isin([PROTECTED, REFERENCE], group).all():
            return False
        behind = before.gap(group)
        change = selection.gap(group) - behind
        return behind.value > 0 and change.value > Z * self._rows.sampling.error(change) + 1e-12
