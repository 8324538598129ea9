"""Whether the rejected have outcomes of their own."""

from typing import Literal

import numpy as np

from stepthree.records.arrays import Floats, Ints

Outcomes = Literal["seen", "missing", "filled"]

_MORE_MISSING = 0.1
_LEAST_JUMP = 0.25
_LEAST_ROWS = 30


def whose_outcomes(outcome: Ints, selected: Ints | None, score: Floats | None) -> Outcomes:
    if selected is None:
        return "seen"
    accepted, rejected = outcome[selected == 1], outcome[selected == 0]
    if not len(accepted) or not len(rejected):
        return "seen"
    known = rejected[rejected >= 0]
    # Some of the rejected may have been let in after all, and then have an outcome of their own.
    alike = len(known) >= _LEAST_ROWS and min(known.mean(), 1 - known.mean()) == 0
    if alike or (score is not None and _jumps(outcome, selected, score)):
        return "filled"
    return "missing" if (rejected < 0).mean() >= (accepted < 0).mean() + _MORE_MISSING else "seen"


def _jumps(outcome: Ints, selected: Ints, score: Floats) -> bool:
    """Whether outcomes jump at the cutoff, between rows whose scores are all but equal."""
    known = (outcome >= 0) & ~np.isnan(score)
    if len(np.unique(score[known])) < 20:
        return False
    edges, variance, reach = [], 0.0, 0.0
    for side, sign in ((1, 1), (0, -1)):
        rows = known & (selected == side)
        distance, width = sign * score[rows], max(_LEAST_ROWS, int(known.sum()) // 20)
        if len(distance) < 2 * width:
            width = len(distance) // 2
        if width < _LEAST_ROWS:
            return False
        first, second = np.partition(distance, [width - 1, 2 * width - 1])[[width - 1, 2 * width - 1]]
        near, next_to = (
            outcome[rows][distance <= first],
            outcome[rows][(distance > first) & (distance <= second)],
        )
        if not len(next_to):
            return False
        # The line through the two stretches, continued to the cutoff.
        reach += (second - first) / 2
        edges.append(1.5 * near.mean() - 0.5 * next_to.mean())
        variance += 2.25 * near.var() / len(near) + 0.25 * next_to.var() / len(next_to)
    lowest = np.quantile(score[known & (selected == 1)], 0.01)
    highest = np.quantile(score[known & (selected == 0)], 0.99)
    # Across a stretch of scores that nobody has, or with no one cutoff, outcomes may well differ.
    if not 0 <= lowest - highest <= 2 * reach:
        return False
    return bool(abs(edges[0] - edges[1]) > max(_LEAST_JUMP, 4 * np.sqrt(variance)))
