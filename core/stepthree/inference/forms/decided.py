"""A contested model that is known by its decision on each row, and perhaps a stated point besides."""

import numpy as np

from stepthree.inference.criteria import Criteria
from stepthree.inference.forms.form import Output
from stepthree.inference.forms.stated import Stated
from stepthree.inference.part import Part
from stepthree.records.arrays import Floats


class Decided(Stated):
    def __init__(self, rows: Part, criteria: Criteria, selected: Floats) -> None:
        super().__init__(rows, criteria)
        self.output = Output(selection=rows.selection(selected))
        chosen = selected.astype(int)
        favorable, seen = (
            np.bincount(chosen, own * rows.mass) for own in (rows.outcome == 1, rows.outcome >= 0)
        )
        self.probabilities = ((favorable + 0.5) / (seen + 1))[chosen]
        if rows.imitation is not None:
            level, by_decision, by_imitation = criteria.decision_forecast
            self.forecast = level + by_decision * (selected - 1) + by_imitation * rows.imitation

    def figures(self) -> dict[str, object]:
        return {"form": "decision", "rows": len(self.rows)}
