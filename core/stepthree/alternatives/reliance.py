"""Which features a candidate relies on, found by shuffling each among the test rows."""

from collections.abc import Sequence

import numpy as np

from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.inference import scoring
from stepthree.inference.part import Part
from stepthree.records.alternatives import Reliance
from stepthree.records.arrays import OTHER, PROTECTED, Floats
from stepthree.records.models import Candidate

_SCREENED_ROWS = 2_000
_LISTED = 6


class Shuffles:
    def __init__(
        self, candidate: Candidate, logits: Floats, confirming: ConfirmingTest, feature_of: Sequence[str]
    ) -> None:
        self._candidate, self._logits, self._confirming = candidate, logits, confirming
        self._feature_of = np.array(feature_of)

    def reliance(self) -> tuple[Reliance, ...]:
        rows = self._confirming.rows[:_SCREENED_ROWS]
        moved = {
            name: float(np.square(self._shuffled(rows, [name]) - self._logits[: len(rows)]).mean())
            for name in dict.fromkeys(self._feature_of.tolist())
        }
        total = sum(moved.values())
        return tuple(
            Reliance(feature=name, share=moved[name] / total, undone=self.undone([name]))
            for name in sorted(moved, key=lambda name: -moved[name])[:_LISTED]
            if moved[name] > 0
        )

    def undone(self, features: Sequence[str]) -> float | None:
        """The share of the reduction in the gap that is lost when these features are shuffled."""
        confirming = self._confirming
        own, shuffled = (
            confirming.gap(confirming.form.candidate(logits)).value
            for logits in (self._logits, self._shuffled(confirming.rows, features))
        )
        reduction = confirming.contested_gap.value - own
        return (shuffled - own) / reduction if reduction > 1e-9 else None

    def change_auc(self) -> float | None:
        """How well the change from the contested score tells the protected group from the reference group."""
        rows, calibrations = self._confirming.rows, self._confirming.criteria.calibrations
        if rows.score is None:
            return None
        change, compared = (self._logits - calibrations[0](rows.score)).round(6), rows.group != OTHER
        return scoring.auc(change[compared], (rows.group[compared] == PROTECTED).astype(np.int8)).value

    def _shuffled(self, rows: Part, features: Sequence[str]) -> Floats:
        inputs, own = rows.features.copy(), np.isin(self._feature_of, features)
        inputs[:, own] = inputs[:, own][np.random.default_rng(0).permutation(len(rows))]
        return self._candidate.logits(inputs, rows.score)
