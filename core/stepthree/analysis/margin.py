"""What the margin means in the measure's own units, and in people."""

from dataclasses import replace

import numpy as np

from stepthree.alternatives.describing import per_selected
from stepthree.analysis.parts import part_of
from stepthree.inference.criteria import fix_criteria
from stepthree.inference.estimate import Estimate
from stepthree.inference.forms import Form, contested_on
from stepthree.inference.measures import Accuracy, declared_measure
from stepthree.records.arrays import TRAINING, VALIDATION
from stepthree.records.margin import MarginMeaning
from stepthree.records.settings import MeasureName, Settings
from stepthree.sample.rows import Sample

_MOST_ROWS = 200_000


def foresee_margin(sample: Sample, settings: Settings, performance: MeasureName) -> MarginMeaning | None:
    """Before the run, from the rows that are not tested."""
    rows = part_of(sample, sample.rows_in(TRAINING, VALIDATION)[:_MOST_ROWS])
    if rows.score is None and performance == "unfavorable_rate":
        # Who is nearest to the cutoff is known only once the decisions have been imitated.
        if settings.margin_points is None:
            return None
        rows = replace(rows, imitation=np.zeros(len(rows)))
    return describe_margin(contested_on(rows, fix_criteria(rows, settings, performance), testing=False))


def describe_margin(form: Form) -> MarginMeaning | None:
    """None where nothing is known of the contested model."""
    if form.output.selection is None and form.loss is None:
        return None
    measure, settings = declared_measure(form), form.criteria.settings
    meaning = MarginMeaning(measure=form.criteria.performance, allowance=max(measure.allowance.value, 0))
    if (selection := form.output.selection) is None:
        return meaning
    outcome = form.rows.outcome
    volume, seen, unfavorable = (
        selection.mean(values * 1.0).value for values in (np.ones(len(outcome)), outcome >= 0, outcome == 0)
    )
    if not seen:
        return meaning
    more = meaning.allowance
    if meaning.measure != "unfavorable_rate":
        if not measure.of_decisions:
            share = settings.margin
            if settings.margin_points is not None and measure.advantage.value > 0:
                share = more / measure.advantage.value
            more = share * max(Accuracy(form).advantage.value, 0)
        more = per_selected(Estimate(more), Estimate(volume)).value
    return meaning.model_copy(
        update={"more_per_thousand": 1000 * more, "contested_per_thousand": 1000 * unfavorable / seen}
    )
