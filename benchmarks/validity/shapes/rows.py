"""Rows that are independent, or share their luck with a period, a cluster or a person."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.validity.contested import Scenario
from benchmarks.validity.shapes.base import Rows, Shape
from benchmarks.validity.worlds import Luck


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


class Periods(Shape):
    """Each period shifts everyone's log odds. The fresh rows are of the next period."""

    variants = ("dates", "numbered periods", "dates and a market rate", "luck that differs by applicant")

    def set_up(self) -> None:
        self._months, self._count = self.pick([(12, 6), (12, 10), (3, 12), (3, 20), (1, 36)])
        names = ["application_date", "decided", "Date", "d1", "V14"]
        self._format = self.pick(["%Y-%m-%d", "%m/%d/%Y", "%d-%b-%Y"])
        if self.variant == "numbered periods":
            self._format = {12: "%Y", 3: "%YQ%q", 1: self.pick(["%Y-%m", "%Y%m"])}[self._months]
            names = ["vintage", "period", "cohort", "k2"]
        self.telling = (self.pick(names), self.pick(["prime_rate", "m1"]))
        level = self.by_strength(0.15, 0.3, 0.6)
        self._luck = Luck(level, level / 3 * (self.variant == "luck that differs by applicant"))
        self._draws = self.random.standard_normal((2, self._count))
        self._rates = (4 + np.cumsum(self.random.normal(0, 0.4, self._count + 1))).round(2)

    def draw(self, count: int) -> Rows:
        period = self.random.integers(self._count, size=count)
        return self._rows(period, replace(self._luck, draws=self._draws[:, period]))

    def draw_fresh(self, count: int, table_rows: int) -> Rows:
        # A model that reads periods as names has none for the next, so it is given the last.
        as_names = self._format in ("%YQ%q", "%Y-%m")
        return self._rows(np.full(count, self._count - as_names), self._luck)

    def _rows(self, period: np.ndarray, luck: Luck) -> Rows:
        start = (np.datetime64("2013-01") + period * self._months).astype("datetime64[D]")
        days = pl.Series(start + self.random.integers(28 + 30 * (self._months - 1), size=len(period)))
        written = days.dt.strftime(self._format)
        columns = {self.telling[0]: written.cast(int) if self._format in ("%Y", "%Y%m") else written}
        if self.variant == "dates and a market rate":
            columns[self.telling[1]] = self._rates[period]
        return Rows(self.world.draw(len(period), self.random, luck=luck), columns)

    def roles(self, named: bool) -> dict[str, object]:
        return {"date": self.telling[0]} if named else {}


class Clusters(Shape):
    """Each branch has luck that does not last. The fresh rows are of branches with new luck."""

    variants = ("even", "uneven and segregated", "with a figure for each", "luck that differs by applicant")

    def set_up(self) -> None:
        count = self.pick([12, 25, 40, 80, 200])
        name, prefix = self.pick([("branch", "B"), ("Loan Officer", "LO-"), ("k7", "k"), ("V12", "U")])
        self.telling, self._codes = (name, self.pick(["staff_size", "z9"])), self.codes(count, prefix)
        uneven = self.variant == "uneven and segregated"
        sizes = self.random.lognormal(0, 0.8 * uneven, count)
        self._shares, self._makeup = sizes / sizes.sum(), self.random.normal(0, 0.8 * uneven, count)
        level = self.by_strength(0.2, 0.45, 0.8)
        self._luck = Luck(level, level / 2 * (self.variant == "luck that differs by applicant"))
        self._draws = self.random.standard_normal((2, count))
        self._figures = self.random.lognormal(3, 0.5, count).round(1)

    def draw(self, count: int) -> Rows:
        cluster = self.random.choice(len(self._codes), count, p=self._shares)
        return self._rows(cluster, replace(self._luck, draws=self._draws[:, cluster]))

    def draw_fresh(self, count: int, table_rows: int) -> Rows:
        return self._rows(self.random.choice(len(self._codes), count, p=self._shares), self._luck)

    def _rows(self, cluster: np.ndarray, luck: Luck) -> Rows:
        columns = {self.telling[0]: self._codes[cluster]}
        if self.variant == "with a figure for each":
            columns[self.telling[1]] = self._figures[cluster]
        return Rows(
            self.world.draw(len(cluster), self.random, makeup=self._makeup[cluster], luck=luck), columns
        )

    def roles(self, named: bool) -> dict[str, object]:
        return {"cluster": self.telling[0]} if named else {}


class RepeatsWithoutId(Shape):
    """People have several rows. The fresh rows are of new people."""

    variants = ("one outcome", "one outcome, some repeat", "a panel")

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
        return Rows(people, self._columns(person))

    def _columns(self, person: np.ndarray) -> dict[str, np.ndarray]:
        return {}


class Repeats(RepeatsWithoutId):
    def set_up(self) -> None:
        super().set_up()
        name, self._prefix = self.pick([("employee_id", "E"), ("Customer No", ""), ("ref", "R-"), ("V0", "")])
        self.telling = (name,)

    def _columns(self, person: np.ndarray) -> dict[str, np.ndarray]:
        numbers = self.random.permutation(person[-1] + 1)[person] + 10_001
        return {self.telling[0]: np.char.add(self._prefix, numbers.astype(str)) if self._prefix else numbers}

    def roles(self, named: bool) -> dict[str, object]:
        return {"id": self.telling[0]} if named else {}
