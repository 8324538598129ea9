"""What all charts share. Colors are from Okabe and Ito's palette, and marks differ by shape or dash too."""

from collections.abc import Iterable, Sequence
from typing import Any

from stepthree.records.alternatives import Figures

Trace = dict[str, Any]
Figure = dict[str, Any]

INK, GRAY, BLUE, ORANGE, GREEN = "#1b2430", "#8a93a0", "#0072b2", "#d55e00", "#009e73"
HOVER = "gap %{x:.3f}, loss %{y:.4f}"


def line(
    name: str,
    x: Sequence[float | None],
    y: Sequence[float | None],
    color: str,
    width: float = 2,
    dash: str = "solid",
) -> Trace:
    style = {"color": color, "width": width, "dash": dash}
    return {"name": name, "x": x, "y": y, "mode": "lines", "line": style, "hovertemplate": HOVER}


def dots(
    name: str, x: Sequence[float], y: Sequence[float], color: str, size: float, symbol: str = "circle"
) -> Trace:
    outline = {"color": "#fff", "width": 1.5 if size > 8 else 0}
    marker = {"color": color, "size": size, "symbol": symbol, "line": outline}
    return {"name": name, "x": x, "y": y, "mode": "markers", "marker": marker, "hovertemplate": HOVER}


def model_point(
    name: str, model: Figures | None, color: str, symbol: str, *, bars: bool = False
) -> list[Trace]:
    """Nothing where the model's loss or gap is not known."""
    if model is None or model.gap is None or model.loss is None:
        return []
    trace = dots(name, [model.gap], [model.loss], color, 14, symbol)
    for key, value, bounds in (
        ("error_x", model.gap, model.gap_interval),
        ("error_y", model.loss, model.loss_interval),
    ):
        if bars and bounds:
            reach = {"array": [bounds[1] - value], "arrayminus": [value - bounds[0]]}
            trace[key] = {"type": "data", "symmetric": False, "color": color, "thickness": 1.3, **reach}
    return [trace]


def axis(title: str, **more: Any) -> dict[str, Any]:
    plain = {"gridcolor": "#eceef1", "linecolor": GRAY, "zeroline": False, "automargin": True}
    return {"title": {"text": title, "standoff": 10}, **plain, **more}


def span(values: Iterable[float | None]) -> list[float] | None:
    """An axis's range around the values that are known."""
    known = [value for value in values if value is not None]
    if not known:
        return None
    room = max(0.08 * (max(known) - min(known)), 0.001)
    return [min(known) - room, max(known) + room]


def figure(traces: Sequence[Trace], x: dict[str, Any], y: dict[str, Any], **more: Any) -> Figure:
    layout = {
        "xaxis": x,
        "yaxis": y,
        "font": {"family": "var(--sans)", "size": 13, "color": INK},
        "margin": {"l": 10, "r": 16, "t": 10, "b": 10},
        "legend": {"orientation": "h", "yanchor": "bottom", "y": 1.02, "traceorder": "reversed"},
        "showlegend": True,
        "hovermode": "closest",
        "hoverlabel": {"namelength": -1},
        "dragmode": False,  # Dragging would zoom where a tablet's user means to scroll.
    }
    return {"data": traces, "layout": layout | more}


def gap_and_loss(
    traces: Sequence[Trace], widest: float | None = None, losses: Iterable[float | None] = (), **more: Any
) -> Figure:
    across = {"range": [0, widest]} if widest else {"rangemode": "tozero"}
    x = axis("Score gap (further left is less disparity)", **across)
    return figure(traces, x, axis("Loss (lower is better)", range=span(losses)), **more)
