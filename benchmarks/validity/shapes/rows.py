"""Rows that are independent, or several to a person."""

from dataclasses import replace

import numpy as np

from benchmarks.validity.contested import Scenario
from benchmarks.validity.shapes.base import Rows, Shape
from benchmarks.validity.worlds import Luck

_ROW_NUMBER = "application_id"


class Independent(Shape):
    """Some tables have harmless columns that look as if they might carry a shape."""

    variants = ("plain", "an id", "occupations", "idle dates", "all three")
    optimal = (
        Scenario("optimal", "probabilities", margin=0),
        Scenario("optimal", "ranks", margin=0),
        Scenario("optimal", "ranks", "loss", 0.05),
        Scenario("optimal", "probabilities", "auc", 0.05),
        Scenario("optimal", "ranks", "accuracy", 0.1),
        Scenario("optimal", "decisions", margin=0.3),
    )
    improvable = (Scenario("improvable", "probabilities"),) * 2 + (Scenario("improvable", "decisions"),)

    def set_up(self) -> None:
        self._occupations = self.codes(self.by_strength(8, 20, 45), "Trade ")
        self._effects = self.random.normal(0, 0.3, len(self._occupations))
        self._names = self.pick([("applicant_id", "occupation", "applied"), ("ref", "k3", "d1")])

    def draw(self, count: int) -> Rows:
        occupation = self.random.integers(len(self._occupations), size=count)
        days = np.datetime64("2021-01-01") + self.random.integers(1000, size=count)
        values = self.random.permutation(count) + 700_000, self._occupations[occupation], days.astype(str)
        columns = {
            name: column
            for name, column, variant in zip(self._names, values, self.variants[1:4], strict=True)
            if self.variant in (variant, "all three")
        }
        lasting = self._effects[occupation] if self._names[1] in columns else 0.0
        return Rows(self.world.draw(count, self.random, lasting=lasting), columns)


class RepeatsWithoutId(Shape):
    """People have several rows. The fresh rows are of new people."""

    variants = ("one outcome", "one outcome, some repeat", "a panel", "a row number, one of them twice")

    telling = (_ROW_NUMBER,)

    def set_up(self) -> None:
        self._rows_each = self.by_strength(2, 4, 8)
        # Some features stay as they were, and the others move by this many standard deviations.
        moving = self.random.random(self.world.features) < self.pick([0.3, 0.6, 1])
        moving[-1] = True
        self._drift = moving * self.pick([0.02, 0.1, 0.3])
        self._luck = self.pick([1.0, 2.0]) if self.variant == "a panel" else 0.0

    def draw(self, count: int) -> Rows:
        rows_each = np.full(count, self._rows_each)
        if self.variant == "one outcome, some repeat":
            rows_each = np.where(self.random.random(count) < 0.25, rows_each, 1)
        person = np.repeat(np.arange(count), rows_each)[:count]
        first = self.world.draw(person[-1] + 1, self.random)[person]
        moved = replace(first, x=first.x + self._drift * self.random.standard_normal(first.x.shape))
        luck = Luck(self._luck, draws=self.random.standard_normal((2, count))[:, person])
        people = self.world.draw(count, self.random, luck=luck, again=moved)
        if not self._luck:
            people = replace(people, outcome=first.outcome, probability=first.probability)
        columns = self._columns(person)
        if self.variant == "a row number, one of them twice":
            columns[_ROW_NUMBER] = 100_000 + self.random.permutation(count) % (count - 1)
        return Rows(people, columns)

    def _columns(self, person: np.ndarray) -> dict[str, np.ndarray]:
        return {}


class Repeats(RepeatsWithoutId):
    def set_up(self) -> None:
        super().set_up()
        name, self._prefix = self.pick([("employee_id", "E"), ("Customer No", ""), ("ref", "R-"), ("V0", "")])
        self.telling = (name, _ROW_NUMBER)

    def _columns(self, person: np.ndarray) -> dict[str, np.ndarray]:
        numbers = self.random.permutation(person[-1] + 1)[person] + 10_001
        return {self.telling[0]: np.char.add(self._prefix, numbers.astype(str)) if self._prefix else numbers}

    def roles(self, named: bool) -> dict[str, object]:
        return {"id": self.telling[0]} if named else {}
