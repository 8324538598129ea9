"""The first page: what was found, how surely, and what it does not show, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stepthree.records.alternatives import Alternative
from stepthree.records.data import misses_rejected, sensitive_features
from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.records.findings import REFERENCE_BEHIND, Findings
from stepthree.records.settings import MEASURES
from stepthree.records.wording import listed, quoted
from stepthree.report.blocks import Block, Bullets, Heading
from stepthree.report.numbers import (
    count,
    decimal,
    people,
    percent,
    points,
    setting,
)
from stepthree.report.step_one import in_brief, is_cut_at_median, step_one_found, unadjusted
from stepthree.report.terms import is_step_one_only, tested_model

NOT_SHOWN_MEANS = '"Not shown" does not mean that no alternative exists, or that the contested model is fair.'
UNMEASURED = "No measured error rate is on record for this version of the method."


@dataclass(frozen=True)
class Summary:
    headline: str
    """The result in one sentence."""
    found: Sequence[str]
    certainty: Sequence[str]
    not_shown: Sequence[str]
    terms: Sequence[str]
    """What its few technical words mean."""

    @property
    def blocks(self) -> list[Block]:
        return [
            Heading("What was found"),
            *self.found,
            Heading("How surely"),
            *self.certainty,
            Heading("What it does not show"),
            Bullets(self.not_shown),
            Heading("Words used on this page"),
            " ".join(self.terms),
        ]


def summarize(findings: Findings, others: Sequence[OtherAnalysis] | None = ()) -> Summary:
    found = step_one_found(findings)
    if findings.simulated:
        found.insert(0, "These data are simulated. Nothing here is evidence about a real person or model.")
    return Summary(
        headline(findings),
        [*found, findings.reason, *_consequence(findings)],
        [*_certainty(findings), *_least_narrowing(findings), describe_others(others)],
        _limits(findings),
        list(_terms(findings)),
    )


def headline(findings: Findings) -> str:
    measure = MEASURES[findings.performance]
    keeps = f"within the declared {setting(findings.margin)} margin" if findings.margin else "no worse"
    behind = f" {REFERENCE_BEHIND}" if REFERENCE_BEHIND in findings.reason else ""
    if findings.finding == "demonstrated":
        gap = "selection rates" if findings.basis == "decision_gap" else "average scores"
        harms = findings.alternative and any(other.worsened for other in findings.alternative.comparisons)
        return (
            f"Demonstrated: one tested model has a smaller gap between the two groups' {gap} than the "
            f"contested model, with {measure} {keeps}"
            + (", but it puts another group further behind." if harms else ".")
            + behind
        )
    if findings.finding == "projected":
        return (
            "Projected: no model was demonstrated, but a projection estimates that a model as large as the "
            "contested one could have a smaller gap between the two groups' average scores, with loss "
            f"{keeps}.{behind}"
        )
    if is_step_one_only(findings):
        return (
            f"This analysis measures disparity only{in_brief(findings)}. It did not look for an "
            'alternative model, so on that question the finding is "not shown".'
        )
    return (
        "Not shown: this analysis does not establish whether a model with less disparity and similar "
        "performance exists."
    )


def describe_others(others: Sequence[OtherAnalysis] | None) -> str:
    if others is None:
        return (
            "This report was made on the command line or by a script, where Step Three cannot know what "
            "other analyses were run. That matters, since picking the best of several raises the chance of "
            "error."
        )
    if not others:
        return "When this report was made, the case held no other analysis."
    held = "1 other analysis" if len(others) == 1 else f"{count(len(others))} other analyses"
    return (
        f"When this report was made, the case held {held}, listed in this report. Error rates are for one "
        "analysis declared beforehand: picking the best of several raises the chance of error."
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


def legends(findings: Findings, filing: Filing) -> list[str]:
    """What heads every page and sheet."""
    simulated = "SIMULATED DATA: NO REAL PERSON OR MODEL IS DESCRIBED" if findings.simulated else ""
    return [" ".join(legend.split()) for legend in (filing.legend, simulated) if legend]


def _consequence(findings: Findings) -> list[str]:
    alternative, contested = findings.alternative, findings.contested
    if findings.rows_needed:
        return [f"About {count(findings.rows_needed)} more rows of the same kind could settle the question."]
    if findings.data is None and contested and (projection := findings.projection):
        return [_point_estimate(projection.delta, contested.gap)]
    if findings.basis is None or alternative is None or contested is None:
        return []
    if findings.basis == "score_gap":
        before, after = contested.decision_gap, alternative.decision_gap
        if before is None or after is None:
            return []
        return [
            "The one candidate that was tested did not pass. On the test rows its gap in selection rates is "
            f"{points(abs(after))} percentage points, and the contested model's {points(abs(before))}."
        ]
    return [
        f"{describe_gain(findings, alternative)} Its decisions agree with the recorded outcome in "
        f"{percent(alternative.accuracy)} of test rows, and the contested model's in "
        f"{percent(contested.accuracy)}."
    ]


def _point_estimate(delta: float | None, gap: float | None) -> str:
    lead = "By the fitted law, a model of the contested one's size could"
    if delta is None or delta <= 0:
        return f"{lead} not keep its loss within the margin with a smaller score gap."
    return (
        f"{lead} keep its loss within the margin with a score gap {decimal(delta)} smaller than the stated "
        f"{decimal(gap)}."
    )


def _certainty(findings: Findings) -> list[str]:
    if is_step_one_only(findings):
        return [
            "The counts are exact for the rows used. Intervals allow for chance in which people the table "
            "holds, but not for errors in the records or for how the rows were chosen."
        ]
    if findings.data is None:
        return ["The figures were taken as supplied. No interval or error rate can be put on the projection."]
    design = {
        "demonstrated": "The test is built so that a model that does not meet its conditions passes at most "
        "2.5% of the time.",
        "projected": "The lower bound is built to overstate the reduction at most 2.5% of the time, if the "
        "assumptions listed in this report hold.",
        "not_shown": "The method is built to make a false finding at most 5% of the time. The price is that "
        "it can miss an alternative that exists, above all with few rows.",
    }[findings.finding]
    if (rates := findings.error_rates) is None:
        return [f"{design} {UNMEASURED}"]
    wrong = rates.false_findings
    return [
        f"{design} In {count(wrong.trials)} trials on simulated data with a known answer, the method made a "
        f"false finding in {percent(wrong.value)} (95% interval {percent(wrong.interval[0])} to "
        f"{percent(wrong.interval[1])})."
    ]


def _least_narrowing(findings: Findings) -> list[str]:
    """The test establishes that the gap is smaller, but not that it is as much smaller as was measured."""
    if findings.finding != "demonstrated" or findings.alternative is None:
        return []
    lower = next(check.lower for check in findings.alternative.checks if check.name == "disparity")
    bound = f"{points(lower)} percentage points" if findings.basis == "decision_gap" else decimal(lower, 4)
    return [
        "How much the gap narrows is less sure than that it narrows: the 97.5% lower bound on the narrowing, "
        f"beyond what chance buys, is {bound}."
    ]


def _terms(findings: Findings) -> Iterator[str]:
    yield "The contested model is the procedure under challenge."
    if findings.disparity:
        yield "To be selected is to get its favorable decision."
    if is_step_one_only(findings):
        return
    if findings.data:
        yield "Test rows are records that were kept apart, and used only to measure."
    yield {
        "loss": "Loss is how far predictions are from what happened.",
        "auc": "AUC is how well scores rank people by what happened to them.",
        "accuracy": "Accuracy is the share of decisions that agree with what happened.",
    }[findings.performance]
    yield (
        "The margin is the share of the contested model's lead over guessing that another model may give up."
    )
    if "score gap" in findings.reason or findings.data is None:
        yield "The score gap is the distance between the two groups' average scores."
    if "δ" in findings.reason:
        yield "δ is how much smaller a projection says that the gap in average scores could be."
    yield "The glossary has the rest."


def _limits(findings: Findings) -> list[str]:
    limits = [NOT_SHOWN_MEANS] if findings.finding == "not_shown" else []
    if findings.finding == "projected":
        limits.append("It names no model that could be used. Nobody trained the models that it describes.")
    if findings.basis == "score_gap":
        limits.append(
            "It does not show that any decision would change: scores can move while decisions stay."
        )
    if findings.finding == "demonstrated" and findings.alternative:
        limits.append(
            "It does not show what the alternative would cost to adopt, or how it does on other people."
        )
        before, after = findings.contested and findings.contested.gap, findings.alternative.gap
        if findings.basis == "decision_gap" and before and after and after >= before:
            limits.append(
                "It does not show a smaller gap in average scores: on the test rows the alternative's is "
                f"{decimal(after)}, and the contested model's {decimal(before)}."
            )
        if findings.alternative.reads_contested_score:
            limits.append(
                "The alternative adjusts the contested score, so it inherits whatever the contested model "
                "read."
            )
        limits.append("The alternative is not given group membership, but membership was used to train it.")
    if findings.basis and findings.data and (sensitive := sensitive_features(findings.data.features)):
        limits.append(
            "It does not show that every input is permissible: the features include "
            f"{listed(map(quoted, sensitive), most=3)}."
        )
    if findings.data and any(feature.status == "put_back" for feature in findings.data.features):
        limits.append(
            "The user put back features that a guard had left out, which can make an alternative look better "
            "than any that was available. The section on the data names them."
        )
    if findings.data and misses_rejected(findings.data.limits):
        limits.append(
            "It says little of those who were turned down: their outcomes are missing, or seem to be."
        )
    if is_cut_at_median(findings):
        limits.append(
            'Who was really selected is not known: "selected" here means better than the median score.'
        )
    if findings.contested_model.loss is not None:
        limits.append("The contested model's loss and score gap are taken as stated. They were not measured.")
    if findings.data is None:
        limits.append("The models were trained elsewhere. Step Three saw their figures, but not their data.")
    elif is_step_one_only(findings):
        limits.append(unadjusted(findings))
    else:
        limits.append("It takes the recorded outcomes as true, and the rows as typical of those decided on.")
    limits.append("It says nothing of cause or intent, and draws no legal conclusion.")
    return limits
