"""Reading a score on any monotone scale as a probability."""

import numpy as np
from numpy.lib.stride_tricks import sliding_window_view
from scipy.optimize import isotonic_regression
from scipy.special import expit, ndtri

from stepthree.inference.estimate import at_mean_one, effective_number
from stepthree.inference.logistic import fit_logistic, level_shift
from stepthree.inference.part import Part
from stepthree.inference.scoring import log_odds, row_losses
from stepthree.records.arrays import Floats, Ints
from stepthree.records.calibration import Calibration
from stepthree.records.thresholds import LEAST_SHOWN

_KNOTS = ndtri(np.array([0.05, 0.275, 0.5, 0.725, 0.95]))
_TABLE = 257
_CHANCE_GAIN = 5.5
"""Fitting five parameters gains up to this many nats in all by chance alone (95% of the time)."""
_LUCKY_SHIFT = 1.0
"""A score that is further than this from the outcomes, in log odds, is taken to be off, and not unlucky."""


def held_out_calibrations(seen: Part) -> tuple[Calibration, ...]:
    """The first is smooth, keeps the score's order, and is the one that a correction starts from."""
    if seen.score is None:
        return ()
    raw = None if seen.probability is None else log_odds(seen.probability)
    if (seen.outcome < 0).any():
        return (tabulate(seen.score, _extended(seen, _normal_scores(seen.score) if raw is None else raw)),)
    # Where one outcome is rare the spline can separate, and be surer than so few rows allow.
    surest = np.log(2 * len(seen))
    smooth = tabulate(seen.score, fit_spline(seen.score, seen.outcome, seen.weight)[0].clip(-surest, surest))
    if raw is not None:
        smooth = _nearest_to_raw(smooth, seen.score, raw, seen)
    return smooth, calibrate_by_steps(seen.score, seen.outcome, seen.weight)


def _nearest_to_raw(smooth: Calibration, score: Floats, raw: Floats, seen: Part) -> Calibration:
    """The score's own probabilities where the spline does no better, or else the spline.

    Where rows share their luck, these rows' level of outcomes is no better a guess than the score's own.
    """
    fitted = smooth(score)
    shift = _luck(seen)
    gain = seen.mean(row_losses(raw + shift, seen.outcome) - row_losses(fitted, seen.outcome)).value
    if gain * effective_number(seen.mass) < _CHANCE_GAIN:
        return tabulate(score, raw)
    if not shift:
        return smooth
    return tabulate(score, fitted + level_shift(fitted, seen.mean(expit(raw)).value, seen.weight))


def level_variance(seen: Part, calibration: Calibration) -> float | None:
    """How far the luck of these rows' blocks may have put the calibration's level off, in squared log odds.

    None where rows share no luck, or the level is the score's own.
    """
    if seen.blocks is None or seen.score is None or _luck(seen):
        return None
    fitted, variances = expit(calibration(seen.score)), [0.0]
    for way in seen.blocks.T:
        totals = np.bincount(np.unique(way, return_inverse=True)[1], (seen.outcome - fitted) * seen.mass)
        variances.append(float(totals @ totals) * len(totals) / max(len(totals) - 1, 1))
    return max(variances) / float(seen.mass * fitted @ (1 - fitted)) ** 2


def _luck(seen: Part) -> float:
    """The log odds by which rows in blocks did better than the score's own probabilities; else 0."""
    if seen.blocks is None or seen.probability is None:
        return 0.0
    shift = level_shift(log_odds(seen.probability), seen.mean(seen.outcome).value, seen.weight)
    return shift if abs(shift) <= _LUCKY_SHIFT else 0.0


def _extended(seen: Part, scale: Floats) -> Floats:
    """A rising line through the outcomes that were seen, continued to the scores of the rejected."""
    rows, scale = seen.representative, (scale - scale.mean()) / scale.std()
    outcome, mass = seen.outcome[rows], seen.mass[rows]
    slope = max(fit_logistic(np.vander(scale[rows], 2), outcome, mass)[0], 0.1)
    logits: Floats = slope * scale + level_shift(slope * scale[rows], np.average(outcome, weights=mass), mass)
    return logits


def _normal_scores(score: Floats) -> Floats:
    _, places, counts = np.unique(score, return_inverse=True, return_counts=True)
    normal: Floats = ndtri((np.cumsum(counts) - counts / 2) / len(score))[places]
    return normal


def tabulate(score: Floats, logits: Floats) -> Calibration:
    """A table of these log odds, made strictly rising so that it keeps the score's order."""
    order = np.argsort(score)
    wanted = np.linspace(0, 1, _TABLE)
    # Half of the table follows the ranks, and half the log odds, which move fastest in the tails.
    rising = isotonic_regression(logits[order]).x
    by_odds = np.searchsorted(rising, rising[0] + wanted * (rising[-1] - rising[0]))
    places = np.union1d((wanted * (len(score) - 1)).astype(int), by_odds)
    # The table is exported, so each of its scores is the mean of several rows' and no one person's.
    stretches = sliding_window_view(score[order], min(LEAST_SHOWN, len(score)))
    stretches = stretches[(places - LEAST_SHOWN // 2).clip(0, len(stretches) - 1)]
    scores = np.unique(stretches[:, 0] + (stretches - stretches[:, :1]).mean(axis=1))
    table = np.interp(scores, score[order], rising) + np.linspace(-1e-3, 1e-3, len(scores))
    return Calibration(scores=tuple(scores), logits=tuple(table))


def calibrate_by_steps(score: Floats, outcome: Ints, weight: Floats | None = None) -> Calibration:
    """The best rising step function, with half a row of each outcome added to every step."""
    scores, places = np.unique(score, return_inverse=True)
    mass = at_mean_one(weight, len(score))
    counts = np.bincount(places, mass)
    fit = isotonic_regression(np.bincount(places, outcome * mass) / counts, weights=counts)
    starts, ends = fit.blocks[:-1], fit.blocks[1:] - 1
    steps = log_odds((fit.x[starts] * fit.weights + 0.5) / (fit.weights + 1))
    edges, first = np.unique(np.column_stack([scores[starts], scores[ends]]), return_index=True)
    return Calibration(scores=tuple(edges), logits=tuple(steps[first // 2]))


def fit_spline(score: Floats, outcome: Ints, weight: Floats | None = None) -> tuple[Floats, Floats]:
    """Logistic regression on a natural cubic spline in the normal-scored ranks: five parameters.

    Returns each row's fitted log odds, and the design matrix.
    """
    normal = _normal_scores(score)
    beyond = np.maximum(normal[:, None] - _KNOTS, 0)
    cubes = beyond * beyond * beyond
    bends = (cubes[:, :-1] - cubes[:, -1:]) / (_KNOTS[-1] - _KNOTS[:-1])
    design = np.column_stack([np.ones(len(score)), normal, bends[:, :-1] - bends[:, -1:]])
    return design @ fit_logistic(design, outcome, weight), design
