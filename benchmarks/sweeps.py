"""The product's sweep on rows that a benchmark has split itself."""

from collections.abc import Sequence
from dataclasses import dataclass

from stepthree.alternatives.choice import Search
from stepthree.analysis.execution import train_unit
from stepthree.analysis.rounds import plan_units
from stepthree.analysis.trained import Trained
from stepthree.records.units import Grid, Unit, UnitResult


@dataclass(frozen=True)
class Units:
    results: list[UnitResult]
    files: dict[str, bytes]

    @classmethod
    def train(cls, search: Search, units: Sequence[Unit]) -> "Units":
        # The shape is measured afresh on the test rows. The law is fitted to these few, so it is noisier.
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
