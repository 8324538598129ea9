"""Loss, AUC, accuracy and the two gaps, each as an `Estimate`."""

from dataclasses import dataclass

import numpy as np
from scipy.special import logit

from stepthree.inference.estimate import Estimate
from stepthree.records.arrays import PROTECTED, REFERENCE, Floats, Ints

CERTAINTY = 1e-6
"""No probability is taken to be nearer to 0 or 1 than this, so that one row cannot make a loss infinite."""


def log_odds(probability: Floats) -> Floats:
    return logit(np.clip(probability, CERTAINTY, 1 - CERTAINTY))


def row_losses(logits: Floats, outcome: Ints) -> Floats:
    losses: Floats = np.log1p(np.exp(-np.abs(logits))) + np.maximum(logits, 0) - logits * outcome
    return losses


def loss(logits: Floats, outcome: Ints) -> Estimate:
    losses = row_losses(logits, outcome)
    return Estimate(float(losses.mean()), losses - losses.mean(), -logits)


def chance_loss(outcome: Ints) -> Estimate:
    return loss(log_odds(np.full(len(outcome), outcome.mean())), outcome)


def gap_weights(group: Ints) -> Floats:
    """Weights w for which mean(w·f) is the reference group's mean of f less the protected group's."""
    reference, protected = group == REFERENCE, group == PROTECTED
    weights: Floats = reference / reference.mean() - protected / protected.mean()
    return weights


def gap_influence(values: Floats, group: Ints) -> tuple[Floats, Floats]:
    """The signed gap of values of [..., rows], and each row's influence on it."""
    members = np.stack([group == REFERENCE, group == PROTECTED]).astype(values.dtype)
    means = values @ members.T / members.sum(axis=1)
    influence = (values - means @ members) * gap_weights(group).astype(values.dtype)
    return means[..., 0] - means[..., 1], influence


def score_gap(scores: Floats, group: Ints) -> Estimate:
    value, influence = gap_influence(scores, group)
    return Estimate(float(value), influence)


def auc(scores: Floats, outcome: Ints) -> Estimate:
    """The Mann–Whitney statistic, with ties counted half. Its influences are DeLong's placements."""
    _, places = np.unique(scores, return_inverse=True)
    good, bad = np.bincount(places, outcome), np.bincount(places, 1 - outcome)
    beats = ((np.cumsum(bad) - bad / 2) / bad.sum())[places]
    beaten = (1 - (np.cumsum(good) - good / 2) / good.sum())[places]
    value, rate = float(beats[outcome == 1].mean()), outcome.mean()
    if_good, if_bad = (beats - value) / rate, (beaten - value) / (1 - rate)
    return Estimate(value, np.where(outcome == 1, if_good, if_bad), if_good - if_bad)


@dataclass(frozen=True)
class Selection:
    """Who is selected, with a share between 0 and 1 for rows tied at the boundary."""

    share: Floats
    boundary: Ints | None = None
    """The rows nearest to a cutoff that was set on these same rows; None for decisions given as they are."""
    surplus: Floats | float = 0.0
    """`share` less the selection whose volume it matches."""

    def _cutoff_effect(self, values: Floats | Ints) -> Floats | float:
        # A row that only this side selects pushes one row at the boundary out, and the other way round.
        return 0.0 if self.boundary is None else self.surplus * float(values[self.boundary].mean())

    def accuracy(self, outcome: Ints) -> Estimate:
        right = self.share * outcome + (1 - self.share) * (1 - outcome)
        influence = right - right.mean() - self._cutoff_effect(2.0 * outcome - 1)
        return Estimate(float(right.mean()), influence, 2 * self.share - 1)

    def lottery_accuracy(self, outcome: Ints) -> Estimate:
        """The accuracy of selecting as many rows at random."""
        volume, rate = float(self.share.mean()), float(outcome.mean())
        influence = (2 * rate - 1) * (self.share - volume) + (2 * volume - 1) * (outcome - rate)
        value = volume * rate + (1 - volume) * (1 - rate)
        return Estimate(value, influence, np.full(len(outcome), 2 * volume - 1))

    def gap(self, group: Ints) -> Estimate:
        value, influence = gap_influence(self.share, group)
        return Estimate(float(value), influence - self._cutoff_effect(gap_weights(group)))

    def impact_ratio(self, group: Ints) -> float | None:
        protected, reference = self.share[group == PROTECTED], self.share[group == REFERENCE]
        return float(protected.mean() / reference.mean()) if len(protected) and reference.any() else None


def match_volume(scores: Floats, selected: Floats) -> Selection:
    """Select the highest scores, exactly as many as `selected` does."""
    rows, count = len(scores), round(float(selected.sum()))
    ordered = np.sort(scores)
    place = min(rows - count, rows - 1)
    above, tied = scores > ordered[place], scores == ordered[place]
    share = above + tied * (count - above.sum()) / tied.sum()
    reach = max(int(np.sqrt(8 * min(count, rows - count))), 1)
    near = (scores >= ordered[max(place - reach, 0)]) & (scores <= ordered[min(place + reach, rows - 1)])
    return Selection(share, np.flatnonzero(near), share - selected)
