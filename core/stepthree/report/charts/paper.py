"""Paints a chart in gray for print, as SVG or PNG."""

import io
import threading
from collections.abc import Sequence
from math import ceil, log10
from textwrap import wrap
from typing import Any, Literal

import matplotlib.style
import numpy as np
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import LogLocator, NullLocator, PercentFormatter
from matplotlib.transforms import Bbox

from stepthree.records.findings import Findings
from stepthree.report.blocks import ChartKey
from stepthree.report.charts.marks import Bars, Dash, Marker, Plot, Series
from stepthree.report.charts.plots import describe

_STYLE: dict[Any, Any] = {
    "font.family": ["STIXGeneral"],
    "font.size": 10,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.linewidth": 0.6,
    "axes.formatter.useoffset": False,
    "legend.frameon": False,
    "legend.fontsize": 9,
    "legend.handlelength": 2.6,
    "lines.solid_capstyle": "butt",
    "lines.markeredgewidth": 0.8,
    "svg.hashsalt": "stepthree",
}
_STYLE_LOCK = threading.Lock()
"""matplotlib's style is global, and a server draws from several threads."""

_WIDTH = 6.5
_HEIGHTS: dict[ChartKey, float] = {
    "tested": 3.0,
    "pools": 1.7,
    "volumes": 2.4,
    "rates": 2.4,
    "break-even": 2.5,
    "frontier": 3.0,
    "behind": 3.8,
    "cells": 3.2,
    "backtest": 2.7,
    "resources": 2.8,
}
_POINTS_PER_PIXEL = 0.55
_DASHES: dict[Dash | None, Any] = {
    None: "none",
    "solid": "-",
    "dash": "--",
    "longdash": (0, (6, 2)),
    "dashdot": "-.",
    "dot": ":",
}
_MARKERS: dict[Marker | None, str] = {
    None: "none",
    "circle": "o",
    "square": "s",
    "diamond": "D",
    "triangle-up": "^",
    "triangle-down": "v",
    "x": "x",
}


def draw_chart(
    findings: Findings,
    key: ChartKey,
    kind: Literal["svg", "png"],
    title: str = "",
    legends: Sequence[str] = (),
) -> bytes:
    """`key` is one of `document.charts_of(findings)`. A chart that stands alone is given a `title`."""
    chart, height = describe(findings, key, sparse=True), _HEIGHTS.get(key, 2.8)
    file = io.BytesIO()
    with _STYLE_LOCK, matplotlib.style.context(["default", _STYLE]):
        figure = Figure((_WIDTH, height))
        axes = figure.add_subplot()
        if isinstance(chart, Bars):
            _bars(axes, chart)
        else:
            _plot(axes, chart)
        handles, names = axes.get_legend_handles_labels()
        entries = {} if isinstance(chart, Plot) and chart.labels else dict(zip(names, handles, strict=True))
        if len(entries) > 1:
            figure.legend(
                entries.values(), entries, loc="upper center", ncols=3, borderaxespad=0, labelspacing=0.3
            )
        # Margins are set in inches, since a layout engine would draw everything twice.
        left, top = (
            {"rates": 1.25, "break-even": 1.6, "resources": 1.0}.get(key, 0.7),
            0.16 + 0.17 * ceil(len(entries) / 3),
        )
        figure.subplots_adjust(left / _WIDTH, 0.48 / height, 1 - 0.4 / _WIDTH, 1 - top / height)
        if findings.simulated:
            figure.text(0.99, 0.01, "Simulated data", ha="right", va="bottom", size=8, style="italic")
        metadata = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
        headed = _head(figure, title, legends) if title else {}
        figure.savefig(file, format=kind, dpi=300, metadata=metadata, **headed)
    return file.getvalue()


class Drawings(dict[ChartKey, str]):
    """One analysis's charts as SVG, each drawn when it is first wanted. The PDF and the draft share them."""

    def __init__(self, findings: Findings) -> None:
        self._findings = findings

    def __missing__(self, key: ChartKey) -> str:
        self[key] = draw_chart(self._findings, key, "svg").decode()
        return self[key]


def _head(figure: Figure, title: str, legends: Sequence[str]) -> dict[str, Any]:
    """Writes above the figure, and returns the options that save it with that room."""
    top = figure.get_figheight()
    for text, size, letters in ((title, 11, 85), *((legend, 8, 90) for legend in reversed(legends))):
        lines = wrap(text, letters)
        words: dict[str, Any] = {
            "size": size,
            "weight": "bold",
            "family": ["STIXGeneral", "DejaVu Sans"],
            "parse_math": False,
        }
        figure.text(
            _WIDTH / 2,
            top,
            "\n".join(lines),
            ha="center",
            va="bottom",
            transform=figure.dpi_scale_trans,
            **words,
        )
        top += len(lines) * size * 1.25 / 72 + 0.08
    return {"bbox_inches": Bbox.from_bounds(0, 0, _WIDTH, top + 0.04)}


def _bars(axes: Axes, bars: Bars) -> None:
    rows, step = len(bars.headings), 0.72 / len(bars.groups)
    for side, group in enumerate(bars.groups):
        places, widths = np.arange(rows) + step * (side + 0.5) - 0.36, [share or 0 for share in group.shares]
        fill = str(max(group.ink.gray, 0.2))
        drawn = axes.barh(places, widths, step - 0.04, color=fill, edgecolor="0", lw=0.5, label=group.name)
        axes.bar_label(drawn, group.labels, padding=4, size=9)
    axes.set_yticks(range(rows), [_in_two_lines(heading) for heading in bars.headings])
    axes.tick_params(axis="y", length=0)
    widest = max(0.01, *(share or 0 for group in bars.groups for share in group.shares))
    middle, reach = (rows - 1) / 2, max(rows, 2) / 2
    axes.set(xlim=(0, 1.45 * widest), ylim=(middle + reach, middle - reach), xlabel=bars.title)
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1.0001, 1.45 * widest)])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0 if widest > 0.15 else 1))


def _plot(axes: Axes, plot: Plot) -> None:
    axes.locator_params(nbins=6)
    for axis, side, drawn in ((plot.x, "x", axes.xaxis), (plot.y, "y", axes.yaxis)):
        if axis.logarithmic:
            axes.set(**{f"{side}scale": "log"})
            drawn.set_major_locator(LogLocator(numticks=7))
            drawn.set_minor_locator(NullLocator())
            drawn.set_major_formatter(lambda value, _: _power_of_ten(round(log10(value))))
    axes.set(xlim=plot.x.span, ylim=plot.y.span, xlabel=plot.x.title, ylabel=plot.y.title)
    if not plot.y.title:
        axes.set_yticks([])
        axes.spines.left.set_visible(False)
    for series in plot.series:
        _series(axes, series)
    for label in plot.labels:
        line = {"arrowstyle": "-", "linewidth": 0.5, "relpos": (label.shift[0] < 0, 0.5)}
        axes.annotate(
            label.text,
            (label.x, label.y),
            (label.shift[0] * _POINTS_PER_PIXEL, label.shift[1] * _POINTS_PER_PIXEL),
            textcoords="offset points",
            ha="left" if label.shift[0] >= 0 else "right",
            va="center",
            arrowprops=line if label.has_line else None,
        )


def _series(axes: Axes, series: Series) -> None:
    x, y, style = np.array(series.x, dtype=float), np.array(series.y, dtype=float), series.style
    gray = str(style.ink.gray)
    if series.shaded_above:
        axes.fill_between(x, y, axes.get_ylim()[1], color="0.91", linewidth=0)
    if series.shaded_to is not None:
        axes.fill_between(x, y, np.array(series.shaded_to, dtype=float), color="0.89", linewidth=0)
    if series.intervals:
        axes.plot(series.intervals[0], y.repeat(2), "|-", color=gray, linewidth=0.7, markersize=5)
        axes.plot(x.repeat(2), series.intervals[1], "_-", color=gray, linewidth=0.7, markersize=5)
    axes.plot(
        x,
        y,
        label=series.name,
        color=gray,
        alpha=style.opacity,
        linestyle=_DASHES[style.dash],
        linewidth=style.width * _POINTS_PER_PIXEL,
        marker=_MARKERS[style.marker],
        markersize=style.size * _POINTS_PER_PIXEL,
        markerfacecolor="1" if style.hollow else gray,
    )


def _in_two_lines(text: str) -> str:
    spaces = [place for place, char in enumerate(text) if char == " "]
    cut = min(spaces, key=lambda place: abs(2 * place - len(text)), default=len(text))
    return f"{text[:cut]}\n{text[cut + 1 :]}".strip()


def _power_of_ten(power: int) -> str:
    if not 6 <= power < 15:
        return f"{10.0**power:,g}"
    return f"{10 ** (power % 3)} {('million', 'billion', 'trillion')[power // 3 - 2]}"
