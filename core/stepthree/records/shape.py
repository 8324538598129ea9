"""The frontier's shape, and the frontier that it gives through the contested point. Part of the findings."""

from typing import Literal

from stepthree.records.base import Record

Curve = tuple[float | None, ...]
"""A value for each gap of the accompanying grid; None where there is none."""


class ShapeCell(Record):
    """One cell's networks without a penalty, averaged over seeds."""

    parameters: int
    rows: int
    loss: float
    flexibility: float


class Slope(Record):
    """What corrections of growing strength do to the sample's model."""

    fall: tuple[float, ...]
    """In the score gap."""
    cost: tuple[float, ...]
    """In nats, if that model's probabilities are true."""
    flexibility: float
    """K: a small fall x in the gap costs x²/2K."""
    relative_error: float
    """The standard error of √K, as a share of it."""


class Correction(Record):
    """The contested scores after one correction, with the errors of the change."""

    gap: float
    loss: float
    gap_error: float
    loss_error: float


class Permitted(Record):
    """The sample's model as it is with the permitted features alone."""

    loss: float
    natural_gap: float
    flexibility: float


class Shape(Record):
    """All that the anchored frontier is computed from, so that it can be redrawn for any margin."""

    slope: Slope
    plain_slope: Slope | None = None
    """The same without the features that could stand in for the group, if there are any."""
    permitted: Permitted
    loss: float
    """That of the sample's model with any barred columns. Both are moved to the contested base rate."""
    loss_error: float
    """This and the next two errors are those of the distance from the contested point."""
    natural_gap: float
    """G: the score gap that a model without a penalty has."""
    natural_gap_error: float
    outcome_gap: float
    """The gap in outcomes, in the same direction."""
    outcome_gap_error: float
    contested_gap_error: float
    contested_loss_error: float
    base_rate_charge: float
    """How much harder a stated point's rows are than these, by their base rates."""
    chance_loss: float
    """At the contested point's base rate."""
    reads_barred: bool
    """Whether the contested gap shows that its model reads columns that no candidate may.

    The slope is then that of the model with those columns, and otherwise that of the one without.
    """
    cells: tuple[ShapeCell, ...]
    corrections: tuple[Correction, ...] = ()
    """The frontier as measured through the contested point, where its scores are known."""


class BacktestCheck(Record):
    """One thing that the anchored frontier takes for granted, put to the test."""

    name: Literal["flexibility", "gap", "advantage"]
    """The largest networks' flexibility must not be under `limit`, nor a stated gap or advantage over it."""
    predicted: float
    measured: float
    limit: float
    passed: bool


class Anchored(Record):
    """The budget frontier through the contested point, on the projection's grid of gaps."""

    loss: Curve
    upper: Curve
    """The cautious edge of its band: a one-sided 97.5% bound."""
    lower: Curve
    delta: float
    delta_lower: float
    delta_upper: float
    plain_delta_lower: float | None = None
    """The bound without the features that could stand in for the group, if there are any."""
    flexibility: float
    """K, carried to the contested model's loss."""
    exponent: float
    """K was carried as this power of the loss."""
    natural_gap: float
    """G, carried likewise."""
    spent: float
    """t: how much of that gap the contested model has given up already."""
    spent_error: float
    measured: Curve | None = None
    """The contested scores' own frontier, by corrections of growing strength."""
    measured_delta: float | None = None
    measured_interval: tuple[float, float] | None = None
    agrees: bool | None = None
    """Whether that interval overlaps the band's."""
