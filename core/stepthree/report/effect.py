"""What the tested model changes, in people and in points."""

from stepthree.records.alternatives import Alternative, Price
from stepthree.records.disparity import Disparity
from stepthree.records.findings import Findings
from stepthree.report.aspects import (
    assumption,
    by_estimate,
    decision_gaps,
    gap_name,
    is_offered,
    names_a_model,
    turns,
    within_pools,
)
from stepthree.report.margins import SHORT_NAMES, amount
from stepthree.report.naming import unfavorable_outcome, whose
from stepthree.report.numbers import count, decimal, people, per_thousand, percent, points, setting
from stepthree.report.step_one import best_p, could_be_chance, is_cut_at_median, is_selected_alone, limited_to
from stepthree.report.terms import tested_model
from stepthree.report.trial import Trial


def in_people(findings: Findings) -> str:
    """The sentence that a result leads with. Empty where nobody's decision is known."""
    if (disparity := findings.disparity) is None:
        return ""
    group, unit = disparity.protected, _unit(findings)
    size = f"{'an estimated ' * bool(disparity.estimated)}{count(group.rows)} "
    size += "sampled " * bool(disparity.weight)
    selected = f"{'about ' * bool(disparity.estimated)}{count(group.selected)}"
    if disparity.weight:
        selected = f"a weighted {percent(group.rate)}"
    fared = "scored better than the median" if is_cut_at_median(findings) else "were selected"
    lead = (
        f"Of {size}{unit} {whose(disparity.attribute, group.label)}{limited_to(findings)}, {selected} {fared}"
    )
    alternative = findings.alternative
    if not names_a_model(findings) or alternative is None or alternative.more_selected_per_thousand is None:
        return f"{lead}{_against_the_others(findings, disparity)}{by_estimate(findings)}."
    more = alternative.more_selected_per_thousand
    gain = f"{count(abs(more) / 1000 * group.rows)} {'more' if more >= 0 else 'fewer'} from this group"
    if disparity.weight:
        gain = f"{per_thousand(abs(more))} {'more' if more >= 0 else 'fewer'} in every 1,000 from this group"
    where = "each pool" if within_pools(findings) else "all"
    if disparity.estimated:
        removed = percent(alternative.reduction, places=0)
        gain += f"{by_estimate(findings)}. By the cautious estimate it removes {removed} of the gap"
    return f"{lead}; the alternative selects as many {unit} in {where}, and about {gain}."


def _against_the_others(findings: Findings, found: Disparity) -> str:
    """The shortfall among those who competed with each other."""
    within = found.within_pools
    shortfall, too_few = (within.shortfall, within.too_few) if within else (found.shortfall, found.too_few)
    if shortfall is None or too_few or is_selected_alone(found):
        return ""
    others = f"those {whose(found.attribute, found.reference.label)}"
    if found.weight:
        return f", against {percent(found.reference.rate)} of {others}" + (
            ", with all pools together" * bool(within)
        )
    questions = findings.data.questions if findings.data else ()
    where = " in the same pools" * bool(within)
    where += ", if all competed with each other" * any(question.kind == "pool" for question in questions)
    if not round(shortfall):
        return f": as many as at the rate of {others}{where}"
    bounds = (within or found).impact_ratio_interval
    chance = ", which could be chance" * could_be_chance(bounds, best_p(within) if within else found.fisher_p)
    return (
        f": {count(abs(shortfall))} {'fewer' if shortfall > 0 else 'more'} than at the rate of {others}"
        f"{where}{chance}"
    )


def _unit(findings: Findings) -> str:
    """Counts are of rows, which are people unless someone has several."""
    design = findings.data and findings.data.design
    repeats = design and "repeats" in (*design.named, *design.found)
    return (
        "rows" if repeats or (findings.disparity and findings.disparity.allows_for == "people") else "people"
    )


def describe_step(findings: Findings) -> str:
    """From all rows to the test rows. Empty where no model was tested on decisions."""
    split, alternative = findings.data and findings.data.split, findings.alternative
    if not split or alternative is None or findings.disparity is None:
        return ""
    step = (
        "The disparity is measured on all rows, but a model cannot be judged on the rows that built it. So "
        f"{count(split.training.total + split.validation.total)} rows built the models and "
        f"{count(split.test.total)} others, the test rows, judged them, which is why the contested "
        "model has two sets of figures."
    )
    if is_offered(findings):
        step = (
            f"The disparity is measured on all rows. The scores were judged on {count(split.test.total)} of "
            "them, the test rows, which is why the contested model has two sets of figures."
        )
    group = alternative.groups[1]
    if not names_a_model(findings) or group.before is None or findings.disparity.weight:
        return step
    return (
        f"{step} Of the protected group's {count(group.rows)} test rows the alternative selects "
        f"{count(group.after.selected)} and the contested model {count(group.before.selected)}; the gain "
        "for the whole group is that difference, scaled up."
    )


def describe_price(findings: Findings, price: Price) -> str:
    """In the decision-maker's terms, whatever the measure. It has no full stop."""
    cautious = f"up to {per_thousand(max(price.most, 0.1))} more" if price.most > 0 else "still no more"
    return (
        f"Of every 1,000 selected, {count(price.contested)} have {unfavorable_outcome(findings)} under the "
        f"contested model. The {tested_model(findings)} has {per_thousand(abs(price.more))} "
        f"{'more' if price.more >= 0 else 'fewer'}{assumption(findings)}; allowing for chance, {cautious}"
    )


def describe_miss(findings: Findings, tested: Alternative, trial: Trial) -> str:
    """By how much each condition was missed. Empty if none was. It is a clause."""
    failed, misses = {check.name for check in tested.checks if not check.passed}, []
    fall = trial.gap_before - trial.gap_after
    if "performance" in failed:
        chance = "allowing for chance, " * (trial.cost <= trial.allowance)
        cost = trial.most_cost if chance else trial.cost
        misses.append(
            f"{chance}its {SHORT_NAMES[trial.measure]} {'may be' if chance else 'is'} "
            f"{amount(trial.measure, cost)} worse{assumption(findings)}, which is past the margin"
        )
    elif "no_credit" in failed:
        misses.append("it stays within the margin only with credit for features that may have come too late")
    if "disparity" in failed and fall <= 0:
        misses.append("it does not narrow the gap")
    elif "disparity" in failed:
        misses.append(
            f"it narrows the gap by {trial.gap(fall)}, and would need over "
            f"{trial.gap(trial.widest - trial.gap_after, '')} to rule out chance"
        )
    if "reversal" in failed:
        misses.append("it may leave as large a gap the other way")
    least = findings.settings.least_reduction if findings.settings else 0
    if not failed and (tested.reduction or 0) < least:
        misses.append(f"it removes {percent(tested.reduction)} of the gap, and {setting(least)} was required")
    return ". Besides, ".join(misses)


def describe_gain(findings: Findings, alternative: Alternative) -> str:
    protected, more = alternative.groups[1], alternative.more_selected_per_thousand
    if protected.before is None or more is None:
        return ""
    selected, before = people(protected.after.selected), people(protected.before.selected)
    cause = "people tied at the boundary count as fractions"
    if findings.disparity and (findings.disparity.weight or findings.disparity.estimated):
        cause = f"each counts by their {'weight' if findings.disparity.weight else 'probability'}"
    ties = f" ({cause})" * ("." in f"{selected}{before}")
    return (
        f"Of the protected group's {count(protected.rows)} test rows, the {tested_model(findings)} selects "
        f"{selected} and the contested model {before}{ties}. That is {per_thousand(abs(more))} "
        f"{'more' if more >= 0 else 'fewer'} in every 1,000 of the group."
    )


def describe_gaps(findings: Findings) -> str:
    """The two models' gaps in decisions. Empty where they are not known."""
    if (both := decision_gaps(findings)) is None:
        return ""
    before, after = both
    name = tested_model(findings)
    gaps = (
        f"On the test rows{limited_to(findings)}{by_estimate(findings)}, the {gap_name(findings)} is "
        f"{points(abs(before))} percentage points under the contested model, and {points(abs(after))}"
    )
    if not turns(findings):
        return f"{gaps} under the {name}."
    return (
        f"{gaps} the other way under the {name}. The gap turns: the "
        f"{'reference' if after < 0 else 'protected'} group is then the one behind."
    )


def describe_point_estimate(delta: float | None, gap: float | None) -> str:
    lead = "By the fitted law, a model of the contested one's size could"
    if delta is None or delta <= 0:
        return f"{lead} not keep its loss within the margin with a smaller score gap."
    return (
        f"{lead} keep its loss within the margin with a score gap {decimal(delta)} smaller than the stated "
        f"{decimal(gap)}."
    )
