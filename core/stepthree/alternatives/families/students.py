"""Linear models, trees and networks that imitate a teacher. None reads the contested score but to add it."""

import numpy as np
from scipy.optimize import minimize

from stepthree.alternatives import boosting
from stepthree.alternatives.directions import find_directions
from stepthree.alternatives.lessons import Lesson, fit_lines
from stepthree.alternatives.rating import STRENGTHS
from stepthree.records.arrays import Floats
from stepthree.records.ladders import Ladder
from stepthree.records.models import Dense, Layer, Trees

_HIDDEN = 24
_MOST_NETWORK_ROWS = 10_000
_ALIGNED_TOP = 2.5


def linear_ladder(lesson: Lesson) -> Ladder:
    lines = fit_lines(lesson.features, lesson.changes, lesson.attention)
    models = [Dense(layers=(lesson.layer(line[None, :-1], line[-1:]),)) for line in lines]
    return Ladder(steps=lesson.steps("linear", "A weighted sum of the inputs", models), strengths=STRENGTHS)


class TreeStudent:
    def __init__(self, features: Floats) -> None:
        self._student = boosting.ScreenedStudent(features)
        self._weak: list[tuple[Floats, Trees]] = []

    def ladder(self, lesson: Lesson) -> Ladder:
        """Most teachers start from the same scores, which are imitated once."""
        weak, strong = lesson.changes
        start = next((model for known, model in self._weak if np.allclose(known, weak, atol=0.02)), None)
        if start is None:
            start = self._student.imitate(weak, lesson.attention)
            self._weak.append((weak, start))
        models = [start, self._student.imitate(strong, lesson.attention)]
        return Ladder(
            steps=lesson.steps("trees", "A sum of {trees} decision trees", models), strengths=STRENGTHS
        )


def aligned_ladder(lesson: Lesson) -> Ladder:
    """Trees that keep each input's direction. So does a mixture of two such, short of the stronger."""
    directions = find_directions(lesson.search)
    student = boosting.ScreenedStudent(lesson.features * ~directions.is_spike)
    slopes = lesson.slopes[0], max(lesson.slopes[0] + _ALIGNED_TOP * np.diff(lesson.slopes)[0], 0.0)
    targets = lesson.targets[0], lesson.targets[0] + _ALIGNED_TOP * np.diff(lesson.targets, axis=0)[0]
    models = [
        student.imitate(target - slope * lesson.offset, lesson.attention, directions.signs)
        for target, slope in zip(targets, slopes, strict=True)
    ]
    steps = lesson.steps("trees", "A sum of {trees} decision trees", models)
    rule = " No input counts against the direction in which it predicts the outcome."
    return Ladder(
        steps=tuple(
            step.model_copy(update={"slope": float(slope), "description": step.description + rule})
            for step, slope in zip(steps, slopes, strict=True)
        ),
        strengths=tuple(strength / _ALIGNED_TOP for strength in STRENGTHS if strength <= _ALIGNED_TOP),
        restriction="aligned",
        is_open=False,
    )


def network_ladder(lesson: Lesson) -> Ladder:
    """One hidden layer, with an output for each of the lesson's two targets."""
    rows = slice(_MOST_NETWORK_ROWS)
    scale = max(float(lesson.changes.std(axis=1).max()), 1e-6)
    first, biases = _hidden_layer(
        lesson.features[rows], lesson.changes[:, rows] / scale, lesson.attention[rows]
    )
    hidden = np.maximum(lesson.features @ first.T + biases, 0)
    models = [
        Dense(layers=(lesson.layer(first, biases), Layer(weights=(tuple(line[:-1]),), biases=(line[-1],))))
        for line in fit_lines(hidden, lesson.changes, lesson.attention, ridge=1e-4)
    ]
    what = f"A neural network with one hidden layer of {_HIDDEN} units"
    return Ladder(steps=lesson.steps("network", what, models), strengths=STRENGTHS)


def _hidden_layer(features: Floats, targets: Floats, weights: Floats) -> tuple[Floats, Floats]:
    center, shares = features.mean(axis=0), (weights / weights.sum()).astype(np.float32)
    inputs = np.column_stack([features - center, np.ones(len(features), dtype=np.float32)])
    # The second target is its difference from the first, which would otherwise be lost beside it.
    wanted = np.array([targets[0], targets[1] - targets[0]])
    wanted -= (wanted @ shares)[:, None]
    wanted = (wanted / wanted.std(axis=1, keepdims=True).clip(min=0.2)).T.astype(np.float32)
    random, split = np.random.default_rng(0), inputs.shape[1] * _HIDDEN
    varies = np.append(np.ptp(features, axis=0) > 0, True)[:, None]
    first = varies * random.normal(0, 0.5 / np.sqrt(inputs.var(axis=0).sum() + 1), (inputs.shape[1], _HIDDEN))

    def objective(flat: Floats) -> tuple[float, Floats]:
        lower, upper = (part.astype(np.float32) for part in (flat[:split], flat[split:]))
        hidden = np.maximum(inputs @ lower.reshape(-1, _HIDDEN), 0)
        level = shares @ hidden
        error = (hidden - level) @ upper.reshape(_HIDDEN, 2) - wanted
        weighted = error * shares[:, None]
        back = weighted @ upper.reshape(_HIDDEN, 2).T * (hidden > 0)
        gradient = np.concatenate([(inputs.T @ back).ravel(), (hidden.T @ weighted).ravel()])
        return float((error * weighted).sum() / 2 + 5e-5 * flat @ flat), gradient + 1e-4 * flat

    start = np.append(first.ravel(), random.normal(0, 0.3, 2 * _HIDDEN))
    found = minimize(objective, start, jac=True, method="L-BFGS-B", options={"maxiter": 50}).x
    layer = found[:split].reshape(-1, _HIDDEN).astype(np.float32).T
    return layer[:, :-1], layer[:, -1] - layer[:, :-1] @ center
