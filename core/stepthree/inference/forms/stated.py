"""A contested model that is known by a stated loss and score gap."""

import numpy as np

from stepthree.inference.criteria import Criteria
from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Form
from stepthree.inference.part import Part
from stepthree.inference.scoring import entropy
from stepthree.records.arrays import PROTECTED, REFERENCE

_MOST_SQUARED_LOSS = 0.563
"""The greatest value of p·ln²p + (1 − p)·ln²(1 − p), which bounds a calibrated model's mean squared loss."""


class Stated(Form):
    def __init__(self, rows: Part, criteria: Criteria) -> None:
        super().__init__(rows, criteria)
        self._stated = stated = criteria.settings.contested
        if stated.loss is None or stated.gap is None or (rows.outcome < 0).any():
            return
        count, rate = stated.rows or np.inf, rows.mean(rows.outcome).value
        variance = max(_MOST_SQUARED_LOSS - stated.loss**2, 0) / count
        self.loss = Estimate(stated.loss, outside=np.sqrt([variance, 0]))
        # By Pinsker's inequality, calibrated scores vary by at most half their advantage over chance.
        spread = np.clip((self.chance_loss.value - stated.loss) / 2, 0, rate * (1 - rate))
        thinness = sum(1 / rows.mean(rows.group == code).value for code in (PROTECTED, REFERENCE))
        self.score_gap = Estimate(stated.gap, outside=np.sqrt([0, spread * thinness / count]))
        if stated.base_rate is not None:
            ours = (criteria.base_rate + rate) / 2 if rows.blocks is None else rate
            self.base_rate_charge = max(entropy(stated.base_rate) - entropy(float(ours)), 0)

    def figures(self) -> dict[str, object]:
        return {"form": "stated", "rows": self._stated.rows}
