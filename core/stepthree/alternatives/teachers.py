"""Teachers: scores that trade performance for a smaller gap, built from estimates of outcome and group.

A teacher estimates group membership outright, so it only ever guides the search. What is tested and
exhibited is one ordinary model, fitted afresh to a teacher's scores.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from stepthree.alternatives.choice import Search
from stepthree.inference.scoring import log_odds
from stepthree.inference.tilt import tilt
from stepthree.inference.volume import match_volume
from stepthree.records.arrays import Floats


@dataclass(frozen=True)
class Teacher:
    aim: str
    logits: Callable[[float], Floats]
    """Log odds for every row that the search has seen, at a strength of about that many log odds."""


def teachers(search: Search, logits: Floats, weights: Floats) -> list[Teacher]:
    """The tilt, which is best for the score gap, and where decisions are known one that aims at them."""
    weights = weights / max(float(weights.std()), 1e-6)
    scores = expit(logits)
    found = [Teacher("the score gap", lambda strength: log_odds(tilt(scores, strength * weights)))]
    if search.seen.selected is None:
        return found
    selection = match_volume(logits, search.seen.selected)
    cutoff = float(np.median(logits[selection.boundary]))
    # Centered among the rows at the boundary, so that about as many cross it upward as downward.
    lift = selection.at_boundary(weights) - weights

    def for_decisions(strength: float) -> Floats:
        # Ranking by P(favorable) − λ·weight gives up the least accuracy for any fall in the decision gap.
        bar = expit(cutoff)
        moved = np.clip(bar - strength * bar * (1 - bar) * lift, bar / 20, 1 - (1 - bar) / 20)
        return logits + cutoff - log_odds(moved)

    def near_cutoff(strength: float) -> Floats:
        # Loss and AUC pay for every score that moves, so only rows that can cross the cutoff are moved.
        shift = strength * np.sign(lift) * np.sqrt(np.abs(lift))
        moved: Floats = logits + shift * np.exp(
            -(((logits - cutoff + shift / 2) / (np.abs(shift) + 1e-9)) ** 2)
        )
        return moved

    # A model does not read the pool, so it cannot know which cutoff a row is near.
    has_one_cutoff = search.criteria.performance in ("loss", "auc") and search.seen.pool is None
    aimed = Teacher("the decision gap", near_cutoff if has_one_cutoff else for_decisions)
    return [aimed] if search.criteria.performance == "unfavorable_rate" else [*found, aimed]


def sparing_teachers(search: Search, logits: Floats, contested: Floats, weights: Floats) -> list[Teacher]:
    """For a correction. Every change adds to the test's error, so these change less for the outcome's sake.

    With unseen outcomes and no odds declared, the last changes only the decisions that narrow the gap most,
    however far from the cutoff: the worst case assumes nothing of the newly selected.
    """
    criteria, selected, found = search.criteria, search.seen.selected, []
    if not np.array_equal(logits, contested):
        found.append(teachers(search, (logits + 2 * contested) / 3, weights)[-1])
    if (
        criteria.performance == "unfavorable_rate"
        and criteria.settings.unseen_odds is None
        and selected is not None
    ):
        kept, lift = (
            contested / 4 + selected - 0.5,
            (weights.mean() - weights) / max(float(weights.std()), 1e-6),
        )
        found.append(Teacher("the decision gap", lambda strength: kept + strength * lift))
    return found
