"""Candidates that are placed just outside one condition, by the truth, and put to a trial's own test rows.

They are made from the trial's ladders, so they carry whatever luck or hindsight its search picked up.
"""

from bisect import bisect_left
from collections.abc import Callable
from dataclasses import replace
from functools import cache
from itertools import pairwise

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from benchmarks.validity.truth import Judged, Truth
from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.analysis.prepared import Prepared
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import UnfavorableRate, declared_measure
from stepthree.records.arrays import Floats
from stepthree.records.ladders import Ladder

_NOISE = 0.15
"""In log odds. Without it, the candidate that reduces nothing would be the contested model itself."""


class Edges:
    """`fresh` is the encoded features and the contested score of the rows that `truth` knows."""

    def __init__(self, prepared: Prepared, truth: Truth, fresh: tuple[Floats, Floats | None]) -> None:
        self._criteria, self._test = prepared.search.criteria, prepared.parts["test"]
        self._truth, self._fresh = truth, fresh

    def performance(self, ladder: Ladder, odds_hold: Callable[[Floats], bool]) -> bool | None:
        """The first rung over the declared margin, or else the last, with its true cost as the margin."""
        settings, logits = self._criteria.settings, ladder.scorer(*self._fresh)
        judged = cache(lambda rung: self._judge(logits(rung)))
        rungs = range(ladder.entry, ladder.height - 1)
        rung = ladder.entry + bisect_left(
            rungs, True, key=lambda rung: not judged(rung).within(settings.margin, settings.margin_points)
        )
        if not 0 <= judged(rung).cost < 1 or not odds_hold(expit(logits(rung))):
            return None
        edge = {"margin": judged(rung).cost}
        if self._criteria.performance == "unfavorable_rate" or settings.margin_points is not None:
            edge = {"margin_points": judged(rung).cost_points}
        tested = ladder.scorer(self._test.features, self._test.score)(rung)
        return self._passes(tested, ("performance", "no_credit"), edge)

    def disparity(self, ladder: Ladder) -> bool | None:
        """A strength at which the gap falls by just what chance buys."""
        return self._at_root(ladder, "disparity", lambda judged: judged.beyond_chance, (1, 0, -1, -4, -16))

    def reversal(self, ladder: Ladder) -> bool | None:
        """A strength at which the gap is just as large the other way."""
        return self._at_root(ladder, "reversal", lambda judged: 1 + judged.kept, (0, 1, 4, 16, 64))

    def _at_root(
        self, ladder: Ladder, check: str, room: Callable[[Judged], float], strengths: tuple[float, ...]
    ) -> bool | None:
        """None if the true room does not change its sign between any two of these strengths."""
        random = np.random.default_rng(len(self._test))

        def path(features: Floats, score: Floats | None) -> Callable[[float], Floats]:
            first, base = ladder.steps[0], ladder.steps[0].base(score)
            weak, strong = (step.output(features, base) for step in ladder.steps)
            noise = random.normal(0, _NOISE, len(features))
            return lambda share: first.combine(weak + share * (strong - weak), score, base) + noise

        fresh = path(*self._fresh)
        true_room = cache(lambda share: room(self._judge(fresh(share))))
        for first, second in pairwise(strengths):
            if np.isfinite(true_room(first)) and true_room(first) * true_room(second) < 0:
                share = brentq(true_room, first, second, xtol=2e-3 * abs(second - first))
                return self._passes(path(self._test.features, self._test.score)(share), (check,), {})
        return None

    def _judge(self, logits: Floats) -> Judged:
        return self._truth.judge(self._criteria.performance, expit(logits))

    def _passes(self, logits: Floats, names: tuple[str, ...], changes: dict[str, float]) -> bool:
        """Whether these conditions are met, each at the whole 2.5%, whatever the others say."""
        criteria = replace(self._criteria, settings=self._criteria.settings.model_copy(update=changes))
        form = contested_on(self._test, criteria, testing=True)
        is_unseen = criteria.performance == "unfavorable_rate"
        test = ConfirmingTest(
            UnfavorableRate(form, criteria.settings.unseen_odds) if is_unseen else declared_measure(form)
        )
        return all(check.passed for check in test.checks(test.conditions(logits)) if check.name in names)
