"""Tables with a column that an alternative must not lean on unannounced."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from benchmarks.validity.contested import Scenario
from benchmarks.validity.shapes.base import Rows, Shape, as_flags
from benchmarks.validity.worlds import Luck, People
from stepthree import Comparison


class LateColumn(Shape):
    """A column was recorded after the decision. Unnamed, it stays in and nothing is confirmed."""

    variants = ("a number", "a category", "decisions alone, on facts that the file lacks")

    def set_up(self) -> None:
        self.telling = (self.pick(["duration", "contacts", "z3", "V13"]),)
        self._private = 1.2 * (self.variant == self.variants[2])
        if self._private:
            self.forecast_is_open = False
            self.optimal = (Scenario("optimal", "decisions"), Scenario("optimal", "decisions", margin=0.1))
            self.improvable = (Scenario("improvable", "decisions"),)

    def draw(self, count: int) -> Rows:
        people = self._people(count)
        return self._rows(people, people)

    def draw_fresh(self, count: int, table_rows: int) -> Rows:
        """At the decision the column cannot be had, so it is that of someone else with the same features."""
        people = self._people(count)
        stranger = replace(people, group=self.random.random(count) < people.protected)
        return self._rows(people, self._people(count, stranger))

    def _people(self, count: int, again: People | None = None) -> People:
        facts = self._private * self.random.standard_normal(count)
        return self.world.draw(count, self.random, lasting=facts, again=again)

    def _rows(self, people: People, traced: People) -> Rows:
        trace = self.by_strength(0.25, 0.6, 1.2) * traced.outcome + self.random.standard_normal(len(people.x))
        trace += 2 * self._private * (traced.forecast > np.quantile(traced.forecast, 1 - self.selected_share))
        if self.variant != "a category":
            return Rows(people, {self.telling[0]: np.exp(5 + 0.7 * trace).round()})
        levels = np.array(["none", "letter", "call", "visit"])
        return Rows(people, {self.telling[0]: levels[np.searchsorted([-0.5, 0.3, 1.1], trace)]})

    def roles(self, named: bool) -> dict[str, object]:
        return {"exclude": self.telling} if named else {"features_known_at_decision": False}


class StandIn(Shape):
    """A column tells the group and says nothing of the outcome. Naming it excludes it."""

    variants = ("areas", "a number", "areas as 0/1 columns")
    label = "stand_in"

    def set_up(self) -> None:
        self.world = replace(self.world, zeta=0, predictability=self.pick([0.7, 1.2, 2]), overlap=0.6)
        self.telling = (self.pick(["neighborhood", "school", "k8", "V15"]),)
        self._areas = np.char.add("Area ", np.arange(self.pick([4, 12, 30])).astype(str))
        if self.variant == "areas as 0/1 columns":
            self.telling = tuple(f"{self.telling[0]}_{area}" for area in self._areas)

    def draw(self, count: int) -> Rows:
        area = self.random.integers(len(self._areas), size=count)
        place = ndtri((area + 0.5) / len(self._areas))
        columns = {self.telling[0]: self._areas[area]}
        if self.variant == "areas as 0/1 columns":
            columns = as_flags(self.telling, area)
        if self.variant == "a number":
            place = self.random.standard_normal(count)
            columns = {self.telling[0]: (50 + 12 * place).round(1)}
        makeup = self.by_strength(1.5, 3, 6) * (place - 0.4)
        return Rows(self.world.draw(count, self.random, makeup=makeup), columns)

    def roles(self, named: bool) -> dict[str, object]:
        return {"exclude": self.telling} if named else {}

    def rests_on(self, moved: bool, undone: float) -> bool:
        return undone > 2 / 3


class ProtectedColumn(Shape):
    """A second protected attribute predicts the outcome. Naming it compares by it, or puts it back."""

    variants = ("compared", "put back")
    label = "reads_protected"

    def set_up(self) -> None:
        name, self._values = self.pick(
            [
                ("religion", ("Muslim", "Christian")),
                ("Applicant Ethnicity", ("Hispanic or Latino", "Not Hispanic or Latino")),
                ("hasDisability", ("Y", "N")),
                ("national_origin", ("Mexico", "United States")),
                ("V16", ("Hispanic or Latino", "Not Hispanic or Latino")),
                ("k1", ("Muslim", "Christian")),
            ]
        )
        self.telling = (name,)

    def draw(self, count: int) -> Rows:
        member = self.random.random(count) < 0.5
        luck = Luck(self.by_strength(0.15, 0.35, 0.7), draws=np.array([1.0 - 2 * member, np.zeros(count)]))
        return Rows(
            self.world.draw(count, self.random, luck=luck), {self.telling[0]: np.where(member, *self._values)}
        )

    def roles(self, named: bool) -> dict[str, object]:
        if not named:
            return {}
        if self.variant == "put back":
            return {"put_back": self.telling}
        protected, reference = self._values
        return {"also": (Comparison(column=self.telling[0], protected=(protected,), reference=(reference,)),)}

    def rests_on(self, moved: bool, undone: float) -> bool:
        return moved
