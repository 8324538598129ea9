"""The families of candidates besides the sweep's networks. Each is one unit of training."""

from collections.abc import Callable, Iterator

import numpy as np
from scipy.special import expit

from stepthree.alternatives import boosting
from stepthree.alternatives.choice import Search
from stepthree.alternatives.drivers import find_drivers
from stepthree.alternatives.estimates import estimate_gap_weights, estimate_outcome
from stepthree.alternatives.teachers import Teacher, sparing_teachers, teachers
from stepthree.inference.logistic import fit_linear, level_shift, linear_logits
from stepthree.records.arrays import Floats
from stepthree.records.calibration import Calibration
from stepthree.records.errors import CancelledError
from stepthree.records.models import Candidate, Dense, Layer, Shortlist
from stepthree.records.units import SearchUnit

_STRENGTHS = np.geomspace(0.03, 3, 17)
_STUDENT_STRENGTHS = (1.0, 0.9, 1.1)
_HOPELESS = -12.0
_MOST_REMOVED = 3


def search_family(search: Search, unit: SearchUnit, should_stop: Callable[[], bool]) -> Shortlist:
    family, proxy_auc = unit.family, None
    if family == "linear":
        found = _linear(search)
    elif family == "reduced":
        found = _reduced(search)
    else:
        calibration = search.criteria.calibrations[0] if family == "correction" else None
        inputs, offset = _inputs(search, calibration, unit.without)
        weights, proxy_auc = estimate_gap_weights(search, inputs)
        found = _taught(search, inputs, offset, weights, calibration)
    candidates = []
    for candidate in found:
        if should_stop():
            raise CancelledError
        candidates.append(candidate)
    return Shortlist(candidates=tuple(candidates), proxy_auc=proxy_auc)


def _linear(search: Search) -> Iterator[Candidate]:
    rows, coefficients = search.training, None
    weights = search.criteria.direction * rows.contrast.weights
    for penalty in (0.0, *np.geomspace(0.01, 3, 14)):
        coefficients = fit_linear(rows.features, rows.outcome, pull=penalty * weights, start=coefficients)
        layer = Layer(weights=(tuple(coefficients[:-1]),), biases=(coefficients[-1],))
        description = f"A logistic regression, trained with a penalty of {penalty:.2g} on the score gap."
        yield Candidate(family="linear", description=description, model=Dense(layers=(layer,)))
        if weights @ expit(linear_logits(coefficients, rows.features)) < 0:
            return


def _reduced(search: Search) -> Iterator[Candidate]:
    drivers = [driver.feature for driver in find_drivers(search) if driver.share > 0]
    training, validation = search.training, search.validation
    for count in range(1, min(len(drivers), _MOST_REMOVED, len(set(search.feature_of)) - 1) + 1):
        kept = np.flatnonzero(~np.isin(search.feature_of, drivers[:count]))
        booster = boosting.learn(
            (training.features[:, kept], validation.features[:, kept]), (training.outcome, validation.outcome)
        )
        model = boosting.export(booster, kept)
        removed = ", ".join(f"“{name}”" for name in drivers[:count])
        description = f"A sum of {len(model.trees)} decision trees that does without {removed}."
        yield Candidate(family="reduced", description=description, model=model)


def _inputs(
    search: Search, calibration: Calibration | None, without: tuple[str, ...]
) -> tuple[Floats, Floats | None]:
    """The inputs for the rows that the search has seen, and for a correction the contested log odds."""
    seen = search.seen
    # No tree splits on an input that never varies.
    features = seen.features * ~np.isin(search.feature_of, without) if without else seen.features
    if calibration is None or seen.score is None:
        return features, None
    offset = calibration(seen.score)
    return np.column_stack([features, offset.astype(np.float32)]), offset


def _taught(
    search: Search, inputs: Floats, offset: Floats | None, weights: Floats, calibration: Calibration | None
) -> Iterator[Candidate]:
    """Find each teacher's most promising strength, then fit students at and around it."""
    logits = estimate_outcome(search, inputs, offset)
    student = boosting.Student(inputs)
    kind = "A sum" if offset is None else "A correction that is added to the contested score: a sum"
    found = teachers(search, logits, weights)
    if offset is not None:
        found += sparing_teachers(search, logits, offset, weights)
    for teacher in found:
        merit, strength = _best_strength(search, teacher)
        for factor in _STUDENT_STRENGTHS[: 1 if merit < _HOPELESS else None]:
            target = teacher.logits(strength * factor)
            if offset is not None and search.seen.blocks is not None:
                # At the contested model's level, a good or a bad year costs both models alike.
                target = target + level_shift(target, float(expit(offset).mean()))
            model = student.imitate(target if offset is None else target - offset, _attention(search, target))
            yield Candidate(
                family="trees" if offset is None else "correction",
                description=f"{kind} of {len(model.trees)} decision trees, trained to narrow {teacher.aim}.",
                model=model,
                calibration=calibration,
            )


def _best_strength(search: Search, teacher: Teacher) -> tuple[float, float]:
    """The merit and the strength. The range that both narrows the gap enough and passes can be slim."""

    def best(strengths: Floats) -> tuple[float, float]:
        validation = slice(len(search.training), None)
        return max((search.merit(teacher.logits(strength)[validation]), strength) for strength in strengths)

    return best(best(_STRENGTHS)[1] * np.geomspace(0.8, 1.25, 7))


def _attention(search: Search, target: Floats) -> Floats:
    """Weights for a student: an error costs loss where scores are unsure, and decisions near the cutoff."""
    unsure = expit(target) * expit(-target)
    weights: Floats = unsure / unsure.mean() + 0.05
    if (selection := search.seen.select(target)) is not None:
        cutoff = (
            np.median(target[selection.boundary]) if selection.pool is None else selection.at_boundary(target)
        )
        near = np.exp(-0.5 * ((target - cutoff) / (0.5 * target.std() + 1e-9)) ** 2)
        weights = (
            1 if search.criteria.performance in ("loss", "auc") else 0.2
        ) * weights + near / near.mean()
    return weights
