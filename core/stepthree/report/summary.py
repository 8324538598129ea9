"""The first page: what was found, how surely, and what it does not show, in plain words."""

import re
from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from stepthree.records.filing import NO_FILING, Filing, OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.records.reasons import ReasonCode
from stepthree.records.wording import listed, quoted
from stepthree.report.aspects import MISSES, fell_short, is_earlier, names_a_model, turns
from stepthree.report.blocks import Block, Bullets, Facts, Heading
from stepthree.report.certainty import describe_certainty, describe_others
from stepthree.report.earlier import UNCHECKED
from stepthree.report.effect import (
    describe_gaps,
    describe_miss,
    describe_point_estimate,
    describe_step,
    in_people,
)
from stepthree.report.facts import key_facts
from stepthree.report.headline import finding_in_words, qualifiers
from stepthree.report.numbers import count
from stepthree.report.relabelling import labelled
from stepthree.report.reservations import reservations
from stepthree.report.step_one import equal_score_sentences, step_one_cautions, step_one_found
from stepthree.report.terms import is_step_one_only
from stepthree.report.trial import trial_of

_MEASURES = {
    "loss": "Loss is how far predictions are from what happened.",
    "auc": "AUC is how well scores rank people by what happened to them.",
    "accuracy": "Accuracy is the share of decisions that agree with what happened.",
    "unfavorable_rate": "The unfavorable rate is the share of the selected for whom things went badly.",
}
_SAID_OTHERWISE: set[ReasonCode] = {
    *("passed", "passed_conditionally", "narrows", "turns", "volumes", "no_outcome", "not_projected")
}
"""The headline and the facts say these, or they are the expert's business. An appendix has them all."""
_OPTION = re.compile(r" \(--[a-z-]+\)")


@dataclass(frozen=True)
class Summary:
    lead: str
    """The result in people. It may be empty."""
    finding: str
    qualifiers: Sequence[str]
    why: str
    """Why no model is named. Empty if one is."""
    facts: Sequence[Facts]
    step: str
    """From all rows to the test rows. It may be empty."""
    found: Sequence[str]
    """What else a reader must know before quoting the facts."""
    certainty: Sequence[str]
    not_shown: Sequence[str]
    terms: Sequence[str]
    """What its few technical words mean."""

    @property
    def headline(self) -> str:
        return " ".join([self.finding, *self.qualifiers])

    @property
    def blocks(self) -> list[Block]:
        """All that follows the lead and the headline."""
        terms: list[Block] = (
            [Heading("Words used in this summary"), " ".join(self.terms)] if self.terms else []
        )
        return [
            *filter(None, [self.why]),
            *self.facts,
            *filter(None, [self.step]),
            *self.found,
            *self.weight,
            *terms,
        ]

    @property
    def weight(self) -> list[Block]:
        """How much the finding can bear."""
        return [
            Heading("How surely"),
            " ".join(self.certainty),
            Heading("What it does not show"),
            Bullets(self.not_shown),
        ]


def summarize(
    findings: Findings, others: Sequence[OtherAnalysis] | None = (), filing: Filing = NO_FILING
) -> Summary:
    stored, findings = findings.reason, labelled(findings, filing)
    simulated = ["These data are simulated. Nothing here is evidence about a real person or model."]
    simulated *= findings.simulated
    finding, beside = finding_in_words(findings), qualifiers(findings)
    if is_earlier(findings):
        found = [*simulated, *step_one_found(findings), f"That release wrote: {stored}"]
        found += [describe_gaps(findings)] * turns(findings)
        unsure = "Any error rate that it stored was measured on independent rows that all have outcomes."
        return Summary(
            "", finding, beside, "", [], "", found, [unsure, describe_others(others)], UNCHECKED, []
        )
    lead, cautions = _lead(findings)
    facts, miss = key_facts(findings), _near_miss(findings)
    reasons = " ".join(_reasons(findings, _SAID_OTHERWISE | MISSES if miss else _SAID_OTHERWISE))
    why = "" if names_a_model(findings) else miss or reasons
    return Summary(
        lead,
        finding,
        beside,
        why,
        facts,
        describe_step(findings) * (len(facts) > 1 and findings.finding != "projected"),
        list(filter(None, [*simulated, *cautions, reasons * (why != reasons)])),
        [*describe_certainty(findings), describe_others(others)],
        list(reservations(findings)),
        list(_terms(findings)),
    )


def _near_miss(findings: Findings) -> str:
    if not fell_short(findings) or not findings.alternative:
        return ""
    trial = trial_of(findings)
    miss = trial and describe_miss(findings, findings.alternative, trial)
    return f"The candidate that came nearest fell short: {miss}." if miss else ""


def _lead(findings: Findings) -> tuple[str, list[str]]:
    """And what must be said of step one besides its figures."""
    lead = in_people(findings)
    if (disparity := findings.disparity) is None:
        return lead, []
    cautions, equal = list(step_one_cautions(disparity)), equal_score_sentences(disparity)
    questions = findings.data.questions if findings.data else ()
    if pools := [quoted(question.column) for question in questions if question.kind == "pool"]:
        together = (
            "These figures take all rows together. If people competed only within each "
            f"{listed(pools, 'or')}, the figures within those pools may be quite different."
        )
        return lead, [together, " ".join(equal), *cautions]
    if equal:  # That equal scores got different decisions matters more than any count.
        return " ".join(equal[:2]), [" ".join(equal[2:]), lead * names_a_model(findings), *cautions]
    return lead, cautions


def _reasons(findings: Findings, said: set[ReasonCode]) -> Iterator[str]:
    for reason in findings.reasons:
        if reason not in findings.qualifiers and reason.code not in said:
            yield _OPTION.sub("", reason.sentence)
    if findings.data is None and findings.contested and (projection := findings.projection):
        yield describe_point_estimate(projection.delta, findings.contested.gap)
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
        yield "The impact ratio is the protected group's rate of selection divided by the reference group's."
    if is_step_one_only(findings):
        return
    yield _MEASURES[findings.performance]
    yield "The margin is how much of that performance another model may give up."
    if findings.basis == "score_gap" or findings.disparity is None:
        yield "The score gap is the distance between the two groups' average scores."
    yield "The glossary has the rest."
