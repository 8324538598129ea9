"""How much lower the frontier gets with more training rows, and the backtest of that estimate.

At each gap the loss is fitted as a + b·D^−β. Sizes and seeds each keep a level of their own, so no form is
assumed for the term in N, and D has its own coefficient. Every β that the points cannot tell from the best
one is carried along.
"""

from dataclasses import dataclass

import numpy as np

from stepthree.inference.estimate import Z
from stepthree.records.arrays import Floats
from stepthree.records.frontier import Backtest, Curves

EXPONENTS = np.array([0.5, 0.65, 0.8, 1.0, 1.25, 1.5, 2.0])
"""None is under 0.5: learning curves that start out that straight bend later, which puts a band too low."""
LEAST_VALUES = 3
_LEAST_TOLERANCE = 0.002


@dataclass(frozen=True)
class Gain:
    """The fall in loss under each plausible exponent, and its standard error, as [exponents, gaps]."""

    value: Floats
    error: Floats
    best: int
    """The exponent that fits best."""


class LearningCurve:
    """The fit to the `count` smallest values of D, or to all."""

    def __init__(self, curves: Curves, count: int | None = None) -> None:
        self._rows = np.array(curves.rows[:count], dtype=float)
        loss = np.array(curves.learning)[:, :count]
        self._covariance = np.array(curves.covariance)[:, :count, :count]
        # Generalized least squares, for all exponents and gaps at once.
        decay = (self._rows / self._rows[-1]) ** -EXPONENTS[:, None]
        design = np.stack([np.ones_like(decay), decay], axis=-1)[:, None]
        precision = np.linalg.inv(self._covariance)
        weighted = design.mT @ precision
        solver = np.linalg.solve(weighted @ design, weighted)
        residual = loss[..., None] - design @ solver @ loss[..., None]
        # The gaps share their rows and networks, so together they count as one observation of the misfit.
        # Two values of D fit every exponent exactly, and rounding keeps the last digits from choosing one.
        misfit = (residual.mT @ precision @ residual).mean(axis=(1, 2, 3)).round(8)
        spare = len(self._rows) - 3
        dispersion = max(1.0, misfit.min() / spare) if spare > 0 else 1.0
        plausible = misfit <= misfit.min() + Z**2 * dispersion
        self._exponents, self._best = EXPONENTS[plausible], int(misfit[plausible].argmin())
        self._slope_weights = solver[plausible, :, 1]
        self._slope = (self._slope_weights * loss).sum(-1)
        self._slope_error = np.sqrt(dispersion * _spread(self._slope_weights, self._covariance))

    def gain(self, start: float, end: float) -> Gain:
        """From `start` training rows to `end`."""
        step = self._step(start, end)[:, None]
        return Gain(self._slope * step, self._slope_error * np.abs(step), self._best)

    def _step(self, start: float, end: float) -> Floats:
        step: Floats = (start / self._rows[-1]) ** -self._exponents - (
            end / self._rows[-1]
        ) ** -self._exponents
        return step


def run_backtest(curves: Curves) -> Backtest | None:
    """Fit without the cells that have the most rows, and predict them. None with too few values of D."""
    if len(curves.rows) < LEAST_VALUES:
        return None
    loss, covariance = np.array(curves.learning), np.array(curves.covariance)
    gain = LearningCurve(curves, len(curves.rows) - 1).gain(*curves.rows[-2:])
    predicted = loss[:, -2] - gain.value.min(0)
    last_step, whole_way = np.zeros((2, len(curves.rows)))
    last_step[-2:], whole_way[[0, -1]] = (1, -1), (1, -1)
    noise = np.sqrt(_spread(last_step, covariance) + gain.error[gain.best] ** 2).mean()
    error, tolerance = float((loss[:, -1] - predicted).mean()), max(_LEAST_TOLERANCE, float(Z * noise))
    shift, shift_error = loss @ whole_way, np.sqrt(_spread(whole_way, covariance))
    return Backtest(
        passed=error <= tolerance,
        fitted_rows=curves.rows[-2],
        predicted_rows=curves.rows[-1],
        predicted=tuple(predicted),
        measured=tuple(loss[:, -1]),
        error=error,
        tolerance=tolerance,
        parallel=bool((shift - Z * shift_error).max() <= (shift + Z * shift_error).min()),
        shift_range=(float(shift.min()), float(shift.max())),
    )


def _spread(weights: Floats, covariance: Floats) -> Floats:
    variance: Floats = np.einsum("...i,...ij,...j->...", weights, covariance, weights)
    return np.maximum(variance, 0)
