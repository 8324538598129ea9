"""What the rows that are not tested foretell of a candidate's test."""

from collections.abc import Iterable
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

_CAUTION, _MORE_CAUTION = 2.0, 4.0
"""A candidate is worth its reduction times its chance of passing raised to this power.

The second applies where rows are not independent, and so foretell the test less well.
"""
_SURPRISE = 1.7
"""Standard errors by which outcomes must differ from the contested model's own forecast to be believed."""
_BLOCKED = 1.7
"""About how many times larger the test's variance is where it allows for blocks."""
_HUMILITY = 1.5
"""Forecasts miss by about this many times their errors, since the candidates were made to suit these rows."""
_JUDGED_ROWS = 8_000
_HOPEFUL = np.log(0.25)


@dataclass(frozen=True)
class Prospect:
    """Chance and merit are logarithms, so that hopeless candidates still rank by how near they come."""

    chance: float
    merit: float
    sureness: float
    """Like `chance`, for the conditions without the least reduction."""
    reduction: float
    """Over 1 where the gap turns."""
    room: float
    """What is left of the margin."""
    is_second_best: bool = False
    """Whether it is for the second of the search's aims."""
    is_barred: bool = False
    """Whether it is constant, or puts another declared group further behind."""

    @property
    def worth(self) -> tuple[bool, bool, float]:
        return not self.is_barred, not self.is_second_best, self.merit

    @property
    def safety(self) -> tuple[bool, bool, float]:
        return not self.is_barred, not self.is_second_best, self.chance


_BARRED = Prospect(-1e9, -1e9, -1e9, 0.0, -1.0, is_barred=True)


def beyond_least_reduction(confirming: ConfirmingTest, conditions: Conditions) -> Estimate:
    """That is a condition on the estimate alone, so it has no confidence bound to clear."""
    whole = theirs = confirming.contested_gap
    linear, before = confirming.rows.linear_contrast, confirming.form.output.selection
    if linear is not None and before is not None:
        whole = max(theirs, before.gap(linear) * confirming.criteria.direction, key=lambda gap: gap.value)
    return theirs - confirming.gap(conditions.output) - whole * confirming.criteria.settings.least_reduction


def _log_chance(scores: Iterable[float]) -> float:
    return float(sum(np.log(ndtr(max(z, -30) / _HUMILITY)) + np.clip(z + 30, -1e6, 0) for z in scores))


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
    def judged(self) -> Part:
        """The rows that candidates are judged on: the validation rows, after training rows if they are few.

        A student imitates smooth scores, so training rows flatter its gap little. Their outcomes are unused.
        """
        return self.seen[-max(len(self.validation), _JUDGED_ROWS) :]

    @cached_property
    def _aims(self) -> list[ConfirmingTest]:
        """The tests to aim at, the most wanted first.

        With unseen outcomes and no odds declared that is the worst case. Failing any hope of it, the best
        candidate is the one for unseen rows like the nearest selected, whose break-even says the most.
        """
        form = contested_on(self.judged, self.criteria, testing=False)
        if self.criteria.performance != "unfavorable_rate":
            return [ConfirmingTest(declared_measure(form))]
        declared = self.criteria.settings.unseen_odds
        return [
            ConfirmingTest(UnfavorableRate(form, odds)) for odds in ([declared] if declared else [None, 1])
        ]

    def prospect(self, logits: Floats) -> Prospect:
        """Of a model with these log odds on the rows that are judged."""
        if np.ptp(logits) == 0:
            return _BARRED
        first, *others = self._aims
        prospect = self._prospect(first, logits)
        if not others or prospect.chance > _HOPEFUL:
            return prospect
        return replace(self._prospect(others[0], logits), is_second_best=True)

    def _prospect(self, confirming: ConfirmingTest, logits: Floats) -> Prospect:
        conditions, contrasts = confirming.conditions(logits), self.judged.other_contrasts
        if any(confirming.worsens(conditions.output.selection, contrasts[n]) for n in self.criteria.declared):
            return _BARRED
        if isinstance(confirming.measure, UnfavorableRate):
            conditions.estimates["performance"] -= Estimate(confirming.measure.depth_cost(conditions.output))
        if self.criteria.performance == "loss" and self.judged.score is not None:
            # The test reads the contested score by the five constants that suit the test rows best.
            conditions.estimates["performance"] -= Estimate(2.5 / self.test_rows + 1.25 / len(self.seen))
        forecasts = {
            name: self._forecast(confirming, conditions, estimate, Z, modelled=name == "performance")
            for name, estimate in conditions.estimates.items()
        }
        worthwhile = beyond_least_reduction(confirming, conditions)
        scores = {name: score for name, (_, score) in forecasts.items()}
        sureness = _log_chance(scores.values())
        scores["disparity"] = min(
            scores["disparity"], self._forecast(confirming, conditions, worthwhile, 0)[1]
        )
        chance = _log_chance(scores.values())
        theirs = confirming.contested_gap.value
        return Prospect(
            chance,
            self._caution * chance + float(np.log(max(conditions.reduction or 0, 1e-3))),
            sureness,
            1 - confirming.gap(conditions.output).value / theirs if theirs > 0 else 0.0,
            min(room for name, (room, _) in forecasts.items() if name in ("performance", "no_credit")),
        )

    def _forecast(
        self,
        confirming: ConfirmingTest,
        conditions: Conditions,
        estimate: Estimate,
        bar: float,
        modelled: bool = False,
    ) -> tuple[float, float]:
        """Its likely value, and the normal score of its chance to be `bar` standard errors above zero."""
        rows, probabilities = self.judged, confirming.form.probabilities
        here = self._by_person.error(replace(estimate, outside=0.0), conditions.probabilities) ** 2
        there = here * len(rows) / self.test_rows * (1 if rows.blocks is None else _BLOCKED)
        value, held_out = estimate.value, slice(len(rows) - len(self.validation), None)
        fewer = len(rows) / len(self.validation)
        if modelled and probabilities is None:
            value += float(
                np.average(
                    np.broadcast_to(estimate.influence, len(rows))[held_out], weights=rows.mass[held_out]
                )
            )
            here *= fewer
        elif modelled and probabilities is not None:
            # The contested model's own probabilities foretell the cost with far less noise than these few
            # outcomes measure it. The outcomes overrule them only so far as they clearly disagree.
            effect = estimate.outcome_effect * rows.mass
            surprises = effect * (rows.outcome - probabilities)
            noise = float(np.mean(np.square(effect) * probabilities * (1 - probabilities))) / len(rows)
            surprise = float(surprises[held_out].mean())
            trust = max(1 - _SURPRISE**2 * noise * fewer / surprise**2, 0) if surprise else 0
            value += trust * surprise - float(surprises.mean())
            here = max(here - noise, 0.05 * here) + trust * noise * fewer
        spare = value - bar * np.sqrt(there + estimate.outside_error**2)
        return value, float(spare / np.sqrt(here + there + 1e-18))

    @cached_property
    def _caution(self) -> float:
        rows = self.judged
        independent = rows.blocks is None and rows.pool is None and rows.sampling.people > 0.9 * len(rows)
        return _CAUTION if independent else _MORE_CAUTION

    @cached_property
    def _by_person(self) -> Sampling:
        """The validation rows hold too few clusters to tell how results vary between them."""
        return Sampling(self.judged.outcome, self.judged.person, None, self.judged.weight)
