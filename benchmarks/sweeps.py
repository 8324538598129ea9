"""The product's sweep on rows that a benchmark has split itself."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from stepthree.alternatives.choice import Search
from stepthree.analysis.execution import train_unit
from stepthree.analysis.rounds import plan_units
from stepthree.analysis.trained import Trained
from stepthree.frontier.cells import sort_into_cells
from stepthree.frontier.curves import Measurement
from stepthree.frontier.fit import LEAST_POINTS, Points, fit_law
from stepthree.records.law import ScalingLaw
from stepthree.records.settings import FitSettings
from stepthree.records.units import Grid, NetworkUnit, Unit, UnitResult
from stepthree.training.networks import TrainedCell


@dataclass(frozen=True)
class Units:
    results: list[UnitResult]
    files: dict[str, bytes]

    @classmethod
    def train(cls, search: Search, units: Sequence[Unit]) -> "Units":
        # Units measure their networks on test rows for display. The benchmarks measure them afresh.
        trained = [train_unit(search, search.validation[:256], unit) for unit in units]
        return cls([result for result, _ in trained], {result.unit.key: file for result, file in trained})

    @classmethod
    def sweep(cls, search: Search, grid: Grid) -> "Units":
        pilot = cls.train(search, plan_units(grid, 0, []))
        return pilot + cls.train(search, plan_units(grid, 0, pilot.results))

    def __add__(self, other: "Units") -> "Units":
        return Units(self.results + other.results, self.files | other.files)

    def read(self) -> Trained:
        return Trained.read(self.results, self.files.__getitem__)

    def cells(self) -> list[TrainedCell]:
        return list(self.read().candidates.cells.values())

    def retrained(self, search: Search) -> TrainedCell:
        """The best of this sweep's sizes when trained on all of another search's rows."""
        sweeps = [r.unit for r in self.results if isinstance(r.unit, NetworkUnit) and r.unit.kind == "sweep"]
        most = max(unit.cell.rows for unit in sweeps)
        units = [
            unit.model_copy(update={"cell": unit.cell.model_copy(update={"rows": len(search.training)})})
            for unit in sweeps
            if unit.cell.rows == most
        ]
        cells = Units.train(search, units).cells()
        return cells[best_cell(cells)]


def best_cell(cells: Sequence[TrainedCell]) -> int:
    return min(range(len(cells)), key=lambda i: (-cells[i].rows, cells[i].validation_loss.mean(0).min()))


def measured_points(cells: Sequence[TrainedCell], measurement: Measurement) -> tuple[Points, Points]:
    """Every network on the test rows, and on the validation rows."""
    columns = [
        np.broadcast_arrays(
            c.parameters, c.rows, abs(t.gap), t.loss, abs(c.validation_gap), c.validation_loss
        )
        for c, t in zip(cells, measurement.tested, strict=True)
    ]
    table = np.array(columns, dtype=float).swapaxes(0, 1).reshape(6, -1)
    return Points(*table[:4]), Points(*table[[0, 1, 4, 5]])


def fitted_law(points: Points, picked_on: Points, *least_exponent: float) -> ScalingLaw | None:
    vertices = sort_into_cells(points, picked_on)[1]
    if len(vertices) < LEAST_POINTS:
        return None
    return fit_law(points, vertices, FitSettings(), *least_exponent).constants
