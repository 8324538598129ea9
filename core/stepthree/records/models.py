"""Candidate models as plain numbers. They are applied by the code here, whatever library fitted them."""

from typing import Annotated, Literal

import numpy as np
from pydantic import Field

from stepthree.records.alternatives import Family
from stepthree.records.arrays import Floats, Ints
from stepthree.records.base import Record
from stepthree.records.calibration import Calibration

_ROWS_AT_ONCE = 32_768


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


class Candidate(Record):
    """One deterministic model from encoded features (for a correction, the score too) to log odds."""

    family: Family
    description: str
    model: Annotated[Dense | Trees, Field(discriminator="kind")]
    calibration: Calibration | None = None
    """For a correction: the contested log odds, which are the last input and are added to the output."""

    def logits(self, features: Floats, score: Floats | None) -> Floats:
        base: Floats = np.zeros(len(features))
        if self.calibration is not None:
            if score is None:
                raise ValueError("A correction needs the contested score of each row.")
            base = self.calibration(score)
        for start in range(0, len(features), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            columns = [features[rows].T] if self.calibration is None else [features[rows].T, base[None, rows]]
            base[rows] += self.model.apply(np.ascontiguousarray(np.concatenate(columns, dtype=np.float32)))
        # Rounding keeps equal rows tied, whatever order a matrix product summed them in.
        return base.round(9)


class Shortlist(Record):
    """What the search of one family leaves behind."""

    candidates: tuple[Candidate, ...]
    proxy_auc: float | None = None
