"""The seven-constant scaling law of Cen et al. (arXiv:2509.05627)."""

import numpy as np
from numpy.typing import ArrayLike

from stepthree.records.arrays import Floats
from stepthree.records.entered import Entered

_FINE = 4001


def shape_terms(gap: Floats, c7: float) -> tuple[Floats, Floats]:
    """The two terms in the gap, whose coefficients are C5·C6 and C5·(1 − C6). NaN outside the domain."""
    v = np.where((gap < c7) & (gap > c7 - 1), c7 - gap, np.nan)
    u = 1 - v
    return -np.log(u) + v / (2 * u), -np.log(v) + u / (2 * v)


class ScalingLaw(Entered):
    """The lowest loss at score gap Δ for a model of N parameters trained on D rows.

    With u = 1 − C7 + Δ and v = C7 − Δ:

        loss = C1 + C2/N^C3 + C2/D^C4 + C5·C6·(v/2u − ln u) + C5·(1 − C6)·(u/2v − ln v)
    """

    C1: float
    C2: float
    C3: float
    C4: float
    C5: float
    C6: float
    C7: float

    def loss(self, gap: ArrayLike, parameters: ArrayLike, rows: ArrayLike) -> Floats:
        """The exact view: the loss at each gap, and NaN where the gap is C7 or more."""
        first, second = shape_terms(np.asarray(gap, dtype=float), self.C7)
        size = np.asarray(parameters, dtype=float) ** -self.C3 + np.asarray(rows, dtype=float) ** -self.C4
        loss: Floats = self.C1 + self.C2 * size + self.C5 * (self.C6 * first + (1 - self.C6) * second)
        return loss

    def budget_loss(self, gap: ArrayLike, parameters: float, rows: float) -> Floats:
        """The budget view: the lowest loss at or under each gap."""
        return self.loss(np.minimum(np.asarray(gap, dtype=float), self._best_gap()), parameters, rows)

    def delta(self, loss: float, gap: float, parameters: float, rows: float) -> float | None:
        """`gap` less the smallest gap at which the frontier's loss is at most `loss`, if there is one.

        Positive means that the frontier holds a model as good, with a smaller gap.
        """
        gaps = np.linspace(0, self._best_gap(), _FINE)
        least = first_gap_within(gaps, self.loss(gaps, parameters, rows), loss)
        return None if least is None else gap - least

    def rows_needed(self, loss: float, gap: float, parameters: float) -> float | None:
        """The D at which a model of this size reaches `loss` at or under `gap`; None if no D does."""
        spare = loss - float(self.budget_loss(gap, parameters, np.inf))
        if not spare > 0:
            return None
        with np.errstate(over="ignore"):
            rows = float(np.float64(self.C2 / spare) ** (1 / self.C4))
        return max(rows, 1.0) if np.isfinite(rows) else None

    def relative_costs(self, shares: Floats) -> Floats:
        """The cost of closing these shares of the best gap, over that on a parabola of the same curvature."""
        best, grid = self._best_gap(), np.linspace(0, 1, 41)
        if best < 0.005:
            return np.ones_like(shares)
        slopes = np.diff(self.loss(best * (1 - grid), np.inf, np.inf))
        # Second differences leave out any slope that is left where the best gap is only nearly found.
        bends = np.diff(slopes)
        if not (np.isfinite(bends).all() and bends[0] > 0):
            return np.ones_like(shares)
        relative = np.cumsum(np.cumsum(bends / bends[0])) / np.cumsum(np.arange(1, len(bends) + 1))
        costs: Floats = np.interp(shares, grid[1:-1], relative)
        return costs

    def _best_gap(self) -> float:
        gaps = np.linspace(0, self.C7, _FINE, endpoint=False)
        return float(gaps[np.nanargmin(self.loss(gaps, np.inf, np.inf))])


def first_gap_within(gaps: Floats, losses: Floats, allowed: float) -> float | None:
    """The smallest gap at which the line through these points is at or under `allowed`."""
    within = np.flatnonzero(losses <= allowed)
    if not len(within):
        return None
    place = within[0]
    if place == 0 or not np.isfinite(losses[place - 1]):
        return float(gaps[place])
    share = (losses[place - 1] - allowed) / (losses[place - 1] - losses[place])
    return float(gaps[place - 1] + share * (gaps[place] - gaps[place - 1]))
