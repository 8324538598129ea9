"""The cross-examination table, the questions that the rows raised, and the user's answers."""

from collections.abc import Iterator

from stepthree.records.challenges import Challenge, Status
from stepthree.records.data import DataSummary
from stepthree.records.findings import Findings
from stepthree.report.answers import list_answers
from stepthree.report.blocks import Block, Heading, Table
from stepthree.report.numbers import percent

STATUSES: dict[Status, str] = {
    "raised": "Borne out",
    "cannot_be_checked": "Cannot be checked",
    "held": "Checked and held",
    "does_not_apply": "Does not apply",
}
"""What a reader most needs to know comes first."""


def cross_examination(findings: Findings) -> Iterator[Block]:
    if findings.challenges:
        ordered = sorted(findings.challenges, key=lambda challenge: list(STATUSES).index(challenge.status))
        yield Table(
            "challenges",
            "What the other side may ask, and what these rows answer",
            ("Challenge", "Status", "What was checked, and what would settle it"),
            [(challenge.asks, STATUSES[challenge.status], _detail(challenge)) for challenge in ordered],
            '"Borne out" means that the rows support the challenge. "Cannot be checked" means from these '
            "rows. The list is the same in every report, and is not every question that could be asked.",
        )
    if findings.data is None or findings.settings is None:
        return
    rows = [(each.column, "The user", each.sentence) for each in list_answers(findings.settings.roles)]
    rows += [
        (each.column, "Unanswered", f"{each.asks} {each.evidence} {each.meanwhile}")
        for each in findings.data.questions
    ]
    if rows:
        yield Table(
            "questions",
            "Questions about the rows, and the answers given before the start",
            ("Column", "Answer of", "The answer, or the question and what was done without one"),
            rows,
            "Step Three cannot verify an answer. Whoever gave it should be ready to say how they know.",
        )
    if findings.data.additions:
        yield from _additions(findings.data, confirmed=findings.settings.roles.features_known_at_decision)


def _detail(challenge: Challenge) -> str:
    return f"{challenge.detail} Ask for: {challenge.request}" if challenge.request else challenge.detail


def _additions(data: DataSummary, *, confirmed: bool) -> Iterator[Block]:
    yield Heading("Features that know more than the contested model")
    yield (
        "A column that was recorded after the decision would be among these, and would pay for an "
        "alternative that nobody could have built. "
        + (
            "The user confirmed that every feature was known when the decision was made."
            if confirmed
            else "The user did not confirm that every feature was known in time, so no finding rests on "
            "predicting better than the contested model."
        )
    )
    yield Table(
        "additions",
        "The features that add most to the contested model",
        ("Feature", "Adds"),
        [(addition.feature, percent(addition.share)) for addition in data.additions],
        "Each alone, as a share of the contested model's advantage over chance, and without the test rows.",
    )
