"""A teacher's scores at no strength and at its most promising one, for any family to imitate."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from stepthree.alternatives.choice import Prospect, Search
from stepthree.alternatives.rating import reach
from stepthree.alternatives.teachers import Teacher
from stepthree.inference.logistic import level_shift
from stepthree.records.alternatives import Family
from stepthree.records.arrays import Floats
from stepthree.records.calibration import Calibration
from stepthree.records.models import Candidate, Dense, Layer, Trees

_STRENGTHS = np.geomspace(0.03, 3, 10)
_RIDGE = 2e-3
_LEAST_SLOPE = 0.02


@dataclass(frozen=True)
class Lesson:
    """Every array has an entry for each row that the search has seen."""

    search: Search
    features: Floats
    """Zero where an input may not be read."""
    calibration: Calibration | None
    offset: Floats
    """The contested log odds, or zeros where no score is known."""
    teacher: Teacher
    targets: Floats
    """[2, rows]: the teacher's log odds, at no strength and at the promising one."""
    prospect: Prospect
    reach: float

    @cached_property
    def attention(self) -> Floats:
        """An error costs loss where scores are unsure, and decisions near the cutoff."""
        seen, target = self.search.seen, self.targets.mean(axis=0)
        unsure = expit(target) * expit(-target)
        weights: Floats = unsure / unsure.mean() + 0.05
        if (selection := seen.select(target)) is not None:
            cutoff = (
                np.median(target[selection.boundary]) if seen.pool is None else selection.at_boundary(target)
            )
            near = np.exp(-0.5 * ((target - cutoff) / (0.5 * target.std() + 1e-9)) ** 2)
            of_scores = self.search.criteria.performance in ("loss", "auc") and not self.teacher.focus
            weights = (1 if of_scores else 0.2) * weights + near / max(near.mean(), 1e-9)
        weights *= seen.mass
        scaled: Floats = weights / weights.mean()
        return scaled

    @cached_property
    def slopes(self) -> Floats:
        """What each target keeps of the contested log odds. It is positive, so a better score never hurts."""
        if self.calibration is None or self.teacher.focus:
            return np.ones(2)
        inputs = np.column_stack([self.features, self.offset.astype(np.float32)])
        kept: Floats = 1 + fit_lines(inputs, self.targets - self.offset, self.attention)[:, -2]
        return kept.clip(min=_LEAST_SLOPE)

    @cached_property
    def changes(self) -> Floats:
        """[2, rows]: what a model of the features has to add."""
        changes: Floats = self.targets - self.slopes[:, None] * self.offset
        return changes

    def layer(self, weights: Floats, biases: Floats) -> Layer:
        """A first layer, with no weight on the contested log odds, which are a correction's last input."""
        unread = np.zeros((len(weights), int(self.calibration is not None)))
        return Layer(weights=np.hstack([weights, unread]).tolist(), biases=biases.tolist())

    def steps(self, family: Family, what: str, models: list[Dense] | list[Trees]) -> tuple[Candidate, ...]:
        added = "" if self.calibration is None else " that is added to the contested score"
        added += ", most fully near the cutoff" * bool(self.teacher.focus)
        return tuple(
            Candidate(
                family=family,
                description=f"{what}{added}, trained to narrow {self.teacher.aim}.",
                model=model,
                calibration=self.calibration,
                slope=slope,
                focus=self.teacher.focus,
            )
            for model, slope in zip(models, self.slopes, strict=True)
        )


def prepare_lesson(
    search: Search, teacher: Teacher, features: Floats, calibration: Calibration | None, offset: Floats
) -> Lesson:
    def prospect(strength: float) -> Prospect:
        logits = teacher.logits(strength)
        if teacher.focus:
            logits = teacher.focus.add(offset, logits - offset)
        return search.prospect(logits[-len(search.judged) :])

    # The range that both narrows the gap enough and passes can be slim.
    tried = {strength: prospect(strength) for strength in _STRENGTHS}
    rough = max(tried, key=lambda strength: tried[strength].worth)
    tried |= {rough * factor: prospect(rough * factor) for factor in (0.78, 1.28)}
    best = max(tried, key=lambda strength: tried[strength].worth)
    targets = [teacher.logits(0.0), teacher.logits(best)]
    if calibration is not None and search.seen.blocks is not None and not teacher.focus:
        # At the contested model's level, a good or a bad year costs both models alike.
        targets = [
            target + level_shift(target, search.seen.mean(expit(offset)).value, search.seen.weight)
            for target in targets
        ]
    farthest = reach([tried[strength] for strength in sorted(tried)])
    return Lesson(search, features, calibration, offset, teacher, np.array(targets), tried[best], farthest)


def fit_lines(inputs: Floats, targets: Floats, weights: Floats, ridge: float = _RIDGE) -> Floats:
    """[targets, inputs + 1]: weighted ridge regressions, each with its intercept last."""
    shares = (weights / weights.sum()).astype(inputs.dtype)
    center, levels = shares @ inputs, targets @ shares
    centered = inputs - center
    weighted = centered.T * shares
    moments = (weighted @ centered).astype(float)
    moments[np.diag_indices_from(moments)] += ridge * (moments.diagonal() + 0.01)
    slopes = np.linalg.solve(moments, weighted @ (targets.T - levels).astype(inputs.dtype)).T
    return np.column_stack([slopes, levels - slopes @ center])
