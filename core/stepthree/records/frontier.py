"""The measured and the projected frontier. Part of the stored findings."""

from typing import Literal

from stepthree.records.base import Record
from stepthree.records.law import ScalingLaw
from stepthree.records.settings import FitSettings
from stepthree.records.shape import Anchored, BacktestCheck, Curve


class MeasuredPoint(Record):
    gap: float
    loss: float


class MeasuredCell(Record):
    """The models of one size and one number of training rows."""

    parameters: int
    rows: int
    points: tuple[MeasuredPoint, ...]
    hull: tuple[MeasuredPoint, ...]
    """The cell's empirical frontier in the exact view, by rising gap. Picked on validation rows."""


class Fit(Record):
    settings: FitSettings
    constants: ScalingLaw
    points: int
    rmse: float
    warnings: tuple[str, ...]
    least_exponent: float = 0.05
    """A free exponent is searched from here up to 3."""


class Vertex(Record):
    """One penalty's networks on the test rows, averaged over seeds, with standard errors."""

    gap: float
    loss: float
    gap_error: float
    loss_error: float
    paired_gap_error: float | None = None
    """The error of the distance from the contested point, that point's own error included."""
    paired_loss_error: float | None = None


class CellCurve(Record):
    """One cell's budget frontier."""

    parameters: int
    rows: int
    validation_loss: float
    vertices: tuple[Vertex, ...]


class Curves(Record):
    """All that the band is computed from, so that it can be redrawn for any N⁺ and D⁺."""

    cells: tuple[CellCurve, ...]
    constant: Vertex
    """Giving everyone the base rate, which has no gap."""
    gap: tuple[float, ...]
    """The gaps at which the gain from more rows is measured."""
    parameters: tuple[int, ...]
    """The values of N, rising."""
    rows: tuple[int, ...]
    """The values of D, rising."""
    learning: tuple[tuple[float, ...], ...]
    """For each gap and each D, the loss averaged over all sizes and seeds."""
    covariance: tuple[tuple[tuple[float, ...], ...], ...]
    """For each gap, the covariance of `learning`, over test rows, seeds and sizes."""


class Backtest(Record):
    """The cells with the most rows, predicted from the others."""

    passed: bool
    """Whether `error` is within `tolerance`, and all `checks` passed."""
    fitted_rows: int
    predicted_rows: int
    predicted: tuple[float, ...]
    """The loss at each gap of `Curves.gap`."""
    measured: tuple[float, ...]
    error: float
    """Measured less predicted, averaged over the gaps. Positive means the prediction was too hopeful."""
    tolerance: float
    parallel: bool
    """Whether more rows lowered the curve about equally at every gap, as the law assumes."""
    shift_range: tuple[float, float]
    """The least and the most that the curve fell at any gap, from the fewest rows to the most."""
    checks: tuple[BacktestCheck, ...] = ()
    """Those of the frontier's shape, where the contested point is known."""


class Size(Record):
    parameters: float
    rows: float


class Resources(Record):
    """The inverse: the sizes at which the frontier reaches the contested loss at or under its gap."""

    status: Literal["reachable", "unreachable"]
    asymptote: float
    """The fitted loss at or under the contested gap, with unlimited parameters and rows."""
    sizes: tuple[Size, ...]
    """The (N, D) contour of the fitted law; empty when unreachable."""
    rows: float | None = None
    """The contour's D at N⁺."""
    rows_interval: tuple[float | None, float | None] | None = None
    """The D at which the lower and the upper band reach the point; None for a band that never does."""


class Projection(Record):
    """The frontier at the contested model's size: through the contested point, and by the law alone."""

    supported: bool
    reason: str
    constants: ScalingLaw
    parameters: int
    """N⁺, or the largest size trained where none was given."""
    rows: int
    """D⁺, or the most rows trained on where none was given."""
    parameters_reach: float
    """N⁺ over the largest size trained."""
    rows_reach: float
    gap: tuple[float, ...]
    loss: Curve
    """The fitted law in the budget view: the lowest loss at or under each gap."""
    exact_loss: Curve
    """The fitted law in the exact view: the loss at each gap."""
    upper: Curve | None = None
    """The one-sided 97.5% upper band of the budget frontier. The measured frontier's, if unsupported."""
    upper_paired: Curve | None = None
    """The same band for the distance from the contested point, drawn relative to that point.

    Luck of the test rows that moves both curve and point cancels in it.
    """
    measured: Curve | None = None
    """The measured frontier that the band starts from: the best cell no larger than N⁺ and D⁺."""
    allowed_loss: float | None = None
    """The contested loss plus the margin."""
    delta: float | None = None
    """The contested gap less the smallest gap at which `loss` is at most `allowed_loss`."""
    delta_equal_loss: float | None = None
    """The same with no margin."""
    delta_lower: float | None = None
    """The one-sided 97.5% lower bound on δ that a projected finding rests on, by the better band."""
    delta_upper: float | None = None
    """The hopeful end of the band that gives `delta_lower`."""
    delta_central: float | None = None
    """δ on the center of the band that gives `delta_lower`."""
    is_anchored: bool = False
    """Whether that band is the one through the contested point."""
    anchored: Anchored | None = None


class Variation(Record):
    """The projection under one other choice. It changes no finding."""

    varied: Literal["margin", "parameters", "rows", "fit"]
    label: str
    delta: float | None
    delta_lower: float | None
    delta_central: float | None = None
