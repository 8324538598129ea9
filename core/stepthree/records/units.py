"""Units of training and their results: what the command line and the workers store and exchange."""

from typing import Literal

from stepthree.records.alternatives import Family
from stepthree.records.base import Record
from stepthree.records.thresholds import PILOT_PENALTIES


class Cell(Record):
    """One size of network, trained on one number of rows."""

    width: int
    parameters: int
    rows: int


class Grid(Record):
    """What an analysis will train."""

    cells: tuple[Cell, ...]
    seeds: int
    penalties: int
    """Values of λ for each cell and seed."""
    families: tuple[Family, ...]
    """The families of candidates that are searched."""
    training_rows: int
    """How many of the training rows are used."""
    networks_compete: bool = True
    """Whether the networks are candidates too, besides tracing the frontier."""
    stand_ins: dict[str, float] = {}
    """The features that could stand in for the group, with the balanced accuracy at which each tells it."""

    @property
    def searches(self) -> tuple[tuple[str, ...], ...]:
        """For each unit of the search, the features that it does without."""
        if not self.families:
            return ()
        return ((), tuple(self.stand_ins)) if self.stand_ins and "offered" not in self.families else ((),)

    @property
    def units(self) -> int:
        """The pilot, the cells and the searches."""
        return bool(self.cells) + len(self.cells) + len(self.searches)

    @property
    def models(self) -> int:
        """The networks, those of the pilot included."""
        return len(self.cells) * self.seeds * self.penalties + (len(PILOT_PENALTIES) if self.cells else 0)


class NetworkUnit(Record):
    """A stack of networks, one for each seed and penalty. The pilot only finds where to put the penalties."""

    kind: Literal["pilot", "sweep"]
    key: str
    round: int
    cell: Cell
    seeds: tuple[int, ...]
    penalties: tuple[float, ...]


class SearchUnit(Record):
    """The search for candidates."""

    kind: Literal["search"] = "search"
    key: str
    round: int
    family: Family | None = None
    """Method 1 searched each family in a unit of its own."""
    without: tuple[str, ...] = ()
    """Features that its candidates may not read."""


Unit = NetworkUnit | SearchUnit
"""Training that needs nothing but the prepared data, so any process may run it, in any order.

Its key is unique within an analysis, and safe as a file name.
"""


class Point(Record):
    """One trained network. `loss` and `gap` are measured on the test rows."""

    parameters: int
    rows: int
    penalty: float
    seed: int
    epochs: int
    validation_loss: float
    validation_gap: float
    """Signed: the reference group's mean score less the protected group's."""
    loss: float
    gap: float


class UnitResult(Record):
    unit: Unit
    points: tuple[Point, ...]
    """By seed, then by penalty. Empty for a search, whose candidates are never measured on test rows."""
    device: str
    seconds: float
