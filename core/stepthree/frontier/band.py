"""The unanchored band around the budget frontier at (N⁺, D⁺), for a contested model that lies above it.

It starts from networks that were really trained, moves each of their points by its sampling errors, and
then lowers them by the least gain from more rows that any plausible fit allows.
"""

from dataclasses import dataclass

import numpy as np

from stepthree.frontier.hull import budget_view, lower_hull
from stepthree.frontier.learning import LEAST_VALUES, LearningCurve
from stepthree.inference.estimate import Z
from stepthree.records.arrays import Floats
from stepthree.records.frontier import Backtest, CellCurve, Curves
from stepthree.records.law import first_gap_within
from stepthree.records.shape import Curve
from stepthree.records.thresholds import FARTHEST_REACH

_FAILURES = {
    "loss": "the largest cells came out worse than the smaller ones predicted",
    "flexibility": "the frontier of the networks with the most rows is steeper than the smaller ones "
    "predicted, so its shape changes with size",
    "gap": "the stated gap is wider than a good model of these rows would have, so it may be of other people",
    "advantage": "the stated loss is far under what these rows let a model reach, so it is of other people, "
    "or of a model that knows too much more for the sample to show its shape",
}


@dataclass(frozen=True)
class Edge:
    """One edge of the band, as the vertices of its lower convex hull."""

    gap: Floats
    loss: Floats

    @classmethod
    def under(cls, gap: Floats, loss: Floats) -> "Edge":
        hull = lower_hull(gap, loss)
        return cls(gap[hull], loss[hull])

    def at(self, gaps: Floats) -> Floats:
        return budget_view(self.gap, self.loss, gaps)

    def delta(self, loss: float, gap: float) -> float | None:
        least = first_gap_within(self.gap, self.loss, loss)
        return None if least is None else gap - least


def as_curve(losses: Floats) -> Curve:
    return tuple(loss if np.isfinite(loss) else None for loss in losses.tolist())


class Band:
    """The band for a model of `parameters` trained on `rows`. `anchor` is None if every cell is larger."""

    def __init__(self, curves: Curves, backtest: Backtest | None, parameters: float, rows: float) -> None:
        self._curves, self._backtest, self._rows = curves, backtest, rows
        self._reach = min(rows, FARTHEST_REACH * curves.rows[-1])
        fitting = [cell for cell in curves.cells if cell.parameters <= parameters and cell.rows <= rows]
        self.anchor: CellCurve | None = min(
            fitting, key=lambda cell: (-cell.rows, cell.validation_loss), default=None
        )
        self.unsupported = self._objection()
        """Why the projection is not supported; None if it is."""
        self._learning = None if self.unsupported else LearningCurve(curves)

    def _objection(self) -> str | None:
        sizes = {"N": self._curves.parameters, "D": self._curves.rows}
        if few := [name for name, values in sizes.items() if len(values) < LEAST_VALUES]:
            return f"the networks have fewer than three values of {' and of '.join(few)}"
        if self.anchor is None:
            return "the contested model has fewer parameters or training rows than any of the networks"
        if self._backtest is not None and self._backtest.passed:
            return None
        failed = [check.name for check in self._backtest.checks if not check.passed] if self._backtest else []
        return f"the backtest failed: {_FAILURES[failed[0] if failed else 'loss']}"

    def measured(self) -> Edge:
        gap, loss, *_ = self._figures(paired=False)
        return Edge.under(gap, loss)

    def upper(self, *, paired: bool) -> Edge:
        gap, loss, gap_error, loss_error = self._figures(paired)
        upper = loss + Z * loss_error
        if self._learning and self._backtest and self.anchor:
            gain, error = self._gain(self._learning, self.anchor.rows, self._reach, gap)
            carried = max(self._backtest.error, 0) * np.log2(self._reach / self.anchor.rows)
            projected = (loss - gain + Z * np.hypot(loss_error, error)).max(0) + carried
            upper = np.where(projected > 0, np.minimum(upper, projected), upper)
        return Edge.under(gap + Z * gap_error, upper)

    def center(self) -> Edge:
        """The measured frontier less the smallest plausible gain, with no allowance for sampling error."""
        gap, loss, *_ = self._figures(paired=False)
        if self._learning and self.anchor:
            loss = loss - self._gain(self._learning, self.anchor.rows, self._reach, gap)[0].min(0).clip(min=0)
        return Edge.under(gap, loss)

    def lower(self, *, paired: bool) -> Edge:
        """The hopeful edge. No finding rests on it."""
        gap, loss, gap_error, loss_error = self._figures(paired)
        lower = loss - Z * loss_error
        if self._learning and self.anchor:
            gain, error = self._gain(self._learning, self.anchor.rows, self._rows, gap)
            lower = np.minimum(lower, (loss - gain - Z * np.hypot(loss_error, error)).min(0))
        return Edge.under(np.maximum(gap - Z * gap_error, 0), np.maximum(lower, 0))

    def _figures(self, paired: bool) -> Floats:
        """Gap, loss and their errors, for the constant model and then the anchor's vertices."""
        vertices = (self._curves.constant, *(self.anchor.vertices if self.anchor else ()))
        errors = [
            (v.paired_gap_error, v.paired_loss_error) if paired else (v.gap_error, v.loss_error)
            for v in vertices
        ]
        return np.array([(v.gap, v.loss, *error) for v, error in zip(vertices, errors, strict=True)]).T

    def _gain(self, learning: LearningCurve, start: float, end: float, gap: Floats) -> Floats:
        gain = learning.gain(start, end)
        both = np.array(
            [[np.interp(gap, self._curves.gap, row) for row in part] for part in (gain.value, gain.error)]
        )
        both[:, :, 0] = 0  # The constant model learns nothing from more rows.
        return both
