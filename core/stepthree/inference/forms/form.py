"""What every form of the contested model offers."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.optimize import brentq

from stepthree.inference import scoring
from stepthree.inference.criteria import Criteria
from stepthree.inference.estimate import Estimate
from stepthree.inference.part import Part
from stepthree.inference.volume import Selection
from stepthree.records.arrays import Floats, Ints


@dataclass(frozen=True)
class Output:
    """What a model gives for the rows. What is not known of it is None."""

    logits: Floats | None = None
    ranks: Floats | None = None
    selection: Selection | None = None


class Form:
    """As it stands, a contested model of which nothing is known."""

    def __init__(self, rows: Part, criteria: Criteria) -> None:
        self.rows, self.criteria = rows, criteria
        self.output = Output()
        self.loss: Estimate | None = None
        self.score_gap: Estimate | None = None
        """Absolute."""
        self.probabilities: Floats | None = None
        """P(favorable) for each row if the contested model knew all there is to know."""
        self.forecast: Floats | None = None
        """The log odds that it gives each row, by a reading that was fixed beforehand."""
        self.shift = 0.0
        """The luck that all of these rows share, in log odds. A candidate is not charged for it."""
        self.base_rate_charge = 0.0
        """The nats by which the rows of a stated point are harder than these, going by their base rates."""

    @cached_property
    def chance_loss(self) -> Estimate:
        seen = self.rows.outcome >= 0
        return scoring.chance_loss(self.rows.outcome[seen], self.rows.mass[seen])

    def figures(self) -> dict[str, object]:
        """The fields of `Contested` that depend on the form."""
        return {}

    def candidate(self, logits: Floats) -> Output:
        return Output(logits + self.shift, logits, self.rows.select(logits))

    def allowed_loss(self) -> Estimate:
        """The contested loss plus the margin. A model no better than chance has no margin to give."""
        if self.loss is None:
            raise ValueError("The contested model's loss is not known.")
        margin = self.criteria.settings.margin if self.loss.value < self.chance_loss.value else 0.0
        return self.loss * (1 - margin) + self.chance_loss * margin - Estimate(self.base_rate_charge)

    def shrinking_share(self, cost: float) -> float:
        """The share of the score gap that shrinking scores toward the base rate removes for `cost` nats."""
        if cost <= 0 or self.loss is None:
            return 0.0
        advantage = self.chance_loss.value - self.loss.value
        return 1.0 if cost >= advantage else self._shrinking_share(cost, advantage)

    def _shrinking_share(self, cost: float, advantage: float) -> float:
        # To second order, the cost grows with the square of the share.
        return float(np.sqrt(cost / advantage))


def share_shrunk(scores: Floats, outcome: Ints | Floats, cost: float, weight: Floats | None = None) -> float:
    """How far toward the base rate these scores can be shrunk for `cost` nats."""

    def loss(share: float) -> float:
        shrunk = scoring.log_odds(scores + share * (np.average(outcome, weights=weight) - scores))
        return float(np.average(scoring.row_losses(shrunk, outcome), weights=weight))

    allowed = loss(0) + cost
    return brentq(lambda share: loss(share) - allowed, 0, 1, xtol=1e-4) if loss(1) > allowed else 1.0
