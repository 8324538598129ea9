"""The model that is named or came nearest, and its test, in plain words. `comparison` has the rest."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative, SearchSummary
from stepthree.records.findings import Findings
from stepthree.report.aspects import (
    assumption,
    by_estimate,
    gap_name,
    is_offered,
    names_a_model,
    within_pools,
)
from stepthree.report.blocks import Block, Cell, Chart, Heading, Table
from stepthree.report.effect import describe_gain, describe_gaps, describe_miss, describe_price
from stepthree.report.margins import CHARGE, SHORT_NAMES, is_a_rate, is_charged
from stepthree.report.naming import capitalized
from stepthree.report.numbers import Number, count, decimal, people, percent, setting
from stepthree.report.sections.cells import DASH
from stepthree.report.sections.families import made_elsewhere
from stepthree.report.sections.volumes import other_volumes
from stepthree.report.step_one import limited_to
from stepthree.report.terms import tested_model
from stepthree.report.trial import Trial, trial_of


def the_alternative(findings: Findings, search: SearchSummary) -> Iterator[Block]:
    yield from made_elsewhere(findings)
    if not is_offered(findings):
        yield (
            f"The search built {count(sum(search.candidates.values()))} candidates without the test rows, "
            "and put them in ladders of ever stronger models. Each ladder was tested in order, until a "
            "model failed. No candidate takes a declared protected attribute as an input, or applies a "
            "different cutoff to each group. Group membership is used in training, to steer candidates "
            "toward a smaller gap."
        )
    yield from _safeguards(findings)
    if (tested := findings.alternative) is None:
        yield "No candidate was tested."
        return
    yield " ".join(_the_model(findings, tested))
    if (trial := trial_of(findings)) is None:
        yield (
            f"The test rows show no {gap_name(findings)} beyond chance, in the direction that was fixed "
            "beforehand, so no model can be seen to narrow one."
        )
        return
    yield _chart(findings, tested, trial)
    yield _conditions(findings, tested, trial)
    if miss := describe_miss(findings, tested, trial):
        yield f"{capitalized(miss)}. A condition that is not established may still be true."
    elif not names_a_model(findings):
        yield "Although the conditions are met, no finding rests on them, for the reason in the summary."
    if tested.groups[0].before is not None:
        yield Heading("In people")
        yield " ".join(_in_people(findings, tested))
        if tested.price:
            meaning = findings.margin_meaning.sentence if findings.margin_meaning else ""
            yield f"{describe_price(findings, tested.price)}. {meaning}".strip()
    if names_a_model(findings):
        yield from other_volumes(findings, tested)


def _safeguards(findings: Findings) -> Iterator[str]:
    """How the test imitates the use, where the rows are not independent people."""
    design = findings.data and findings.data.design
    if not design:
        return
    sentences = {
        "Both models select as many people in each pool, and the gap is the weighted mean of the pools' "
        "gaps.": bool(within_pools(findings)),
        "The test rows are later than those that the search saw.": design.test_periods is not None,
        f"The test rows come from {count(design.test_clusters)} clusters that the search never saw, and the "
        "errors allow for the luck that each cluster shares.": design.test_clusters is not None,
        "All the rows of one person are in one part, and count together.": design.people != "rows",
    }
    if said := " ".join(sentence for sentence, holds in sentences.items() if holds):
        yield said


def _the_model(findings: Findings, tested: Alternative) -> Iterator[str]:
    yield "The model that the finding names:" if names_a_model(findings) else "The one that came nearest:"
    yield tested.description[:1].lower() + tested.description[1:]
    if tested.reads_contested_score:
        yield (
            "It needs the contested score as an input, and so inherits whatever the contested model read, "
            "including anything that stands in for group membership. With all else equal, a better "
            "contested score never gives a worse result."
        )


def _chart(findings: Findings, tested: Alternative, trial: Trial) -> Chart:
    name = tested_model(findings)
    is_raised = trial.measure == "loss" and trial.level(trial.cost) - (tested.loss or 0) > 5e-5
    return Chart(
        "tested",
        f"What was tested: the {name} and the contested model{limited_to(findings)}",
        f"On the test rows{by_estimate(findings)}{assumption(findings)}. The bars allow for chance, and a "
        "model can pass only if they stay in the shaded area."
        + " Its loss includes a charge for having learned its level from few periods or clusters." * is_raised
        + " No finding rests on this one." * (not names_a_model(findings)),
    )


def _conditions(findings: Findings, tested: Alternative, trial: Trial) -> Table:
    def cost(value: float) -> Number:
        size = (
            f"{decimal(100 * abs(value), 2)} points" if is_a_rate(trial.measure) else decimal(abs(value), 4)
        )
        return Number(f"{size} {'worse' if value >= 0 else 'better'}")

    def gap(value: float) -> Number:
        return Number(trial.gap(abs(value), " points") + " the other way" * (value < 0))

    measure, allowed = SHORT_NAMES[trial.measure], trial.allowance
    figures: dict[str, tuple[Cell, ...]] = {
        "disparity": (
            f"Its {gap_name(findings)} is smaller",
            *map(gap, (trial.gap_after, trial.widest, trial.gap_before)),
        ),
        "reversal": (
            "It leaves no gap as large the other way",
            *map(gap, (trial.gap_after, trial.narrowest, -trial.gap_before)),
        ),
    }
    wordings = {
        "performance": f"Its {measure} is within the margin{assumption(findings)}",
        "no_credit": "The same, with no credit for predicting better",
    }
    rows = []
    for check in tested.checks:
        costs = allowed - check.estimate, allowed - check.lower, allowed
        row = figures.get(check.name) or (wordings[check.name], *map(cost, costs))
        rows.append((*row, Number("yes" if check.passed else "no")))
    if least := findings.settings and findings.settings.least_reduction:
        is_enough = Number("yes" if (tested.reduction or 0) >= least else "no")
        removed = percent(tested.reduction) if (tested.reduction or 0) > 0 else Number("none")
        rows.append(("It removes enough of the gap", removed, DASH, setting(least), is_enough))
    return Table(
        "conditions",
        "The conditions, all of which must be met",
        ("Condition", "As measured", "Allowing for chance", "Limit", "Met"),
        rows,
        "Points are percentage points. "
        * (trial.of_decisions or is_a_rate(trial.measure))
        + "Any model can narrow a gap by deciding partly at random, so what that would buy at the same cost "
        "is counted against the gap as well."
        + f" The limit on loss is the margin less {CHARGE}." * is_charged(findings, trial.allowance)
        + " Groups are estimated, so the allowance and the share removed take the cautious estimate."
        * bool(by_estimate(findings)),
    )


def _in_people(findings: Findings, tested: Alternative) -> Iterator[str]:
    pooled, everyone = bool(within_pools(findings)), tested.groups[0]
    yield (
        f"Both models are made to select the same number of test rows{' in each pool' * pooled}, "
        f"{people(everyone.after.selected)}{' in all' * pooled}. They disagree on who fills "
        f"{people(everyone.gained)} of those places."
    )
    yield describe_gain(findings, tested)
    yield describe_gaps(findings)
