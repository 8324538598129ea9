"""Dropping or capping a few inputs.

The contested model is not at hand, so what an input adds to its score is estimated by a linear fit, and taken
out. With no score, the inputs are dropped or capped in a linear model of the outcome.
"""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stepthree.alternatives.families.card import round_bounds
from stepthree.alternatives.lessons import Lesson, fit_lines
from stepthree.records.arrays import Floats
from stepthree.records.ladders import Ladder
from stepthree.records.models import Candidate, Dense, Layer
from stepthree.records.wording import listed, quoted

_MOST_LIMITED = 3
_MOST_RUNGS = 12
_MOST_FEATURES = 12
_QUANTILES = (0.05, 0.15, 0.3, 0.5, 0.7, 0.85, 0.95)


@dataclass(frozen=True)
class _Limit:
    """Holds each of one feature's inputs between two values."""

    feature: str
    words: str
    bounds: dict[int, tuple[float, float]]


def reduced_ladder(lesson: Lesson) -> Ladder | None:
    """Each rung tightens the limit that narrows the gap most for its cost. None if no limit narrows it."""
    search, features, shares = lesson.search, lesson.features, lesson.attention / lesson.attention.sum()
    start = lesson.targets[0] if lesson.calibration is None else lesson.offset
    line = fit_lines(features, start[None], lesson.attention)[0]
    # Near the cutoff, a change narrows the gap as far as it goes against the rows' weights in the gap.
    pull = -search.criteria.direction * search.seen.contrast.leaning
    pull = shares * (pull - shares @ pull)
    limits = list(_limits(lesson, line[:-1] * (pull @ features)))
    changes = np.array([_change(limit, line, features) for limit in limits]).reshape(-1, len(features))
    levels = changes @ shares
    changes -= levels[:, None]
    gains, chosen, total = changes @ pull, dict[str, int](), np.zeros(len(features))
    steps = []
    for _ in range(_MOST_RUNGS):
        best = (0.0, -1, total)
        for place, limit in enumerate(limits):
            now = chosen.get(limit.feature)
            gain = gains[place] - (0 if now is None else gains[now])
            if gain > 0.1 * (pull @ total) + 1e-9 and (now is not None or len(chosen) < _MOST_LIMITED):
                after = total + changes[place] - (0 if now is None else changes[now])
                # A small step is always the cheapest, so a new feature has to be worth its place.
                value = gain / (max(shares @ (after**2 - total**2), 0) + (0.02 if now is None else 0.002))
                best = max(best, (value, place, after), key=lambda entry: entry[0])
        if best[1] < 0:
            break
        chosen[limits[best[1]].feature], total = best[1], best[2]
        places = list(chosen.values())
        steps.append(_candidate(lesson, line, [limits[place] for place in places], levels[places].sum()))
    return Ladder(steps=tuple(steps), is_open=False) if steps else None


def _limits(lesson: Lesson, gains: Floats) -> Iterator[_Limit]:
    """For the features whose inputs do most for the gap: each dropped, and each number capped from a side."""
    search, features = lesson.search, lesson.features
    places: dict[str, list[int]] = {}
    for place, name in enumerate(search.feature_of):
        places.setdefault(name, []).append(place)
    varied = [name for name, own in places.items() if np.ptp(features[:, own], axis=0).any()]
    if lesson.calibration is None and len(varied) < 2:
        return
    inputs = search.encoder.inputs
    for name in sorted(varied, key=lambda name: gains[places[name]].sum())[:_MOST_FEATURES]:
        own = places[name]
        yield _Limit(name, "dropped", {place: (float(features[:, place].mean()),) * 2 for place in own})
        curves = [place for place in own if place < len(inputs) and inputs[place].kind == "curve"]
        reading = search.encoder.readings.get(name)
        if not curves or (reading and reading.kind == "date"):
            continue
        spikes = [place for place in own if inputs[place].kind == "number"]
        for bound in round_bounds(inputs[curves[-1]], features[:, curves[-1]], _QUANTILES):
            at = {place: float(np.interp(bound, inputs[place].x, inputs[place].y)) for place in curves}
            for side, words in ((1, "capped at"), (-1, "raised to at least")):
                beyond = {place: (0.0, 0.0) for place in spikes if side * (inputs[place].x[0] - bound) > 0}
                held = {place: (-np.inf, y) if side > 0 else (y, np.inf) for place, y in at.items()}
                yield _Limit(name, f"{words} {bound:,.12g}", held | beyond)


def _change(limit: _Limit, line: Floats, features: Floats) -> Floats:
    own, (low, high) = features[:, list(limit.bounds)], np.array(list(limit.bounds.values())).T
    change: Floats = (own.clip(low, high) - own) @ line[list(limit.bounds)]
    return change


def _candidate(lesson: Lesson, line: Floats, limits: list[_Limit], level: float) -> Candidate:
    """As a network: each hidden unit is how far one input lies beyond one bound."""
    width = len(line) - 1
    units = [
        (side * np.eye(1, width, place)[0], -side * bound, -side * line[place])
        for limit in limits
        for place, bounds in limit.bounds.items()
        for side, bound in zip((-1, 1), bounds, strict=True)
        if np.isfinite(bound)
    ]
    said = listed(f"{quoted(limit.feature)} {limit.words}" for limit in limits)
    description = (
        f"The contested score with {said}. What an input adds to that score is estimated from the rows."
    )
    if lesson.calibration is None:
        units += [(side * line[:-1], side * line[-1], side) for side in (1, -1)]
        description = f"A weighted sum of the inputs, with {said}."
    weights, biases, outputs = map(np.array, zip(*units, strict=True))
    layers = lesson.layer(weights, biases), Layer(weights=(tuple(outputs),), biases=(-level,))
    return Candidate(
        family="reduced", description=description, model=Dense(layers=layers), calibration=lesson.calibration
    )
