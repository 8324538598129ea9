"""What each chart shows. Lines differ by dash and marker, not color, so that a photocopy loses nothing."""

from collections.abc import Sequence
from typing import TypeVar

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator, PercentFormatter

from stepthree.records.alternatives import Figures
from stepthree.records.findings import Findings
from stepthree.report.numbers import count, decimal, out_of, percent
from stepthree.report.sections.impact import three_rates
from stepthree.report.terms import tested_model

Item = TypeVar("Item")
_LINES = (
    ("0.55", ":", "v"),
    ("0.5", "-.", "^"),
    ("0.4", "--", "s"),
    ("0.3", (0, (6, 2)), "x"),
    ("0", "-", "o"),
)


def rates(axes: Axes, findings: Findings) -> None:
    if findings.alternative and findings.alternative.groups[0].before:
        bars = three_rates(findings, findings.alternative)
    else:
        known = {
            "Favorable recorded outcome": findings.outcome_disparity,
            "Selected by the contested model": findings.disparity,
        }
        bars = {
            label: [(group.selected, group.rows) for group in (pair.protected, pair.reference)]
            for label, pair in known.items()
            if pair
        }
    widest = 0.01
    for side, (group, fill) in enumerate((("Protected group", "0.2"), ("Reference group", "0.85"))):
        counts = [pair[side] for pair in bars.values()]
        shares = [(part or 0) / rows if rows else None for part, rows in counts]
        widths = [share or 0 for share in shares]
        places = np.arange(len(bars)) + 0.36 * side - 0.18
        drawn = axes.barh(places, widths, 0.32, color=fill, edgecolor="0", linewidth=0.5, label=group)
        labels = [f"{percent(share)} ({out_of(*both)})" for share, both in zip(shares, counts, strict=True)]
        axes.bar_label(drawn, labels, padding=4, size=9)
        widest = max(widest, *widths)
    wrapped = [label.replace(" the ", " the\n").replace("Favorable ", "Favorable\n") for label in bars]
    axes.set_yticks(range(len(bars)), wrapped)
    axes.tick_params(axis="y", length=0)
    middle, reach = (len(bars) - 1) / 2, max(len(bars), 2) / 2
    axes.set(xlim=(0, 1.45 * widest), ylim=(middle + reach, middle - reach), xlabel="Share of the group")
    axes.set_xticks([tick for tick in axes.get_xticks() if tick <= min(1.0001, 1.45 * widest)])
    axes.xaxis.set_major_formatter(PercentFormatter(1, decimals=0 if widest > 0.15 else 1))


def frontier(axes: Axes, findings: Findings) -> None:
    if (projection := findings.projection) is None:
        raise ValueError("These findings have no projection.")
    gap, law = np.array(projection.gap), np.array(projection.loss, dtype=float)
    axes.plot(
        gap, law, "--", color="0", label=f"Fitted law{'' if projection.supported else ' (unsupported)'}"
    )
    curves = [law]
    band = projection.upper_paired or projection.upper
    if band and projection.measured:
        upper, measured = np.array(band, dtype=float), np.array(projection.measured, dtype=float)
        axes.fill_between(gap, upper, 100, color="0.91", linewidth=0)
        axes.plot(gap, upper, color="0", linewidth=1.6, label="Upper band (97.5%)")
        axes.plot(gap, measured, ":", color="0.3", label="Measured on small networks")
        curves += [upper, measured]
    levels = _contested(axes, findings.contested)
    contested, allowed, tested = findings.contested, projection.allowed_loss, findings.alternative
    if contested and contested.gap is not None and allowed is not None:
        axes.axhline(allowed, color="0.45", linewidth=0.6, label="Loss allowed by the margin")
        levels.append(allowed)
        if projection.delta is not None and projection.delta > 0:
            start = contested.gap - projection.delta
            label = f"δ by the fitted law: {decimal(projection.delta)}"
            axes.plot(
                [start, contested.gap],
                [allowed] * 2,
                color="0.6",
                lw=5,
                solid_capstyle="butt",
                zorder=1.5,
                label=label,
            )
        if projection.delta_lower is not None and projection.delta_lower > 0:
            label = f"Lower bound on δ: {decimal(projection.delta_lower)}"
            axes.plot(
                contested.gap - projection.delta_lower,
                allowed,
                "^",
                color="0",
                mfc="1",
                ms=7,
                zorder=5,
                label=label,
            )
    if tested and tested.loss is not None and tested.gap is not None:
        name = tested_model(findings).capitalize()
        axes.plot(
            tested.gap, tested.loss, "D", color="0", markerfacecolor="1", markersize=6, zorder=5, label=name
        )
        levels.append(tested.loss)
    # Near a gap of zero the band climbs to the loss of chance, which would flatten all the rest.
    shown = np.concatenate([levels, law, *(curve[len(gap) // 4 :] for curve in curves)])
    _frame(axes, gap[-1], shown[np.isfinite(shown)].tolist())


def cells(axes: Axes, findings: Findings) -> None:
    depths = _spread(sorted({cell.rows for cell in findings.cells}), len(_LINES))
    gaps, losses = [0.01], []
    for rows, (color, dashes, marker) in zip(depths, _LINES[-len(depths) :], strict=True):
        sizes = sorted(
            (cell for cell in findings.cells if cell.rows == rows), key=lambda cell: cell.parameters
        )
        for place, cell in enumerate(_spread(sizes, 4)):
            gap, loss = [point.gap for point in cell.hull], [point.loss for point in cell.hull]
            label = None if place else f"D = {count(rows)}"
            axes.plot(gap, loss, color=color, linestyle=dashes, marker=marker, ms=2.5, lw=0.7, label=label)
            gaps += gap
            losses += loss
    losses += _contested(axes, findings.contested)
    _frame(axes, 1.03 * max(*gaps, 1.1 * ((findings.contested and findings.contested.gap) or 0)), losses)


def backtest(axes: Axes, findings: Findings) -> None:
    test, curves = findings.backtest, findings.curves
    if test is None or curves is None:
        raise ValueError("These findings have no backtest.")
    axes.plot(
        curves.gap, test.measured, "o-", color="0", label=f"Measured at {count(test.predicted_rows)} rows"
    )
    label = f"Predicted from up to {count(test.fitted_rows)}"
    axes.plot(curves.gap, test.predicted, "s--", color="0.3", markerfacecolor="1", label=label)
    _frame(axes, 1.05 * max(*curves.gap, 0.01), [*test.measured, *test.predicted])


def resources(axes: Axes, findings: Findings) -> None:
    if findings.resources is None:
        raise ValueError("These findings have no contour of resources.")
    contour = np.log10([(size.parameters, size.rows) for size in findings.resources.sizes])
    marks = np.log10([(cell.parameters, cell.rows) for cell in _spread(findings.cells, 200)])
    axes.plot(contour[:, 0], contour[:, 1], color="0", label="Reaches the contested point")
    axes.plot(marks[:, 0], marks[:, 1], "s", color="0.3", markerfacecolor="1", ms=3, label="Cells trained")
    model = findings.contested_model
    if model.parameters and model.training_rows:
        point = np.log10([[model.parameters, model.training_rows]])
        axes.plot(point[:, 0], point[:, 1], "o", color="0", markersize=7, label="Contested model's size")
        marks = np.concatenate([marks, point])
    # The contour runs to infinity along both axes, so the frame goes by its corner.
    corner = np.array([contour[0, 0], contour[-1, 1]])
    low = np.floor(np.minimum(marks.min(0), corner) - 0.1)
    high = np.ceil(np.maximum(marks.max(0) + 0.3, corner + 1.5))
    axes.set(xlim=(low[0], high[0]), ylim=(low[1], high[1]), xlabel="Parameters, N")
    axes.set_ylabel("Training rows, D")
    for axis in (axes.xaxis, axes.yaxis):
        axis.set_major_locator(MaxNLocator(6, integer=True))
        axis.set_major_formatter(lambda power, _: _power_of_ten(round(power)))


def _contested(axes: Axes, model: Figures | None) -> list[float]:
    """Draws the point, and returns the losses that the frame has to hold."""
    if model is None or model.loss is None or model.gap is None:
        return []
    if model.loss_interval and model.gap_interval:
        axes.plot([model.gap] * 2, model.loss_interval, "_-", color="0", linewidth=0.7, markersize=5)
        axes.plot(model.gap_interval, [model.loss] * 2, "|-", color="0", linewidth=0.7, markersize=5)
    axes.plot(model.gap, model.loss, "o", color="0", markersize=7, zorder=4, label="Contested model")
    return [model.loss, *(model.loss_interval or ())]


def _frame(axes: Axes, widest: float, losses: Sequence[float]) -> None:
    low, high = min(losses, default=0), max(losses, default=1)
    room = max(0.08 * (high - low), 0.001)
    axes.set(xlim=(0, widest), ylim=(low - room, high + room), xlabel="Score gap", ylabel="Loss (nats)")
    axes.locator_params(nbins=6)


def _spread(items: Sequence[Item], most: int) -> list[Item]:
    """Evenly spaced, with the first and the last."""
    return [items[round(place)] for place in np.linspace(0, len(items) - 1, min(len(items), most))]


def _power_of_ten(power: int) -> str:
    if not 6 <= power < 15:
        return f"{10.0**power:,g}"
    return f"{10 ** (power % 3)} {('million', 'billion', 'trillion')[power // 3 - 2]}"
