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
from stepthree.records.margin import MarginMeaning, MarginScale
from stepthree.records.settings import MeasureName, Settings
from stepthree.sample.rows import Sample

_MOST_ROWS = 200_000


def foresee_margins(
    sample: Sample, settings: Settings, *measures: MeasureName
) -> dict[MeasureName, MarginScale]:
    """Before the run, from the rows that are not tested."""
    rows = part_of(sample, sample.rows_in(TRAINING, VALIDATION)[:_MOST_ROWS])
    # Who is nearest to the cutoff is known only once the decisions have been imitated.
    is_early = rows.score is None and "unfavorable_rate" in measures
    if is_early:
        rows = replace(rows, imitation=np.zeros(len(rows)))
    criteria = fix_criteria(rows, settings, measures[0])
    scales = (
        _scale(contested_on(rows, replace(criteria, performance=name), testing=False)) for name in measures
    )
    return {
        scale.measure: scale.model_copy(update={"advantage": None}) if is_early else scale
        for scale in scales
        if scale
    }


def describe_margin(form: Form) -> MarginMeaning | None:
    """None where nothing is known of the contested model."""
    return apply_margin(_scale(form), form.criteria.settings)


def apply_margin(scale: MarginScale | None, settings: Settings) -> MarginMeaning | None:
    points = settings.margin_points
    if scale is None or (scale.advantage is None and points is None):
        return None
    advantage = max(scale.advantage or 0, 0)
    more = max(settings.margin * advantage - scale.charge, 0) if points is None else points / 100
    meaning = MarginMeaning(measure=scale.measure, allowance=more)
    if scale.volume is None:
        return meaning
    if scale.accuracy_advantage is not None:
        share = more / advantage if points is not None and advantage else settings.margin
        more = share * max(scale.accuracy_advantage, 0)
    if scale.measure != "unfavorable_rate":
        more = per_selected(Estimate(more), Estimate(scale.volume)).value
    return meaning.model_copy(
        update={"more_per_thousand": 1000 * more, "contested_per_thousand": 1000 * scale.unfavorable_rate}
    )


def _scale(form: Form) -> MarginScale | None:
    if form.output.selection is None and form.loss is None:
        return None
    measure, name = declared_measure(form), form.criteria.performance
    charge = form.base_rate_charge if name == "loss" else 0
    scale = MarginScale(measure=name, advantage=measure.advantage.value, charge=charge)
    if (selection := form.output.selection) is None:
        return scale
    outcome = form.rows.outcome
    volume, seen, unfavorable = (
        selection.mean(values * 1.0).value for values in (np.ones(len(outcome)), outcome >= 0, outcome == 0)
    )
    if not seen:
        return scale
    accuracy = None if measure.of_decisions else Accuracy(form).advantage.value
    return scale.model_copy(
        update={"volume": volume, "unfavorable_rate": unfavorable / seen, "accuracy_advantage": accuracy}
    )
