"""Whether the rejected have outcomes of their own."""

from collections.abc import Iterator
from itertools import chain
from typing import Literal

import numpy as np
from scipy.special import logit

from stepthree.records.arrays import Floats, Ints
from stepthree.sample.rows import Sample

Outcomes = Literal["seen", "missing", "filled"]

_MORE_MISSING = 0.1
_LEAST_JUMP = 0.25
_LEAST_ROWS = 30
_STRAYS = 0.002


def whose_outcomes(sample: Sample, outcome: Ints) -> Outcomes:
    selected, score = sample.selected, sample.score
    if selected is None or not np.isin([0, 1], selected).all():
        return "seen"
    accepted, rejected = outcome[selected == 1], outcome[selected == 0]
    known = rejected[rejected >= 0]
    if len(known) >= _LEAST_ROWS and min(known.mean(), 1 - known.mean()) <= _STRAYS:
        return "filled"
    seen, seen_if_selected = len(known) / len(rejected), (accepted >= 0).mean()
    if seen <= seen_if_selected / 2:
        return "missing"
    if (score is not None and _jumps(outcome, selected, score)) or any(
        _settles(values, outcome, selected) for values in _numbers(sample)
    ):
        return "filled"
    return "missing" if seen <= seen_if_selected - _MORE_MISSING else "seen"


def _numbers(sample: Sample) -> Iterator[Floats]:
    """The score and every column of amounts, each both ways up."""
    table, test = sample.sources.table, sample.sources.test
    names = [
        c.name
        for c in table.preview.columns
        if c.kind == "number" and c.distinct > 12 and (test is None or test.find(c.name))
    ]
    for values in chain(
        () if sample.score is None else [sample.score],
        (sample.column(name).numbers().to_numpy() for name in names),
    ):
        yield from (values, -values)


def _settles(values: Floats, outcome: Ints, selected: Ints) -> bool:
    """Whether the rejected under some value all have one outcome, and those just over it often the other.

    A real cause does not stop so short. A column that leaks the outcome does, but among the selected too.
    """
    known = (outcome >= 0) & ~np.isnan(values)
    own, results = values[rejected := known & (selected == 0)], outcome[rejected]
    for other in (0, 1):
        if (results == other).sum() < _LEAST_ROWS:
            return False
        edge = np.quantile(own[results == other], _STRAYS, method="lower")
        settled = int((own < edge).sum())
        if settled < max(2 * _LEAST_ROWS, len(own) / 10):
            continue
        width = max(_LEAST_ROWS, settled // 20)
        beyond, before = own[own >= edge], own[own < edge]
        just_over = (own >= edge) & (own <= np.sort(beyond)[:width][-1])
        # At the rate just over the edge, as many rows just under it would not all have gone one way.
        rate, reach = (results[just_over] == other).mean(), np.ptp(own[just_over]) + np.spacing(edge)
        near = max(int((before >= edge - 2 * reach).sum()), int((before == before.max()).sum()))
        alike = outcome[known & (selected == 1) & (values < edge)] != other
        if (
            rate >= 0.4
            and rate * min(near, 2 * width) >= _LEAST_ROWS
            and not (len(alike) >= 20 and alike.mean() > 0.98)
        ):
            return True
    return False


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
    jump, in_log_odds = np.ptp(edges), np.ptp(logit(np.clip(edges, 0.005, 0.995)))
    return bool(jump > 4 * np.sqrt(variance) and (jump > _LEAST_JUMP or in_log_odds > 1.5))
