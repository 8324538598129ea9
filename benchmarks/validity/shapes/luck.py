"""Rows that share their luck with a period or a cluster."""

from dataclasses import replace

import numpy as np
import polars as pl

from benchmarks.validity.shapes.base import Rows, Shape, as_flags
from benchmarks.validity.worlds import Luck


class Periods(Shape):
    """Each period shifts everyone's log odds. The fresh rows are of the next period."""

    variants = (
        "dates",
        "numbered periods",
        "dates and a market rate",
        "luck that differs by applicant",
        "three years and a market rate",
        "timestamps",
    )

    def set_up(self) -> None:
        self._months, self._count = self.pick([(12, 6), (12, 10), (3, 12), (3, 20), (1, 36)])
        names = ["application_date", "decided", "Date", "d1", "V14"]
        self._format = (
            "%s" if self.variant == "timestamps" else self.pick(["%Y-%m-%d", "%m/%d/%Y", "%d-%b-%Y"])
        )
        if self.variant == "three years and a market rate":
            self._months, self._count = 12, 3
        if self.variant in ("numbered periods", "three years and a market rate"):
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
        start = (np.datetime64("2013-01") + period * self._months).astype("datetime64[ms]")
        seconds = self.random.integers(86_400 * (28 + 30 * (self._months - 1)), size=len(period))
        written = pl.Series(start + 1000 * seconds).dt.strftime(self._format)
        columns = {self.telling[0]: written.cast(int) if self._format in ("%Y", "%Y%m", "%s") else written}
        if self.variant.endswith("a market rate"):
            columns[self.telling[1]] = self._rates[period]
        return Rows(self.world.draw(len(period), self.random, luck=luck), columns)

    def roles(self, named: bool) -> dict[str, object]:
        return {"date": self.telling[0]} if named else {}


class Clusters(Shape):
    """Each branch has luck that does not last. The fresh rows are of branches with new luck."""

    variants = (
        "even",
        "uneven and segregated",
        "with a figure for each",
        "luck that differs by applicant",
        "four branches",
        "as 0/1 columns",
        "scattered numeric codes",
    )

    def set_up(self) -> None:
        counts = {"four branches": [4], "as 0/1 columns": [12, 25]}
        count = self.pick(counts.get(self.variant, [12, 25, 40, 80, 200]))
        name, prefix = self.pick([("branch", "B"), ("Loan Officer", "LO-"), ("k7", "k"), ("V12", "U")])
        self._codes = self.codes(count, prefix)
        if self.variant == "scattered numeric codes":
            regions = self.random.choice([1000, 2000, 9000], count, p=[0.6, 0.3, 0.1])
            self._codes = regions + self.random.permutation(400)[:count]
        self._flags = [f"{name}_{code}" for code in self._codes] if self.variant == "as 0/1 columns" else []
        self.telling = (name, self.pick(["staff_size", "z9"]), *self._flags)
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
        columns = {self.telling[0]: self._codes[cluster]} | as_flags(self._flags, cluster)
        if self.variant == "with a figure for each":
            columns[self.telling[1]] = self._figures[cluster]
        people = self.world.draw(len(cluster), self.random, makeup=self._makeup[cluster], luck=luck)
        return Rows(people, columns)

    def roles(self, named: bool) -> dict[str, object]:
        return {"cluster": self.telling[0]} if named else {}

    def left_out(self, named: bool) -> tuple[str, ...]:
        """Only one column can be named as the cluster, so the named table has it in place of the flags."""
        if named:
            return tuple(self._flags)
        return self.telling[:1] if self._flags else ()
