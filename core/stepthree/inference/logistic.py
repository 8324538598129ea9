"""Logistic regression, with or without the penalty on the score gap."""

import numpy as np
from scipy.optimize import brentq, minimize
from scipy.special import expit

from stepthree.inference.estimate import at_mean_one
from stepthree.inference.scoring import row_losses
from stepthree.records.arrays import Floats, Ints

_RIDGE = 4.0
"""In nats over all rows: a prior of about ±0.5 on each coefficient."""


def fit_linear(
    features: Floats,
    labels: Ints | Floats,
    *,
    pull: Floats | float = 0.0,
    offset: Floats | float = 0.0,
    start: Floats | None = None,
    weight: Floats | None = None,
) -> Floats:
    """The coefficients, intercept last, that minimize the mean of cross-entropy + pull·score.

    `weight` applies to the cross-entropy alone, since a gap's weights already hold it.
    """
    center, mass = features.mean(0), at_mean_one(weight, len(labels))
    centered = features - center

    def objective(coefficients: Floats) -> tuple[float, Floats]:
        weights = coefficients[:-1]
        logits = (centered @ weights.astype(features.dtype)).astype(float) + coefficients[-1] + offset
        scores = expit(logits)
        error = (scores - labels) * mass + pull * scores * (1 - scores)
        value = (row_losses(logits, labels) * mass + pull * scores).sum() + _RIDGE * weights @ weights / 2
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


def fit_logistic(design: Floats, outcome: Ints | Floats, weight: Floats | None = None) -> Floats:
    """Plain maximum likelihood, for a few columns."""
    shares = at_mean_one(weight, len(design)) / len(design)

    def objective(coefficients: Floats) -> tuple[float, Floats]:
        logits = design @ coefficients
        return float(row_losses(logits, outcome) @ shares), design.T @ ((expit(logits) - outcome) * shares)

    def curvature(coefficients: Floats) -> Floats:
        return information(design, expit(design @ coefficients), weight) / len(design)

    found: Floats = minimize(
        objective,
        np.zeros(design.shape[1]),
        jac=True,
        hess=curvature,
        method="trust-exact",
        options={"gtol": 1e-7, "maxiter": 60, "initial_trust_radius": 10},
    ).x
    return found


def information(design: Floats, probability: Floats, weight: Floats | None = None) -> Floats:
    """The logistic model's information matrix, kept invertible when ties leave few distinct rows."""
    spread = probability * (1 - probability) * at_mean_one(weight, len(design))
    matrix: Floats = (design.T * spread) @ design + 1e-3 * np.eye(design.shape[1])
    return matrix


def level_shift(logits: Floats, rate: float, weight: Floats | None = None) -> float:
    """What to add to all the log odds for their mean probability to be `rate`."""
    wanted = float(np.clip(rate, 1e-4, 1 - 1e-4))
    return float(
        brentq(lambda shift: np.average(expit(logits + shift), weights=weight) - wanted, -60, 60, xtol=1e-9)
    )
