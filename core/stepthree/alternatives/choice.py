"""Choosing the one candidate to test, from validation rows alone."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from stepthree.alternatives.conditions import Conditions, ConfirmingTest
from stepthree.inference.contest import Contest, Criteria
from stepthree.inference.estimate import Estimate, Z
from stepthree.inference.part import Part
from stepthree.records.arrays import Floats

_CAUTION = 3.0
"""A candidate is worth its reduction times its chance of passing raised to this power.

At 1 the confirmed reduction would be largest on average, but a case has only the one test.
"""
_SURPRISE = 2.0
"""Standard errors by which validation rows must beat the contested model's own forecast to be believed."""


@dataclass(frozen=True)
class Search:
    """All that the search may know. Of the test rows that is their number, and nothing else."""

    training: Part
    validation: Part
    criteria: Criteria
    test_rows: int
    feature_of: tuple[str, ...]
    """The feature behind each encoded input."""

    @cached_property
    def seen(self) -> Part:
        return self.training + self.validation

    @cached_property
    def confirming(self) -> ConfirmingTest:
        return ConfirmingTest(Contest(self.validation, self.criteria, testing=False))

    def merit(self, logits: Floats) -> float:
        """How much a model with these log odds on the validation rows is worth testing; −∞ if it may not be.

        It is a logarithm, so that hopeless candidates still rank by how near they come.
        """
        confirming = self.confirming
        if np.ptp(logits) == 0:
            return -np.inf
        conditions = confirming.conditions(logits)
        others = self.validation.others
        if any(
            confirming.worsens(conditions.selection, others[:, place]) for place in self.criteria.declared
        ):
            return -np.inf
        # The reduction is a condition on the estimate alone, so it needs no room for a confidence bound.
        gap, kept = confirming.contested_gap, 1 - conditions.chance_reduction
        worthwhile = conditions.disparity + gap * (1 - self.criteria.least_reduction - kept)
        forecasts = [
            self._forecast(conditions.performance, conditions, Z, modelled=True),
            min(
                self._forecast(conditions.disparity, conditions, Z), self._forecast(worthwhile, conditions, 0)
            ),
            self._forecast(conditions.reversal, conditions, Z),
        ]
        chance = sum(np.log(ndtr(max(z, -30))) + min(z + 30, 0) for z in forecasts)
        return float(_CAUTION * chance + np.log(max(conditions.reduction or 0, 1e-3)))

    def _forecast(
        self, estimate: Estimate, conditions: Conditions, bar: float, modelled: bool = False
    ) -> float:
        """The normal score of the chance that `estimate` will be `bar` standard errors above zero."""
        rows, probabilities = self.validation, self.confirming.contest.probabilities
        here = (
            rows.sampling.error(
                Estimate(0, estimate.influence, estimate.outcome_effect), conditions.probabilities
            )
            ** 2
        )
        there = here * len(rows) / self.test_rows
        value = estimate.value
        if modelled and probabilities is not None:
            # The contested model's own probabilities foretell the cost with far less noise than these few
            # outcomes measure it. The outcomes overrule them only so far as they clearly disagree.
            surprise = float(np.mean(estimate.outcome_effect * (rows.outcome - probabilities)))
            noise = float(
                np.mean(np.square(estimate.outcome_effect) * probabilities * (1 - probabilities))
            ) / len(rows)
            doubt = (_SURPRISE if surprise > 0 else 1) ** 2 * noise
            trust = max(1 - doubt / surprise**2, 0) if surprise else 0
            value -= (1 - trust) * surprise
            here = max(here - (1 - trust) * noise, 0.05 * here)
        return float(
            (value - bar * np.sqrt(there + estimate.outside_error**2)) / np.sqrt(here + there + 1e-18)
        )
