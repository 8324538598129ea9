"""The measures of performance, each comparing candidates with the contested model on its rows."""

from stepthree.inference.forms import Form
from stepthree.inference.measures.accuracy import Accuracy
from stepthree.inference.measures.auc import Auc
from stepthree.inference.measures.loss import Loss
from stepthree.inference.measures.measure import Measure
from stepthree.inference.measures.unfavorable import UnfavorableRate
from stepthree.records.settings import MeasureName

__all__ = ["Accuracy", "Loss", "Measure", "UnfavorableRate", "declared_measure"]

_MEASURES: dict[MeasureName, type[Measure]] = {
    "loss": Loss,
    "auc": Auc,
    "accuracy": Accuracy,
    "unfavorable_rate": UnfavorableRate,
}


def declared_measure(form: Form) -> Measure:
    return _MEASURES[form.criteria.performance](form)
