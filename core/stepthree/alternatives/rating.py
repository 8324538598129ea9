"""Judging a ladder without the test rows: where it starts, where it ends, and what it is worth."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise

import numpy as np

from stepthree.alternatives.choice import Prospect, Search
from stepthree.alternatives.volumes import narrowness
from stepthree.records.alternatives import Try
from stepthree.records.ladders import Ladder

STRENGTHS = (0.0, 0.12, 0.24, *(round(1.08**power, 3) for power in range(-14, 17)), 4.3, 5.5, 7.0, 9.0, 12.0)
"""As multiples of a teacher's most promising strength."""
_WEAKEST = 0.8
"""The share of the least reduction under which a first rung is of no use."""
_LOOKS = 12
_PAST_CLOSING = 1.25
"""The rows that are judged measure a reduction roughly, so a ladder goes on until they show this much."""


@dataclass(frozen=True)
class Rated:
    ladder: Ladder
    record: Try

    @property
    def worth(self) -> tuple[bool, float]:
        return not self.ladder.is_second_best, self.ladder.merit


def rate(search: Search, ladder: Ladder) -> Rated | None:
    """None if no rung may be tested. A ladder ends under the first rung that worsens a declared group."""
    rows, height = search.judged, ladder.height
    logits, stride = ladder.scorer(rows.features, rows.score), max(round(height / _LOOKS), 1)
    looked: dict[int, Prospect] = {}
    for place in range(0, height, stride):
        prospect = search.prospect(logits(place))
        if prospect.is_barred and looked:
            height = max(looked) + 1
            break
        if not prospect.is_barred:
            looked[place] = prospect
        if prospect.reduction > _PAST_CLOSING and place >= stride:
            height = place + 1
            break
    if not looked:
        return None
    safest = max(looked, key=lambda place: looked[place].safety)
    # A rung that is too weak to report costs nothing if it passes, and leaves room for a wrong forecast.
    least = _WEAKEST * search.criteria.settings.least_reduction
    for place in (safest - 2, safest - 1, safest + 1):
        if 0 <= place < height and place not in looked:
            looked[place] = search.prospect(logits(place))
    useful = [
        place for place, prospect in looked.items() if prospect.reduction >= least and place <= safest + 1
    ]
    entry = max([safest, *useful], key=lambda place: (*looked[place].safety[:2], looked[place].sureness))
    if search.criteria.performance == "unfavorable_rate":
        # The test would let a rung suit the declared odds by selecting people who plainly exceed them.
        height = min([height, *(place for place in looked if place > entry and looked[place].room < 0)])
    best = max((place for place in looked if place < height), key=lambda place: looked[place].worth)
    last = max([entry, *(place for place, each in looked.items() if each.room >= 0 and each.reduction < 1)])
    cut = {"strengths": ladder.strengths[:height]} if ladder.strengths else {"steps": ladder.steps[:height]}
    figures = {
        "entry": entry,
        "bold": min((entry + 3 * last + 3) // 4, height - 1),
        "chance": looked[safest].chance,
        "merit": looked[best].merit - narrowness(rows, logits(best), search.criteria.direction),
        "is_second_best": looked[safest].is_second_best,
    }
    candidate = ladder.rung(best)
    record = Try(
        family=candidate.family,
        restriction=ladder.restriction,
        description=candidate.description,
        rungs=height,
        reach=reach([looked[place] for place in sorted(looked)], ladder.is_open),
    )
    return Rated(ladder.model_copy(update=cut | figures), record)


def reach(prospects: Sequence[Prospect], between: bool = True) -> float:
    """The largest reduction within the margin, at these rising strengths or between two of them."""
    allowed = [prospect for prospect in prospects if not prospect.is_barred]
    reductions = [prospect.reduction for prospect in allowed if prospect.room >= 0]
    for weak, strong in pairwise(allowed if between else ()):
        if weak.room >= 0 > strong.room:
            share = weak.room / (weak.room - strong.room)
            reductions.append(weak.reduction + share * (strong.reduction - weak.reduction))
    return float(np.clip(max(reductions, default=0), 0, 1))
