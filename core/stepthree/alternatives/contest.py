"""Putting the ladders to the test, and choosing the rung that the finding names."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np

from stepthree.alternatives.climbing import Climb, Entrant, climb, find_ceiling
from stepthree.alternatives.conditions import Conditions, ConfirmingTest
from stepthree.alternatives.offered import Reading, read_as_logits, scrutinize
from stepthree.alternatives.selection import Cutoffs, Field, freeze_cutoffs
from stepthree.alternatives.volumes import narrowness
from stepthree.inference.forms.form import Form
from stepthree.inference.measures import UnfavorableRate, declared_measure
from stepthree.inference.part import Part
from stepthree.records.alternatives import Ceiling, Scrutiny
from stepthree.records.arrays import Floats
from stepthree.records.models import Candidate
from stepthree.records.wording import quoted

_FOR_SENSE = 0.1
"""Keeping every input's direction is worth about this share of a reduction."""


@dataclass(frozen=True)
class Tested:
    """The best rung of one ladder that passed, or else its first."""

    climb: Climb
    candidate: Candidate | None
    """None for a score that was made elsewhere."""
    description: str
    scorer: Callable[[Part], Floats]
    assumes_odds: bool
    """Whether the test is the one under the declared odds of the unseen outcomes."""
    scrutiny: Scrutiny | None = None

    @property
    def name(self) -> str:
        return f"{self.climb.entrant.name}/{self.climb.best}"

    @property
    def confirming(self) -> ConfirmingTest:
        return self.climb.confirming

    @cached_property
    def logits(self) -> Floats:
        return self.climb.entrant.logits(self.climb.best)

    @cached_property
    def conditions(self) -> Conditions:
        return self.confirming.conditions(self.logits)

    @property
    def level(self) -> float:
        return self.climb.passed.get(self.climb.best, self.climb.level)

    @property
    def is_suspect(self) -> bool:
        return self.scrutiny is not None and (self.scrutiny.saw_outcomes or self.scrutiny.reads_group)

    @property
    def passed(self) -> bool:
        return self.climb.is_confirmed and not self.is_suspect


class Contest:
    """With unseen outcomes the worst case is tried first, and then, failing that, the declared odds."""

    def __init__(self, field: Field, form: Form) -> None:
        self.field, self._form, self._search = field, form, field.search
        offered = 0 if form.rows.offered is None else form.rows.offered.shape[1]
        self._readings = {f"offered-{n + 1}": read_as_logits(self._search, n) for n in range(offered)}
        self._entrants = list(self._enter(form.rows))
        self.results = self._test(ConfirmingTest(declared_measure(form)), assumes_odds=False)
        odds, self._is_unseen = (
            form.criteria.settings.unseen_odds,
            form.criteria.performance == "unfavorable_rate",
        )
        if self._is_unseen and odds is not None and not any(each.passed for each in self.results):
            self.results = self._test(ConfirmingTest(UnfavorableRate(form, odds)), assumes_odds=True)

    @cached_property
    def named(self) -> Tested | None:
        """The largest reduction that passed, with a preference for one that is broad and makes sense."""
        rows, direction = self._form.rows, self._form.criteria.direction

        def worth(tested: Tested) -> float:
            sense = _FOR_SENSE * (tested.climb.entrant.restriction is not None)
            size = float(np.log(max(tested.conditions.reduction or 0, 1e-9)))
            return size + sense - narrowness(rows, tested.logits, direction)

        def nearness(tested: Tested) -> tuple[bool, bool, bool, float]:
            own = tested.climb
            return tested.is_suspect, bool(own.passed), own.was_tested, own.reductions.get(own.best, 0)

        if passed := [each for each in self.results if each.passed]:
            return max(passed, key=worth)
        return max(self.results, key=nearness, default=None)

    def ceiling(self) -> Ceiling | None:
        """Unseen outcomes are taken at their most hopeful: like those of the nearest selected.

        Estimated groups bound a reduction from below only.
        """
        if self._readings or self._form.rows.linear_contrast is not None:
            return None
        measure = UnfavorableRate(self._form, 1) if self._is_unseen else declared_measure(self._form)
        ceiling = find_ceiling(self._entrants, ConfirmingTest(measure))
        for tested in self.results:
            if ceiling and tested.passed and (own := tested.conditions.reduction or 0) > ceiling.reduction:
                ceiling = Ceiling(reduction=own, family=tested.climb.entrant.family)
        return ceiling

    def cutoffs(self, tested: Tested) -> Cutoffs:
        return freeze_cutoffs(self._search, tested.scorer(self._search.seen))

    def _enter(self, rows: Part) -> Iterator[Entrant]:
        for name, reading in self._readings.items():
            yield Entrant(name, "offered", partial(_only_rung, reading, rows), height=1)
        for name, ladder in self.field.ladders.items():
            fixed = ("entry", "bold", "restriction", "is_open", "chance", "merit", "is_second_best")
            scorer = ladder.scorer(rows.features, rows.score)
            yield Entrant(
                name,
                ladder.steps[0].family,
                scorer,
                ladder.height,
                **{key: getattr(ladder, key) for key in fixed},
            )

    def _test(self, confirming: ConfirmingTest, assumes_odds: bool) -> list[Tested]:
        results = []
        for each in climb(self._entrants, confirming) if self._entrants else ():
            if reading := self._readings.get(each.entrant.name):
                column = self._form.criteria.settings.roles.candidate_score[reading.place]
                (shortlist,) = self.field.candidates.shortlists.values()
                scrutiny = scrutinize(reading, column, shortlist.imitations[reading.place], self._form.rows)
                description = f"The scores in the column {quoted(column)}, which were made elsewhere."
                results.append(Tested(each, None, description, reading.logits, assumes_odds, scrutiny))
            else:
                model = self.field.ladders[each.entrant.name].rung(each.best)
                results.append(Tested(each, model, model.description, partial(_apply, model), assumes_odds))
        return results


def _only_rung(reading: Reading, rows: Part, _: int) -> Floats:
    return reading.logits(rows)


def _apply(model: Candidate, rows: Part) -> Floats:
    return model.logits(rows.features, rows.score)
