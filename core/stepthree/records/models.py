"""Candidate models as plain numbers. They are applied by the code here, whatever library fitted them."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from stepthree.records.alternatives import Family
from stepthree.records.arrays import Floats, Ints
from stepthree.records.base import Record
from stepthree.records.calibration import Calibration
from stepthree.records.card import POINTS_PER_LOG_ODDS, Card

_ROWS_AT_ONCE = 16_384
_ROWS_IN_CACHE = 256


def as_columns(features: Floats, base: Floats | None) -> Floats:
    """[inputs, rows], as models take them. Any contested log odds come last."""
    columns = np.empty((features.shape[1] + (base is not None), len(features)), dtype=np.float32)
    for start in range(0, len(features), _ROWS_IN_CACHE):
        rows = slice(start, start + _ROWS_IN_CACHE)
        columns[: features.shape[1], rows] = features[rows].T
    if base is not None:
        columns[-1] = base
    return columns


class Layer(Record):
    weights: tuple[tuple[float, ...], ...]
    """[outputs][inputs]."""
    biases: tuple[float, ...]


class Dense(Record):
    """Layers with a ReLU between each two. A single layer is a linear model."""

    kind: Literal["dense"] = "dense"
    layers: tuple[Layer, ...]

    def apply(self, columns: Floats) -> Floats:
        values = columns.astype(np.float64)
        for place, layer in enumerate(self.layers):
            values = np.array(layer.weights) @ (np.maximum(values, 0) if place else values)
            values += np.array(layer.biases)[:, None]
        output: Floats = values[0]
        return output


class Tree(Record):
    """Node i sends a row left when its input is at most the threshold. A child c < 0 is leaf −c − 1."""

    inputs: tuple[int, ...]
    thresholds: tuple[float, ...]
    left: tuple[int, ...]
    right: tuple[int, ...]
    leaves: tuple[float, ...] = Field(min_length=1, max_length=127)

    def apply(self, columns: Floats) -> Floats:
        # Every node is tried on every row. Arithmetic on columns of bytes beats following each row down.
        def leaf(node: int) -> Ints | np.int8:
            if node < 0:
                return np.int8(~node)
            goes_left = (columns[self.inputs[node]] <= np.float32(self.thresholds[node])).view(np.int8)
            right = leaf(self.right[node])
            chosen: Ints = right + goes_left * (leaf(self.left[node]) - right)
            return chosen

        return np.array(self.leaves).take(leaf(0) if self.inputs else np.zeros(columns.shape[1], int))


class Trees(Record):
    """The sum of the trees' leaves."""

    kind: Literal["trees"] = "trees"
    trees: tuple[Tree, ...]

    def apply(self, columns: Floats) -> Floats:
        total = np.zeros(columns.shape[1])
        for tree in self.trees:
            total += tree.apply(columns)
        return total


class Focus(Record):
    """Makes a change count in full at `center`, and fade to both sides, without reordering equal changes."""

    center: float
    width: float = Field(gt=0)

    def add(self, logits: Floats, change: Floats) -> Floats:
        stretched = np.sinh((logits - self.center) / self.width) + change / self.width
        added: Floats = self.center + self.width * np.arcsinh(stretched)
        return added


class Candidate(Record):
    """One deterministic model from encoded features (for a correction, the score too) to log odds."""

    family: Family
    description: str
    model: Annotated[Dense | Trees | Card, Field(discriminator="kind")]
    calibration: Calibration | None = None
    """For a correction: the contested log odds, which are the last input and are added to the output."""
    slope: float = Field(1.0, ge=0)
    """What they are multiplied by first."""
    focus: Focus | None = None

    def logits(self, features: Floats, score: Floats | None) -> Floats:
        base = self.base(score)
        return self.combine(self.output(features, base), score, base)

    def output(self, features: Floats, base: Floats | None) -> Floats:
        """That of `model` alone."""
        own = np.zeros(len(features))
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            own[rows] = self.model.apply(as_columns(features[rows], None if base is None else base[rows]))
        return own

    def combine(self, output: Floats, score: Floats | None, base: Floats | None) -> Floats:
        """The log odds. With `output` held equal, they never fall as the contested score rises."""
        if isinstance(self.model, Card):
            if self.calibration is None or score is None:
                output = output / POINTS_PER_LOG_ODDS
            else:
                output = self.calibration(self.model.as_score(self.model.start(score) + output))
        elif base is not None:
            output = self.slope * base + output if self.focus is None else self.focus.add(base, output)
        # Rounding keeps equal rows tied, whatever order a matrix product summed them in.
        return output.round(9)

    def base(self, score: Floats | None) -> Floats | None:
        """For a correction: the contested log odds."""
        if self.calibration is None:
            return None
        if score is None:
            raise ValueError("A correction needs the contested score of each row.")
        return self.calibration(score)
