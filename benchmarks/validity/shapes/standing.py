"""Tables whose rows are not one person of known group: counts, weighted samples and estimated groups."""

from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit, logit, ndtri

from benchmarks.validity.contested import Scenario
from benchmarks.validity.shapes.base import Decided, Layout, Rows, Shape
from stepthree.records.arrays import Floats


class Counts(Shape):
    """People who are alike in every column share a row. The features are coarse, so that many are."""

    variants = ("a row for each outcome", "with a count of the selected")

    def set_up(self) -> None:
        coarse = {"features": self.by_strength(6, 5, 4), "score_levels": self.pick([None, 20])}
        self.world = replace(self.world, inputs="categorical", **coarse)
        self._count, self._chosen = self.pick([("count", "approved_count"), ("N", "n_in"), ("V8", "V9")])
        if self.variant == self.variants[1]:
            self.optimal = (Scenario("optimal", "decisions"), Scenario("optimal", "decisions", margin=0.1))
            self.improvable = (Scenario("improvable", "decisions"),)

    def produce(self, frame: pl.DataFrame, rows: Rows, decided: Decided, layout: Layout) -> pl.DataFrame:
        counts = {self._count: pl.len()}
        if self.variant == self.variants[1]:
            frame = frame.drop(layout.decision).with_columns(pl.Series(self._chosen, decided.selected))
            counts[self._chosen] = pl.sum(self._chosen)
        return frame.group_by(pl.exclude(self._chosen), maintain_order=True).agg(**counts)

    def roles(self, named: bool) -> dict[str, object]:
        if self.variant == self.variants[0]:
            return {"count": self._count}
        return {"count": self._count, "selected_count": self._chosen, "decision": None, "selected": ()}


class Weights(Shape):
    """The file is a sample, whose chances follow what the variant says. The fresh rows are everyone."""

    variants = ("the outcome and the group", "the decision and the group", "the outcome and a feature")
    drawn_for_each = 3

    def set_up(self) -> None:
        self._name, self._scale = self.pick([("sample_weight", 1), ("wt", 1000), ("V7", 0.01)])
        self._tilts = self.by_strength(0.4, 0.7, 1) * self.random.choice([-1, 1], 3) * [0.7, 0.4, 0.5]

    def produce(self, frame: pl.DataFrame, rows: Rows, decided: Decided, layout: Layout) -> pl.DataFrame:
        people = rows.people
        first = 2.0 * (decided.selected if self.variant == self.variants[1] else people.outcome) - 1
        second = 2.0 * people.group - 1
        if self.variant == self.variants[2]:
            second = np.tanh(3 * (people.resemblance - people.resemblance.mean()))
        odds = np.exp(self._tilts @ [first, second, first * second])
        chance = (odds / odds.mean() / self.drawn_for_each).clip(max=1)
        weight = pl.Series(self._name, self._scale / chance).round_sig_figs(5)
        return frame.with_columns(weight).filter(self.random.random(len(chance)) < chance)

    def roles(self, named: bool) -> dict[str, object]:
        return {"weight": self._name}


class Probabilities(Shape):
    """The file has no group, only probabilities from a person's area and surname. The truth is by group.

    The surname's evidence is such that the sharpness is about 0.35, 0.5 or 0.7.
    """

    variants = ("calibrated", "too sure", "shifted", "features follow geography", "only geography tells")
    optimal = (*Shape.optimal, Scenario("optimal", "decisions", margin=0.1))

    def set_up(self) -> None:
        self._follows = self.variant in self.variants[3:]
        if self.variant == "only geography tells":
            self.world = replace(self.world, predictability=0, zeta=max(self.world.zeta, 0.4))
        self._names = self.pick([("p_black", "p_white"), ("pr1", "pr0"), ("BISG Black", "BISG White")])
        self._scale = self.pick([1, 1, 100])
        self._evidence = self.by_strength(1.1, 1.6, 2.3)
        self._areas = 1.8 * ndtri((np.arange(200) + 0.5) / 200)
        # As the Census would show it, an area's share is that of all who live there.
        nodes = self.world.draw(4000, self.random).resemblance
        self._shares = expit(logit(nodes)[:, None] + self._areas).mean(axis=0)

    def draw(self, count: int) -> Rows:
        area = self.random.integers(len(self._areas), size=count)
        place, columns = self._areas[area], {}
        if self._follows:
            noise = self.random.standard_normal((2, count))
            columns = {
                "area_income": (60 - 6 * place + 4 * noise[0]).round(1),
                "rent": (9 - place + noise[1]).round(2),
            }
        people = self.world.draw(count, self.random, makeup=place, lasting=-0.15 * place * self._follows)
        return Rows(people, columns, hidden=self._estimate(self._shares[area], people.group))

    def _estimate(self, share: Floats, group: np.ndarray) -> Floats:
        surname = self._evidence * (group - 0.5) + self.random.standard_normal(len(group))
        odds = logit(share) + self._evidence * surname
        return expit({"too sure": 1.6 * odds, "shifted": 0.8 * odds - 0.8}.get(self.variant, odds))

    def produce(self, frame: pl.DataFrame, rows: Rows, decided: Decided, layout: Layout) -> pl.DataFrame:
        protected = rows.hidden.round(3)
        shares = ((self._scale * share).round(3) for share in (protected, 1 - protected))
        return frame.drop(layout.group).hstack(pl.DataFrame(dict(zip(self._names, shares, strict=True))))

    def roles(self, named: bool) -> dict[str, object]:
        columns = dict(zip(("protected_probability", "reference_probability"), self._names, strict=True))
        return {"group": None, "protected": (), "reference": (), **columns}


class SharpAsBisg(Probabilities):
    """The same tables for measuring what estimating costs in power. Unless named, the group is recorded."""

    variants = ("calibrated",)

    def set_up(self) -> None:
        self.strength = 1
        super().set_up()

    def produce(self, frame: pl.DataFrame, rows: Rows, decided: Decided, layout: Layout) -> pl.DataFrame:
        return super().produce(frame, rows, decided, layout) if layout.named else frame

    def roles(self, named: bool) -> dict[str, object]:
        return super().roles(named) if named else {}
