"""The search: teachers are estimated once, and each family of candidates builds its ladders from them."""

from collections.abc import Callable, Iterator

import numpy as np

from stepthree.alternatives.choice import Search
from stepthree.alternatives.estimates import estimate_gap_weights, estimate_outcome
from stepthree.alternatives.families.card import card_ladder
from stepthree.alternatives.families.imitation import imitate_offered
from stepthree.alternatives.families.reduced import reduced_ladder
from stepthree.alternatives.families.students import (
    TreeStudent,
    aligned_ladder,
    linear_ladder,
    network_ladder,
)
from stepthree.alternatives.lessons import Lesson, prepare_lesson
from stepthree.alternatives.rating import Rated, rate
from stepthree.alternatives.teachers import sparing_teachers, teachers
from stepthree.records.errors import CancelledError
from stepthree.records.ladders import Ladder, Shortlist
from stepthree.records.units import SearchUnit


def search_family(search: Search, unit: SearchUnit, should_stop: Callable[[], bool]) -> Shortlist:
    if search.seen.offered is not None:
        return Shortlist(imitations=imitate_offered(search))
    lessons, proxy_auc = _lessons(search, unit.without)
    tried: list[Rated] = []
    for ladder in _ladders(_shortlisted(lessons), is_plain=bool(unit.without)):
        if should_stop():
            raise CancelledError
        if ladder and (rated := rate(search, ladder)):
            tried.append(rated)
    best: dict[str, Rated] = {}
    for rated in tried:
        name = rated.record.restriction or rated.record.family
        best[name] = max(best.get(name, rated), rated, key=lambda each: each.worth)
    kept = list(best.values())
    return Shortlist(
        ladders=tuple(rated.ladder for rated in kept),
        tries=tuple(
            rated.record.model_copy(update={"kept": any(rated is each for each in kept)}) for rated in tried
        ),
        teachers_reach=max(lesson.reach for lesson in lessons),
        proxy_auc=proxy_auc,
    )


def _lessons(search: Search, without: tuple[str, ...]) -> tuple[list[Lesson], float]:
    """The most promising first, and the AUC with which the teachers' inputs tell the groups apart."""
    seen = search.seen
    # No model comes to rely on an input that never varies.
    features = seen.features * ~np.isin(search.feature_of, without) if without else seen.features
    calibration, offset, inputs = None, None, features
    if seen.score is not None:
        calibration = search.criteria.calibrations[0]
        offset = calibration(seen.score)
        inputs = np.column_stack([features, offset.astype(np.float32)])
    weights, proxy_auc = estimate_gap_weights(search, inputs)
    logits = estimate_outcome(search, inputs, offset)
    found = teachers(search, logits, weights)
    if offset is not None:
        found += sparing_teachers(search, logits, offset, weights)
    start = np.zeros(len(seen)) if offset is None else offset
    lessons = [prepare_lesson(search, teacher, features, calibration, start) for teacher in found]
    return sorted(lessons, key=lambda lesson: lesson.prospect.worth, reverse=True), proxy_auc


def _shortlisted(lessons: list[Lesson]) -> list[Lesson]:
    """The best two whose gain is broad, and then a focused one if it is among the best two of all."""
    broad = [lesson for lesson in lessons if not lesson.teacher.focus]
    return [*broad[:2], *(lesson for lesson in lessons[:2] if lesson.teacher.focus)]


def _ladders(lessons: list[Lesson], is_plain: bool) -> Iterator[Ladder | None]:
    first, trees = lessons[0], TreeStudent(lessons[0].features)
    if is_plain:
        for ladder in (linear_ladder(first), trees.ladder(first)):
            yield ladder.model_copy(update={"restriction": "plain"})
        return
    yield reduced_ladder(first)
    yield from map(card_ladder, lessons[:2])
    for build in (linear_ladder, trees.ladder):
        yield from map(build, lessons)
    yield network_ladder(first)
    yield aligned_ladder(first)
