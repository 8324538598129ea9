"""The measured networks, the law that was fitted to them, and the contested model among them."""

from collections.abc import Iterator, Sequence
from dataclasses import replace
from itertools import accumulate

from stepthree.records.findings import Findings
from stepthree.records.frontier import MeasuredCell, Projection
from stepthree.records.shape import Curve
from stepthree.report.charts.marks import (
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    SLATE,
    Plot,
    Series,
    Style,
    contested_point,
    gap_and_loss,
    model_point,
)
from stepthree.report.numbers import decimal
from stepthree.report.terms import tested_model


def budget_view(findings: Findings, projection: Projection | None, *, networks: bool) -> Plot:
    """The lowest loss at or under each gap."""
    behind, models = _networks(findings.cells, budget=True) if networks else [], _models(findings)
    if projection is None:
        return gap_and_loss([*behind, *models])
    law, band = _law(projection, projection.loss), _band(projection)
    delta = list(_delta(findings, projection))
    # Near a gap of zero the band climbs to the loss of chance, which would flatten all the rest.
    start = len(projection.gap) // 4
    framed = [law, *delta, *models, *(replace(curve, y=curve.y[start:]) for curve in band)]
    if networks and not band:
        lowest = [min(point.loss for point in cell.points) for cell in findings.cells]
        framed.append(replace(law, y=lowest))
    return gap_and_loss([*behind, *band, law, *delta, *models], framed)


def exact_view(findings: Findings) -> Plot:
    """The lowest loss at exactly each gap, which rises again where the gap is forced wider."""
    edges, points = _networks(findings.cells, budget=False)
    models, projection = _models(findings), findings.projection
    if projection is None:
        return gap_and_loss([edges, points, *models], [edges, *models])
    law = _law(projection, projection.exact_loss)
    return gap_and_loss([edges, points, law, *models], [edges, replace(law, y=projection.loss), *models])


def live_view() -> Plot:
    """Empty: the page adds each network as it finishes."""
    return gap_and_loss(
        [Series("Trained networks", [], [], Style(BLUE, marker="circle", size=6, opacity=0.6))]
    )


def _law(projection: Projection, losses: Curve) -> Series:
    name = "Fitted law" if projection.supported else "Fitted law (unsupported)"
    return Series(name, projection.gap, losses, Style(BLUE, "dash"))


def _band(projection: Projection) -> list[Series]:
    upper = projection.upper_paired or projection.upper
    if not (upper and projection.measured):
        return []
    return [
        Series("Measured on small networks", projection.gap, projection.measured, Style(SLATE, "dot")),
        Series("Upper band (97.5%)", projection.gap, upper, Style(BLUE, "solid", 3), shaded_above=True),
    ]


def _networks(cells: Sequence[MeasuredCell], *, budget: bool) -> list[Series]:
    points = [point for cell in cells for point in cell.points]
    gaps: list[float | None] = []
    losses: list[float | None] = []
    for cell in cells:
        hull = [point.loss for point in cell.hull]
        gaps += [*(point.gap for point in cell.hull), None]
        losses += [*(accumulate(hull, min) if budget else hull), None]
    dots = Style(GRAY, marker="circle", size=4, opacity=0.55)
    return [
        Series("Lower edge of each cell", gaps, losses, Style(GRAY, "solid", 1, opacity=0.4)),
        Series("Trained networks", [point.gap for point in points], [point.loss for point in points], dots),
    ]


def _delta(findings: Findings, projection: Projection) -> Iterator[Series]:
    gap, allowed = findings.contested.gap if findings.contested else None, projection.allowed_loss
    if gap is None or allowed is None:
        return
    level = [allowed, allowed]
    yield Series("Loss allowed by the margin", [0, projection.gap[-1]], level, Style(ORANGE, "solid", 1))
    if projection.anchored:
        return
    if (delta := projection.delta) is not None and delta > 0:
        name, bar = f"δ by the fitted law: {decimal(delta)}", Style(ORANGE, "solid", 7, opacity=0.55)
        yield Series(name, [max(gap - delta, 0), gap], level, bar, callout=f"fitted δ {decimal(delta)}")
    if (lower := projection.delta_lower) is not None and lower > 0:
        name, triangle = (
            f"Lower bound on δ: {decimal(lower)}",
            Style(ORANGE, marker="triangle-up", hollow=True),
        )
        yield Series(name, [gap - lower], [allowed], triangle, callout=f"δ's lower bound {decimal(lower)}")


def _models(findings: Findings) -> list[Series]:
    diamond = Style(GREEN, marker="diamond", size=12, hollow=True)
    tested = model_point(tested_model(findings).capitalize(), findings.alternative, diamond)
    return [*contested_point(findings.contested), *tested]
