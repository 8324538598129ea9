"""What the contested model foresees of the outcome, on the rows that may be looked at before the test."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl

from stepthree.features.encoding import encode, fit_encoder
from stepthree.features.reduction import is_reduced
from stepthree.inference import scoring
from stepthree.inference.calibration import fit_spline
from stepthree.inference.logistic import fit_linear, fit_logistic, linear_logits
from stepthree.records.arrays import TRAINING, VALIDATION, Floats, Ints
from stepthree.sample.rows import Sample

_MOST_ROWS = 40_000


@dataclass(frozen=True)
class Forecast:
    rows: Ints
    outcome: Ints
    logits: Floats

    @property
    def advantage(self) -> float:
        """Over chance, in nats."""
        gain = scoring.chance_loss(self.outcome).value - scoring.loss(self.logits, self.outcome).value
        return max(gain, 1e-3)


def forecast_rows(sample: Sample) -> Ints:
    """Training and validation rows, one for each person. Where some lack an outcome, the selected only."""
    seen = sample.one_each(sample.rows_in(TRAINING, VALIDATION))[:_MOST_ROWS]
    known = sample.division.outcome[seen] >= 0
    if sample.selected is not None and not known.all():
        known &= sample.selected[seen] == 1
    rows: Ints = seen[known]
    return rows


def forecast_outcomes(sample: Sample, rows: Ints, features: Sequence[str]) -> Forecast:
    """Where there is no score, a linear model of these features stands in for one."""
    outcome = sample.division.outcome
    if sample.score is not None:
        logits = fit_spline(sample.score[rows], outcome[rows])[0]
    elif sample.selected is not None:
        seen = sample.one_each(sample.rows_in(TRAINING, VALIDATION))[:_MOST_ROWS]
        imitation = _linear(_cells(sample, features, seen), sample.selected[seen])[np.isin(seen, rows)]
        design = np.column_stack([np.ones(len(rows)), sample.selected[rows] - 1, imitation])
        logits = design @ fit_logistic(design, outcome[rows])
    else:
        logits = _linear(_cells(sample, features, rows), outcome[rows])
    return Forecast(rows, outcome[rows], logits)


def _cells(sample: Sample, names: Sequence[str], rows: Ints) -> pl.DataFrame:
    return pl.DataFrame(
        [cells.gather(rows) for name in names if not is_reduced(cells := sample.features[name])]
    )


def _linear(features: pl.DataFrame, labels: Ints) -> Floats:
    if not features.width:
        return scoring.log_odds(np.full(len(labels), labels.mean()))
    inputs = encode(fit_encoder(features), features)
    return linear_logits(fit_linear(inputs, labels), inputs).astype(float)
