"""Cross-entropy, negated."""

from functools import cached_property

from stepthree.inference import scoring
from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Output
from stepthree.inference.measures.measure import Measure, known
from stepthree.records.arrays import Floats, Ints


class Loss(Measure):
    def of(self, output: Output, outcome: Ints | Floats) -> Estimate:
        return scoring.loss(known(output.logits), outcome) * -1

    def chance(self) -> Estimate:
        return self.form.chance_loss * -1

    @cached_property
    def contested(self) -> Estimate:
        return known(self.form.loss) * -1

    @cached_property
    def allowance(self) -> Estimate:
        return self.form.allowed_loss() + self.contested
