"""Scores that were made elsewhere: reading them, and looking for signs that they are no honest forecast."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import expit

from stepthree.alternatives.choice import Search
from stepthree.inference.calibration import held_out_calibrations
from stepthree.inference.estimate import Estimate
from stepthree.inference.logistic import fit_logistic, information
from stepthree.inference.measures.measure import known
from stepthree.inference.part import Part
from stepthree.inference.scoring import log_odds
from stepthree.records.alternatives import Scrutiny
from stepthree.records.arrays import Floats
from stepthree.records.calibration import Calibration
from stepthree.records.models import Candidate

_SUSPICIOUS = 2.5
"""Standard errors. An honest score's unexplained part foretells outcomes no more strongly than the rest."""
_TELLS_GROUP = 0.25
_EXPLAINED = 1 - 1e-6


@dataclass(frozen=True)
class Reading:
    """One column as log odds, by a rising or falling curve that is fixed without the test rows."""

    place: int
    sign: int
    is_probability: bool
    calibration: Calibration

    def logits(self, rows: Part) -> Floats:
        score = self.sign * known(rows.offered)[:, self.place]
        low, high = self.calibration.scores[0], self.calibration.scores[-1]
        # The curve is level beyond its ends, where the score's own order must still count.
        beyond = (score - score.clip(low, high)) / max(high - low, 1e-300)
        logits: Floats = self.calibration(score) + 1e-3 * np.arctan(beyond)
        return logits

    def own(self, rows: Part) -> Floats:
        """On the scale that it was likely made on, which no outcome has bent."""
        column = known(rows.offered)[:, self.place]
        return self.sign * (log_odds(column) if self.is_probability else column)


def read_as_logits(search: Search, place: int) -> Reading:
    seen = search.seen
    column = known(seen.offered)[:, place]
    target = seen.outcome if seen.selected is None or (seen.outcome >= 0).all() else seen.selected
    ranks = np.unique(column, return_inverse=True)[1]
    sign = 1 if (ranks - ranks.mean()) @ (target * seen.mass - np.mean(target * seen.mass)) >= 0 else -1
    is_probability = bool(column.min() >= 0 and column.max() <= 1)
    probability = (column if sign > 0 else 1 - column) if is_probability else None
    own = replace(seen, score=sign * column, probability=probability)[seen.representative]
    return Reading(place, sign, is_probability, held_out_calibrations(own)[0])


def scrutinize(reading: Reading, column: str, imitations: Sequence[Candidate], rows: Part) -> Scrutiny:
    """A model that was fitted on these rows leans toward their outcomes in just the part that is noise."""
    score = reading.own(rows)
    parts = [np.ones(len(rows)), *(model.logits(rows.features, rows.score) for model in imitations)]
    design = np.column_stack(parts)
    fitted = design @ np.linalg.lstsq(design, score)[0]
    rest, spread = score - fitted, max(float(score.std()), 1e-300)
    explained, outcome_z, correlation, is_clear = 1 - float(rest.var()) / spread**2, 0.0, 0.0, False
    if explained < _EXPLAINED:
        seen = rows.outcome >= 0
        design = np.column_stack([np.ones(len(rows)), (fitted - fitted.mean()) / spread, rest / spread])
        slopes = fit_logistic(design[seen], rows.outcome[seen], rows.mass[seen])
        chances = expit(design @ slopes)
        inverse = np.linalg.inv(information(design[seen] * np.sqrt(rows.mass[seen, None]), chances[seen]))
        influence = len(rows) * seen * (rows.outcome - chances) * (design @ inverse @ [0, -1, 1])
        error = max(
            rows.sampling.error(Estimate(0.0, influence)), float(np.sqrt([0, -1, 1] @ inverse @ [0, -1, 1]))
        )
        outcome_z = float(slopes[2] - slopes[1]) / error
        weights, gap = rows.contrast.leaning, rows.contrast.gap(rest)
        correlation = gap.value / max(float(rest.std() * weights.std()), 1e-300)
        is_clear = abs(gap.value) > 2 * _SUSPICIOUS * rows.sampling.error(gap)
    return Scrutiny(
        column=column,
        lower_is_favorable=reading.sign < 0,
        explained=explained,
        outcome_z=outcome_z,
        group_correlation=correlation,
        saw_outcomes=outcome_z > _SUSPICIOUS,
        leans_to_group=is_clear,
        reads_group=is_clear and abs(correlation) > _TELLS_GROUP,
    )
