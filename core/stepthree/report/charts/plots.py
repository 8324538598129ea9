"""What each of the report's charts shows."""

from collections.abc import Iterable, Sequence
from itertools import cycle
from math import ceil, floor, log10
from typing import TypeVar

from stepthree.records.findings import Findings
from stepthree.report.blocks import ChartKey
from stepthree.report.charts.anchored import behind_view, main_view
from stepthree.report.charts.marks import (
    BLACK,
    BLUE,
    GRAY,
    GREEN,
    ORANGE,
    PALE,
    PINK,
    SLATE,
    Axis,
    BarGroup,
    Bars,
    Plot,
    Series,
    Style,
    contested_point,
    gap_and_loss,
)
from stepthree.report.charts.tested import pools_view, tested_view, volumes_view
from stepthree.report.numbers import count, out_of, percent
from stepthree.report.sections.impact import three_rates
from stepthree.report.sections.unseen import unfavorable_rates

Item = TypeVar("Item")
_DEPTHS = (
    Style(BLUE, "solid", 1.3, "circle", 5),
    Style(ORANGE, "longdash", 1.3, "x", 5),
    Style(GREEN, "dash", 1.3, "square", 5),
    Style(PINK, "dashdot", 1.3, "triangle-up", 5),
    Style(GRAY, "dot", 1.3, "triangle-down", 5),
)
"""From the most training rows to the fewest."""


def describe(findings: Findings, key: ChartKey, *, sparse: bool = False) -> Plot | Bars:
    """`key` is one of `document.charts_of(findings)`. `sparse` leaves out what would crowd a printed page."""
    match key:
        case "tested":
            return tested_view(findings)
        case "pools":
            return pools_view(findings)
        case "rates":
            return _rates(findings)
        case "volumes":
            return volumes_view(findings)
        case "break-even":
            return _break_even(findings)
        case "frontier":
            return main_view(findings, findings.projection, networks=not sparse)
        case "behind":
            return behind_view(findings, networks=not sparse)
        case "cells":
            return _cells(findings, sparse)
        case "backtest":
            return _backtest(findings)
        case "resources":
            return _resources(findings, sparse)


def _rates(findings: Findings) -> Bars:
    if findings.alternative and findings.alternative.groups[0].before:
        pairs = three_rates(findings, findings.alternative)
    else:
        known = {
            "Favorable recorded outcome": findings.outcome_disparity,
            "Selected by the contested model": findings.disparity,
        }
        pairs = {
            heading: [(group.selected, group.rows) for group in (pair.protected, pair.reference)]
            for heading, pair in known.items()
            if pair
        }
    groups = []
    for side, (name, ink) in enumerate((("Protected group", BLUE), ("Reference group", PALE))):
        counts = [pair[side] for pair in pairs.values()]
        shares = [(part or 0) / rows if rows else None for part, rows in counts]
        labels = [f"{percent(share)} ({out_of(*both)})" for share, both in zip(shares, counts, strict=True)]
        groups.append(BarGroup(name, ink, shares, labels))
    return Bars("Share of the group", list(pairs), groups)


def _break_even(findings: Findings) -> Bars:
    if findings.unseen is None:
        raise ValueError("These findings have no swap set.")
    rates = unfavorable_rates(findings.unseen)
    bars = BarGroup(
        "Unfavorable rate", BLUE, list(rates.values()), [str(percent(rate)) for rate in rates.values()]
    )
    return Bars("Share with an unfavorable outcome", list(rates), [bars])


def _cells(findings: Findings, sparse: bool) -> Plot:
    depths = sorted({cell.rows for cell in findings.cells}, reverse=True)
    series = []
    for rows, style in zip(_spread(depths, len(_DEPTHS)) if sparse else depths, cycle(_DEPTHS)):
        cells = sorted((cell for cell in findings.cells if cell.rows == rows), key=lambda c: c.parameters)
        for cell in _spread(cells, 4) if sparse else cells:
            gaps, losses = [point.gap for point in cell.hull], [point.loss for point in cell.hull]
            size = f"N = {count(cell.parameters)}"
            series.append(Series(f"D = {count(rows)}", gaps, losses, style, detail=size))
    return gap_and_loss([*reversed(series), *contested_point(findings.contested)])


def _backtest(findings: Findings) -> Plot:
    test, curves = findings.backtest, findings.curves
    if test is None or curves is None:
        raise ValueError("These findings have no backtest.")
    dashed, solid = Style(ORANGE, "dash", 2, "square", 7, hollow=True), Style(BLUE, "solid", 2, "circle", 7)
    return gap_and_loss(
        [
            Series(
                f"Predicted from up to {count(test.fitted_rows)} rows", curves.gap, test.predicted, dashed
            ),
            Series(f"Measured at {count(test.predicted_rows)} rows", curves.gap, test.measured, solid),
        ]
    )


def _resources(findings: Findings, sparse: bool) -> Plot:
    if findings.resources is None:
        raise ValueError("These findings have no contour of resources.")
    sizes, cells = findings.resources.sizes, _spread(findings.cells, 200) if sparse else findings.cells
    across, up = [cell.parameters for cell in cells], [cell.rows for cell in cells]
    contour = [size.parameters for size in sizes], [size.rows for size in sizes]
    series = [
        Series("Reaches the contested point", *contour, Style(BLUE, "solid", 2.5)),
        Series("Cells trained", across, up, Style(SLATE, marker="square", size=7, hollow=True)),
    ]
    model = findings.contested_model
    if model.parameters and model.training_rows:
        dot = Style(BLACK, marker="circle")
        series.append(Series("Contested model's size", [model.parameters], [model.training_rows], dot))
    return Plot(
        _decades("Parameters, N", [*across, model.parameters], sizes[0].parameters),
        _decades("Training rows, D", [*up, model.training_rows], sizes[-1].rows),
        series,
        hover="N {x:,.0f}, D {y:,.0f}",
    )


def _decades(title: str, marks: Iterable[float | None], corner: float) -> Axis:
    """The contour runs to infinity along both axes, so the frame goes by its corner."""
    powers = [log10(value) for value in (*marks, corner, 15 * corner) if value]
    return Axis(title, (10.0 ** floor(min(powers) - 0.1), 10.0 ** ceil(max(powers) + 0.3)), logarithmic=True)


def _spread(items: Sequence[Item], most: int) -> Sequence[Item]:
    """Evenly spaced, with the first and the last."""
    if len(items) <= most:
        return items
    return [items[round(place * (len(items) - 1) / (most - 1))] for place in range(most)]
