"""Paints a chart in color, as the JSON that plotly.js draws."""

from collections.abc import Iterator
from math import log10
from typing import Any

from stepthree.report.charts.marks import BLACK, GRAY, Axis, Bars, Label, Plot, Series

Json = dict[str, Any]

_ABOVE_ALL = 100.0
_LEGEND = {"orientation": "h", "yanchor": "bottom", "y": 1.02}
_LABEL = {"showarrow": False, "borderpad": 3, "bgcolor": "rgba(255, 255, 255, 0.85)"}
_LAYOUT = {
    "font": {"family": "var(--sans)", "size": 13, "color": BLACK.color},
    "hovermode": "closest",
    "hoverlabel": {"namelength": -1},
    "dragmode": False,  # Dragging would zoom where a tablet's user means to scroll.
}


def paint(chart: Plot | Bars, *, stamp: str = "") -> Json:
    """`stamp` is written in the upper right corner."""
    traces, layout = _bars(chart) if isinstance(chart, Bars) else _plot(chart)
    if stamp:
        corner = {"text": stamp, "xref": "paper", "yref": "paper", "x": 1, "y": 1, "bgcolor": "#fbe7b2"}
        layout["annotations"] = [*layout.get("annotations", ()), _LABEL | corner]
    return {"data": traces, "layout": _LAYOUT | layout}


def _bars(bars: Bars) -> tuple[list[Json], Json]:
    plain = {"type": "bar", "orientation": "h", "textposition": "outside", "cliponaxis": False}
    traces = [
        {"name": group.name, "x": group.shares, "y": bars.headings, "text": group.labels}
        | {"marker": {"color": group.ink.color}, "hoverinfo": "skip", **plain}
        for group in bars.groups
    ]
    return traces, {
        "xaxis": _axis(Axis(bars.title, None)) | {"tickformat": ".0%", "rangemode": "tozero"},
        "yaxis": _axis(Axis("", None)) | {"autorange": "reversed", "showgrid": False, "ticksuffix": "  "},
        "showlegend": len(traces) > 1,
        "legend": _LEGEND,
        "margin": {"l": 10, "r": 170, "t": 10, "b": 10},
        "bargap": 0.35,
        "bargroupgap": 0.08,
    }


def _plot(plot: Plot) -> tuple[list[Json], Json]:
    hover = plot.hover.replace("{", "%{")
    listed = {series.name: series for series in plot.series}
    traces = [_trace(series, hover) | {"showlegend": listed[series.name] is series} for series in plot.series]
    shadings = [_shading(series) for series in plot.series if series.shaded_above or series.shaded_to]
    return shadings + traces, {
        "xaxis": _axis(plot.x) | {"rangemode": "tozero"},
        "yaxis": _axis(plot.y) | {"visible": bool(plot.y.title)},
        "showlegend": len(listed) > 1 and not plot.labels,
        "legend": _LEGEND | {"traceorder": "reversed"},
        "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
        "annotations": [*_callouts(plot), *map(_label, plot.labels)],
    }


def _axis(axis: Axis) -> Json:
    plain = {"gridcolor": "#eceef1", "linecolor": GRAY.color, "zeroline": False, "automargin": True}
    drawn = {"title": {"text": axis.title, "standoff": 10, "font": {"size": 13}}, "range": axis.span, **plain}
    if axis.logarithmic and axis.span:
        drawn |= {"type": "log", "dtick": 1, "tickformat": ",~r", "range": [log10(end) for end in axis.span]}
    return drawn


def _trace(series: Series, hover: str) -> Json:
    style, color = series.style, series.style.ink.color
    outline = {"color": "#fff", "width": 1.5 if style.size > 8 else 0}
    trace: Json = {
        "name": series.name,
        "legendgroup": series.name,
        "x": series.x,
        "y": series.y,
        "mode": "+".join(mode for mode, drawn in (("lines", style.dash), ("markers", style.marker)) if drawn),
        "line": {"color": color, "width": style.width, "dash": style.dash},
        "marker": {"color": color, "size": style.size, "symbol": style.marker, "line": outline},
        "opacity": style.opacity,
        "hovertemplate": f"{series.detail}: {hover}" if series.detail else hover,
    }
    for side, (low, high) in zip("xy", series.intervals or (), strict=False):
        reach = {"array": [high - trace[side][0]], "arrayminus": [trace[side][0] - low]}
        trace[f"error_{side}"] = {
            "type": "data",
            "symmetric": False,
            "color": color,
            "thickness": 1.3,
            **reach,
        }
    return trace


def _shading(series: Series) -> Json:
    known = [(x, y) for x, y in zip(series.x, series.y, strict=True) if y is not None]
    corners = [*known, (known[-1][0], _ABOVE_ALL), (known[0][0], _ABOVE_ALL)] if known else []
    if series.shaded_to:
        corners = [
            *known,
            *((x, y) for x, y in zip(series.x[::-1], series.shaded_to[::-1], strict=True) if y is not None),
        ]
    fill = {"fill": "toself", "fillcolor": f"{series.style.ink.color}1c", "mode": "none"}
    outline = {"name": "", "x": [x for x, _ in corners], "y": [y for _, y in corners]}
    return outline | fill | {"showlegend": False, "hoverinfo": "skip"}


def _label(label: Label) -> Json:
    across, up = label.shift
    line = {"showarrow": True, "arrowhead": 0, "arrowwidth": 1, "standoff": 4, "ax": across, "ay": -up}
    if not label.has_line:
        line = {"xshift": across, "yshift": up}
    place = {"x": label.x, "y": label.y, "xanchor": "left" if across >= 0 else "right"}
    words = {"text": label.text.replace("\n", "<br>"), "align": place["xanchor"], "bgcolor": "#ffffff00"}
    return _LABEL | line | place | words


def _callouts(plot: Plot) -> Iterator[Json]:
    """A marker's label hangs under it. A line's lies at its start, to the left if there is room."""
    for series in plot.series:
        if not series.callout:
            continue
        label = _LABEL | {"text": series.callout, "x": series.x[0], "y": series.y[0], "xanchor": "right"}
        if series.style.marker:
            yield label | {
                "showarrow": True,
                "arrowhead": 0,
                "arrowwidth": 1,
                "standoff": 8,
                "ax": -14,
                "ay": 52,
            }
        elif plot.x.span and (series.x[0] or 0) < 0.15 * plot.x.span[1]:
            yield label | {"xanchor": "left", "yshift": 14}
        else:
            yield label | {"yshift": -14}
