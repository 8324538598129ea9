"""The share of decisions that the outcomes bear out."""

import numpy as np

from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Output
from stepthree.inference.measures.measure import Measure, known
from stepthree.records.arrays import Floats, Ints


class Accuracy(Measure):
    of_decisions = True

    def of(self, output: Output, outcome: Ints | Floats) -> Estimate:
        selection = known(output.selection)
        right = selection.mean(2.0 * outcome - 1) + self.rows.mean(1.0 - outcome)
        return right + Estimate(0.0, outcome_effect=2 * selection.share - 1)

    def chance(self) -> Estimate:
        """A lottery that selects as many, in each pool."""
        rows, share = self.rows, known(self.rows.selected)
        pool = np.zeros(len(rows), dtype=np.int64) if rows.pool is None else rows.pool
        sizes = np.bincount(pool, rows.mass).clip(min=1e-300)
        volume, rate = (
            (np.bincount(pool, values * rows.mass) / sizes)[pool] for values in (share, rows.outcome)
        )
        right = volume * rate + (1 - volume) * (1 - rate)
        own = (2 * rate - 1) * (share - volume) + (2 * volume - 1) * (rows.outcome - rate)
        return rows.mean(right) + Estimate(0.0, own, 2 * volume - 1)
