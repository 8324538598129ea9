"""The search, the one candidate that was tested, and its confirming test."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative, Contested, Figures, SearchSummary
from stepthree.records.findings import Findings
from stepthree.records.settings import MEASURES
from stepthree.report.blocks import Block, Heading, Table
from stepthree.report.numbers import (
    UNKNOWN,
    Number,
    count,
    decimal,
    interval,
    nats,
    p_value,
    percent,
    setting,
)
from stepthree.report.sections.impact import impact
from stepthree.report.terms import FAMILIES, tested_model

_READINGS = {
    "raw": "the score as it stands",
    "held_out": "a calibration fitted on other rows",
    "test_spline": "a smooth calibration fitted on the test rows",
}


def the_alternative(findings: Findings, search: SearchSummary, contested: Contested) -> Iterator[Block]:
    yield findings.reason
    yield Heading("The search")
    tried = sum(search.candidates.values())
    tested = "One was chosen and tested, once." if findings.alternative else "None qualified for the test."
    yield f"The search tried {count(tried)} candidates, without the test rows. {tested}"
    yield Table(
        "candidates",
        "Candidates tried",
        ("Family", "Candidates"),
        [(FAMILIES[family], count(number)) for family, number in search.candidates.items()],
    )
    yield _use_of_attribute(search)
    if (alternative := findings.alternative) is None:
        yield _models(findings, contested, None)
    else:
        yield Heading(f"The {tested_model(findings)}")
        yield alternative.description
        if alternative.reads_contested_score:
            yield (
                "It needs the contested score as an input, and so inherits whatever the contested model "
                "read, including anything that stands in for group membership."
            )
        yield _models(findings, contested, alternative)
        yield from _test(findings, contested, alternative)
        yield from impact(findings, alternative)
    if search.drivers:
        yield Heading("Which features go with the gap")
        yield Table(
            "drivers",
            f"Features that account for most of the gap in the {search.drivers_of}",
            ("Feature", "Share of the gap"),
            [(driver.feature, percent(driver.share)) for driver in search.drivers],
            "From a linear fit, without the test rows. A negative share works against the gap. These are "
            "associations: they show neither what the contested model read nor what causes the gap.",
        )


def _use_of_attribute(search: SearchSummary) -> str:
    use = (
        "No candidate takes a declared protected attribute as an input, or applies a different cutoff to "
        "each group. "
        "Group membership is used in training, to steer candidates toward a smaller gap."
    )
    if search.proxy_auc is None:
        return f"{use} How well the features predict membership could not be measured."
    return (
        f"{use} The features predict membership with an AUC of {decimal(search.proxy_auc)}, where 0.5 is no "
        "better than guessing and 1 is certainty. The higher that is, the more a model can act on membership "
        "without reading it."
    )


def _column(figures: Figures) -> list[Number]:
    return [
        nats(figures.loss, UNKNOWN),
        interval(figures.loss_interval, 4, UNKNOWN),
        decimal(figures.auc, missing=UNKNOWN),
        percent(figures.accuracy, UNKNOWN),
        decimal(figures.gap, missing=UNKNOWN),
        interval(figures.gap_interval, missing=UNKNOWN),
        percent(figures.decision_gap, UNKNOWN),
    ]


def _models(findings: Findings, contested: Contested, alternative: Alternative | None) -> Table:
    labels = (
        "Loss (lower is better)",
        "95% interval of the loss",
        "AUC (higher is better)",
        "Accuracy at matched volume",
        "Score gap",
        "95% interval of the score gap",
        "Decision gap (reference rate less protected rate)",
    )
    models: dict[str, Figures] = {"Contested model": contested}
    if alternative:
        models[tested_model(findings).capitalize()] = alternative
    notes = [f"Giving everyone the same score has a loss of {nats(findings.chance_loss)}."]
    if contested.calibration:
        notes.append(
            "So that errors of calibration are not held against it, the contested model is credited with the "
            f"lowest loss of several readings of its score: here, {_READINGS[contested.calibration]}."
        )
    if findings.contested_model.loss is not None:
        notes.append("The contested loss and score gap were stated, not measured on these rows.")
    rows = list(zip(labels, *map(_column, models.values()), strict=True))
    return Table(
        "models", "Performance and disparity on the test rows", ("Figure", *models), rows, " ".join(notes)
    )


def _test(findings: Findings, contested: Contested, alternative: Alternative) -> Iterator[Block]:
    gap = "score gap" if contested.decision_gap is None else "decision gap"
    conditions = {
        "performance": f"Its {MEASURES[findings.performance]} is within the margin",
        "disparity": f"Its {gap} is smaller, beyond what chance buys",
        "reversal": "It leaves no gap as large the other way",
    }
    yield Heading("The confirming test")
    yield Table(
        "checks",
        "The three conditions, all of which must be established",
        ("Condition", "Room to spare", "Standard error", "Lower bound", "p", "Established"),
        [
            (
                conditions[check.name],
                *(decimal(figure, 4) for figure in (check.estimate, check.error, check.lower)),
                p_value(check.p_value),
                Number("yes" if check.passed else "no"),
            )
            for check in alternative.checks
        ],
        "A condition is established when the one-sided 97.5% lower bound on its room to spare is above zero. "
        "One that is not established may still be true. Room to spare is in the condition's own unit: for a "
        "gap in decisions, 0.01 is one percentage point.",
    )
    yield " ".join(_size_of_effect(findings, alternative, gap))


def _size_of_effect(findings: Findings, alternative: Alternative, gap: str) -> Iterator[str]:
    name, reduction = tested_model(findings), alternative.reduction
    if reduction is None:
        yield f"On the test rows the contested model has no {gap} in the direction that was fixed beforehand."
    elif reduction < 0:
        yield f"On the test rows the {name} widens the {gap} by {percent(-reduction)} of its size."
    else:
        blind = "Shrinking every score" if gap == "score gap" else "Reassigning decisions at random"
        least = findings.settings and findings.settings.least_reduction
        yield (
            f"On the test rows the {name} removes {percent(reduction)} of the {gap}"
            + (f"; the declared least reduction is {setting(least)}." if least else ".")
        )
        if least:
            yield "The least reduction is asked of that estimate, and not of its lower bound."
        yield f"{blind} would remove {percent(alternative.chance_reduction)} at the same cost."
    if alternative.least_margin is None:
        yield "No margin under 100% would have met the condition on performance."
    elif alternative.least_margin == 0:
        yield "The condition on performance is met even with no margin."
    else:
        yield (
            f"The condition on performance is met at any margin of {percent(alternative.least_margin)} or "
            f"more; the declared margin is {setting(findings.margin)}."
        )
    if alternative.passed and findings.finding != "demonstrated":
        yield (
            "Although the conditions are met, no finding rests on them, for the reason that opens this "
            "section."
        )
