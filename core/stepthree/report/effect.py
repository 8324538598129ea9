"""What the tested model changes, in people and in points."""

from stepthree.records.alternatives import Alternative
from stepthree.records.findings import Findings
from stepthree.records.wording import quoted
from stepthree.report.labels import decision_gaps, gap_name, names_a_model, turns, within_pools
from stepthree.report.numbers import count, decimal, people, percent, points
from stepthree.report.step_one import is_cut_at_median, limited_to
from stepthree.report.terms import tested_model


def in_people(findings: Findings) -> str:
    """The sentences that a result leads with. Empty where nobody's decision is known."""
    if (disparity := findings.disparity) is None:
        return ""
    group, unit = disparity.protected, _unit(findings)
    fared = "scored better than the median" if is_cut_at_median(findings) else "were selected"
    lead = (
        f"Of {count(group.rows)} {unit} in the group {quoted(group.label)}{limited_to(findings)}, "
        f"{count(group.selected)} {fared}."
    )
    alternative = findings.alternative
    if not names_a_model(findings) or alternative is None or alternative.more_selected_per_thousand is None:
        return lead
    share, tested = alternative.more_selected_per_thousand / 1000, alternative.groups[1].rows
    more, where = "more" if share >= 0 else "fewer", "each pool" if within_pools(findings) else "all"
    return (
        f"{lead} The alternative selects as many {unit} in {where}, and {count(abs(share) * tested)} {more} "
        f"of the {count(tested)} from that group on whom it was tested: at that rate, about "
        f"{count(abs(share) * group.rows)} {more} of the {count(group.rows)}."
    )


def _unit(findings: Findings) -> str:
    """Counts are of rows, which are people unless someone has several."""
    design = findings.data and findings.data.design
    repeats = design and "repeats" in (*design.named, *design.found)
    return (
        "rows" if repeats or (findings.disparity and findings.disparity.allows_for == "people") else "people"
    )


def describe_gain(findings: Findings, alternative: Alternative) -> str:
    protected, more = alternative.groups[1], alternative.more_selected_per_thousand
    if protected.before is None or more is None:
        return ""
    selected, before = people(protected.after.selected), people(protected.before.selected)
    ties = " (people tied at the boundary count as fractions)" if "." in f"{selected}{before}" else ""
    return (
        f"Of the protected group's {count(protected.rows)} test rows, the {tested_model(findings)} selects "
        f"{selected} and the contested model {before}{ties}. That is {decimal(abs(more), 1)} "
        f"{'more' if more >= 0 else 'fewer'} per thousand."
    )


def describe_gaps(findings: Findings) -> str:
    """The two models' gaps in decisions. Empty where they are not known."""
    if (both := decision_gaps(findings)) is None:
        return ""
    before, after = both
    name = tested_model(findings)
    gaps = (
        f"On the test rows{limited_to(findings)}, the {gap_name(findings)} is {points(abs(before))} "
        f"percentage points under the contested model, and {points(abs(after))}"
    )
    if not turns(findings):
        return f"{gaps} under the {name}."
    return (
        f"{gaps} the other way under the {name}. The gap turns: the "
        f"{'reference' if after < 0 else 'protected'} group is then the one behind."
    )


def describe_performance(findings: Findings) -> str:
    """In shares of people, whatever the measure."""
    alternative, contested = findings.alternative, findings.contested
    if alternative is None or contested is None or None in (alternative.accuracy, contested.accuracy):
        return ""
    return (
        f"The alternative's decisions agree with the recorded outcome in {percent(alternative.accuracy)} of "
        f"test rows, and the contested model's in {percent(contested.accuracy)}."
    )


def describe_point_estimate(delta: float | None, gap: float | None) -> str:
    lead = "By the fitted law, a model of the contested one's size could"
    if delta is None or delta <= 0:
        return f"{lead} not keep its loss within the margin with a smaller score gap."
    return (
        f"{lead} keep its loss within the margin with a score gap {decimal(delta)} smaller than the stated "
        f"{decimal(gap)}."
    )
