"""Loss and AUC, each as an `Estimate`. An outcome may be a probability, which gives the expected figure."""

import numpy as np
from scipy.special import logit

from stepthree.inference.estimate import Estimate, at_mean_one, mean_of
from stepthree.records.arrays import Floats, Ints

CERTAINTY = 1e-6
"""No probability is taken to be nearer to 0 or 1 than this, so that one row cannot make a loss infinite."""


def log_odds(probability: Floats) -> Floats:
    return logit(np.clip(probability, CERTAINTY, 1 - CERTAINTY))


def row_losses(logits: Floats, outcome: Ints | Floats) -> Floats:
    losses: Floats = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - logits * outcome
    return losses


def loss(logits: Floats, outcome: Ints | Floats, weight: Floats | None = None) -> Estimate:
    return mean_of(row_losses(logits, outcome), weight) + Estimate(0.0, outcome_effect=-logits)


def chance_loss(outcome: Ints | Floats, weight: Floats | None = None) -> Estimate:
    return loss(log_odds(np.full(len(outcome), np.average(outcome, weights=weight))), outcome, weight)


def entropy(rate: float) -> float:
    """The loss of giving everyone this base rate."""
    return chance_loss(np.array([rate])).value


def auc(scores: Floats, outcome: Ints | Floats, weight: Floats | None = None) -> Estimate:
    """The Mann–Whitney statistic, with ties counted half. Its influences are DeLong's placements."""
    _, places = np.unique(scores, return_inverse=True)
    mass = at_mean_one(weight, len(scores))
    good, bad = np.bincount(places, outcome * mass), np.bincount(places, (1 - outcome) * mass)
    beats = ((np.cumsum(bad) - bad / 2) / bad.sum())[places]
    beaten = (1 - (np.cumsum(good) - good / 2) / good.sum())[places]
    value, rate = float(beats @ (outcome * mass) / good.sum()), good.sum() / len(scores)
    if_good, if_bad = (beats - value) / rate, (beaten - value) / (1 - rate)
    return Estimate(value, if_bad + outcome * (if_good - if_bad), if_good - if_bad)
