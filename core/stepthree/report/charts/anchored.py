"""The main chart: the contested point, the frontier through it with its band, the margin, and δ."""

from dataclasses import replace

import numpy as np

from stepthree.records.findings import Findings
from stepthree.records.frontier import Projection
from stepthree.records.shape import Anchored
from stepthree.report.charts.frontier import budget_view
from stepthree.report.charts.marks import (
    BLACK,
    BLUE,
    ORANGE,
    PINK,
    Axis,
    Label,
    Plot,
    Series,
    Style,
    gap_and_loss,
    model_point,
)
from stepthree.report.numbers import decimal

FRONTIER, BAND = "Projected frontier", "Cautious edge of its band"


def main_view(findings: Findings, projection: Projection | None, *, networks: bool) -> Plot:
    """Without a contested point to pass through, it is the budget view, with the `networks` if wanted."""
    contested, anchored = findings.contested, projection.anchored if projection else None
    if not (projection and anchored and contested and contested.gap is not None and contested.loss):
        return budget_view(findings, projection, networks=networks)
    gap, loss, allowed = contested.gap, contested.loss, projection.allowed_loss or contested.loss
    allowed -= findings.shape.base_rate_charge if findings.shape else 0
    band, center = _frontier(projection, anchored)
    delta = (projection.delta_lower or 0) if projection.supported else 0
    step = max(allowed - loss, 0.02 * ((findings.chance_loss or 0) - loss), 0.0005)
    gaps, losses = np.array(projection.gap), np.array(center.y, dtype=float)
    right, top = min(1.15 * max(gap, 0.01), gaps[-1]), allowed + 3 * step
    bottom = min(loss - 1.2 * step, float(np.interp(gap, gaps, losses)) - step)
    is_low = float(np.interp(0.1 * right, gaps, losses)) < allowed
    labelled = np.argmax(losses <= max(min(allowed + 1.5 * step, losses[0]), losses.min()))
    shift = (-40, -14) if gaps[labelled] > 0.45 * right else (60, 34)
    if is_low:
        labelled, shift = np.argmin(np.abs(gaps - 0.15 * right)), (30, 26)
    series = [band, center, Series("Margin", [0, right], [allowed] * 2, Style(ORANGE, "solid", 1))]
    labels = [
        Label("Contested model", gap, loss, (-24, -38)),
        Label("Margin", right, allowed, (-4, -13)),
        Label(
            f"{FRONTIER},\nwith its band" if projection.supported else f"{FRONTIER}\n(not supported)",
            float(gaps[labelled]),
            float(losses[labelled]),
            shift,
        ),
    ]
    if delta > 0:
        series.append(Series("δ", [gap - delta, gap], [allowed] * 2, Style(ORANGE, "solid", 8)))
        labels.append(Label(f"δ is at least\n{decimal(delta)}", gap - delta / 2, allowed, (6, 34)))
    plot = gap_and_loss([*series, *model_point("Contested model", contested, Style(BLACK, marker="circle"))])
    return Plot(Axis(plot.x.title, (0, right)), Axis(plot.y.title, (bottom, top)), plot.series, labels)


def behind_view(findings: Findings, *, networks: bool) -> Plot:
    """The projected frontier beside the measured one, the small networks and the law that was fitted."""
    projection = findings.projection
    plot = budget_view(findings, projection, networks=networks)
    if projection is None or (anchored := projection.anchored) is None:
        return plot
    added = [Series(FRONTIER, projection.gap, anchored.loss, Style(ORANGE, "longdash", 2.5))]
    if anchored.measured:
        name = "Measured on the contested scores"
        added.append(Series(name, projection.gap, anchored.measured, Style(PINK, "dashdot", 2.5)))
    lines = [each for each in plot.series if len(each.x) > 1]
    return replace(plot, series=[*lines, *added, *(each for each in plot.series if len(each.x) == 1)])


def _frontier(projection: Projection, anchored: Anchored) -> tuple[Series, Series]:
    """Where the small networks themselves beat the contested model, the frontier passes under it."""
    upper, center, lower = (np.array(c, dtype=float) for c in (anchored.upper, anchored.loss, anchored.lower))
    if projection.supported and not projection.is_anchored and projection.measured:
        upper = np.fmin(upper, np.array(projection.upper_paired, dtype=float))
        center = np.fmin.reduce([center, upper, np.array(projection.measured, dtype=float)])
    edge = np.fmin(lower, center).tolist()
    return (
        Series(BAND, projection.gap, upper.tolist(), Style(BLUE, "dot", 1.3), shaded_to=edge),
        Series(FRONTIER, projection.gap, center.tolist(), Style(BLUE, "solid", 3)),
    )
