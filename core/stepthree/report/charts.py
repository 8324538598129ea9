"""The report's charts as files. They hold none of the user's words, so they need none of the user's fonts."""

import io
import threading
from math import ceil
from typing import Any, Literal

import matplotlib.style
from matplotlib.figure import Figure

from stepthree.records.findings import Findings
from stepthree.report import plots
from stepthree.report.blocks import ChartKey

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
    "lines.linewidth": 1.2,
    "lines.markersize": 4,
    "hatch.linewidth": 0.5,
    "svg.hashsalt": "stepthree",
}
_STYLE_LOCK = threading.Lock()
"""matplotlib's style is global, and a server draws from several threads."""

_PLOTS = {
    "rates": (plots.rates, 2.4),
    "frontier": (plots.frontier, 3.8),
    "cells": (plots.cells, 3.2),
    "backtest": (plots.backtest, 2.5),
    "resources": (plots.resources, 2.8),
}
_WIDTH = 6.5


def draw_chart(findings: Findings, key: ChartKey, kind: Literal["svg", "png"]) -> bytes:
    """`key` is one of `document.charts_of(findings)`."""
    plot, height = _PLOTS[key]
    file = io.BytesIO()
    with _STYLE_LOCK, matplotlib.style.context(["default", _STYLE]):
        figure = Figure((_WIDTH, height))
        axes = figure.add_subplot()
        plot(axes, findings)
        legend = figure.legend(loc="upper center", ncols=3, borderaxespad=0, labelspacing=0.3)
        # Margins are set in inches, since a layout engine would draw everything twice.
        left, top = {"rates": 1.25, "resources": 1.0}.get(key, 0.7), 0.16 + 0.17 * ceil(len(legend.texts) / 3)
        figure.subplots_adjust(left / _WIDTH, 0.48 / height, 1 - 0.4 / _WIDTH, 1 - top / height)
        if findings.simulated:
            figure.text(0.99, 0.01, "Simulated data", ha="right", va="bottom", size=8, style="italic")
        metadata = {"Date": None, "Creator": None} if kind == "svg" else {"Software": None}
        figure.savefig(file, format=kind, dpi=300, metadata=metadata)
    return file.getvalue()
