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
    weight: Floats | None

    @property
    def advantage(self) -> float:
        """Over chance, in nats."""
        loss = scoring.loss(self.logits, self.outcome, self.weight)
        return max((scoring.chance_loss(self.outcome, self.weight) - loss).value, 1e-3)


def forecast_rows(sample: Sample) -> Ints:
    """Training and validation rows, one for each person. Where some lack an outcome, the selected only."""
    seen = sample.inspected(TRAINING, VALIDATION)[:_MOST_ROWS]
    known = sample.division.outcome[seen] >= 0
    if sample.selected is not None and not known.all():
        known &= sample.selected[seen] == 1
    rows: Ints = seen[known]
    return rows


def forecast_outcomes(sample: Sample, rows: Ints, features: Sequence[str]) -> Forecast:
    """Where there is no score, a linear model of these features stands in for one."""
    outcome, weight = sample.division.outcome, _weights(sample, rows)
    if sample.score is not None:
        logits = fit_spline(sample.score[rows], outcome[rows], weight)[0]
    elif sample.selected is not None:
        seen = sample.inspected(TRAINING, VALIDATION)[:_MOST_ROWS]
        imitation = _linear(_cells(sample, features, seen), sample.selected[seen], _weights(sample, seen))
        imitation = imitation[np.isin(seen, rows)]
        design = np.column_stack([np.ones(len(rows)), sample.selected[rows] - 1, imitation])
        logits = design @ fit_logistic(design, outcome[rows], weight)
    else:
        logits = _linear(_cells(sample, features, rows), outcome[rows], weight)
    return Forecast(rows, outcome[rows], logits, weight)


def _weights(sample: Sample, rows: Ints) -> Floats | None:
    return None if sample.weight is None else sample.weight[rows]


def _cells(sample: Sample, names: Sequence[str], rows: Ints) -> pl.DataFrame:
    return pl.DataFrame(
        [cells.gather(rows) for name in names if not is_reduced(cells := sample.features[name])]
    )


def _linear(features: pl.DataFrame, labels: Ints, weight: Floats | None) -> Floats:
    if not features.width:
        return scoring.log_odds(np.full(len(labels), np.average(labels, weights=weight)))
    inputs = encode(fit_encoder(features), features)
    return linear_logits(fit_linear(inputs, labels, weight=weight), inputs).astype(float)
