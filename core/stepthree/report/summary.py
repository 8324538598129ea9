"""The first page: what was found, how surely, and what it does not show, in plain words."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stepthree.records.filing import OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.records.wording import listed, quoted
from stepthree.report.blocks import Block, Bullets, Heading
from stepthree.report.certainty import describe_certainty, describe_others
from stepthree.report.earlier import UNCHECKED
from stepthree.report.effect import describe_gaps, describe_performance, describe_point_estimate, in_people
from stepthree.report.headline import headline
from stepthree.report.labels import is_earlier, names_a_model, turns
from stepthree.report.numbers import count
from stepthree.report.reservations import reservations
from stepthree.report.step_one import step_one_found
from stepthree.report.terms import is_step_one_only

_MEASURES = {
    "loss": "Loss is how far predictions are from what happened.",
    "auc": "AUC is how well scores rank people by what happened to them.",
    "accuracy": "Accuracy is the share of decisions that agree with what happened.",
    "unfavorable_rate": "The unfavorable rate is the share of the selected for whom things went badly.",
}


@dataclass(frozen=True)
class Summary:
    headline: str
    """The finding in one sentence, and its qualifiers."""
    lead: str
    """The result in people, which a page sets apart. It may be empty."""
    found: Sequence[str]
    certainty: Sequence[str]
    not_shown: Sequence[str]
    terms: Sequence[str]
    """What its few technical words mean."""

    @property
    def blocks(self) -> list[Block]:
        found, *rest = self.blocks_after_lead
        return [found, self.lead, *rest] if self.lead else [found, *rest]

    @property
    def blocks_after_lead(self) -> list[Block]:
        terms: list[Block] = [Heading("Words used on this page"), " ".join(self.terms)] if self.terms else []
        return [
            Heading("What was found"),
            *self.found,
            Heading("How surely"),
            *self.certainty,
            Heading("What it does not show"),
            Bullets(self.not_shown),
            *terms,
        ]


def summarize(findings: Findings, others: Sequence[OtherAnalysis] | None = ()) -> Summary:
    simulated = ["These data are simulated. Nothing here is evidence about a real person or model."]
    simulated *= findings.simulated
    step_one = step_one_found(findings)
    if is_earlier(findings):
        found = [*simulated, *step_one, f"That release wrote: {findings.reason}"]
        found += [describe_gaps(findings)] * turns(findings)
        unsure = "Any error rate that it stored was measured on independent rows that all have outcomes."
        return Summary(headline(findings), "", found, [unsure, describe_others(others)], UNCHECKED, [])
    questions = findings.data.questions if findings.data else ()
    pools = [quoted(question.column) for question in questions if question.kind == "pool"]
    lead = in_people(findings)
    if pools:
        step_one.append(
            "These figures take all rows together. If people competed only within each "
            f"{listed(pools, 'or')}, the figures within those pools may be quite different."
        )
    elif findings.disparity and findings.disparity.equal_scores:
        # That equal scores got different decisions matters more than any count.
        lead, step_one = step_one[0], [*step_one[1:], lead * names_a_model(findings)]
    reasons = " ".join(reason.sentence for reason in findings.reasons if reason not in findings.qualifiers)
    return Summary(
        headline(findings),
        lead,
        list(filter(None, [*simulated, *step_one, reasons or findings.reason, *_consequence(findings)])),
        [*describe_certainty(findings), describe_others(others)],
        list(reservations(findings)),
        list(_terms(findings)),
    )


def _consequence(findings: Findings) -> Iterator[str]:
    if findings.data is None and findings.contested and (projection := findings.projection):
        yield describe_point_estimate(projection.delta, findings.contested.gap)
    elif names_a_model(findings):
        yield describe_performance(findings)
    elif findings.finding == "projected" and findings.disparity and (gaps := describe_gaps(findings)):
        yield f"The candidate that came nearest did not pass. {gaps}"
    if findings.rows_needed:
        yield (
            f"If the candidate is as good as it measured, about {count(findings.rows_needed)} more rows of "
            "the same kind would give it an 80% chance of passing."
        )


def _terms(findings: Findings) -> Iterator[str]:
    yield "The contested model is the procedure under challenge."
    if findings.disparity:
        yield "To be selected is to get its favorable decision."
    if is_step_one_only(findings):
        return
    if findings.data:
        yield "Test rows are records that were kept apart, and used only to measure."
    yield _MEASURES[findings.performance]
    if findings.margin_points is None:
        yield "The margin is the share of the contested model's lead over guessing that another may give up."
    if findings.basis == "score_gap" or findings.disparity is None:
        yield "The score gap is the distance between the two groups' average scores."
    if findings.projection and not names_a_model(findings):
        yield "δ is how much smaller a projection says that the gap in average scores could be."
    yield "The glossary has the rest."
