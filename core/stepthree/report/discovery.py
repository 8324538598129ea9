"""What to ask for, and what each thing would settle."""

from collections.abc import Iterator
from dataclasses import dataclass

from stepthree.records.data import DataSummary
from stepthree.records.findings import Findings
from stepthree.records.thresholds import LEAST_TEST_ROWS
from stepthree.report.aspects import lacks_outcomes, names_a_model
from stepthree.report.numbers import count
from stepthree.report.terms import is_step_one_only

_LEAST_ROWS = (
    f"At least {count(2 * LEAST_TEST_ROWS)} rows, since half are kept for the test and a finding needs "
    f"{LEAST_TEST_ROWS}; all that exist, if possible"
)


@dataclass(frozen=True)
class Request:
    what: str
    how_many: str
    settles: str


def discovery_requests(findings: Findings) -> list[Request]:
    """The most useful come first."""
    unsettled = [
        Request(challenge.request, "All that exist", challenge.asks)
        for challenge in findings.challenges
        if challenge.request
    ]
    if names_a_model(findings):
        return unsettled
    return [*unsettled, *_rows(findings), *_columns(findings), *_figures(findings)]


def _rows(findings: Findings) -> Iterator[Request]:
    data = findings.data
    if data is None:
        yield Request(
            "One row for each person decided on, with the model's inputs, group membership and the later "
            "outcome",
            _LEAST_ROWS,
            "Lets models be trained and tested, with known sampling error. Points alone support no finding.",
        )
    elif is_step_one_only(findings):
        yield Request(
            "For each person, the later outcome that the model is meant to predict, and every input that it "
            "read",
            _LEAST_ROWS,
            "Whether another model could perform about as well. Without outcomes, performance cannot be "
            "measured.",
        )
    if findings.rows_needed:
        yield Request(
            "More rows from the same period and population, with the same columns, drawn at random",
            f"About {count(findings.rows_needed)} more rows",
            "Gives the candidate an 80% chance of passing the test, if it is as good as it measured.",
        )
    if findings.training:
        known = findings.contested_model.training_rows
        yield Request(
            "The rows on which the contested model was trained",
            f"All of them: {count(known)}, if the number given is right" if known else "All of them",
            "Lets a candidate learn from as much data as the contested model did, and then be tested. No "
            "projection in rows would be needed.",
        )


def _columns(findings: Findings) -> Iterator[Request]:
    data, roles = findings.data, findings.settings and findings.settings.roles
    every_row = f"All {count(data.table.rows)} rows, and any new ones" if data else "Every row"
    if not roles or roles.score is None:
        yield Request(
            "The contested model's unrounded score for each row, its decision, and the cutoff",
            every_row,
            "Lets the two models be compared person by person, which needs far fewer rows, and lets the "
            "search try corrections of the contested score.",
        )
    elif roles.cutoff is None and roles.decided_by is None:
        yield Request(
            "The cutoff that was applied to the score, or the decision for each row",
            every_row,
            "Who was really selected. This report had to take it to be those better than the median.",
        )
    if data and not lacks_outcomes(findings) and (missing := _without_outcome(data)):
        yield Request(
            "The outcome, where it is blank, or the reason that none was recorded",
            f"{count(missing)} rows",
            "Whether the rows with an outcome are typical of everyone who was decided on.",
        )
    if findings.challenges:
        return
    if roles and roles.id is None:
        yield Request(
            "An identifier for each person; a pseudonym will do",
            every_row,
            "Whether people appear more than once, which would make the intervals too narrow.",
        )
    if not roles or not roles.features_known_at_decision:
        yield Request(
            "A data dictionary that says which columns the model read, and when each was recorded",
            "One entry for each column",
            "Whether every feature was known when the decision was made.",
        )


def _without_outcome(data: DataSummary) -> int:
    if data.step_one is None or data.modelling is None:
        return 0
    return max(data.step_one.used.total - data.modelling.used.total, 0)


def _figures(findings: Findings) -> Iterator[Request]:
    model = findings.contested_model
    if model.loss is not None and not findings.challenges:
        yield Request(
            "How the stated loss and gap were computed: on which and how many rows, and in what units",
            "One statement",
            "Whether the stated point can be compared with the figures here, and its sampling error.",
        )
    if not lacks_outcomes(findings):
        given = model.parameters is not None and model.training_rows is not None
        yield Request(
            "Records of the contested model's type, and its numbers of parameters and of training rows",
            "For each version in use",
            f"{'Confirms' if given else 'Gives'} the size that the frontier is projected to.",
        )
    yield Request(
        "Validation reports, and any other models that were considered, with their scores for the same rows",
        "All that exist",
        "Whether a model with less disparity was already at hand, and what loss of performance was accepted.",
    )
