"""The main chart: the measured networks, the projected frontier, and the contested model among them."""

from collections.abc import Sequence
from itertools import accumulate
from typing import Any

from stepthree.records.findings import Findings
from stepthree.records.frontier import MeasuredCell, Projection
from stepthree.report.numbers import decimal
from stepthree.report.terms import tested_model
from stepthree_frontend.charts.marks import (
    BLUE,
    GRAY,
    GREEN,
    INK,
    ORANGE,
    Figure,
    Trace,
    dots,
    gap_and_loss,
    line,
    model_point,
)

_ABOVE_ALL = 100.0


def budget_view(findings: Findings, projection: Projection | None, *, exploring: bool = False) -> Figure:
    """The lowest loss at or under each gap. Findings are read off this view."""
    traces = [] if exploring else _networks(findings.cells, budget=True)
    if projection is None:
        return _framed(findings, traces, None, [])
    gap, losses = projection.gap, list(projection.loss)
    if (band := projection.upper_paired or projection.upper) and projection.measured:
        traces = [_shading(gap, band), *traces]
        traces.append(line("Measured on small networks", gap, projection.measured, "#515c6b", 2, "dot"))
        traces.append(line("Upper band (97.5%)", gap, band, BLUE, 3))
        # Near a gap of zero both climb to the loss of chance, which would flatten all the rest.
        losses += [*band[len(gap) // 4 :], *projection.measured[len(gap) // 4 :]]
    else:
        losses += [min(point.loss for point in cell.points) for cell in findings.cells]
    traces.append(line(_law(projection), gap, projection.loss, BLUE, 2, "dash"))
    marks, labels = _delta(findings, projection)
    if exploring:
        labels.append(
            {"text": "Exploratory", "xref": "paper", "yref": "paper", "x": 1, "y": 1, "bgcolor": "#fbe7b2"}
        )
    plain = {"showarrow": False, "borderpad": 3, "bgcolor": "rgba(255, 255, 255, 0.85)"}
    annotations = [plain | label for label in labels]
    return _framed(
        findings, traces + marks, gap[-1], [*losses, projection.allowed_loss], annotations=annotations
    )


def exact_view(findings: Findings) -> Figure:
    """The lowest loss at exactly each gap, which rises again where the gap is forced wider."""
    traces = _networks(findings.cells, budget=False)
    hulls = [point for cell in findings.cells for point in cell.hull]
    losses: list[float | None] = [point.loss for point in hulls]
    if projection := findings.projection:
        traces.append(line(_law(projection), projection.gap, projection.exact_loss, BLUE, 2, "dash"))
        losses += projection.loss
    return _framed(findings, traces, None, losses)


def _law(projection: Projection) -> str:
    return "Fitted law" if projection.supported else "Fitted law (unsupported)"


def _networks(cells: Sequence[MeasuredCell], *, budget: bool) -> list[Trace]:
    points = [point for cell in cells for point in cell.points]
    gaps: list[float | None] = []
    losses: list[float | None] = []
    for cell in cells:
        hull = [point.loss for point in cell.hull]
        gaps += [*(point.gap for point in cell.hull), None]
        losses += [*(accumulate(hull, min) if budget else hull), None]
    return [
        line("Lower edge of each cell", gaps, losses, GRAY, 1)
        | {"opacity": 0.4, "hoverinfo": "skip", "hovertemplate": None},
        dots("Trained networks", [p.gap for p in points], [p.loss for p in points], GRAY, 4)
        | {"opacity": 0.55},
    ]


def _shading(gap: Sequence[float], band: Sequence[float | None]) -> Trace:
    known = [(x, y) for x, y in zip(gap, band, strict=True) if y is not None]
    corners = [*known, (known[-1][0], _ABOVE_ALL), (known[0][0], _ABOVE_ALL)] if known else []
    outline = line("", [x for x, _ in corners], [y for _, y in corners], BLUE, 0)
    fill = {"fill": "toself", "fillcolor": "rgba(0, 114, 178, 0.08)"}
    return outline | fill | {"showlegend": False, "hoverinfo": "skip", "hovertemplate": None}


def _delta(findings: Findings, projection: Projection) -> tuple[list[Trace], list[dict[str, Any]]]:
    gap, allowed = findings.contested.gap if findings.contested else None, projection.allowed_loss
    if gap is None or allowed is None:
        return [], []
    traces, labels = (
        [line("Loss allowed by the margin", [0, projection.gap[-1]], [allowed] * 2, ORANGE, 1)],
        [],
    )
    if projection.delta is not None and projection.delta > 0:
        name = f"δ by the fitted law: {decimal(projection.delta)}"
        traces.append(line(name, [gap - projection.delta, gap], [allowed] * 2, ORANGE, 6) | {"opacity": 0.55})
        label = {"text": f"fitted δ {decimal(projection.delta)}", "xanchor": "right", "yshift": -14}
        start = max(gap - projection.delta, 0)
        if start < 0.15 * projection.gap[-1]:  # No room to the left of the curve.
            label |= {"xanchor": "left", "yshift": 14}
        labels.append({"x": start, "y": allowed, **label})
    if projection.delta_lower is not None and projection.delta_lower > 0:
        name = f"Lower bound on δ: {decimal(projection.delta_lower)}"
        traces.append(dots(name, [gap - projection.delta_lower], [allowed], ORANGE, 14, "triangle-up"))
        label = {"text": f"δ's lower bound {decimal(projection.delta_lower)}", "xanchor": "right"}
        pointer = {"showarrow": True, "arrowhead": 0, "arrowwidth": 1, "standoff": 8, "ax": -14, "ay": 52}
        labels.append({"x": gap - projection.delta_lower, "y": allowed, **label, **pointer})
    return traces, labels


def _framed(
    findings: Findings, traces: list[Trace], widest: float | None, losses: list[float | None], **more: Any
) -> Figure:
    contested, tested = findings.contested, findings.alternative
    traces += model_point(tested_model(findings).capitalize(), tested, GREEN, "diamond")
    traces += model_point("Contested model", contested, INK, "circle", bars=True)
    if losses and contested:
        losses += [contested.loss, *(contested.loss_interval or ()), tested.loss if tested else None]
    if widest and contested:
        gaps = [*(contested.gap_interval or ()), tested.gap if tested else None]
        widest = max([widest, *(1.02 * gap for gap in gaps if gap)])
    return gap_and_loss(traces, widest, losses, **more)
