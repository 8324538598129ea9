"""A contested model that is known by its score for each row."""

import numpy as np
from scipy.special import expit

from stepthree.inference import scoring
from stepthree.inference.calibration import fit_spline
from stepthree.inference.criteria import Criteria
from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Form, Output, share_shrunk
from stepthree.inference.logistic import information, level_shift
from stepthree.inference.part import Part
from stepthree.records.arrays import Floats


class Scored(Form):
    def __init__(self, rows: Part, criteria: Criteria, score: Floats, testing: bool) -> None:
        super().__init__(rows, criteria)
        self._score, self._calibration = score, "held_out"
        selection = None if rows.selected is None else rows.selection(rows.selected)
        logits = criteria.calibrations[0](score)
        self._is_seen = criteria.performance != "unfavorable_rate"
        if self._is_seen and rows.blocks is not None:
            self.shift = level_shift(logits, rows.mean(rows.outcome).value, rows.weight)
        self.forecast = logits = logits + self.shift
        if self._is_seen:
            uncertainty = Estimate(0.0)
            if testing:
                logits, uncertainty = self._best_reading(logits)
            gap = rows.score_contrast.gap(expit(logits)) + uncertainty
            self.loss, self.score_gap = (
                scoring.loss(logits, rows.outcome, rows.weight),
                gap * (1 if gap.value >= 0 else -1),
            )
        self._logits, self.probabilities = logits, expit(logits)
        self.output = Output(logits if self._is_seen else None, score, selection)

    def _best_reading(self, held_out: Floats) -> tuple[Floats, Estimate]:
        """The log odds with the lowest loss, and the error that calibration adds to the score gap."""
        rows = self.rows
        spline, design = fit_spline(self._score, rows.outcome, rows.weight)
        readings = [] if rows.probability is None else [("raw", scoring.log_odds(rows.probability))]
        readings.append(("held_out", held_out))
        readings += [("held_out", calibration(self._score)) for calibration in self.criteria.calibrations[1:]]
        readings.append(("test_spline", spline))
        self._calibration, logits = min(
            readings, key=lambda pair: scoring.loss(pair[1], rows.outcome, rows.weight).value
        )
        # The gap depends on the calibration, which these rows pin down only so far, whichever reading won.
        fitted = expit(spline)
        slope = design.T @ (rows.score_contrast.weights * fitted * (1 - fitted))
        outcome_effect = design @ np.linalg.solve(information(design, fitted, rows.weight), slope)
        return logits, Estimate(0, outcome_effect * (rows.outcome - fitted))

    def figures(self) -> dict[str, object]:
        figures: dict[str, object] = {"form": "score", "rows": len(self.rows)}
        if self._is_seen:
            figures |= {
                "calibration": self._calibration,
                "auc": scoring.auc(self._score, self.rows.outcome, self.rows.weight).value,
            }
        return figures

    def _shrinking_share(self, cost: float, advantage: float) -> float:
        return share_shrunk(expit(self._logits), self.rows.outcome, cost, self.rows.weight)
