"""The sentences on a confirming test that passed or failed."""

from collections.abc import Iterator

from stepthree.alternatives.contest import Tested
from stepthree.inference.measures import Loss
from stepthree.records.alternatives import Alternative, CheckName, Contested, Family, Scrutiny
from stepthree.records.findings import Findings
from stepthree.records.reasons import Reason
from stepthree.records.settings import MEASURES
from stepthree.records.unseen import Unseen
from stepthree.records.wording import listed, quoted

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
_KINDS: dict[Family, str] = {
    "reduced": "one that drops or caps a few inputs",
    "card": "a points card",
    "linear": "a linear model",
    "trees": "a sum of decision trees",
    "network": "a neural network",
}


def passed(
    tested: Tested, findings: Findings, contested: Contested, alternative: Alternative
) -> Iterator[Reason]:
    within = "no worse"
    if findings.margin and (meaning := findings.margin_meaning):
        is_rate = meaning.measure in ("accuracy", "unfavorable_rate")
        size = f"{100 * meaning.allowance:.2f} points" if is_rate else f"{meaning.allowance:.4f}"
        within = f"within the margin of {size} ({findings.margin * 100:g}% of the advantage over chance)"
    if findings.margin_points is not None:
        within = f"within the margin of {findings.margin_points:g} points"
    model = "One model, fitted without the test rows,"
    if alternative.scrutiny:
        model = f"The score {quoted(alternative.scrutiny.column)}"
    sentence = (
        f"{model} passed the confirming test on "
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
    if alternative.volumes:
        yield Reason(code="volumes", sentence=alternative.volumes.sentence("alternative"))
    yield from _for_adoption(findings, alternative)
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
        if tested.confirming.rows.linear_contrast is not None:
            gap = f"the weighted estimate of {gap}"
            close = f" Taken cautiously, the gap is {alternative.reduction or 0:.0%} smaller."
    if turns and float(after) > 0:
        groups = ("protected", "reference")[:: tested.confirming.criteria.direction]
        change = f"from {before}{unit} against the {groups[0]} group to {after} against the {groups[1]} group"
        return Reason(code="turns", sentence=f"{lead} turns {gap}, {change}.{close}")
    return Reason(code="narrows", sentence=f"{lead} narrows {gap} from {before} to {after}{unit}.{close}")


def _for_adoption(findings: Findings, alternative: Alternative) -> Iterator[Reason]:
    for best in findings.candidates:
        if best.is_simplest and not best.is_named:
            kind = f"{_KINDS[best.family]}, with a gap {best.reduction or 0:.0%} under the contested one"
            sentence = f"The simplest model that passed with most of that gain is {kind}."
            if best.against:
                sentence += f" It {_counts_against(best.against)}."
            yield Reason(code="simplest", sentence=sentence)
    if not alternative.against:
        return
    aligned = next((best for best in findings.candidates if best.restriction == "aligned"), None)
    without = "no candidate could be made"
    if aligned and aligned.passed:
        without = f"the best candidate that passed has a gap {aligned.reduction or 0:.0%} smaller"
    elif aligned:
        without = "no candidate passed"
    held = "With the contested score held equal, the" if alternative.reads_contested_score else "The"
    yield Reason(
        code="counts_against",
        sentence=f"{held} alternative {_counts_against(alternative.against)}. "
        f"With that forbidden, {without}.",
    )


def _counts_against(features: tuple[str, ...]) -> str:
    return (
        f"at times counts {listed(map(quoted, features), most=3)} against the direction in which "
        f"{'it predicts' if len(features) == 1 else 'they predict'} the outcome"
    )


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
        sentence = (
            f"For the candidate that came nearest, the test rows do not establish {', nor '.join(unmet)}."
        )
        yield Reason(code="checks_failed", sentence=sentence)
    elif tested.conditions.is_lottery:
        yield Reason(
            code="lottery",
            sentence="The candidate that met the conditions gives so many people the same score that only a "
            "draw among them could select as many as the contested model does. A lottery is no alternative: "
            "it needs a finer score.",
        )
    else:
        yield Reason(
            code="small_reduction",
            sentence=f"The best candidate that met the conditions narrows the gap by "
            f"{alternative.reduction or 0:.1%}, which is under the least reduction of "
            f"{confirming.criteria.settings.least_reduction * 100:g}%.",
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


def suspected(scrutiny: Scrutiny) -> Iterator[Reason]:
    lead = f"The part of {quoted(scrutiny.column)} that the features do not explain"
    if scrutiny.saw_outcomes:
        yield Reason(
            code="saw_outcomes",
            sentence=f"{lead} foretells the test rows' outcomes more strongly than the rest of that score "
            "does. That is the mark of a model that was fitted on those rows, or that read something "
            "recorded after the decision, so no finding rests on it. Fit it on other people, and score "
            "these rows again.",
        )
    if scrutiny.reads_group:
        yield Reason(
            code="reads_group",
            sentence=f"{lead} goes with the group, at a correlation of "
            f"{abs(scrutiny.group_correlation):.2f}. Its model seems to read the protected attribute, or a "
            "stand-in that is not among the features, so no finding rests on it.",
        )


def _break_even(unseen: Unseen) -> Iterator[Reason]:
    if unseen.break_even_rate is None:
        return
    rate = "any share" if unseen.break_even_rate >= 1 else f"up to {unseen.break_even_rate:.1%}"
    yield Reason(
        code="break_even",
        sentence=f"The tested model selects {unseen.newly_selected:,.0f} people whom the contested model "
        "does not. On the "
        f"test rows it meets the margin if {rate} of them have an unfavorable outcome; among the selected "
        f"who are nearest to the cutoff, {unseen.nearest_rate:.1%} did.",
    )
