"""A model on the same rows again and again, each time with a few inputs changed.

Only what reads those inputs is computed anew, so trying every feature costs in step with their number.
"""

import numpy as np

from stepthree.records.arrays import Floats, Ints
from stepthree.records.models import Candidate, Dense, Trees, as_columns


class Reruns:
    def __init__(self, candidate: Candidate, features: Floats, score: Floats | None) -> None:
        self._candidate, self._score, self._base = candidate, score, candidate.base(score)
        self._columns, model = as_columns(features, self._base), candidate.model
        self._output = model.apply(self._columns)
        self._before = candidate.combine(self._output, score, self._base)
        if isinstance(model, Dense):
            self._weights = np.array(model.layers[0].weights)
            self._first = self._weights @ self._columns + np.array(model.layers[0].biases)[:, None]

    def movement(self, places: Ints, values: Floats) -> Floats:
        """How far the log odds move when the inputs at `places` take these values of [rows, places]."""
        model, own = self._candidate.model, self._columns[places]
        if isinstance(model, Dense):
            output = self._first + self._weights[:, places] @ (values.T - own.astype(float))
            if later := model.layers[1:]:
                output = Dense(layers=later).apply(np.maximum(output, 0))[None]
            return self._moved(output[0])
        if isinstance(model, Trees):
            changed = set(places.tolist())
            model = Trees(trees=tuple(tree for tree in model.trees if not changed.isdisjoint(tree.inputs)))
        rest = self._output - model.apply(self._columns)
        self._columns[places] = values.T
        output = rest + model.apply(self._columns)
        self._columns[places] = own
        return self._moved(output)

    def _moved(self, output: Floats) -> Floats:
        return self._candidate.combine(output, self._score, self._base) - self._before
