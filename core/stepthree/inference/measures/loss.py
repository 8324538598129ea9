"""Cross-entropy, negated."""

from functools import cached_property

from stepthree.inference import scoring
from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Output
from stepthree.inference.measures.measure import Measure, known
from stepthree.records.arrays import Floats, Ints

_LEVEL_CAUTION = 2


class Loss(Measure):
    def of(self, output: Output, outcome: Ints | Floats) -> Estimate:
        return scoring.loss(known(output.logits), outcome, self.rows.weight) * -1

    def chance(self) -> Estimate:
        return self.form.chance_loss * -1

    @cached_property
    def contested(self) -> Estimate:
        return known(self.form.loss) * -1

    @cached_property
    def allowance(self) -> Estimate:
        return self.form.allowed_loss() + self.contested

    @cached_property
    def level_charge(self) -> float:
        """For a candidate whose level was learned from a few periods or clusters, and may be their luck."""
        variance, probabilities = self.form.criteria.level_variance, self.form.probabilities
        if variance is None or probabilities is None:
            return 0.0
        squared_error = max(_LEVEL_CAUTION * variance, self.form.shift**2 / 2)
        return self.rows.mean(probabilities * (1 - probabilities)).value * squared_error / 2

    def cost(self, output: Output) -> Estimate:
        return super().cost(output) + Estimate(self.level_charge)

    def forecast_cost(self, output: Output) -> Estimate | None:
        cost = super().forecast_cost(output)
        return None if cost is None else cost + Estimate(self.level_charge)
