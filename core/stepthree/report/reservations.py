"""What a finding does not show."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative
from stepthree.records.findings import Findings
from stepthree.report.aspects import is_offered, lacks_outcomes, names_a_model
from stepthree.report.numbers import count, decimal
from stepthree.report.step_one import is_cut_at_median, unadjusted
from stepthree.report.terms import is_step_one_only

NOT_SHOWN_MEANS = '"Not shown" does not mean that no alternative exists, or that the contested model is fair.'


def reservations(findings: Findings) -> Iterator[str]:
    if findings.finding == "not_shown":
        yield NOT_SHOWN_MEANS
    if findings.finding == "projected":
        yield "It names no model that could be used. Nobody trained the models that it describes."
    if findings.basis == "score_gap":
        yield "It does not show that any decision would change: scores can move while decisions stay."
    if lacks_outcomes(findings):
        yield "It does not show how those who were turned down would have done: nobody saw their outcomes."
    if names_a_model(findings) and findings.alternative:
        yield from _of_alternative(findings, findings.alternative)
    if findings.data and any(feature.status == "put_back" for feature in findings.data.features):
        yield (
            "The user put back features that a guard had left out, which can make an alternative look better "
            "than any that was available. The section on the data names them."
        )
    if unchecked := sum(challenge.status == "cannot_be_checked" for challenge in findings.challenges):
        yield (
            f"Of the {count(len(findings.challenges))} challenges in the cross-examination table, "
            f"{count(unchecked)} cannot be checked from these rows."
        )
    if is_cut_at_median(findings):
        yield 'Who was really selected is not known: "selected" here means better than the median score.'
    if findings.contested_model.loss is not None:
        yield "The contested model's loss and score gap are taken as stated. They were not measured."
    if findings.data is None:
        yield "The models were trained elsewhere. Step Three saw their figures, but not their data."
    elif is_step_one_only(findings):
        yield unadjusted(findings)
    else:
        yield "It takes the recorded outcomes as true, and the rows as typical of those decided on."
    yield "It says nothing of cause or intent, and draws no legal conclusion."


def _of_alternative(findings: Findings, alternative: Alternative) -> Iterator[str]:
    yield "It does not show what the alternative would cost to adopt, or how it does on other people."
    before, after = findings.contested and findings.contested.gap, alternative.gap
    if findings.basis == "decision_gap" and before and after and after >= before:
        yield (
            "It does not show a smaller gap in average scores: on the test rows the alternative's is "
            f"{decimal(after)}, and the contested model's {decimal(before)}."
        )
    if alternative.reads_contested_score:
        yield "The alternative adjusts the contested score, so it inherits whatever the contested model read."
    if is_offered(findings):
        yield "It does not show what the model behind the offered scores read, or that it ignores the group."
    else:
        yield "The alternative is not given group membership, but membership was used to train it."
