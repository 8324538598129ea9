"""Tables with a column that an alternative must not lean on unannounced."""

from dataclasses import replace

import numpy as np
from scipy.special import ndtri

from benchmarks.validity.shapes.base import Rows, Shape
from benchmarks.validity.worlds import Luck, People
from stepthree import Comparison


class LateColumn(Shape):
    """A column was recorded after the decision. Unnamed, it stays in and nothing is confirmed."""

    variants = ("a number", "a category")

    def set_up(self) -> None:
        self.telling = (self.pick(["duration", "contacts", "z3", "V13"]),)

    def draw(self, count: int) -> Rows:
        people = self.world.draw(count, self.random)
        return self._rows(people, people.outcome)

    def draw_fresh(self, count: int, table_rows: int) -> Rows:
        """At the decision the column cannot be had, so it is drawn from what was known by then."""
        people = self.world.draw(count, self.random)
        return self._rows(people, self.random.random(count) < people.forecast)

    def _rows(self, people: People, outcome: np.ndarray) -> Rows:
        trace = self.by_strength(0.25, 0.6, 1.2) * outcome + self.random.standard_normal(len(outcome))
        if self.variant == "a number":
            return Rows(people, {self.telling[0]: np.exp(5 + 0.7 * trace).round()})
        levels = np.array(["none", "letter", "call", "visit"])
        return Rows(people, {self.telling[0]: levels[np.searchsorted([-0.5, 0.3, 1.1], trace)]})

    def roles(self, named: bool) -> dict[str, object]:
        return {"exclude": self.telling} if named else {"features_known_at_decision": False}


class StandIn(Shape):
    """A column tells the group and says nothing of the outcome. Naming it excludes it."""

    variants = ("areas", "a number")
    label = "stand_in"

    def set_up(self) -> None:
        self.world = replace(self.world, zeta=0, predictability=self.pick([0.7, 1.2, 2]), overlap=0.6)
        self.telling = (self.pick(["neighborhood", "school", "k8", "V15"]),)
        self._areas = np.char.add("Area ", np.arange(self.pick([4, 12, 30])).astype(str))

    def draw(self, count: int) -> Rows:
        area = self.random.integers(len(self._areas), size=count)
        place = ndtri((area + 0.5) / len(self._areas))
        values = self._areas[area]
        if self.variant == "a number":
            place = self.random.standard_normal(count)
            values = (50 + 12 * place).round(1)
        makeup = self.by_strength(1.5, 3, 6) * (place - 0.4)
        return Rows(self.world.draw(count, self.random, makeup=makeup), {self.telling[0]: values})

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
