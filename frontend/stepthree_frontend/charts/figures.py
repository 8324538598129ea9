"""Every chart of a result, under the keys that the report gives them. None holds a word of the user's."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import cycle, groupby
from math import log10

from stepthree.records.findings import Findings
from stepthree.report.blocks import Chart, ChartKey, Section
from stepthree.report.numbers import count, out_of, percent
from stepthree.report.sections.impact import three_rates
from stepthree_frontend.charts.frontier import budget_view, exact_view
from stepthree_frontend.charts.marks import (
    BLUE,
    GRAY,
    GREEN,
    INK,
    ORANGE,
    Figure,
    axis,
    dots,
    figure,
    gap_and_loss,
    line,
    model_point,
    span,
)

_DEPTHS = ((BLUE, "solid"), (ORANGE, "dash"), (GREEN, "dashdot"), ("#cc79a7", "longdash"), (GRAY, "dot"))


def charts_in(sections: Iterable[Section]) -> dict[ChartKey, Chart]:
    return {block.key: block for section in sections for block in section.blocks if isinstance(block, Chart)}


def figures_of(findings: Findings, charts: Iterable[ChartKey]) -> dict[str, Figure]:
    figures: dict[str, Figure] = {key: _FIGURES[key](findings) for key in charts}
    if findings.cells:
        figures |= {
            "frontier": figures.get("frontier") or budget_view(findings, None),
            "exact": exact_view(findings),
        }
    return figures


def live_figure() -> Figure:
    """Empty: the page adds each network as it finishes."""
    return gap_and_loss([dots("Trained networks", [], [], BLUE, 6) | {"opacity": 0.6}], showlegend=False)


def _rates(findings: Findings) -> Figure:
    known = {
        "Favorable recorded outcome": findings.outcome_disparity,
        "Selected by the contested model": findings.disparity,
    }
    bars: Mapping[str, Sequence[tuple[float | None, int]]] = {
        label: [
            (pair.protected.selected, pair.protected.rows),
            (pair.reference.selected, pair.reference.rows),
        ]
        for label, pair in known.items()
        if pair
    }
    if findings.alternative and findings.alternative.groups[0].before:
        bars = three_rates(findings, findings.alternative)
    traces = []
    for side, (group, color) in enumerate((("Protected group", BLUE), ("Reference group", "#c9ced6"))):
        counts = [pair[side] for pair in bars.values()]
        shares = [(part or 0) / rows if rows else None for part, rows in counts]
        labels = [f"{percent(share)} ({out_of(*both)})" for share, both in zip(shares, counts, strict=True)]
        bar = {
            "type": "bar",
            "orientation": "h",
            "textposition": "outside",
            "cliponaxis": False,
            "hoverinfo": "skip",
        }
        traces.append(
            {"name": group, "x": shares, "y": list(bars), "text": labels, "marker": {"color": color}, **bar}
        )
    x = axis("Share of the group", tickformat=".0%", rangemode="tozero")
    legend = {"orientation": "h", "yanchor": "bottom", "y": 1.02}
    margin = {"l": 10, "r": 170, "t": 10, "b": 10}
    y = axis("", autorange="reversed", showgrid=False, ticksuffix="  ")
    return figure(traces, x, y, legend=legend, margin=margin, bargap=0.35, bargroupgap=0.08)


def _cells(findings: Findings) -> Figure:
    traces = []
    by_rows = groupby(sorted(findings.cells, key=lambda cell: -cell.rows), lambda cell: cell.rows)
    for (rows, cells), (color, dash) in zip(by_rows, cycle(_DEPTHS)):
        for place, cell in enumerate(cells):
            gaps, losses = [point.gap for point in cell.hull], [point.loss for point in cell.hull]
            trace = line(f"D = {count(rows)}", gaps, losses, color, 1.5, dash)
            trace["hovertemplate"] = f"N = {count(cell.parameters)}: {trace['hovertemplate']}"
            traces.append(trace | {"legendgroup": str(rows), "showlegend": not place})
    return gap_and_loss(traces + model_point("Contested model", findings.contested, INK, "circle", bars=True))


def _backtest(findings: Findings) -> Figure:
    test, curves = findings.backtest, findings.curves
    if test is None or curves is None:
        raise ValueError("These findings have no backtest.")
    traces = [
        line(
            f"Predicted from up to {count(test.fitted_rows)} rows",
            curves.gap,
            test.predicted,
            ORANGE,
            2,
            "dash",
        ),
        line(f"Measured at {count(test.predicted_rows)} rows", curves.gap, test.measured, BLUE),
    ]
    return gap_and_loss([trace | {"mode": "lines+markers"} for trace in traces])


def _resources(findings: Findings) -> Figure:
    sizes = findings.resources.sizes if findings.resources else ()
    across, up = [cell.parameters for cell in findings.cells], [cell.rows for cell in findings.cells]
    traces = [
        dots("Cells trained", across, up, GRAY, 8, "square"),
        line("Reaches the contested point", [s.parameters for s in sizes], [s.rows for s in sizes], BLUE, 3),
    ]
    model = findings.contested_model
    if model.parameters and model.training_rows:
        traces.append(dots("Contested model's size", [model.parameters], [model.training_rows], INK, 14))

    # The contour runs to infinity along both axes, so the frame goes by its corner.
    def scale(title: str, marks: Iterable[float | None], corner: float) -> dict[str, object]:
        powers = [log10(value) for value in (*marks, corner, 30 * corner) if value]
        return axis(title, type="log", dtick=1, tickformat=",~r", range=span(powers))

    x = scale("Parameters, N", [*across, model.parameters], sizes[0].parameters)
    y = scale("Training rows, D", [*up, model.training_rows], sizes[-1].rows)
    return figure([trace | {"hovertemplate": "N %{x:,.0f}, D %{y:,.0f}"} for trace in traces], x, y)


_FIGURES: dict[ChartKey, Callable[[Findings], Figure]] = {
    "rates": _rates,
    "frontier": lambda findings: budget_view(findings, findings.projection),
    "cells": _cells,
    "backtest": _backtest,
    "resources": _resources,
}
