"""Models that predict a score made elsewhere from the features, to show what else is in it."""

import numpy as np

from stepthree.alternatives import boosting
from stepthree.alternatives.choice import Search
from stepthree.alternatives.lessons import fit_lines
from stepthree.alternatives.offered import read_as_logits
from stepthree.records.models import Candidate, Dense, Layer, Trees


def imitate_offered(search: Search) -> tuple[tuple[Candidate, ...], ...]:
    """For each column: a linear model, and trees for what that leaves. Both read the contested score too."""
    seen, calibration, inputs = search.seen, None, search.seen.features
    if seen.score is not None:
        calibration = search.criteria.calibrations[0]
        inputs = np.column_stack([inputs, calibration(seen.score).astype(np.float32)])
    student, imitations = boosting.Student(inputs), []
    for place in range(0 if seen.offered is None else seen.offered.shape[1]):
        target = read_as_logits(search, place).own(seen)
        line = fit_lines(inputs, target[None], seen.mass, ridge=1e-5)[0]
        models: tuple[Dense, Trees] = (
            Dense(layers=(Layer(weights=(tuple(line[:-1]),), biases=(line[-1],)),)),
            student.imitate(target - inputs @ line[:-1] - line[-1], seen.mass),
        )
        imitations.append(
            tuple(
                Candidate(family="offered", description="", model=model, calibration=calibration, slope=0)
                for model in models
            )
        )
    return tuple(imitations)
