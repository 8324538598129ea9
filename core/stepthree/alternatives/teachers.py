"""Teachers: scores that trade performance for a smaller gap, built from estimates of outcome and group.

A teacher estimates group membership outright, so it only ever guides the search. What is tested and
exhibited is one ordinary model, fitted afresh to a teacher's scores.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from stepthree.alternatives.choice import Search
from stepthree.inference.scoring import log_odds
from stepthree.inference.tilt import tilt
from stepthree.inference.volume import match_volume
from stepthree.records.arrays import Floats
from stepthree.records.models import Focus

_FOCUS = 0.35
"""The width of a focus, in standard deviations of the contested log odds."""


@dataclass(frozen=True)
class Teacher:
    aim: str
    logits: Callable[[float], Floats]
    """Log odds for every row that the search has seen, at a strength of about that many log odds."""
    focus: Focus | None = None
    """If given, their change from the contested log odds is to count only around the cutoff."""


def teachers(search: Search, logits: Floats, weights: Floats) -> list[Teacher]:
    """The tilt, which is best for the score gap, and where decisions are known one that aims at them."""
    weights = weights / max(float(weights.std()), 1e-6)
    scores = expit(logits)
    found = [Teacher("the score gap", lambda strength: log_odds(tilt(scores, strength * weights)))]
    if search.seen.selected is None:
        return found
    selection = match_volume(logits, search.seen.selected, weight=search.seen.weight)
    cutoff = float(np.median(logits[selection.boundary]))
    # Centered among the rows at the boundary, so that about as many cross it upward as downward.
    lift = selection.at_boundary(weights) - weights

    def for_decisions(strength: float) -> Floats:
        # Ranking by P(favorable) − λ·weight gives up the least accuracy for any fall in the decision gap.
        bar = expit(cutoff)
        moved = np.clip(bar - strength * bar * (1 - bar) * lift, bar / 20, 1 - (1 - bar) / 20)
        return logits + cutoff - log_odds(moved)

    aimed = Teacher("the decision gap", for_decisions)
    return [aimed] if search.criteria.performance == "unfavorable_rate" else [*found, aimed]


def sparing_teachers(search: Search, logits: Floats, contested: Floats, weights: Floats) -> list[Teacher]:
    """For a correction. Every change adds to the test's error, so these change less for the outcome's sake.

    With unseen outcomes and no odds declared, the last changes only the decisions that narrow the gap most,
    however far from the cutoff: the worst case assumes nothing of the newly selected.
    """
    criteria, selected, found = search.criteria, search.seen.selected, list[Teacher]()
    starts = [] if np.array_equal(logits, contested) else [(logits + 2 * contested) / 3, contested]
    found += [teachers(search, start, weights)[-1] for start in starts]
    # Loss and AUC pay for every score that moves. With pools, a model cannot know which cutoff a row is near.
    if criteria.performance in ("loss", "auc") and selected is not None and search.seen.pool is None:
        boundary = match_volume(contested, selected, weight=search.seen.weight).boundary
        focus = Focus(
            center=float(np.median(contested[boundary])), width=_FOCUS * float(contested.std()) + 0.05
        )
        found.append(replace(teachers(search, contested, weights)[-1], focus=focus))
    if (
        criteria.performance == "unfavorable_rate"
        and criteria.settings.unseen_odds is None
        and selected is not None
    ):
        lift = (weights.mean() - weights) / max(float(weights.std()), 1e-6)
        jump = 4 * np.sign(lift) * (np.abs(lift) - 1).clip(min=0)
        found.append(Teacher("the decision gap", lambda strength: contested + strength * jump))
    return found
