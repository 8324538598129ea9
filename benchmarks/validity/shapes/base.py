"""What every shape of table has in common."""

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import polars as pl

from benchmarks.validity.contested import Scenario, Scorer
from benchmarks.validity.worlds import People, World
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.reasons import ReasonCode

STRENGTHS = ("weak", "middling", "strong")
T = TypeVar("T")


@dataclass(frozen=True)
class Rows:
    people: People
    columns: dict[str, np.ndarray] = field(default_factory=dict)
    """Those that the shape adds, as the file holds them."""
    pool: Ints | None = None
    """Who competes with whom."""
    hidden: Floats | None = None
    """What the shape decides by and the file lacks."""


@dataclass(frozen=True)
class Decided:
    """Rows after the contested model has seen them."""

    scores: Floats
    selected: Flags
    recorded: Floats
    """The outcomes as the file holds them, with NaN for a blank."""
    seen: Flags
    """Whose recorded outcome is real."""


@dataclass(frozen=True)
class Layout:
    """What the writer called two of the file's columns, and whether the user names the shape."""

    group: str
    decision: str
    named: bool


def as_flags(names: Sequence[str], places: Ints) -> dict[str, np.ndarray]:
    """A category as one column of 0 and 1 for each of its values."""
    return {name: (places == place).astype(int) for place, name in enumerate(names)}


class Shape:
    """One table's shape, with its names and strengths drawn. By itself, plain independent rows."""

    variants: tuple[str, ...] = ("plain",)
    optimal: tuple[Scenario, ...] = (
        Scenario("optimal", "probabilities"),
        Scenario("optimal", "ranks"),
        Scenario("optimal", "ranks", "accuracy"),
        Scenario("optimal", "probabilities", "auc"),
        Scenario("optimal", "probabilities", margin=0),
    )
    improvable: tuple[Scenario, ...] = (
        Scenario("improvable", "probabilities"),
        Scenario("improvable", "ranks"),
    )
    selected_share = 0.4
    drawn_for_each = 1
    """The people drawn for each row of the file, of whom `produce` keeps a sample."""
    forecast_is_open = True
    """Whether the file holds all that the best forecast reads. If not, no alternative is known to exist."""
    telling: tuple[str, ...] = ()
    """The columns that carry the shape. Until it is named, a question about them is in order."""
    label: ReasonCode | None = None
    """The qualifier without which a finding is hollow, if it `rests_on` those columns."""

    def __init__(self, world: World, variant: str, strength: int, random: np.random.Generator) -> None:
        self.world, self.variant, self.strength, self.random = world, variant, strength, random
        self.set_up()

    def set_up(self) -> None:
        """Draw what stays the same from the table to the fresh rows."""

    def draw(self, count: int) -> Rows:
        return Rows(self.world.draw(count, self.random))

    def draw_fresh(self, count: int, table_rows: int) -> Rows:
        """The people on whom the model would be used."""
        return self.draw(count)

    def decide(self, rows: Rows, scorer: Scorer) -> Decided:
        scores = scorer(rows.people)
        return Decided(scores, scores >= scorer.cutoff, rows.people.outcome * 1.0, np.ones(len(scores), bool))

    def produce(self, frame: pl.DataFrame, rows: Rows, decided: Decided, layout: Layout) -> pl.DataFrame:
        """The file that is handed over, from one with a row for each person."""
        return frame

    def roles(self, named: bool) -> dict[str, object]:
        return {}

    def left_out(self, named: bool) -> tuple[str, ...]:
        """The shape's columns that the file lacks."""
        return ()

    def options(self, named: bool, scorer: Scorer, population: Rows) -> dict[str, object]:
        """The settings other than roles."""
        return {}

    def rests_on(self, moved: bool, undone: float) -> bool:
        """Given whether shuffling the telling columns moves any score, and the reduction that it undoes."""
        return False

    def pick(self, choices: Sequence[T]) -> T:
        return choices[self.random.integers(len(choices))]

    def by_strength(self, *choices: T) -> T:
        return choices[self.strength]

    def codes(self, count: int, prefix: str) -> np.ndarray:
        """Names for `count` things, in no telling order, as words or as numbers."""
        numbers = self.random.permutation(count) + self.pick([1, 101, 4001])
        return self.pick([np.char.add(prefix, numbers.astype(str))] * 2 + [numbers])
