"""The tested model beside the contested one, and its confirming test, with every figure."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative, Contested, Figures, SearchSummary
from stepthree.records.findings import Findings
from stepthree.records.settings import MEASURES
from stepthree.report.aspects import (
    assumption,
    gap_name,
    is_earlier,
    lacks_outcomes,
    names_a_model,
    turns,
    within_pools,
)
from stepthree.report.blocks import Block, Heading, Table
from stepthree.report.certainty import confidence
from stepthree.report.effect import describe_gaps
from stepthree.report.margins import declared_margin
from stepthree.report.numbers import (
    UNKNOWN,
    Number,
    count,
    decimal,
    in_points,
    interval,
    nats,
    p_value,
    percent,
    setting,
)
from stepthree.report.sections.adoption import for_adoption
from stepthree.report.sections.impact import impact
from stepthree.report.sections.reliance import swapped
from stepthree.report.sections.volumes import other_volumes
from stepthree.report.step_one import limited_to
from stepthree.report.terms import FAMILIES, tested_model
from stepthree.report.trial import shows_no_gap

_READINGS = {
    "raw": "the score as it stands",
    "held_out": "a calibration fitted on other rows",
    "test_spline": "a smooth calibration fitted on the test rows",
}


def the_comparison(findings: Findings, search: SearchSummary, contested: Contested) -> Iterator[Block]:
    yield findings.reason
    if is_earlier(findings):
        tried = [(FAMILIES[family], count(number)) for family, number in search.candidates.items()]
        yield Table("candidates", "Candidates tried", ("Family", "Candidates"), tried)
    yield _models(findings, contested, tested := findings.alternative)
    if tested:
        yield from _test(findings, tested)
    if not names_a_model(findings):
        yield from [Heading("The other candidates")] * (len(findings.candidates) > 1)
        yield from for_adoption(findings)
        yield from other_volumes(findings, tested) if tested else ()
    if tested:
        yield from impact(findings, tested)
        yield from swapped(findings, tested)
    yield Heading("How the features go with the groups")
    yield _proxy(search)
    if search.drivers and not shows_no_gap(findings):
        yield _drivers(search)


def _proxy(search: SearchSummary) -> str:
    if search.proxy_auc is None:
        return "How well the features predict group membership was not measured."
    return (
        f"The features predict membership with an AUC of {decimal(search.proxy_auc)}, where 0.5 is no "
        "better than guessing and 1 is certainty. The higher that is, the more a model can act on membership "
        "without reading it."
    )


def _drivers(search: SearchSummary) -> Table:
    rest = 1 - sum(driver.share for driver in search.drivers)
    shares = [(driver.feature, driver.share) for driver in search.drivers]
    shares += [("Not accounted for by these", rest), ("The whole gap", 1)]
    return Table(
        "drivers",
        f"The gap in the {search.drivers_of}, divided among the features",
        ("Feature", "Share of the gap"),
        [(name, percent(share)) for name, share in shares],
        "From a linear fit, without the test rows. A negative share works against the gap. These are "
        "associations: they show neither what the contested model read nor what causes the gap.",
    )


def _column(figures: Figures) -> list[Number]:
    return [
        nats(figures.loss, UNKNOWN),
        interval(figures.loss_interval, 4, UNKNOWN),
        decimal(figures.auc, missing=UNKNOWN),
        percent(figures.accuracy, UNKNOWN),
        decimal(figures.gap, missing=UNKNOWN),
        interval(figures.gap_interval, missing=UNKNOWN),
        in_points(figures.decision_gap, UNKNOWN),
        decimal(figures.impact_ratio, missing=UNKNOWN),
    ]


def _models(findings: Findings, contested: Contested, alternative: Alternative | None) -> Table:
    labels = (
        "Loss (lower is better)",
        "95% interval of the loss",
        "AUC (higher is better)",
        "Accuracy at matched volume",
        "Score gap" + ", all pools together" * bool(within_pools(findings)),
        "95% interval of the score gap",
        f"Gap in selection rates{within_pools(findings)}, in percentage points (reference less protected)",
        f"Impact ratio{within_pools(findings)}",
    )
    models: dict[str, Figures] = {"Contested model": contested}
    if alternative:
        models[tested_model(findings).capitalize()] = alternative
    rows = list(zip(labels, *map(_column, models.values()), strict=True))
    caption = f"Performance and disparity on the test rows{limited_to(findings)}"
    notes = ["The gap turns: a change of sign puts the other group behind."] * turns(findings)
    if lacks_outcomes(findings):
        notes.append("Loss, AUC and accuracy cannot be measured, since the rejected have no outcomes.")
        return Table("models", caption, ("Figure", *models), rows[-2:], " ".join(notes))
    notes.append(f"Giving everyone the same score has a loss of {nats(findings.chance_loss)}.")
    if contested.calibration:
        notes.append(
            "So that errors of calibration are not held against it, the contested model is credited with the "
            f"lowest loss of several readings of its score: here, {_READINGS[contested.calibration]}."
        )
    design = findings.data and findings.data.design
    if design and contested.form == "score" and {"time", "clusters"} & {*design.named, *design.found}:
        notes.append(
            "Neither model could foresee how the test rows' periods or clusters would do as a whole, so both "
            "models' scores are shifted alike to those rows' own level."
        )
    if findings.contested_model.loss is not None:
        notes.append("The contested loss and score gap were stated, not measured on these rows.")
    return Table("models", caption, ("Figure", *models), rows, " ".join(notes))


def _test(findings: Findings, alternative: Alternative) -> Iterator[Block]:
    conditions = {
        "performance": f"Its {MEASURES[findings.performance]} is within the margin{assumption(findings)}",
        "disparity": f"Its {gap_name(findings)} is smaller, beyond what chance buys",
        "reversal": "It leaves no gap as large the other way",
        "no_credit": "It is within the margin with no credit for predicting better than the contested model",
    }
    yield Heading("The confirming test")
    yield Table(
        "checks",
        "The conditions, all of which must be established",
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
        f"A condition is established when the one-sided {confidence(alternative)} lower "
        "bound on its room to spare is above zero. One that is not established may still be true. Room to "
        "spare is in the condition's own unit: for a gap in decisions, 0.01 is one percentage point.",
    )
    yield " ".join(_size_of_effect(findings, alternative))
    yield " ".join(_cost(findings, alternative))


def _size_of_effect(findings: Findings, alternative: Alternative) -> Iterator[str]:
    name, reduction, gap = tested_model(findings), alternative.reduction, gap_name(findings)
    if gaps := describe_gaps(findings):
        yield gaps
    if reduction is None:
        yield f"On the test rows the contested model has no {gap} in the direction that was fixed beforehand."
    elif reduction < 0:
        yield f"The {name}'s {gap} is the larger of the two."
    else:
        blind = (
            "Shrinking every score" if alternative.decision_gap is None else "Reassigning decisions at random"
        )
        least = findings.settings and findings.settings.least_reduction
        yield (
            f"In size, the {name}'s {gap} is {percent(reduction)} smaller"
            + (f"; the declared least reduction is {setting(least)}." if least else ".")
        )
        if least:
            yield "The least reduction is asked of that estimate, and not of its lower bound."
        yield f"{blind} would remove {percent(alternative.chance_reduction)} at the same cost."


def _cost(findings: Findings, alternative: Alternative) -> Iterator[str]:
    if alternative.least_margin is None:
        yield "No margin under 100% of the contested advantage would have met the condition on performance."
    elif alternative.least_margin == 0:
        yield "The condition on performance is met even with no margin."
    else:
        yield (
            f"The condition on performance is met at any margin of {percent(alternative.least_margin)} of "
            f"the contested advantage, or more. The declared margin is {declared_margin(findings)}."
        )
    if any(check.name == "no_credit" for check in alternative.checks):
        yield (
            "The features were not confirmed as known at the decision, so performance was tested a second "
            "time, with the contested model's own forecasts in place of the outcomes."
        )
    elif names_a_model(findings) and alternative.credit is not None and alternative.credit >= 0.1:
        yield (
            "What it gains by predicting better than the contested model is "
            f"{decimal(alternative.credit, 1)} "
            "times the margin. That gain is real only if every feature was known at the decision."
        )
