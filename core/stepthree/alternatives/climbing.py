"""The confirming test of all ladders, with one chance of error for them all.

The rung that is likeliest to pass is tested first. Only if it passes is its level divided among the ladders,
and each is climbed until a rung fails. That is a graph of Bretz, Maurer, Brannath and Posch (2009): a false
pass needs the first false rung on some path to pass at that path's share. A small part of the level is kept
for a climb of its own from a bolder rung, in case the forecast was too timid.
"""

from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace

import numpy as np

from stepthree.alternatives.conditions import Conditions, ConfirmingTest
from stepthree.inference.estimate import Estimate
from stepthree.inference.measures import Loss
from stepthree.records.alternatives import Ceiling, Family, Restriction
from stepthree.records.arrays import Floats
from stepthree.records.thresholds import LEVEL

_LEAD = 3
"""The most promising ladder gets this many times the share that its chance would give it."""
_LEAST_CHANCE = 0.05
_FOR_BOLDNESS = 0.12


@dataclass(frozen=True)
class Entrant:
    """A ladder on the test rows, with all that was fixed for it beforehand."""

    name: str
    family: Family
    logits: Callable[[int], Floats]
    height: int
    entry: int = 0
    bold: int = 0
    restriction: Restriction | None = None
    is_open: bool = False
    chance: float = 0.0
    merit: float = 0.0
    is_second_best: bool = False


@dataclass
class Climb:
    entrant: Entrant
    confirming: ConfirmingTest
    level: float = LEVEL
    """That of the rung to be tested next."""
    passed: dict[int, float] = field(default_factory=dict)
    """The rungs that met every condition, each with the level of its test."""
    was_tested: bool = False
    reductions: dict[int, float] = field(default_factory=dict)
    """What each rung counts for. One that is a lottery counts for less than nothing."""

    def conditions(self, rung: int) -> Conditions:
        conditions = self.confirming.conditions(self.entrant.logits(rung))
        self.reductions[rung] = -np.inf if conditions.is_lottery else conditions.reduction or 0
        return conditions

    def step(self) -> bool:
        """Test the next rung, and say whether it passed."""
        rung, self.was_tested = max(self.passed, default=self.entrant.entry - 1) + 1, True
        if rung >= self.entrant.height:
            return False
        if met := all(check.passed for check in self.confirming.checks(self.conditions(rung), self.level)):
            self.passed[rung] = self.level
        return met

    def ascend(self, level: float) -> None:
        self.level = level
        while self.step():
            pass

    @property
    def best(self) -> int:
        """Of the rungs that passed, the one with the smallest gap; or else the first."""
        return max(self.passed, key=self.reductions.__getitem__, default=self.entrant.entry)

    @property
    def is_confirmed(self) -> bool:
        least = self.confirming.criteria.settings.least_reduction
        return bool(self.passed) and self.reductions[self.best] >= least


def climb(entrants: Sequence[Entrant], confirming: ConfirmingTest) -> list[Climb]:
    climbs = [Climb(entrant, confirming) for entrant in entrants]
    if all(entrant.family == "offered" for entrant in entrants):
        # Their maker may have seen any rows, so no rows can say which to try first.
        for each in climbs:
            each.ascend(LEVEL / len(climbs))
        return climbs
    free = [each for each in climbs if each.entrant.restriction != "plain"] or climbs
    first = max(free, key=lambda each: (not each.entrant.is_second_best, each.entrant.chance))
    lead = max(free, key=lambda each: (not each.entrant.is_second_best, each.entrant.merit))
    kept = LEVEL * _FOR_BOLDNESS * (lead.entrant.bold > lead.entrant.entry)
    first.level = LEVEL - kept
    if first.step():
        shares = np.array(
            [
                (np.exp(each.entrant.chance) + _LEAST_CHANCE) * (_LEAD if each is lead else 1)
                for each in climbs
            ]
        )
        for each, share in zip(climbs, shares / shares.sum(), strict=True):
            each.ascend((LEVEL - kept) * float(share))
    if kept:
        bold = Climb(replace(lead.entrant, entry=lead.entrant.bold), confirming, reductions=lead.reductions)
        bold.ascend(kept)
        lead.passed, lead.was_tested = bold.passed | lead.passed, lead.was_tested or bool(bold.passed)
    return climbs


def find_ceiling(entrants: Sequence[Entrant], confirming: ConfirmingTest) -> Ceiling | None:
    """None where the test rows show no gap to take a share of.

    The truly best rung is one fixed model, so the number of rungs needs no allowance: it is wrongly ruled out
    in 2.5% of samples, and its reduction is over its bound in 2.5%.
    """
    if not entrants or not confirming.is_clear(confirming.contested_gap):
        return None
    bounds = [(_most(entrant, confirming), entrant.family) for entrant in entrants]
    most, family = max(bounds, key=lambda bound: bound[0])
    return Ceiling(reduction=min(most, 1), family=family if most > 0 else None)


def _most(entrant: Entrant, confirming: ConfirmingTest) -> float:
    sampling, bounds = confirming.rows.sampling, dict[int, float]()
    # These charges are cautious for a finding, and would be rash for an upper bound.
    measure = confirming.measure
    charged = measure.level_charge + confirming.form.base_rate_charge if isinstance(measure, Loss) else 0.0

    def may_be_within(rung: int) -> bool:
        conditions = confirming.conditions(entrant.logits(rung))
        kept = confirming.gap(conditions.output).over(confirming.contested_gap)
        bounds[rung] = max(1 - kept.value + sampling.critical(LEVEL) * sampling.error(kept), 0)
        room = conditions.estimates["performance"] + Estimate(charged)
        return not confirming.is_clear(room * -1, conditions.probabilities)

    top = entrant.height - 1
    if entrant.family == "reduced":
        return max((bounds[rung] for rung in range(top + 1) if may_be_within(rung)), default=0.0)
    # Cost and reduction both rise with strength, so the last rung that may be within the margin decides.
    last = next((rung for rung in sorted({0, *range(top, 0, -3)}, reverse=True) if may_be_within(rung)), None)
    if last is None:
        return 0.0
    while last < top and may_be_within(last + 1):
        last += 1
    return 1.0 if last == top and entrant.is_open else max(bounds[last], bounds[min(last + 1, top)])
