"""Trained networks as plain arrays, which can be stored and applied without torch."""

from dataclasses import dataclass

import numpy as np

from stepthree.records.arrays import Floats

_ROWS_AT_ONCE = 1024


@dataclass(frozen=True)
class Networks:
    """Weights of [members, outputs, inputs] and biases of [members, outputs, 1] for the three layers."""

    w1: Floats
    b1: Floats
    w2: Floats
    b2: Floats
    w3: Floats
    b3: Floats

    def logits(self, features: Floats) -> Floats:
        """[members, heads, rows] for features of [rows, inputs]."""
        logits = np.empty((*self.w3.shape[:2], len(features)), dtype=np.float32)
        for start in range(0, len(features), _ROWS_AT_ONCE):
            hidden = features[start : start + _ROWS_AT_ONCE].T
            for weight, bias in ((self.w1, self.b1), (self.w2, self.b2)):
                hidden = weight @ hidden
                hidden += bias
                np.maximum(hidden, 0, out=hidden)
            np.add(self.w3 @ hidden, self.b3, out=logits[:, :, start : start + _ROWS_AT_ONCE])
        return logits


@dataclass(frozen=True)
class TrainedCell:
    """A cell's networks, with their validation figures as [seeds, penalties]. Gaps are signed."""

    parameters: int
    rows: int
    penalties: tuple[float, ...]
    networks: Networks
    validation_loss: Floats
    validation_gap: Floats
