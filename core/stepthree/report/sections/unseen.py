"""Outcomes for the selected only: the swap set, the worst case, the break-even, and what to do next."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative
from stepthree.records.findings import Findings
from stepthree.records.unseen import SwapSet, Unseen
from stepthree.report.aspects import assumption, names_a_model
from stepthree.report.blocks import Block, Bullets, Chart, Heading, Table
from stepthree.report.margins import margin_size
from stepthree.report.numbers import Number, count, decimal, people, percent
from stepthree.report.step_one import limited_to
from stepthree.report.terms import tested_model


def the_unseen(findings: Findings) -> Iterator[Block]:
    design = findings.data and findings.data.design
    lack = (
        "The outcomes of those who were turned down seem to have been filled in by rule, and are treated as "
        "unknown."
        if design and design.outcomes == "filled"
        else "Those who were turned down have no outcomes, or too few to stand for the rest."
    )
    yield (
        f"{lack} Another model would select some of them, so accuracy on the rows with outcomes would prove "
        "nothing. The measure is the unfavorable rate: the share of the selected whose outcome is "
        "unfavorable, such as a lender's default rate."
    )
    if (unseen := findings.unseen) is None:
        yield "No candidate was tested, so there is no swap set to show."
        return
    name = tested_model(findings)
    if findings.alternative:
        yield " ".join(_in_short(findings, findings.alternative, unseen))
    yield Heading("Who is swapped")
    yield (
        f"Of the {people(unseen.both.rows + unseen.dropped.rows)} test rows that the contested model "
        f"selects, the {name} keeps {people(unseen.both.rows)}. It drops {people(unseen.dropped.rows)}, and "
        f"newly selects {people(unseen.added.rows)}."
    )
    yield _swap_set(findings, unseen)
    if unseen.break_even_rate is not None:
        yield Heading("How badly could the newly selected do?")
        yield " ".join(_break_even(name, unseen, unseen.break_even_rate))
        yield Chart(
            "break-even",
            f"Unfavorable rates, seen and supposed{limited_to(findings)}",
            f"The further the break-even lies beyond the nearest, the more room the {name} has. It is an "
            "estimate, and makes no allowance for sampling error.",
        )
    yield _all_selected(findings, unseen)
    if steps := list(_next_steps(findings, unseen)):
        yield Heading("What to do next")
        yield Bullets(steps)


def _in_short(findings: Findings, alternative: Alternative, unseen: Unseen) -> Iterator[str]:
    worst = percent(unseen.worst_case_rate, places=2)
    within = all(check.passed for check in alternative.checks if check.name in ("performance", "no_credit"))
    yield f"In the worst case, the {tested_model(findings)}'s rate is {worst}."
    if unseen.odds is not None:
        yield f"Under the declared assumption it is {percent(unseen.conditional_rate, places=2)}."
    yield f"The margin allows {percent(unseen.allowed_rate, places=2)}, and the test"
    established = "establishes" if within else "does not establish"
    yield f"{established} that it is met{assumption(findings)}."
    if within and not names_a_model(findings):
        yield "There is no finding all the same, for the reason in the summary."


def _rate(part: SwapSet, *, selected: bool) -> Number:
    """Those who were turned down and have an outcome were picked on facts that the table lacks."""
    if part.seen < 1:
        return Number("not seen")
    return percent(part.unfavorable / part.seen) if selected else Number("not typical")


def _swap_set(findings: Findings, unseen: Unseen) -> Table:
    parts = {
        "Selected by both": unseen.both,
        "Dropped": unseen.dropped,
        "Newly selected": unseen.added,
        "Selected by neither": unseen.neither,
    }
    return Table(
        "swap-set",
        f"The swap set, on the test rows{limited_to(findings)}",
        ("Decision", "Rows", "Protected", "Reference", "Outcome seen", "Unfavorable", "Rate"),
        [
            (
                label,
                *map(people, (p.rows, p.protected, p.reference, p.seen)),
                people(p.unfavorable if p.seen else None, "–"),
                _rate(p, selected=place < 2),
            )
            for place, (label, p) in enumerate(parts.items())
        ],
        "A tie at the boundary counts as a fraction."
        + " Outcomes seen among those who were turned down, such as overrides, stand for nobody else."
        * (unseen.added.seen + unseen.neither.seen > 0),
    )


def _break_even(name: str, unseen: Unseen, rate: float) -> Iterator[str]:
    if rate >= 1:
        yield f"The {name} stays within the margin even if every one of them has an unfavorable outcome."
    else:
        yield f"The {name} stays within the margin if no more than {percent(rate)} of them do badly."
    yield f"Of the tenth of the selected who are nearest to the cutoff, {percent(unseen.nearest_rate)} did."
    if rate < 1:
        yield "The contested model turned the newly selected down, so they may well do worse than those."
    if (odds := unseen.break_even_odds) is not None:
        yield (
            "Allowing for sampling error, the condition on performance is established if their odds of an "
            f"unfavorable outcome are under {decimal(odds, 2)} times those of the nearest."
        )


def unfavorable_rates(unseen: Unseen) -> dict[str, float]:
    """What the break-even is to be held against, and then the break-even."""
    rates = {
        "Seen: all the selected": unseen.contested_rate,
        "Seen: those nearest to the cutoff": unseen.nearest_rate,
        "Assumed for the newly selected": unseen.assumed_rate,
        "Break-even for the newly selected": unseen.break_even_rate and min(unseen.break_even_rate, 1),
    }
    return {label: rate for label, rate in rates.items() if rate is not None}


def _all_selected(findings: Findings, unseen: Unseen) -> Table:
    name = tested_model(findings)
    rates: dict[str, float | None] = {
        "All the selected: contested model, as seen": unseen.contested_rate,
        f"All the selected: allowed by the margin of {margin_size(findings)}": unseen.allowed_rate,
        f"All the selected: {name}, as assumed": unseen.conditional_rate,
        f"All the selected: {name}, in the worst case": unseen.worst_case_rate,
    }
    rates |= dict(list(unfavorable_rates(unseen).items())[1:])
    return Table(
        "unfavorable-rates",
        f"Unfavorable rates, on the test rows{limited_to(findings)}",
        ("Figure", "Rate"),
        [(label, percent(rate, places=2)) for label, rate in rates.items() if rate is not None],
        "In the worst case, an outcome that nobody saw is unfavorable for everyone newly selected, and "
        'favorable for everyone dropped. Only a model that passes then is "demonstrated". These are '
        "estimates: the confirming test allows for their sampling error.",
    )


def _next_steps(findings: Findings, unseen: Unseen) -> Iterator[str]:
    if findings.finding == "demonstrated":
        return
    if names_a_model(findings):
        yield (
            f"Support the assumption of {unseen.odds:g} times the odds with evidence from outside this "
            "table. The finding stands or falls with it."
        )
    elif findings.rows_needed:
        yield f"Ask for about {count(findings.rows_needed)} more rows, which would narrow the sampling error."
    if unseen.odds is None:
        yield (
            "If an expert can defend a limit on the odds of the newly selected, from evidence outside this "
            'table, declare it as G and run the analysis again. The finding can then be "conditional". A G '
            "that is picked to fit the figures above has no known error rate, and each run is disclosed."
        )
    if findings.margin_points is None and not names_a_model(findings):
        yield (
            "Ask what rise in the unfavorable rate the decision-maker has accepted before. That is the "
            "margin to declare, in percentage points."
        )
    yield (
        "Ask for outcomes of people below the cutoff: any trial or period with a lower cutoff, later records "
        "from elsewhere, and the decision-maker's own estimates for the rejected (reject inference)."
    )
