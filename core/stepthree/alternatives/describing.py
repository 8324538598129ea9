"""All that is measured of the contested model and of a tested candidate, on the test rows."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from stepthree.alternatives.conditions import ROUNDING, ConfirmingTest
from stepthree.alternatives.contest import Tested
from stepthree.alternatives.impact import describe_comparisons, describe_groups
from stepthree.alternatives.reliance import Shuffles
from stepthree.alternatives.selection import Cutoffs
from stepthree.alternatives.volumes import describe_volumes
from stepthree.inference import scoring
from stepthree.inference.estimate import Estimate
from stepthree.inference.forms.form import Form, Output
from stepthree.inference.measures import Accuracy
from stepthree.records.alternatives import Alternative, Contested, Fallback, FrozenCutoff, Price
from stepthree.records.arrays import Floats
from stepthree.records.review import Labels


def describe_contested(form: Form) -> Contested:
    figures = form.figures() | _decision_figures(form, form.output)
    loss, gap = form.loss, form.score_gap
    if loss is not None and gap is not None:
        shrinking = form.shrinking_share(form.allowed_loss().value - loss.value)
        figures |= {"loss": loss.value, "gap": gap.value, "shrinking_delta": gap.value * shrinking}
        if form.rows.score is not None or form.criteria.settings.contested.rows is not None:
            interval = form.rows.sampling.interval
            figures |= {"loss_interval": interval(loss), "gap_interval": interval(gap)}
    return Contested.model_validate(figures)


def describe_alternative(
    tested: Tested, shuffles: Shuffles, cutoffs: Cutoffs, comparisons: Sequence[Labels], pools: Sequence[str]
) -> Alternative:
    confirming, conditions, candidate = tested.confirming, tested.conditions, tested.candidate
    form, output = confirming.form, conditions.output
    before, after = form.output.selection, output.selection
    figures = {
        "name": tested.name,
        "family": tested.climb.entrant.family,
        "description": tested.description,
        "reads_contested_score": candidate is not None and candidate.calibration is not None,
        "passed": tested.passed,
        "checks": confirming.checks(conditions, tested.level),
        "level": tested.level,
        "reduction": conditions.reduction,
        "chance_reduction": conditions.chance_reduction,
        "least_margin": _least_margin(tested),
        "credit": _credit(confirming, output),
        "groups": describe_groups(confirming, output, comparisons),
        "comparisons": describe_comparisons(confirming, output, comparisons[1:]),
        "frozen": _frozen(tested, cutoffs, pools),
        "more_selected_per_thousand": None,
        "relies_on": shuffles.reliance(),
        "change_auc": shuffles.change_auc(),
        "against": shuffles.against(),
        "price": price(tested),
        "volumes": describe_volumes(confirming, tested.logits),
        "scrutiny": tested.scrutiny,
    }
    if before is not None and after is not None:
        change = form.rows.rate(after.share - before.share, form.rows.members.protected)
        figures["more_selected_per_thousand"] = 1000 * (change or 0)
    return Alternative.model_validate(figures | describe_figures(tested))


def describe_figures(tested: Tested) -> dict[str, object]:
    """The fields of `Figures`."""
    form = tested.confirming.form
    return _score_figures(form, tested.logits) | _decision_figures(form, tested.conditions.output)


def price(tested: Tested) -> Price | None:
    """With unseen outcomes, it rests on what the candidate's test assumes of them."""
    confirming, output = tested.confirming, tested.conditions.output
    form, rows = confirming.form, confirming.rows
    if (contested := form.output.selection) is None:
        return None
    volume, seen, unfavorable = (
        contested.mean(values * 1.0) for values in (np.ones(len(rows)), rows.outcome >= 0, rows.outcome == 0)
    )
    if not seen.value:
        return None
    if form.criteria.performance == "unfavorable_rate":
        more = confirming.measure.cost(output)
    else:
        more = per_selected(Accuracy(form).cost(output), volume)
    reach = rows.sampling.critical(tested.level) * rows.sampling.error(more, tested.conditions.probabilities)
    return Price(
        contested=1000 * unfavorable.value / seen.value,
        more=1000 * more.value,
        most=1000 * (more.value + reach),
    )


def per_selected(accuracy_cost: Estimate, volume: Estimate) -> Estimate:
    """At matched volume, each further unfavorable selection also rejects a favorable one: two errors."""
    return accuracy_cost.over(volume) * 0.5


def describe_fallback(tested: Tested) -> Fallback:
    form, output = tested.confirming.form, tested.conditions.output
    return Fallback(
        description=tested.description,
        passed=tested.passed,
        reduction=tested.conditions.reduction,
        decision_gap=output.selection and output.selection.gap(form.rows.contrast).value,
        gap=abs(form.rows.score_contrast.gap(expit(tested.logits + form.shift)).value),
    )


def _score_figures(form: Form, logits: Floats) -> dict[str, object]:
    rows = form.rows
    if form.criteria.performance == "unfavorable_rate":
        return {}
    loss = scoring.loss(logits + form.shift, rows.outcome, rows.weight)
    gap = rows.score_contrast.gap(expit(logits + form.shift))
    return {
        "loss": loss.value,
        "gap": abs(gap.value),
        "auc": scoring.auc(logits, rows.outcome, rows.weight).value,
        "loss_interval": rows.sampling.interval(loss),
        "gap_interval": rows.sampling.interval(gap),
    }


def _decision_figures(form: Form, output: Output) -> dict[str, object]:
    if output.selection is None:
        return {}
    return {
        "accuracy": _accuracy(form, output),
        "impact_ratio": form.rows.contrast.ratio(output.selection.share),
        "decision_gap": output.selection.gap(form.rows.contrast).value,
    }


def _accuracy(form: Form, output: Output) -> float | None:
    is_seen = form.criteria.performance != "unfavorable_rate"
    return Accuracy(form).of(output, form.rows.outcome).value if is_seen else None


def _frozen(tested: Tested, cutoffs: Cutoffs, pools: Sequence[str]) -> FrozenCutoff:
    form = tested.confirming.form
    each = np.array([cutoffs.by_pool.get(pool, cutoffs.overall) for pool in range(len(pools))])
    share = (
        expit(tested.logits) > (cutoffs.overall if form.rows.pool is None else each[form.rows.pool])
    ) * 1.0
    return FrozenCutoff(
        cutoff=cutoffs.overall,
        selected=round(float(share @ form.rows.mass)),
        accuracy=_accuracy(form, Output(selection=form.rows.selection(share))),
        impact_ratio=form.rows.contrast.ratio(share),
        pool_cutoffs={pools[pool]: cutoff for pool, cutoff in cutoffs.by_pool.items()},
    )


def _credit(confirming: ConfirmingTest, output: Output) -> float | None:
    measure = confirming.measure
    forecast, allowance = measure.forecast_cost(output), measure.allowance.value
    if forecast is None or allowance <= 0:
        return None
    return (forecast.value - measure.cost(output).value) / allowance


def _least_margin(tested: Tested) -> float | None:
    """As a share of the advantage, to the nearest thousandth above; None if no margin under 1 would do."""
    confirming, conditions = tested.confirming, tested.conditions
    measure, sampling = confirming.measure, confirming.rows.sampling
    rooms = [room for name, room in conditions.estimates.items() if name in ("performance", "no_credit")]
    declared, critical = measure.allowance, sampling.critical(tested.level)
    if confirming.criteria.settings.margin_points is None and measure.advantage.value > 0:
        declared = measure.advantage * confirming.criteria.settings.margin

    def passes(thousandths: int) -> bool:
        further = measure.advantage * (thousandths / 1000) - declared
        return all(
            spare.value - critical * sampling.error(spare, conditions.probabilities) > ROUNDING
            for spare in (room + further for room in rooms)
        )

    if measure.advantage.value <= 0:
        return 0.0 if passes(0) else None
    least = bisect_left(range(1000), True, key=passes)
    return least / 1000 if least < 1000 else None
