"""The chosen candidate on the test rows: its confirming test, and all else that is measured of it."""

from bisect import bisect_left
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from stepthree.alternatives.conditions import Conditions, ConfirmingTest
from stepthree.alternatives.impact import describe_comparisons, describe_groups
from stepthree.alternatives.reliance import Shuffles
from stepthree.alternatives.selection import Choice
from stepthree.inference import scoring
from stepthree.inference.forms.form import Form, Output
from stepthree.inference.measures import Accuracy, UnfavorableRate, declared_measure
from stepthree.inference.volume import Selection
from stepthree.records.alternatives import Alternative, Contested, Fallback, FrozenCutoff
from stepthree.records.arrays import PROTECTED, Floats
from stepthree.records.review import Labels


@dataclass(frozen=True)
class Tested:
    choice: Choice
    logits: Floats
    confirming: ConfirmingTest
    conditions: Conditions
    passed: bool
    assumes_odds: bool
    """Whether the test is the one under the declared odds of the unseen outcomes."""


def confirm(choice: Choice, form: Form) -> Tested:
    """With unseen outcomes the worst case counts if it passes. It passes only where any odds would."""
    logits = choice.candidate.logits(form.rows.features, form.rows.score)
    confirming, odds = ConfirmingTest(declared_measure(form)), form.criteria.settings.unseen_odds
    conditions = confirming.conditions(logits)
    passed = confirming.passes(conditions)
    if passed or odds is None or form.criteria.performance != "unfavorable_rate":
        return Tested(choice, logits, confirming, conditions, passed, assumes_odds=False)
    confirming = ConfirmingTest(UnfavorableRate(form, odds))
    conditions = confirming.conditions(logits)
    return Tested(choice, logits, confirming, conditions, confirming.passes(conditions), assumes_odds=True)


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
    tested: Tested, shuffles: Shuffles, comparisons: Sequence[Labels], pools: Sequence[str]
) -> Alternative:
    confirming, conditions, candidate = tested.confirming, tested.conditions, tested.choice.candidate
    form, output = confirming.form, conditions.output
    before, after = form.output.selection, output.selection
    figures = {
        "name": tested.choice.name,
        "family": candidate.family,
        "description": candidate.description,
        "reads_contested_score": candidate.calibration is not None,
        "passed": tested.passed,
        "checks": confirming.checks(conditions),
        "reduction": conditions.reduction,
        "chance_reduction": conditions.chance_reduction,
        "least_margin": _least_margin(confirming, conditions),
        "credit": _credit(confirming, output),
        "groups": describe_groups(confirming, output, comparisons),
        "comparisons": describe_comparisons(confirming, output, comparisons[1:]),
        "frozen": _frozen(tested, pools),
        "more_selected_per_thousand": None,
        "relies_on": shuffles.reliance(),
        "change_auc": shuffles.change_auc(),
    }
    if before is not None and after is not None:
        change = (after.share - before.share)[form.rows.group == PROTECTED]
        figures["more_selected_per_thousand"] = 1000 * change.mean()
    return Alternative.model_validate(
        figures | _score_figures(form, tested.logits) | _decision_figures(form, output)
    )


def describe_fallback(tested: Tested) -> Fallback:
    form, output = tested.confirming.form, tested.conditions.output
    return Fallback(
        description=tested.choice.candidate.description,
        passed=tested.passed,
        reduction=tested.conditions.reduction,
        decision_gap=output.selection and output.selection.gap(form.rows.contrast).value,
        gap=abs(form.rows.score_contrast.gap(expit(tested.logits + form.shift)).value),
    )


def _score_figures(form: Form, logits: Floats) -> dict[str, object]:
    rows = form.rows
    if form.criteria.performance == "unfavorable_rate":
        return {}
    loss = scoring.loss(logits + form.shift, rows.outcome)
    gap = rows.score_contrast.gap(expit(logits + form.shift))
    return {
        "loss": loss.value,
        "gap": abs(gap.value),
        "auc": scoring.auc(logits, rows.outcome).value,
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


def _frozen(tested: Tested, pools: Sequence[str]) -> FrozenCutoff:
    choice, form = tested.choice, tested.confirming.form
    cutoffs = np.array([choice.pool_cutoffs.get(pool, choice.cutoff) for pool in range(len(pools))])
    share = (
        expit(tested.logits) > (choice.cutoff if form.rows.pool is None else cutoffs[form.rows.pool])
    ) * 1.0
    return FrozenCutoff(
        cutoff=choice.cutoff,
        selected=int(share.sum()),
        accuracy=_accuracy(form, Output(selection=Selection(share))),
        impact_ratio=form.rows.contrast.ratio(share),
        pool_cutoffs={pools[pool]: cutoff for pool, cutoff in choice.pool_cutoffs.items()},
    )


def _credit(confirming: ConfirmingTest, output: Output) -> float | None:
    measure = confirming.measure
    forecast, allowance = measure.forecast_cost(output), measure.allowance.value
    if forecast is None or allowance <= 0:
        return None
    return (forecast.value - measure.cost(output).value) / allowance


def _least_margin(confirming: ConfirmingTest, conditions: Conditions) -> float | None:
    """As a share of the advantage, to the nearest thousandth above; None if no margin under 1 would do."""
    measure = confirming.measure
    rooms = [room for name, room in conditions.estimates.items() if name in ("performance", "no_credit")]
    declared = measure.allowance
    if confirming.criteria.settings.margin_points is None and measure.advantage.value > 0:
        declared = measure.advantage * confirming.criteria.settings.margin

    def passes(thousandths: int) -> bool:
        further = measure.advantage * (thousandths / 1000) - declared
        return all(confirming.is_clear(room + further, conditions.probabilities) for room in rooms)

    if measure.advantage.value <= 0:
        return 0.0 if passes(0) else None
    least = bisect_left(range(1000), True, key=passes)
    return least / 1000 if least < 1000 else None
