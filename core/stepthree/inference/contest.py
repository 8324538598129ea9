"""The contested model on a set of rows, as the standard that candidates and the frontier are held to."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from stepthree.inference import measures
from stepthree.inference.calibration import (
    calibrate_by_spline,
    calibrate_by_steps,
    fit_spline,
    information,
    tabulate,
)
from stepthree.inference.estimate import Estimate
from stepthree.inference.measures import Selection, log_odds
from stepthree.inference.part import Part
from stepthree.records.arrays import PROTECTED, REFERENCE, Floats
from stepthree.records.calibration import Calibration
from stepthree.records.settings import ContestedModel, Performance, Settings

ReadingName = Literal["raw", "held_out", "test_spline"]

_MOST_SQUARED_LOSS = 0.563
"""The greatest value of p·ln²p + (1 − p)·ln²(1 − p), which bounds a calibrated model's mean squared loss."""


@dataclass(frozen=True)
class Criteria:
    """What was fixed before any test row was seen."""

    performance: Performance
    margin: float
    least_reduction: float
    stated: ContestedModel
    direction: int
    """1 if the protected group is the one behind on the training and validation rows, else −1."""
    calibrations: tuple[Calibration, ...] = ()
    """Held-out readings of the contested score. The first is smooth and keeps the score's order."""
    declared: tuple[int, ...] = ()
    """The columns of `Part.others` that the user declared."""


@dataclass(frozen=True)
class Reading:
    """The contested score as log odds."""

    name: ReadingName
    logits: Floats
    gap: Estimate


def fix_criteria(
    seen: Part, settings: Settings, performance: Performance, declared: tuple[int, ...] = ()
) -> Criteria:
    """`seen` is the training and validation rows."""
    gap = measures.gap_weights(seen.group) @ (seen.outcome if seen.selected is None else seen.selected)
    return Criteria(
        performance=performance,
        margin=settings.margin,
        least_reduction=settings.least_reduction,
        stated=settings.contested,
        direction=1 if gap >= 0 else -1,
        calibrations=_calibrate(seen),
        declared=declared,
    )


def _calibrate(seen: Part) -> tuple[Calibration, ...]:
    if seen.score is None:
        return ()
    smooth = calibrate_by_spline(seen.score, seen.outcome)
    if seen.probability is not None:
        raw = log_odds(seen.probability)
        worse = measures.loss(raw, seen.outcome).value - measures.loss(smooth(seen.score), seen.outcome).value
        # Fitting five parameters gains up to 5.5 nats in all by chance alone (95% of the time).
        if worse * len(seen) < 5.5:
            smooth = tabulate(seen.score, raw)
    return smooth, calibrate_by_steps(seen.score, seen.outcome)


class Contest:
    """With `testing`, the contested score gets its best reading on these very rows. The search never does."""

    def __init__(self, rows: Part, criteria: Criteria, *, testing: bool) -> None:
        self.rows, self.criteria = rows, criteria
        self.reading = None if rows.score is None else self._read(rows.score, testing)
        self.selection = None if rows.selected is None else Selection(rows.selected)
        self.chance_loss = measures.chance_loss(rows.outcome)

    def _read(self, score: Floats, testing: bool) -> Reading:
        rows = self.rows
        if not testing:
            logits = self.criteria.calibrations[0](score)
            return Reading("held_out", logits, measures.score_gap(expit(logits), rows.group))
        spline, design = fit_spline(score, rows.outcome)
        readings: list[tuple[ReadingName, Floats]] = []
        if rows.probability is not None:
            readings.append(("raw", log_odds(rows.probability)))
        readings += [("held_out", calibration(score)) for calibration in self.criteria.calibrations]
        readings.append(("test_spline", spline))
        name, logits = min(readings, key=lambda reading: measures.loss(reading[1], rows.outcome).value)
        # The gap depends on the calibration, which these rows pin down only so far, whichever reading won.
        fitted = expit(spline)
        slope = design.T @ (measures.gap_weights(rows.group) * fitted * (1 - fitted))
        outcome_effect = design @ np.linalg.solve(information(design, fitted), slope)
        gap = measures.score_gap(expit(logits), rows.group) + Estimate(
            0, outcome_effect * (rows.outcome - fitted)
        )
        return Reading(name, logits, gap)

    @cached_property
    def probabilities(self) -> Floats | None:
        """P(favorable) for each row if the contested model knew all there is to know."""
        if self.reading is not None:
            return expit(self.reading.logits)
        if self.rows.selected is None:
            return None
        chosen = self.rows.selected.astype(int)
        rates = (np.bincount(chosen, self.rows.outcome) + 0.5) / (np.bincount(chosen) + 1)
        probabilities: Floats = rates[chosen]
        return probabilities

    @cached_property
    def loss(self) -> Estimate | None:
        if self.reading is not None:
            return measures.loss(self.reading.logits, self.rows.outcome)
        stated = self.criteria.stated
        if stated.loss is None:
            return None
        variance = max(_MOST_SQUARED_LOSS - stated.loss**2, 0) / (stated.rows or np.inf)
        return Estimate(stated.loss, outside_error=float(np.sqrt(variance)))

    @cached_property
    def score_gap(self) -> Estimate | None:
        """Absolute."""
        if self.reading is not None:
            return self.reading.gap * (1 if self.reading.gap.value >= 0 else -1)
        stated = self.criteria.stated
        if stated.gap is None or stated.loss is None:
            return None
        # By Pinsker's inequality, calibrated scores vary by at most half their advantage over chance.
        rate = self.rows.outcome.mean()
        spread = np.clip((self.chance_loss.value - stated.loss) / 2, 0, rate * (1 - rate))
        thinness = sum(1 / np.mean(self.rows.group == code) for code in (PROTECTED, REFERENCE))
        return Estimate(stated.gap, outside_error=float(np.sqrt(spread * thinness / (stated.rows or np.inf))))

    def standard(self, performance: Performance) -> tuple[Estimate, Estimate]:
        """The contested model's performance and that of chance, both with higher as better."""
        rows = self.rows
        if performance == "loss" and self.loss is not None:
            return self.loss * -1, self.chance_loss * -1
        if performance == "auc" and rows.score is not None:
            return measures.auc(rows.score, rows.outcome), Estimate(0.5)
        if performance == "accuracy" and self.selection is not None:
            return self.selection.accuracy(rows.outcome), self.selection.lottery_accuracy(rows.outcome)
        raise ValueError(f"The contested model's {performance} is not known.")

    def least_allowed(self, performance: Performance) -> Estimate:
        """The contested performance less the margin. A model no better than chance has no margin to give."""
        contested, chance = self.standard(performance)
        margin = self.criteria.margin if contested.value > chance.value else 0.0
        return contested * (1 - margin) + chance * margin

    def shrinking_share(self, cost: float) -> float:
        """The share of the score gap that shrinking scores toward the base rate removes for `cost` nats."""
        if cost <= 0 or self.loss is None:
            return 0.0
        advantage = self.chance_loss.value - self.loss.value
        if cost >= advantage:
            return 1.0
        if self.reading is None:
            # To second order, the cost grows with the square of the share.
            return float(np.sqrt(cost / advantage))
        scores, outcome, allowed = expit(self.reading.logits), self.rows.outcome, self.loss.value + cost

        def excess(share: float) -> float:
            shrunk = log_odds(scores + share * (outcome.mean() - scores))
            return float(measures.row_losses(shrunk, outcome).mean()) - allowed

        return brentq(excess, 0, 1, xtol=1e-4) if excess(0) < 0 < excess(1) else float(excess(0) < 0)
