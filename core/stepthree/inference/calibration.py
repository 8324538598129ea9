"""Reading a score on any monotone scale as a probability."""

import numpy as np
from scipy.optimize import isotonic_regression
from scipy.special import expit, ndtri

from stepthree.inference.measures import log_odds, row_losses
from stepthree.records.arrays import Floats, Ints
from stepthree.records.calibration import Calibration

_KNOTS = ndtri(np.array([0.05, 0.275, 0.5, 0.725, 0.95]))
_TABLE = 257


def calibrate_by_spline(score: Floats, outcome: Ints) -> Calibration:
    return tabulate(score, fit_spline(score, outcome)[0])


def tabulate(score: Floats, logits: Floats) -> Calibration:
    """A table of these log odds, made strictly rising so that it keeps the score's order."""
    order = np.argsort(score)
    wanted = np.linspace(0, 1, _TABLE)
    # Half of the table follows the ranks, and half the log odds, which move fastest in the tails.
    rising = isotonic_regression(logits[order]).x
    by_odds = np.searchsorted(rising, rising[0] + wanted * (rising[-1] - rising[0]))
    places = np.union1d((wanted * (len(score) - 1)).astype(int), by_odds.clip(max=len(score) - 1))
    scores, first = np.unique(score[order][places], return_index=True)
    table = rising[places][first] + np.linspace(-1e-3, 1e-3, len(scores))
    return Calibration(scores=tuple(scores), logits=tuple(table))


def calibrate_by_steps(score: Floats, outcome: Ints) -> Calibration:
    """The best rising step function, with half a row of each outcome added to every step."""
    scores, places, counts = np.unique(score, return_inverse=True, return_counts=True)
    fit = isotonic_regression(np.bincount(places, outcome) / counts, weights=counts)
    starts, ends = fit.blocks[:-1], fit.blocks[1:] - 1
    steps = log_odds((fit.x[starts] * fit.weights + 0.5) / (fit.weights + 1))
    edges, first = np.unique(np.column_stack([scores[starts], scores[ends]]), return_index=True)
    return Calibration(scores=tuple(edges), logits=tuple(steps[first // 2]))


def fit_spline(score: Floats, outcome: Ints) -> tuple[Floats, Floats]:
    """Logistic regression on a natural cubic spline in the normal-scored ranks: five parameters.

    Returns each row's fitted log odds, and the design matrix.
    """
    _, places, counts = np.unique(score, return_inverse=True, return_counts=True)
    normal = ndtri((np.cumsum(counts) - counts / 2) / len(score))[places]
    beyond = np.maximum(normal[:, None] - _KNOTS, 0)
    cubes = beyond * beyond * beyond
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (_KNOTS[-1] - _KNOTS[:-1])
    design = np.column_stack([np.ones(len(score)), normal, bends[:, :-1] - bends[:, -1:]])
    return design @ _logistic(design, outcome), design


def information(design: Floats, probability: Floats) -> Floats:
    """The logistic model's information matrix, kept invertible when ties leave few distinct rows."""
    matrix: Floats = (design.T * (probability * (1 - probability))) @ design + 1e-3 * np.eye(design.shape[1])
    return matrix


def _logistic(design: Floats, outcome: Ints) -> Floats:
    coefficients: Floats = np.zeros(design.shape[1])
    lowest = np.inf
    step = coefficients
    for _ in range(60):
        trial = coefficients + step
        logits = design @ trial
        loss = row_losses(logits, outcome).mean()
        if loss > lowest + 1e-12:
            step = step / 2
            continue
        gain, coefficients, lowest = lowest - loss, trial, loss
        if gain < 1e-8:
            break
        probability = expit(logits)
        step = np.linalg.solve(information(design, probability), design.T @ (outcome - probability))
    return coefficients
