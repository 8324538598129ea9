"""The frontier through the contested point.

The contested model was itself reached at its own size, so the frontier at that size passes through it or
under it. The sample gives only the curve's shape, and how far along it the contested model already is.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stepthree.frontier.band import Edge, as_curve
from stepthree.inference.estimate import Z
from stepthree.records.arrays import Floats
from stepthree.records.law import ScalingLaw
from stepthree.records.shape import Anchored, Curve, Shape, ShapeCell, Slope

LEAST_EXPONENT = 1.5
"""If all scores sharpen alike, the flexibility falls as about the 1.4th power of the loss."""
_UNSURE_LOSSES = 0.02
"""Cells whose losses differ by less than this share say little of the exponent."""
_DOUBT = 6
"""How fast the natural gap moves to the gap in outcomes, as the contested model knows more."""
_STEPS = 400
_ANGLES = np.linspace(0, np.pi / 2, 7)
_AGREED = 0.002


@dataclass(frozen=True)
class _Ray:
    """One curve through the anchor: its loss above the anchor's, at each fall from the anchor's gap."""

    fall: Floats
    rise: Floats

    def at(self, falls: Floats) -> Floats:
        rises: Floats = np.interp(falls, self.fall, self.rise, right=np.inf)
        return rises

    def delta(self, allowance: float) -> float:
        return max(float(np.interp(allowance, self.rise, self.fall)), 0.0)


_NOWHERE = _Ray(np.zeros(1), np.zeros(1))


class Anchor:
    """`law` is the one fitted to the sweep, if there is one."""

    def __init__(self, shape: Shape, law: ScalingLaw | None, loss: float, gap: float) -> None:
        self._shape, self._law, self._loss, self._gap = shape, law, loss, gap
        self.advantage = max(shape.chance_loss - loss, 0.0)
        self._sure = max(1 - Z * shape.contested_loss_error / max(self.advantage, 1e-9), 0)
        """The share of the margin that is left if the contested advantage was overstated."""
        self.exponent = flexibility_exponent(shape.cells)
        # A debiased model has paid for its smaller gap, so it knows more than its loss shows.
        paid = max(shape.natural_gap - gap, 0) ** 2 / (2 * max(shape.slope.flexibility, 1e-6))
        self.unpenalized_loss = max(loss - min(paid, self.advantage / 4), 1e-6)
        self.carry = self._carry()
        # What a larger model learns beyond the sample's may go with the group, as far as outcomes do.
        known = (shape.chance_loss - shape.loss) / max(shape.chance_loss - self.unpenalized_loss, 1e-9)
        share = float(1 - np.clip(known, 0, 1) ** _DOUBT)
        self.natural_gap = shape.natural_gap + share * max(shape.outcome_gap - shape.natural_gap, 0)
        self.spent = self.natural_gap - gap
        more = max(shape.outcome_gap_error - shape.natural_gap_error, 0)
        self.spent_error = shape.natural_gap_error + share * more

    def frontier(self, gaps: Floats, allowance: float) -> Anchored:
        """`allowance` is the margin in nats."""
        shape, falls = self._shape, self._gap - gaps
        cautious = self._cautious(shape.slope)
        center = cautious[0]
        delta = min(center.delta(allowance), self._gap)
        spent = shape.natural_gap - self._gap - Z * shape.natural_gap_error
        hopeful = self._ray(shape.slope, (1 + Z * shape.slope.relative_error) ** 2, spent)
        lower, upper = self._bound(cautious, allowance), min(hopeful.delta(allowance), self._gap)
        plain = shape.plain_slope
        anchored = Anchored(
            loss=self._curve(center.at(falls)),
            upper=self._curve(
                np.max([ray.at(falls) for ray in cautious], axis=0).clip(min=0) / max(self._sure, 1e-9)
            ),
            lower=self._curve(np.minimum(hopeful.at(falls), center.at(falls))),
            delta=delta,
            delta_lower=lower,
            delta_upper=max(upper, delta),
            plain_delta_lower=plain and min(self._bound(self._cautious(plain), allowance), lower),
            flexibility=self.carry * shape.slope.flexibility,
            exponent=self.exponent,
            natural_gap=self.natural_gap,
            spent=max(self.spent, 0),
            spent_error=self.spent_error,
        )
        return self._with_measured(anchored, gaps, allowance) if shape.corrections else anchored

    def _carry(self) -> float:
        """The share of the measured flexibility that the contested model is taken to have."""
        shape, permitted = self._shape, self._shape.permitted

        def from_loss(loss: float) -> float:
            return float(min(self.unpenalized_loss / max(loss, 1e-6), 1) ** self.exponent)

        if not shape.reads_barred:
            return from_loss(permitted.loss)
        # It may owe its wider gap to other columns than the barred ones. Undoing what it has learned beyond
        # the permitted features trades that gap against that advantage, whichever columns they came from.
        learned = max(permitted.loss - min(self.unpenalized_loss, shape.loss), 1e-6)
        undoing = max(self._gap - permitted.natural_gap, 0) ** 2 / (2 * learned)
        most = from_loss(permitted.loss) * permitted.flexibility + undoing
        return min(from_loss(shape.loss), most / max(shape.slope.flexibility, 1e-9))

    def _center(self, slope: Slope) -> _Ray:
        """The law's curve, bent as sharply as the shape and slid to pass through the anchor."""
        spent, flexibility = max(self.spent, 0), self.carry * slope.flexibility
        if flexibility <= 0:
            return _NOWHERE
        shares = np.linspace(0, 1, _STEPS)
        falls = shares * (spent + self._gap + 1e-6)
        costs = falls**2 / (2 * flexibility) * (self._law.relative_costs(shares) if self._law else 1)
        return _Ray(falls - spent, costs - np.interp(spent, falls, costs))

    def _cautious(self, slope: Slope) -> list[_Ray]:
        """The center, then every way of sharing z errors between the two, which are independent."""
        return [self._center(slope)] + [
            self._ray(
                slope,
                self.carry * max(1 - Z * np.cos(angle) * slope.relative_error, 0) ** 2,
                max(self.spent + Z * np.sin(angle) * self.spent_error, 0),
            )
            for angle in _ANGLES
        ]

    def _bound(self, rays: list[_Ray], allowance: float) -> float:
        whole = max(self._gap - Z * self._shape.contested_gap_error, 0.0)
        return min(whole, *(ray.delta(self._sure * allowance) for ray in rays))

    def _ray(self, slope: Slope, scale: float, spent: float) -> _Ray:
        """The shape with `scale` times its flexibility, entered `spent` from its lowest point."""
        if scale <= 0 or slope.fall[-1] <= max(spent, 0):
            return _NOWHERE
        falls = np.linspace(0, min(slope.fall[-1], max(spent, 0) + self._gap + 1e-6), _STEPS)
        # The root of the cost is nearly straight, so it is what is interpolated.
        costs = np.interp(falls, slope.fall, np.sqrt(np.maximum(slope.cost, 0))) ** 2 / scale
        return _Ray(falls - spent, costs - np.interp(abs(spent), falls, costs))

    def _curve(self, rises: Floats) -> Curve:
        # Giving everyone the base rate has no gap at all.
        return tuple(np.clip(self._loss + rises, 0, max(self._shape.chance_loss, self._loss)).tolist())

    def _with_measured(self, anchored: Anchored, gaps: Floats, allowance: float) -> Anchored:
        gap, loss, gap_error, loss_error = np.array(
            [(c.gap, c.loss, c.gap_error, c.loss_error) for c in self._shape.corrections]
        ).T
        edges = [Edge.under(gap + z * gap_error, loss + z * loss_error) for z in (Z, 0, -Z)]
        low, middle, high = (
            float(np.clip(edge.delta(loss[0] + allowance, gap[0]) or 0, 0, self._gap)) for edge in edges
        )
        return anchored.model_copy(
            update={
                "measured": as_curve(edges[1].at(gaps)),
                "measured_delta": middle,
                "measured_interval": (low, high),
                "agrees": low - _AGREED <= anchored.delta_upper and anchored.delta_lower <= high + _AGREED,
            }
        )


def flexibility_exponent(cells: Sequence[ShapeCell]) -> float:
    """How the flexibility moves with the loss over these sizes, if faster than the least."""
    loss, flexibility = np.log(np.maximum([(cell.loss, cell.flexibility) for cell in cells], 1e-9)).T
    loss, excess = loss - loss.mean(), flexibility - LEAST_EXPONENT * loss
    return LEAST_EXPONENT + max(float(np.mean(loss * excess) / (loss.var() + _UNSURE_LOSSES**2)), 0)
