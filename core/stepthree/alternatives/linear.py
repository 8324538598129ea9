"""Logistic regression, with or without the penalty on the score gap."""

import numpy as np
from scipy.optimize import minimize
from scipy.special import expit

from stepthree.inference.measures import row_losses
from stepthree.records.arrays import Floats, Ints

_RIDGE = 4.0
"""In nats over all rows: a prior of about ±0.5 on each coefficient."""


def fit_linear(
    features: Floats,
    labels: Ints,
    *,
    pull: Floats | float = 0.0,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
) -> Floats:
    """The coefficients, intercept last, that minimize the mean of cross-entropy + pull·score."""
    center = features.mean(0)
    centered = features - center

    def objective(coefficients: Floats) -> tuple[float, Floats]:
        weights = coefficients[:-1]
        logits = (centered @ weights.astype(features.dtype)).astype(float) + coefficients[-1] + offset
        scores = expit(logits)
        error = scores - labels + pull * scores * (1 - scores)
        value = (row_losses(logits, labels) + pull * scores).sum() + _RIDGE * weights @ weights / 2
        gradient = np.append(error.astype(features.dtype) @ centered + _RIDGE * weights, error.sum())
        return float(value) / len(labels), gradient / len(labels)

    first = (
        np.zeros(features.shape[1] + 1)
        if start is None
        else np.append(start[:-1], linear_logits(start, center))
    )
    found = minimize(objective, first, jac=True, method="L-BFGS-B", options={"maxiter": 150, "ftol": 1e-6}).x
    return np.append(found[:-1], found[-1] - center @ found[:-1])


def linear_logits(coefficients: Floats, features: Floats) -> Floats:
    logits: Floats = features @ coefficients[:-1].astype(features.dtype) + coefficients[-1]
    return logits
