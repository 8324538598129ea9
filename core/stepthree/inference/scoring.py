"""Loss and AUC, each as an `Estimate`. An outcome may be a probability, which gives the expected figure."""

import numpy as np
from scipy.special import logit

from stepthree.inference.estimate import Estimate
from stepthree.records.arrays import Floats, Ints

CERTAINTY = 1e-6
"""No probability is taken to be nearer to 0 or 1 than this, so that one row cannot make a loss infinite."""


def log_odds(probability: Floats) -> Floats:
    return logit(np.clip(probability, CERTAINTY, 1 - CERTAINTY))


def row_losses(logits: Floats, outcome: Ints | Floats) -> Floats:
    losses: Floats = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - logits * outcome
    return losses


def loss(logits: Floats, outcome: Ints | Floats) -> Estimate:
    losses = row_losses(logits, outcome)
    return Estimate(float(losses.mean()), losses - losses.mean(), -logits)


def chance_loss(outcome: Ints | Floats) -> Estimate:
    return loss(log_odds(np.full(len(outcome), outcome.mean())), outcome)


def entropy(rate: float) -> float:
    """The loss of giving everyone this base rate."""
    return chance_loss(np.array([rate])).value


def auc(scores: Floats, outcome: Ints | Floats) -> Estimate:
    """The Mann–Whitney statistic, with ties counted half. Its influences are DeLong's placements."""
    _, places = np.unique(scores, return_inverse=True)
    good, bad = np.bincount(places, outcome), np.bincount(places, 1 - outcome)
    beats = ((np.cumsum(bad) - bad / 2) / bad.sum())[places]
    beaten = (1 - (np.cumsum(good) - good / 2) / good.sum())[places]
    value, rate = float(beats @ outcome / good.sum()), outcome.mean()
    if_good, if_bad = (beats - value) / rate, (beaten - value) / (1 - rate)
    return Estimate(value, if_bad + outcome * (if_good - if_bad), if_good - if_bad)
