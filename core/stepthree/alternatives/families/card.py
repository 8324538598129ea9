"""Points cards: the few lines, in round numbers, that come nearest to a teacher's change of the score."""

from collections.abc import Iterator
from math import floor, log10

import numpy as np

from stepthree.alternatives.lessons import Lesson, fit_lines
from stepthree.alternatives.rating import STRENGTHS
from stepthree.records.arrays import Floats
from stepthree.records.card import POINTS_PER_LOG_ODDS, Card, Condition, Line
from stepthree.records.encoder import Encoder, Input
from stepthree.records.ladders import Ladder
from stepthree.records.models import Candidate
from stepthree.records.thresholds import LEAST_GROUP

MOST_LINES = 8
_MOST_WORDS = 5
_MOST_FEATURES = 30
_QUANTILES = (0.03, 0.1, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 0.97)
_WORTHWHILE = 0.005
"""The share of the change that a line must account for."""
_FINEST = 0.02
"""Points are rounded to a power of ten that is worth at most this in log odds."""


def card_ladder(lesson: Lesson) -> Ladder | None:
    """All rungs have the same lines. None if no line helps."""
    changes = lesson.targets - lesson.offset
    conditions = _choose(lesson, changes[1])
    if not conditions:
        return None
    held = np.column_stack([condition.holds(lesson.features.T) for condition in conditions])
    weak, strong = fit_lines(held, changes, lesson.attention, ridge=1e-6)
    seen, least_score, unit = lesson.search.seen, None, float(POINTS_PER_LOG_ODDS)
    if seen.score is not None and seen.probability is not None:
        least_score = float(np.round(seen.score[0] - seen.probability[0]))
    if seen.score is not None:
        start = Card(lines=(), least_score=least_score).start(seen.score)
        unit = 1 / max(fit_lines(start[:, None], lesson.offset[None], lesson.attention, 0)[0, 0], 1e-12)
    places = -floor(log10(unit * _FINEST))
    cards: list[Card] = []
    for strength in STRENGTHS:
        *points, base = (
            round(float(each), places) + 0.0 for each in unit * (weak + strength * (strong - weak))
        )
        lines = tuple(Line(condition=c, points=p) for c, p in zip(conditions, points, strict=True) if p)
        if lines and (not cards or lines != cards[-1].lines):
            cards.append(Card(lines=lines, least_score=least_score, base=base))
    added = "" if lesson.calibration is None else ", added to the contested score"
    steps = tuple(
        Candidate(
            family="card",
            description=f"A points card of {len(card.lines)} line{'s' * (len(card.lines) > 1)}{added}.",
            model=card,
            calibration=lesson.calibration,
        )
        for card in cards
    )
    return Ladder(steps=steps) if steps else None


def _choose(lesson: Lesson, change: Floats) -> list[Condition]:
    """One at a time, the line that accounts for most of what the others leave."""
    shares, columns = lesson.attention / lesson.attention.sum(), np.ascontiguousarray(lesson.features.T)
    left = change - shares @ change
    encoder, whole = lesson.search.encoder, float(shares @ left**2)
    by_feature = _printable(encoder, columns, shares, left)
    fixed = [each for places in by_feature for each in _simple(encoder, places, columns)]
    marks = np.array([each.holds(columns) for each in fixed], dtype=np.float32).reshape(-1, len(left))
    chosen: list[Condition] = []
    basis = np.ones((1, len(left)))
    while len(chosen) < MOST_LINES:
        sets = [each for places in by_feature for each in _sets(encoder, places, columns, shares, left)]
        offered = np.vstack([marks, *(each.holds(columns).astype(np.float32) for each in sets)])
        products = offered @ (np.vstack([basis, left]) * shares).T.astype(np.float32)
        novel = products[:, 0] - np.square(products[:, :-1]).sum(axis=1)
        rows = offered.sum(axis=1)
        usable = (novel > 1e-4) & (np.minimum(rows, len(left) - rows) >= LEAST_GROUP)
        gains = usable * np.square(products[:, -1]) / novel.clip(min=1e-4)
        if gains.max(initial=0) <= _WORTHWHILE * whole:
            break
        best = int(gains.argmax())
        chosen.append([*fixed, *sets][best])
        direction = offered[best] - (basis @ (shares * offered[best])) @ basis
        basis = np.vstack([basis, direction / np.sqrt(shares @ direction**2)])
        left = left - (shares * left) @ basis[-1] * basis[-1]
    return sorted(chosen, key=lambda each: (each.feature, each.at_least or 0, each.inputs))


def _printable(encoder: Encoder, columns: Floats, shares: Floats, change: Floats) -> list[list[int]]:
    """For the features that go most with the change, the inputs that a line can name."""
    weights = shares.astype(np.float32)
    spread = np.sqrt((np.square(columns) @ weights - np.square(columns @ weights)).clip(min=1e-9))
    strength = np.abs(columns @ (weights * change).astype(np.float32)) / spread
    places: dict[str, list[int]] = {}
    for place, entry in enumerate(encoder.inputs):
        reading = encoder.readings.get(entry.feature)
        if entry.kind != "other" and spread[place] > 1e-4 and not (reading and reading.kind == "date"):
            places.setdefault(entry.feature, []).append(place)
    return sorted(places.values(), key=lambda own: -strength[own].max())[:_MOST_FEATURES]


def _simple(encoder: Encoder, places: list[int], columns: Floats) -> Iterator[Condition]:
    curves = [place for place in places if encoder.inputs[place].kind == "curve"]
    for place in places:
        entry = encoder.inputs[place]
        if entry.kind == "word":
            yield _of_words(encoder, [place])
        elif entry.kind != "curve":
            equals = entry.x[0] if entry.kind == "number" else None
            yield Condition(inputs=(place,), threshold=0.5, feature=entry.feature, equals=equals)
        elif place == curves[-1]:
            for bound in round_bounds(entry, columns[place], _QUANTILES):
                threshold = float(np.float32(np.interp(bound, entry.x, entry.y)))
                yield Condition(
                    inputs=(place,),
                    threshold=threshold,
                    feature=entry.feature,
                    at_least=bound,
                    without_number=threshold <= 0,
                )


def round_bounds(curve: Input, encoded: Floats, quantiles: tuple[float, ...]) -> list[float]:
    """Round numbers near these quantiles of a feature, and within the range where its curve rises."""
    values = np.interp(np.quantile(encoded, quantiles, method="higher"), curve.y, curve.x)
    low, high = np.interp(np.quantile(encoded, [0.01, 0.99]), curve.y, curve.x)
    bounds = set()
    for value in values:
        size = min(max(abs(value), (high - low) / 100), high - low) or curve.x[-1] - curve.x[0]
        bounds.add(round(float(value), 1 - floor(log10(size))))
    return sorted(bound for bound in bounds if curve.x[0] < bound <= curve.x[-1])


def _sets(
    encoder: Encoder, places: list[int], columns: Floats, shares: Floats, left: Floats
) -> Iterator[Condition]:
    """Several values of a category that need a change the same way."""
    words = np.array([place for place in places if encoder.inputs[place].kind == "word"], dtype=int)
    if len(words) < 3:
        return
    sizes, totals = np.array([shares, shares * left], dtype=np.float32) @ columns[words].T
    for side in (1, -1):
        # A rare value takes a place only if it is far out.
        order = np.argsort(-side * totals / (sizes + 0.01), kind="stable")[:_MOST_WORDS]
        share = np.cumsum(sizes[order])
        count = int(np.argmax(np.cumsum(totals[order]) ** 2 / (share * (1 - share)).clip(min=1e-4))) + 1
        if count > 1:
            yield _of_words(encoder, sorted(words[order[:count]].tolist()))


def _of_words(encoder: Encoder, places: list[int]) -> Condition:
    feature = encoder.inputs[places[0]].feature
    labels = encoder.readings[feature].labels if feature in encoder.readings else {}
    codes = [encoder.inputs[place].words[0] for place in places]
    words = [word for code in codes for word in dict.fromkeys((code, labels.get(code, code)))]
    return Condition(inputs=tuple(places), threshold=0.5, feature=feature, words=tuple(words))
