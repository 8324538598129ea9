"""Choosing the one candidate to test, from validation rows alone."""

from dataclasses import dataclass, replace
from functools import cached_property

import numpy as np
from scipy.special import ndtr

from stepthree.alternatives.conditions import Conditions, ConfirmingTest
from stepthree.inference.criteria import Criteria
from stepthree.inference.estimate import Estimate, Z
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import UnfavorableRate, declared_measure
from stepthree.inference.part import Part
from stepthree.inference.sampling import Sampling
from stepthree.records.arrays import Floats
from stepthree.records.encoder import Encoder

_CAUTION, _MORE_CAUTION = 3.0, 8.0
"""A candidate is worth its reduction times its chance of passing raised to this power.

At 1 the confirmed reduction would be largest on average, but a case has only the one test. The second
applies where rows are not independent, since the validation rows then foretell the test less well.
"""
_SURPRISE = 2.0
"""Standard errors by which validation rows must beat the contested model's own forecast to be believed."""
_BLOCKED = 1.7
"""About how many times larger the test's variance is where it allows for blocks."""
_HOPEFUL = -6.0
"""The merit of about a one in four chance at a tenth of the gap."""


@dataclass(frozen=True)
class Search:
    """All that the search may know. Of the test rows that is their number, and nothing else."""

    training: Part
    validation: Part
    criteria: Criteria
    test_rows: int
    encoder: Encoder

    @cached_property
    def feature_of(self) -> tuple[str, ...]:
        return self.encoder.feature_of

    @cached_property
    def seen(self) -> Part:
        return self.training + self.validation

    @cached_property
    def _aims(self) -> list[ConfirmingTest]:
        """The tests to aim at, the most wanted first.

        With unseen outcomes and no odds declared that is the worst case. Failing any hope of it, the best
        candidate is the one for unseen rows like the nearest selected, whose break-even says the most.
        """
        form = contested_on(self.validation, self.criteria, testing=False)
        if self.criteria.performance != "unfavorable_rate":
            return [ConfirmingTest(declared_measure(form))]
        declared = self.criteria.settings.unseen_odds
        return [
            ConfirmingTest(UnfavorableRate(form, odds)) for odds in ([declared] if declared else [None, 1])
        ]

    def merit(self, logits: Floats) -> float:
        """How much a model with these log odds on the validation rows is worth testing; −∞ if it may not be.

        It is a logarithm, so that hopeless candidates still rank by how near they come.
        """
        if np.ptp(logits) == 0:
            return -np.inf
        first, *others = self._aims
        merit = self._merit(first, logits)
        if not others:
            return merit
        return merit - _HOPEFUL if merit > _HOPEFUL else self._merit(others[0], logits)

    def _merit(self, confirming: ConfirmingTest, logits: Floats) -> float:
        conditions, contrasts = confirming.conditions(logits), self.validation.other_contrasts
        if any(confirming.worsens(conditions.output.selection, contrasts[n]) for n in self.criteria.declared):
            return -np.inf
        if isinstance(confirming.measure, UnfavorableRate):
            conditions.estimates["performance"] -= Estimate(confirming.measure.depth_cost(conditions.output))
        forecasts = {
            name: self._forecast(confirming, conditions, estimate, Z, modelled=name == "performance")
            for name, estimate in conditions.estimates.items()
        }
        # The reduction is a condition on the estimate alone, so it needs no room for a confidence bound.
        spare = conditions.chance_reduction - self.criteria.settings.least_reduction
        worthwhile = conditions.estimates["disparity"] + confirming.contested_gap * spare
        forecasts["disparity"] = min(
            forecasts["disparity"], self._forecast(confirming, conditions, worthwhile, 0)
        )
        chance = sum(np.log(ndtr(max(z, -30))) + min(z + 30, 0) for z in forecasts.values())
        return float(self._caution * chance + np.log(max(conditions.reduction or 0, 1e-3)))

    def _forecast(
        self,
        confirming: ConfirmingTest,
        conditions: Conditions,
        estimate: Estimate,
        bar: float,
        modelled: bool = False,
    ) -> float:
        """The normal score of the chance that `estimate` will be `bar` standard errors above zero."""
        rows, probabilities = self.validation, confirming.form.probabilities
        here = self._by_person.error(replace(estimate, outside=0.0), conditions.probabilities) ** 2
        there = here * len(rows) / self.test_rows * (1 if rows.blocks is None else _BLOCKED)
        value = estimate.value
        if modelled and probabilities is not None:
            # The contested model's own probabilities foretell the cost with far less noise than these few
            # outcomes measure it. The outcomes overrule them only so far as they clearly disagree.
            effect = estimate.outcome_effect
            surprise = float(np.mean(effect * (rows.outcome - probabilities)))
            noise = float(np.mean(np.square(effect) * probabilities * (1 - probabilities))) / len(rows)
            doubt = (_SURPRISE if surprise > 0 else 1) ** 2 * noise
            trust = max(1 - doubt / surprise**2, 0) if surprise else 0
            value -= (1 - trust) * surprise
            here = max(here - (1 - trust) * noise, 0.05 * here)
        return float(
            (value - bar * np.sqrt(there + estimate.outside_error**2)) / np.sqrt(here + there + 1e-18)
        )

    @cached_property
    def _caution(self) -> float:
        rows = self.validation
        independent = rows.blocks is None and rows.pool is None and rows.sampling.people > 0.9 * len(rows)
        return _CAUTION if independent else _MORE_CAUTION

    @cached_property
    def _by_person(self) -> Sampling:
        """The validation rows hold too few clusters to tell how results vary between them."""
        return Sampling(self.validation.outcome, self.validation.person)
