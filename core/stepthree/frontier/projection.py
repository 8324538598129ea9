"""The fitted law and its band at the contested model's size: δ, the inverse, and other choices."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np

from stepthree.frontier.anchored import Anchor
from stepthree.frontier.band import Band, as_curve
from stepthree.records.arrays import Floats
from stepthree.records.frontier import (
    Backtest,
    Curves,
    MeasuredCell,
    Projection,
    Resources,
    Size,
    Variation,
)
from stepthree.records.law import ScalingLaw
from stepthree.records.shape import Curve, Shape
from stepthree.records.thresholds import FARTHEST_REACH

_GRID = 101
_LARGEST = 1e15
_MARGINS = (0.0, 0.01, 0.02, 0.05, 0.1)


@dataclass(frozen=True)
class Target:
    """The size to project to, and the contested point where it is known."""

    parameters: int
    rows: int
    loss: float | None = None
    gap: float | None = None
    chance_loss: float | None = None
    margin: float = 0.0

    @property
    def allowed_loss(self) -> float | None:
        if self.loss is None:
            return None
        return self.loss + self.margin * max((self.chance_loss or 0) - self.loss, 0)


@dataclass(frozen=True)
class Frontier:
    """What was measured and fitted. Points trained elsewhere come without curves, and so without a band."""

    law: ScalingLaw
    cells: tuple[MeasuredCell, ...]
    curves: Curves | None = None
    backtest: Backtest | None = None
    shape: Shape | None = None
    spends_credit: bool = True
    """The unanchored band gains by out-predicting the contested model, so it gives a bound only if so."""

    @property
    def largest(self) -> tuple[int, int]:
        return max(cell.parameters for cell in self.cells), max(cell.rows for cell in self.cells)

    def project(self, target: Target) -> Projection:
        size, allowed = (target.parameters, target.rows), target.allowed_loss
        widest = max(point.gap for cell in self.cells for point in cell.hull)
        top = min(max(widest, 1.15 * (target.gap or 0), 0.01), 1)
        gaps = np.linspace(0, top, _GRID)
        figures: dict[str, Curve | float | None] = {}
        if allowed is not None and target.loss is not None and target.gap is not None:
            figures["delta"] = self.law.delta(allowed, target.gap, *size)
            figures["delta_equal_loss"] = self.law.delta(target.loss, target.gap, *size)

        objection: str | None = "the points were trained elsewhere, so their sampling error is unknown"
        if self.curves is not None:
            band = Band(self.curves, self.backtest, *size)
            objection = band.unsupported
            if band.anchor is not None:
                figures |= self._banded(band, target, gaps)
        projection = Projection.model_validate(
            figures
            | {
                "supported": objection is None,
                "reason": _reason(objection, "upper" in figures),
                "constants": self.law,
                "parameters": target.parameters,
                "rows": target.rows,
                "parameters_reach": target.parameters / self.largest[0],
                "rows_reach": target.rows / self.largest[1],
                "gap": tuple(gaps),
                "loss": as_curve(self.law.budget_loss(gaps, *size)),
                "exact_loss": as_curve(self.law.loss(gaps, *size)),
                "allowed_loss": allowed,
            }
        )
        return self._anchored(projection, target, objection)

    def _banded(self, band: Band, target: Target, gaps: Floats) -> dict[str, Curve | float | None]:
        figures: dict[str, Curve | float | None] = {
            "measured": as_curve(band.measured().at(gaps)),
            "upper": as_curve(band.upper(paired=False).at(gaps)),
        }
        if target.allowed_loss is None or target.gap is None:
            return figures
        upper, gap = band.upper(paired=True), target.gap
        allowed = target.allowed_loss - (self.shape.base_rate_charge if self.shape else 0)
        by_law = self.law.delta(target.allowed_loss, gap, target.parameters, target.rows)
        return figures | {
            "upper_paired": as_curve(upper.at(gaps)),
            "delta_lower": upper.delta(allowed, gap) if self.spends_credit else None,
            "delta_central": band.center().delta(allowed, gap) if self.spends_credit else None,
            "delta_upper": _most(band.lower(paired=True).delta(allowed, gap), by_law),
        }

    def _anchored(self, projection: Projection, target: Target, objection: str | None) -> Projection:
        """With the frontier through the contested point, whose bound counts only if it is supported."""
        if self.shape is None or target.allowed_loss is None or target.loss is None or target.gap is None:
            return projection
        anchor = Anchor(self.shape, self.law, target.loss, target.gap)
        allowance = min(target.allowed_loss - target.loss, target.margin * anchor.advantage)
        anchored = anchor.frontier(np.array(projection.gap), allowance)
        figures: dict[str, object] = {"anchored": anchored}
        if objection is None and anchored.agrees is False:
            objection = "it disagrees with the frontier that was measured on the contested scores"
        if objection is not None:
            reason = f"The projection is not supported, because {objection}."
            return projection.model_copy(update=figures | {"supported": False, "reason": reason})
        figures["delta_upper"] = _most(projection.delta_upper, anchored.delta_upper)
        if anchored.delta_lower >= (projection.delta_lower or 0):
            figures |= anchored.model_dump(include={"delta_lower", "delta_upper"})
            figures |= {"delta_central": anchored.delta, "is_anchored": True}
        return projection.model_copy(update=figures)

    def resources(self, target: Target) -> Resources | None:
        """The inverse, at the contested point itself and with no margin."""
        loss, gap, law = target.loss, target.gap, self.law
        if loss is None or gap is None:
            return None
        asymptote = float(law.budget_loss(gap, np.inf, np.inf))
        # The contour starts just past the N below which no number of rows is enough.
        least = np.log(max(law.C2, 1e-300) / max(loss - asymptote, 1e-300)) / law.C3
        start = np.exp(np.clip(least + 0.01, np.log(10), np.log(_LARGEST)))
        contour = [(n, law.rows_needed(loss, gap, n)) for n in np.geomspace(start, start * 1e6, 49)]
        sizes = tuple(
            Size(parameters=n, rows=d) for n, d in contour if d is not None and max(n, d) <= _LARGEST
        )
        rows = law.rows_needed(loss, gap, target.parameters)
        return Resources(
            status="reachable" if sizes else "unreachable",
            asymptote=asymptote,
            sizes=sizes,
            rows=rows if rows is not None and rows <= _LARGEST else None,
            rows_interval=self._rows_interval(target.parameters, loss, gap),
        )

    def _rows_interval(
        self, parameters: int, loss: float, gap: float
    ) -> tuple[float | None, float | None] | None:
        if self.curves is None:
            return None
        measured = self.curves.rows
        steps = [*measured, *(measured[-1] * 2 ** np.arange(0.5, np.log2(FARTHEST_REACH) + 7.1, 0.5))]
        bands = {float(rows): Band(self.curves, self.backtest, parameters, rows) for rows in steps}
        if all(band.anchor is None for band in bands.values()):
            return None
        at = np.array([gap])
        return (
            next((rows for rows, band in bands.items() if band.lower(paired=True).at(at) <= loss), None),
            next((rows for rows, band in bands.items() if band.upper(paired=True).at(at) <= loss), None),
        )

    def variations(self, target: Target, other_laws: dict[str, ScalingLaw]) -> Iterator[Variation]:
        """δ under other margins, sizes and forms of the fit."""
        changes = [
            *(
                ("margin", f"Margin {m:.0%}", self, replace(target, margin=m))
                for m in _MARGINS
                if target.chance_loss
            ),
            *(
                ("parameters", f"N⁺ = {n:,}", self, replace(target, parameters=n))
                for n in _around(target.parameters)
            ),
            *(("rows", f"D⁺ = {d:,}", self, replace(target, rows=d)) for d in _around(target.rows)),
            *(("fit", label, replace(self, law=law), target) for label, law in other_laws.items()),
        ]
        for varied, label, frontier, changed in changes:
            result = frontier.project(changed)
            yield Variation.model_validate(
                {"varied": varied, "label": label}
                | result.model_dump(include={"delta", "delta_lower", "delta_central"})
            )


def _most(*deltas: float | None) -> float | None:
    return max((delta for delta in deltas if delta is not None), default=None)


def _around(size: int) -> list[int]:
    return sorted({max(round(size * factor), 1) for factor in (0.1, 0.5, 2, 10)} - {size})


def _reason(objection: str | None, banded: bool) -> str:
    if objection is None:
        return "The networks have three or more values of each of N and D, and the backtest passed."
    band = "The band is that of the measured frontier." if banded else "There is no band."
    return f"The projection is not supported, because {objection}. {band}"
