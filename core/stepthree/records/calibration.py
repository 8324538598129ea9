"""A reading of the contested score as log odds."""

import numpy as np

from stepthree.records.arrays import Floats
from stepthree.records.base import Record


class Calibration(Record):
    """Log odds as a piecewise linear function of the score, and constant beyond its ends."""

    scores: tuple[float, ...]
    logits: tuple[float, ...]

    def __call__(self, score: Floats) -> Floats:
        return np.interp(score, self.scores, self.logits)
