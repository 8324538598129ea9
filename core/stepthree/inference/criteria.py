"""What is fixed before any test row is seen."""

from dataclasses import dataclass

import numpy as np

from stepthree.inference.calibration import held_out_calibrations, level_variance
from stepthree.inference.logistic import fit_logistic
from stepthree.inference.part import Part
from stepthree.records.arrays import Floats
from stepthree.records.calibration import Calibration
from stepthree.records.settings import MeasureName, Settings


@dataclass(frozen=True)
class Criteria:
    settings: Settings
    performance: MeasureName
    direction: int
    """1 if the protected group is the one behind on the training and validation rows, else −1."""
    base_rate: float
    """Of the training and validation rows."""
    calibrations: tuple[Calibration, ...] = ()
    """Held-out readings of the contested score. The first is smooth and keeps the score's order."""
    level_variance: float | None = None
    """That of the first calibration's level, where it comes from rows that share their luck."""
    decision_forecast: tuple[float, ...] = ()
    """Where decisions alone are known: the outcome's log odds by 1, the decision and its imitation."""
    declared: tuple[int, ...] = ()
    """The columns of `Part.others` that the user declared."""

    @property
    def spends_credit(self) -> bool:
        """Whether what a candidate gains by out-predicting the contested model may pay for a smaller gap."""
        return self.settings.roles.features_known_at_decision


def fix_criteria(
    seen: Part, settings: Settings, performance: MeasureName, declared: tuple[int, ...] = ()
) -> Criteria:
    """`seen` is the training and validation rows."""
    gap = seen.contrast.weights @ (seen.outcome if seen.selected is None else seen.selected)
    known = seen.outcome >= 0
    forecast: Floats = np.empty(0)
    if seen.imitation is not None and seen.selected is not None:
        # An unconfirmed column may give the decision away, and so pass for the contested model's input.
        imitation = seen.imitation * settings.roles.features_known_at_decision
        design = np.column_stack([np.ones(len(seen)), seen.selected - 1, imitation])
        forecast = fit_logistic(design[known], seen.outcome[known], seen.mass[known])
    calibrations = held_out_calibrations(seen)
    return Criteria(
        settings=settings,
        performance=performance,
        direction=1 if gap >= 0 else -1,
        base_rate=float(np.average(seen.outcome[known], weights=seen.mass[known])),
        calibrations=calibrations,
        level_variance=level_variance(seen, calibrations[0])
        if performance == "loss" and calibrations
        else None,
        decision_forecast=tuple(forecast),
        declared=declared,
    )
