"""The scores that are best for each penalty, when the true probabilities are known."""

import numpy as np
from scipy.interpolate import CubicHermiteSpline
from scipy.special import xlog1py, xlogy

from stepthree.records.arrays import Floats


def tilt(probability: Floats, pull: Floats) -> Floats:
    """The f in [0, 1] that minimizes cross-entropy against `probability`, plus pull·f."""
    root = np.sqrt(np.maximum((1 + pull) ** 2 - 4 * pull * probability, 0))
    # Two forms of one root. Each is free of cancellation on its own side of pull = −1.
    with np.errstate(divide="ignore", invalid="ignore"):
        scores = np.where(pull > -1, 2 * probability / (1 + pull + root), (1 + pull - root) / (2 * pull))
    return np.clip(scores, 0, 1)


def expected_loss(probability: Floats, scores: Floats) -> float:
    return float(-np.mean(xlogy(probability, scores) + xlog1py(1 - probability, -scores)))


def gap_weight(protected: Floats) -> Floats:
    """Weights w for which mean(w·f) is the signed gap of f, given each row's P(protected | x)."""
    share = protected.mean()
    weights: Floats = (1 - protected) / (1 - share) - protected / share
    return weights


def true_frontier(probability: Floats, protected: Floats, gaps: Floats) -> Floats:
    """The lowest loss that any function of the features has at each gap: the exact view.

    The arguments are P(favorable | x) and P(protected | x) on many rows drawn from the population.
    Gaps are in the direction of the best score's own gap. One that no score reaches gives NaN.
    """
    weight = gap_weight(protected)
    if np.mean(weight * probability) < 0:
        weight = -weight

    penalties = np.sinh(np.linspace(9, -9, 121)) / 20
    tilted = (tilt(probability, penalty * weight) for penalty in penalties)
    gap, loss = np.array([(np.mean(weight * f), expected_loss(probability, f)) for f in tilted]).T
    gap, first = np.unique(gap, return_index=True)
    if len(gap) < 2:
        return np.where(gaps == 0, loss[0], np.nan)
    # The frontier's slope at each of these points is minus its penalty.
    losses: Floats = CubicHermiteSpline(gap, loss[first], -penalties[first], extrapolate=False)(gaps)
    return losses
