"""The area under the ROC curve."""

from stepthree.inference import scoring
from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Output
from stepthree.inference.measures.measure import Measure, known
from stepthree.records.arrays import Floats, Ints


class Auc(Measure):
    def of(self, output: Output, outcome: Ints | Floats) -> Estimate:
        return scoring.auc(known(output.ranks), outcome, self.rows.weight)

    def chance(self) -> Estimate:
        return Estimate(0.5)
