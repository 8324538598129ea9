"""What a chart is made of. None holds a word of the user's, so none needs the user's fonts."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from typing import Literal

from stepthree.records.alternatives import Figures

Values = Sequence[float | None]
"""None breaks a line."""
Span = tuple[float, float]
Dash = Literal["solid", "dash", "longdash", "dashdot", "dot"]
Marker = Literal["circle", "square", "diamond", "triangle-up", "triangle-down", "x"]


@dataclass(frozen=True)
class Ink:
    color: str
    """On screen. The hues are from Okabe and Ito's palette."""
    gray: float
    """In print, from 0 for black to 1 for white."""


BLACK, SLATE, GRAY, PALE = Ink("#1b2430", 0), Ink("#515c6b", 0.3), Ink("#8a93a0", 0.5), Ink("#c9ced6", 0.85)
BLUE, ORANGE, GREEN, PINK = Ink("#0072b2", 0), Ink("#d55e00", 0.3), Ink("#009e73", 0.2), Ink("#cc79a7", 0.45)


@dataclass(frozen=True)
class Style:
    """Marks differ by dash or marker, never by ink alone, so that a photocopy loses nothing."""

    ink: Ink
    dash: Dash | None = None
    """None for markers with no line."""
    width: float = 2
    """In pixels, like `size`."""
    marker: Marker | None = None
    size: float = 14
    hollow: bool = False
    """In print."""
    opacity: float = 1


@dataclass(frozen=True)
class Series:
    """Series of one name share an entry in the legend."""

    name: str
    x: Values
    y: Values
    style: Style
    intervals: tuple[Span, Span] | None = None
    """Bars through a single point, along x and along y."""
    shaded_above: bool = False
    shaded_to: Values | None = None
    """The other edge of a band."""
    detail: str = ""
    """What tells it from others of its name, on hovering."""
    callout: str = ""
    """Written on screen beside its first point."""


@dataclass(frozen=True)
class Label:
    """Words on the chart itself, with a line to the place that they name."""

    text: str
    x: float
    y: float
    shift: tuple[int, int]
    """From that place, in pixels to the right and upward."""

    @property
    def has_line(self) -> bool:
        return abs(self.shift[0]) > 5


@dataclass(frozen=True)
class Axis:
    title: str
    """Empty for an axis that measures nothing, and is not drawn."""
    span: Span | None
    """None to fit whatever is drawn."""
    logarithmic: bool = False


@dataclass(frozen=True)
class Plot:
    x: Axis
    y: Axis
    series: Sequence[Series]
    """Later ones lie on top."""
    labels: Sequence[Label] = ()
    """With any, there is no legend."""
    hover: str = "gap {x:.3f}, loss {y:.4f}"


@dataclass(frozen=True)
class BarGroup:
    name: str
    ink: Ink
    shares: Values
    labels: Sequence[str]


@dataclass(frozen=True)
class Bars:
    """A row of horizontal bars for each heading, with one bar for each group."""

    title: str
    headings: Sequence[str]
    groups: Sequence[BarGroup]


def model_point(name: str, model: Figures | None, style: Style, *, bars: bool = False) -> list[Series]:
    """Nothing where the model's loss or gap is not known."""
    if model is None or model.gap is None or model.loss is None:
        return []
    across, up = model.gap_interval, model.loss_interval
    return [Series(name, [model.gap], [model.loss], style, (across, up) if bars and across and up else None)]


def contested_point(model: Figures | None) -> list[Series]:
    return model_point("Contested model", model, Style(BLACK, marker="circle"), bars=True)


def gap_and_loss(series: Sequence[Series], framed: Sequence[Series] | None = None) -> Plot:
    """The frame holds all of `framed`, which by default is everything."""
    gaps, losses = [], []
    for each in series if framed is None else framed:
        across, up = each.intervals or ((), ())
        gaps += _known([*each.x, *across])
        losses += _known([*each.y, *up])
    x = y = None
    if losses:
        room = max(0.08 * (max(losses) - min(losses)), 0.001)
        x, y = (0.0, 1.02 * max(*gaps, 0.01)), (min(losses) - room, max(losses) + room)
    return Plot(
        Axis("Score gap (further left is less disparity)", x),
        Axis("Loss in nats (lower is better)", y),
        series,
    )


def _known(values: Iterable[float | None]) -> list[float]:
    return [value for value in values if value is not None]
