"""What was asked, what was declared beforehand, and what the findings mean."""

from collections.abc import Iterator

from stepthree.records.filing import Filing
from stepthree.records.findings import Findings
from stepthree.records.settings import MEASURES
from stepthree.report.aspects import lacks_outcomes
from stepthree.report.blocks import Block, Definitions, Entry, Table
from stepthree.report.glossary import GLOSSARY
from stepthree.report.margins import declared_margin
from stepthree.report.numbers import count, nats, setting
from stepthree.report.terms import FINDINGS, is_step_one_only


def question(findings: Findings, filing: Filing) -> Iterator[Block]:
    if is_step_one_only(findings):
        yield (
            "This report measures whether the contested model, the procedure under challenge, selects one "
            "group at a lower rate than another. No outcome was given against which a model could "
            "be judged, so the report does not ask whether a less discriminatory alternative exists."
        )
    else:
        yield (
            "The contested model is the procedure under challenge. This report asks whether another model "
            "could perform about as well with less disparity between two groups. What the measurements mean "
            "in law is not for the software to say."
        )
    yield Entry("The legal standard, as entered by counsel", filing.legal_standard)
    if is_step_one_only(findings):
        return
    yield "An analysis ends in the first of these findings that holds:"
    yield Definitions([(name, GLOSSARY[name]) for name in FINDINGS.values()])
    yield f'The finding here is "{FINDINGS[findings.finding].lower()}".'
    yield Table(
        "declared",
        "What was declared before the analysis ran",
        ("Choice", "Value", "Meaning"),
        list(_declared(findings)),
        "Figures for other choices appear only as sensitivity, and no finding rests on them.",
    )


def technical_choices(findings: Findings, filing: Filing) -> Iterator[Block]:
    model, settings = findings.contested_model, findings.settings
    rows = [
        ("N⁺", str(count(model.parameters, "not given")), "The contested model's number of parameters."),
        ("D⁺", str(count(model.training_rows, "not given")), "The number of rows that it was trained on."),
    ]
    if settings:
        effort = settings.effort if settings.time_budget is None else f"{settings.time_budget:g} seconds"
        meaning = "How much was trained, and from what random start."
        rows.append(("Effort and seed", f"{effort}; {settings.seed}", meaning))
    yield Table("technical", "What else was declared beforehand", ("Choice", "Value", "Meaning"), rows)
    if model.parameters is not None:
        yield Entry("The source of N⁺, as entered by counsel", filing.parameters_source)
    if model.training_rows is not None:
        yield Entry("The source of D⁺, as entered by counsel", filing.training_rows_source)


def _declared(findings: Findings) -> Iterator[tuple[str, str, str]]:
    model, settings = findings.contested_model, findings.settings
    yield "Measure", MEASURES[findings.performance], "How performance is compared."
    yield (
        "Margin",
        declared_margin(findings),
        "No margin could be applied, since the share of favorable outcomes was not given."
        if findings.data is None and findings.chance_loss is None
        else "How much worse an alternative may do in the measure.",
    )
    if settings and settings.unseen_odds is not None:
        yield (
            "Odds of the unseen, G",
            f"{settings.unseen_odds:g}",
            "Those whose outcome nobody saw have at most G times the odds of an unfavorable one of the "
            "selected nearest to the cutoff."
            + " It was not needed, since the rejected have outcomes."
            * (not lacks_outcomes(findings)),
        )
    if settings:
        least = setting(settings.least_reduction)
        yield "Least reduction", str(least), "The least share of the gap that counts as a reduction."
    if model.loss is not None:
        rows = "an unknown number of" if model.rows is None else count(model.rows)
        stated = f"loss {nats(model.loss)}, gap {model.gap:g}"
        stated += "" if model.base_rate is None else f", {setting(model.base_rate)} favorable"
        yield "Stated point", stated, f"Reported for the contested model on {rows} rows; not measured here."
