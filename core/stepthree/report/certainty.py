"""How surely: the error rate for this design of table, the least that was established, and other runs."""

from collections.abc import Iterator, Sequence
from math import floor

from stepthree.records.alternatives import Alternative
from stepthree.records.filing import OtherAnalysis
from stepthree.records.findings import Finding, Findings
from stepthree.report.aspects import is_offered, names_a_model
from stepthree.report.numbers import count, decimal, frequency, points
from stepthree.report.terms import is_step_one_only

UNMEASURED = "The method's error rate has not been measured on tables of this design, so none is given."
IF_HONEST = (
    " For scores made elsewhere, that holds only if neither their model nor the choice of it depended on the "
    "test rows, which cannot be verified."
)
_BUILT: dict[Finding, str] = {
    "demonstrated": "The test is built to pass a model that does not meet its conditions at most 2.5% of "
    "the time, however many are tried.",
    "conditional": "If the assumption holds, the test is built so that a model that does not meet its "
    "conditions passes at most 2.5% of the time. These rows cannot say whether it holds.",
    "projected": "The lower bound is built to overstate the reduction at most 2.5% of the time, if the "
    "assumptions listed in this report hold.",
    "not_shown": "The method is built to make a false finding at most 5% of the time. The price is that "
    "it can miss an alternative that exists, above all with few rows.",
}


def describe_certainty(findings: Findings) -> Iterator[str]:
    if is_step_one_only(findings):
        yield (
            "The counts are exact for the rows used. Intervals allow for chance in which people the table "
            "holds, but not for errors in the records or for how the rows were chosen."
        )
    elif findings.data is None:
        yield "The figures were taken as supplied. No interval or error rate can be put on the projection."
    else:
        yield f"{_BUILT[findings.finding]}{IF_HONEST * is_offered(findings)} {_measured(findings)}"
        yield from _least_narrowing(findings)


def _measured(findings: Findings) -> str:
    if (rates := findings.error_rates) is None:
        return UNMEASURED
    wrong = rates.false_findings
    low, high = map(frequency, wrong.interval)
    return (
        f"On simulated {rates.tables or 'tables'}, where the answer is known, the method made a false "
        f"finding in {frequency(wrong.value) if wrong.value else 'none'} of {count(wrong.trials)} trials "
        f"(95% interval {low} to {high})."
    )


def _least_narrowing(findings: Findings) -> Iterator[str]:
    """The test establishes that the gap is smaller, but not that it is as much smaller as was measured."""
    if not names_a_model(findings) or findings.alternative is None:
        return
    lower = next(check.lower for check in findings.alternative.checks if check.name == "disparity")
    bound = f"{points(lower)} percentage points" if findings.basis == "decision_gap" else decimal(lower, 4)
    yield (
        f"How far the gap moves is less sure than that it moves: the test's "
        f"{confidence(findings.alternative)} lower bound on the change, beyond what chance buys, is {bound}."
    )


def confidence(tested: Alternative) -> str:
    """Of the one-sided bounds of its own test, which had only a part of the whole chance of error."""
    return f"{floor(round(10_000 * (1 - tested.level), 6)) / 100:g}%"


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
    known = (
        f"Whoever made this report named {held}, listed in it. Step Three cannot know whether there were "
        "more."
        if any(other.is_named for other in others)
        else f"When this report was made, the case held {held}, listed in this report."
    )
    return (
        f"{known} Error rates are for one analysis declared beforehand: picking the best of several raises "
        "the chance of error."
    )
