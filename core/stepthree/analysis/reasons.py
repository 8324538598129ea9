"""The sentences on a confirming test that passed or failed."""

from collections.abc import Iterator

from stepthree.alternatives.testing import Tested
from stepthree.inference.measures import Loss
from stepthree.records.alternatives import Alternative, CheckName, Contested
from stepthree.records.findings import Findings
from stepthree.records.reasons import Reason
from stepthree.records.settings import MEASURES
from stepthree.records.unseen import Unseen

NO_OUTCOME = Reason(
    code="no_outcome",
    sentence="With no outcome column no model can be trained or tested, so the report holds step one alone.",
)
NO_CONTESTED = Reason(
    code="no_contested",
    sentence="Nothing is known of the contested model's scores, decisions or loss, so there is nothing to "
    "compare.",
)
NONE_PASSED = Reason(code="checks_failed", sentence="No trained model passed the confirming test.")
STATED_IS_WEAK = Reason(
    code="stated_point",
    sentence="A stated point gives little power; the contested model's score for each row would mend that.",
)


def passed(
    tested: Tested, findings: Findings, contested: Contested, alternative: Alternative
) -> Iterator[Reason]:
    within = f"within the {findings.margin * 100:g}% margin" if findings.margin else "no worse"
    if findings.margin_points is not None:
        within = f"within the margin of {findings.margin_points:g} points"
    sentence = (
        f"One model, chosen without the test rows, passed the confirming test on "
        f"{len(tested.confirming.rows):,} of them: its {MEASURES[findings.performance]} is {within}, "
        "and its disparity is smaller."
    )
    unseen = findings.unseen
    if unseen and tested.assumes_odds:
        sentence += (
            f" That holds only if the people whom it newly selects have at most {unseen.odds:g} times the "
            "odds of an unfavorable outcome of the selected who are nearest to the cutoff. The user "
            "declared that figure, and these rows cannot check it."
        )
    elif unseen:
        sentence += " That holds even if every outcome that nobody saw goes against it."
    yield Reason(code="passed_conditionally" if tested.assumes_odds else "passed", sentence=sentence)
    yield _change_in_gap(tested, contested, alternative)
    if unseen and tested.assumes_odds:
        yield from _break_even(unseen)


def _change_in_gap(tested: Tested, contested: Contested, alternative: Alternative) -> Reason:
    turns = tested.confirming.gap(tested.conditions.output).value < 0
    if contested.decision_gap is None or alternative.decision_gap is None:
        gap, before, after, unit = "the score gap", f"{contested.gap:.3f}", f"{alternative.gap:.3f}", ""
        lead, close = "It", " That gap is one of scores: decisions may be unchanged."
    else:
        before, after = (
            f"{abs(gap) * 100:.1f}" for gap in (contested.decision_gap, alternative.decision_gap)
        )
        pooled = tested.confirming.rows.pool is not None
        gap, unit = f"the gap in selection rates{' within pools' if pooled else ''}", " percentage points"
        lead, close = f"Selecting as many people{' in each pool' if pooled else ''}, it", ""
    if turns and float(after) > 0:
        groups = ("protected", "reference")[:: tested.confirming.criteria.direction]
        change = f"from {before}{unit} against the {groups[0]} group to {after} against the {groups[1]} group"
        return Reason(code="turns", sentence=f"{lead} turns {gap}, {change}.{close}")
    return Reason(code="narrows", sentence=f"{lead} narrows {gap} from {before} to {after}{unit}.{close}")


def failed(tested: Tested | None, findings: Findings) -> Iterator[Reason]:
    alternative, unseen = findings.alternative, findings.unseen
    if tested is None or alternative is None:
        sentence = (
            "Every candidate was constant or put another declared group further behind, so none was tested."
        )
        yield Reason(code="no_candidate", sentence=sentence)
        return
    confirming = tested.confirming
    if not confirming.is_clear(confirming.contested_gap):
        where = "" if confirming.rows.pool is None else "Within pools, "
        sentence = (
            f"{where}the test rows show no disparity beyond chance, so there is none to be seen to narrow."
        )
        yield Reason(code="no_disparity", sentence=sentence[0].upper() + sentence[1:])
        return
    case = (
        "" if unseen is None else " under the declared odds" if tested.assumes_odds else " in the worst case"
    )
    claims: dict[CheckName, str] = {
        "performance": f"that its {MEASURES[findings.performance]} is within the margin{case}",
        "disparity": "that its disparity is smaller, beyond what chance buys at the same cost",
        "reversal": "that it leaves no gap as large in the other direction",
        "no_credit": "that it is within the margin without credit for out-predicting the contested model",
    }
    if unmet := [claims[check.name] for check in alternative.checks if not check.passed]:
        sentence = f"For the one candidate tested, the test rows do not establish {', nor '.join(unmet)}."
        yield Reason(code="checks_failed", sentence=sentence)
    else:
        yield Reason(
            code="small_reduction",
            sentence=f"The one candidate tested narrows the gap by {alternative.reduction or 0:.1%}, which "
            "is "
            f"under the least reduction of {confirming.criteria.settings.least_reduction * 100:g}%.",
        )
    if unseen:
        yield from _break_even(unseen)
    measure = confirming.measure
    if isinstance(measure, Loss) and measure.level_charge > measure.allowance.value / 2:
        yield Reason(
            code="unsure_level",
            sentence="The contested score is no probability, so the candidate's level had to be learned "
            "from periods or clusters that differ widely, and its loss is charged for that. Accuracy and "
            "AUC do not depend on the level.",
        )
    if not confirming.criteria.spends_credit:
        yield Reason(
            code="without_credit",
            sentence="The features are not confirmed as known when the decision was made "
            "(--features-known-at-decision), so the search took no credit for predicting the outcome better.",
        )


def _break_even(unseen: Unseen) -> Iterator[Reason]:
    if unseen.break_even_rate is None:
        return
    rate = "any share" if unseen.break_even_rate >= 1 else f"up to {unseen.break_even_rate:.1%}"
    yield Reason(
        code="break_even",
        sentence=f"The candidate selects {unseen.newly_selected:,.0f} people whom the contested model does "
        "not. On the "
        f"test rows it meets the margin if {rate} of them have an unfavorable outcome; among the selected "
        f"who are nearest to the cutoff, {unseen.nearest_rate:.1%} did.",
    )
