"""Tables shaped by how the contested model was used: in pools, with outcomes unseen, or at another time."""

from dataclasses import replace

import numpy as np
from scipy.special import expit, logit, ndtri

from benchmarks.validity.contested import Scenario, Scorer
from benchmarks.validity.shapes.base import Decided, Rows, Shape, as_flags
from benchmarks.validity.truth import best_reading, mean_loss
from benchmarks.validity.worlds import Luck
from stepthree import ContestedModel

LENDERS_BOOK = "blank, as a lender's book"


class Pools(Shape):
    """Each pool has its own cutoff, and the protected group applies more to the selective ones."""

    variants = (
        "a gap within pools",
        "no gap within pools",
        "a gap within pools, and a level for each",
        "as 0/1 columns",
    )
    optimal = (
        Scenario("optimal", "ranks and decisions"),
        Scenario("optimal", "ranks and decisions", margin=0.1),
    )
    improvable = (Scenario("improvable", "ranks and decisions"),)

    def set_up(self) -> None:
        as_columns = self.variant == "as 0/1 columns"
        if self.variant == "no gap within pools" or (as_columns and self.pick([True, False])):
            self.world = replace(self.world, predictability=0, zeta=0)
        name, prefix = self.pick([("requisition", "R"), ("Product", "P-"), ("k5", "k"), ("V11", "U")])
        self._codes = self.codes(self.pick([4, 12] if as_columns else [4, 12, 40, 150]), prefix)
        self._flags = tuple(f"{name}_{code}" for code in self._codes) if as_columns else ()
        self.telling = self._flags or (name, self.pick(["job_level", "z4"]))
        self._selective = ndtri((np.arange(len(self._codes)) + 0.5) / len(self._codes))

    def draw(self, count: int) -> Rows:
        pool = self.random.integers(len(self._codes), size=count)
        columns = as_flags(self._flags, pool) or {self.telling[0]: self._codes[pool]}
        if self.variant in self.variants[1:3]:
            columns[self.telling[1]] = np.clip((3 + self._selective[pool]).round(), 1, 5).astype(int)
        makeup = self.by_strength(0.3, 0.7, 1.2) * self._selective[pool]
        return Rows(self.world.draw(count, self.random, makeup=makeup), columns, pool, self._selective[pool])

    def draw_fresh(self, count: int, table_rows: int) -> Rows:
        """The pools come round again and again, each time at their size in the table."""
        rows = self.draw(count)
        return replace(rows, pool=rows.pool + len(self._codes) * (np.arange(count) // table_rows))

    def decide(self, rows: Rows, scorer: Scorer) -> Decided:
        decided = super().decide(rows, scorer)
        share = expit(logit(self.selected_share) - self.by_strength(0.25, 0.6, 1.0) * rows.hidden)
        shares, place = np.unique(share, return_inverse=True)
        return replace(decided, selected=decided.scores >= np.quantile(decided.scores, 1 - shares)[place])

    def roles(self, named: bool) -> dict[str, object]:
        return {"pool": self._flags or self.telling[:1]} if named else {}


class Unseen(Shape):
    """Only the booked have a real outcome. The shape is named by declaring the odds of the unseen."""

    variants = (
        "blank",
        "overrides",
        "filled in as unfavorable",
        LENDERS_BOOK,
        "overrides in the decision",
        "filled in by a lower cutoff",
        "filled in by a feature",
    )
    optimal = (Scenario("optimal", "probabilities"), Scenario("optimal", "ranks"))

    def set_up(self) -> None:
        self.selected_share = self.by_strength(0.75, 0.55, 0.35)
        self._odds, self._points = self.pick([1.25, 1.5, 2]), self.pick([None, 0.5, 1.5])
        if self.variant == LENDERS_BOOK:
            self.world = replace(self.world, rate=0.76, share=0.26)
            self.selected_share, self._odds, self._points = 0.52, 1.5, 1.5
        if self.variant == "overrides in the decision":
            self.optimal = (Scenario("optimal", "ranks and decisions"),)
            self.improvable = (Scenario("improvable", "ranks and decisions"),)
        self._overridden = self.pick([0.04, 0.16, 0.3]) if self.variant.startswith("overrides") else 0
        self._luck = self.pick([0.5, 1.0, 1.5]) if self._overridden else 0

    def draw(self, count: int) -> Rows:
        facts = self.random.standard_normal((2, count))
        return Rows(self.world.draw(count, self.random, luck=Luck(self._luck, draws=facts)), hidden=facts[0])

    def decide(self, rows: Rows, scorer: Scorer) -> Decided:
        decided = super().decide(rows, scorer)
        booked = decided.selected | (rows.hidden > ndtri(1 - self._overridden))
        filling = np.nan
        if self.variant == "filled in as unfavorable":
            filling = 0.0
        elif self.variant == "filled in by a lower cutoff":
            filling = decided.scores >= np.quantile(decided.scores[~booked], 0.6)
        elif self.variant == "filled in by a feature":
            feature = rows.people.x[:, 0]
            filling = feature * np.sign(np.cov(feature, rows.people.forecast)[0, 1]) > -0.3
        selected = booked if self.variant == "overrides in the decision" else decided.selected
        return Decided(decided.scores, selected, np.where(booked, decided.recorded, filling), booked)

    def options(self, named: bool, scorer: Scorer, population: Rows) -> dict[str, object]:
        return {"margin_points": self._points, "unseen_odds": self._odds if named else None}


class Stated(Shape):
    """A stated loss and gap, often from a period with another base rate. Naming it gives that rate."""

    variants = ("this period", "a harder period", "this period", "a harder period", "an easier period")
    optimal = (Scenario("optimal", "stated"), Scenario("optimal", "stated", margin=0.3))
    improvable = (Scenario("improvable", "stated"),)

    def set_up(self) -> None:
        direction = {"this period": 0, "a harder period": -1, "an easier period": 1}[self.variant]
        self._shift = direction * self.by_strength(0.05, 0.12, 0.3)
        self._rows = self.pick([5_000, 20_000, 50_000])
        self.world = replace(self.world, rate=self.random.uniform(0.65, 0.85))

    def options(self, named: bool, scorer: Scorer, population: Rows) -> dict[str, object]:
        then = self.world.draw(self._rows, self.random, lasting=self._shift)
        scores = best_reading(scorer(then), then.probability)
        stated = ContestedModel(
            loss=mean_loss(then.outcome, scores),
            gap=abs(scores[then.group].mean() - scores[~then.group].mean()),
            rows=self._rows,
            base_rate=then.outcome.mean() if named else None,
        )
        return {"contested": stated}
