"""Teachers: scores that trade performance for a smaller gap, built from estimates of outcome and group.

A teacher estimates group membership outright, so it only ever guides the search. What is tested and
exhibited is one ordinary model, fitted afresh to a teacher's scores.
"""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from stepthree.alternatives import boosting
from stepthree.alternatives.choice import Search
from stepthree.alternatives.linear import fit_linear, linear_logits
from stepthree.inference import measures
from stepthree.inference.tilt import tilt
from stepthree.records.arrays import OTHER, PROTECTED, REFERENCE, Flags, Floats, Ints


@dataclass(frozen=True)
class Teacher:
    aim: str
    logits: Callable[[float], Floats]
    """Log odds for every row that the search has seen, at a strength of about that many log odds."""


def estimate_logits(
    inputs: Floats, labels: Ints, training: Flags, validation: Flags, offset: Floats | None
) -> Floats:
    """The blend of boosted trees and a linear model, on top of `offset`, that suits the validation rows."""
    start = np.zeros(len(inputs)) if offset is None else offset
    booster = boosting.learn(
        (inputs[training], inputs[validation]),
        (labels[training], labels[validation]),
        None if offset is None else (offset[training], offset[validation]),
    )
    trees = boosting.predict(booster, inputs)
    line = linear_logits(fit_linear(inputs[training], labels[training], offset=start[training]), inputs)
    # On top of an offset, doing nothing comes first, and wins unless a blend gains more than chance would.
    sizes = (1.0,) if offset is None else (0.0, 0.5, 1.0)
    blends = [
        (size, start + size * (share * trees + (1 - share) * line)) for size in sizes for share in _SHARES
    ]
    return min(
        blends,
        key=lambda blend: measures.row_losses(blend[1][validation], labels[validation]).sum() + 2 * blend[0],
    )[1]


_SHARES = (0.0, 0.25, 0.5, 0.75, 1.0)


def estimate_gap_weights(search: Search, inputs: Floats) -> tuple[Floats, float]:
    """Each seen row's expected weight in the gap, and the AUC with which its inputs tell the groups apart."""
    group = search.seen.group
    training, compared = np.arange(len(group)) < len(search.training), group != OTHER
    held_out, labels = compared & ~training, (group == PROTECTED).astype(np.int8)
    protected = expit(estimate_logits(inputs, labels, compared & training, held_out, None))
    weights = (1 - protected) / np.mean(group == REFERENCE) - protected / np.mean(group == PROTECTED)
    if not compared.all():
        weights *= expit(
            linear_logits(fit_linear(inputs[training], compared[training].astype(np.int8)), inputs)
        )
    return search.criteria.direction * weights, measures.auc(protected[held_out], labels[held_out]).value


def teachers(search: Search, logits: Floats, weights: Floats) -> list[Teacher]:
    """The tilt, which is best for the score gap, and where decisions are known one that aims at them."""
    weights = weights / max(float(weights.std()), 1e-6)
    scores = expit(logits)
    found = [Teacher("the score gap", lambda strength: measures.log_odds(tilt(scores, strength * weights)))]
    if search.seen.selected is None:
        return found
    selection = measures.match_volume(logits, search.seen.selected)
    cutoff = float(np.median(logits[selection.boundary]))
    # Centered among the rows at the boundary, so that about as many cross it upward as downward.
    lift = weights[selection.boundary].mean() - weights

    def for_accuracy(strength: float) -> Floats:
        # Ranking by P(favorable) − λ·weight gives up the least accuracy for any fall in the decision gap.
        bar = expit(cutoff)
        moved = np.clip(bar - strength * bar * (1 - bar) * lift, bar / 20, 1 - (1 - bar) / 20)
        return logits + cutoff - measures.log_odds(moved)

    def near_cutoff(strength: float) -> Floats:
        # Loss and AUC pay for every score that moves, so only rows that can cross the cutoff are moved.
        shift = strength * np.sign(lift) * np.sqrt(np.abs(lift))
        moved: Floats = logits + shift * np.exp(
            -(((logits - cutoff + shift / 2) / (np.abs(shift) + 1e-9)) ** 2)
        )
        return moved

    aimed = for_accuracy if search.criteria.performance == "accuracy" else near_cutoff
    return [*found, Teacher("the decision gap", aimed)]
