"""The points card, printed whole."""

from collections.abc import Iterator

from stepthree.records.alternatives import Best
from stepthree.records.card import PrintedCard
from stepthree.records.findings import Findings
from stepthree.records.wording import listed, quoted
from stepthree.report.blocks import Block, Heading, Table
from stepthree.report.numbers import Number
from stepthree.report.sections.families import cautions_on


def best_card(findings: Findings) -> tuple[Best, PrintedCard] | None:
    return next(((best, best.card) for best in findings.candidates if best.card), None)


def standing(findings: Findings, best: Best) -> str:
    if not best.passed:
        fate = "did not pass" if best.was_tested else "was not reached by"
        return f"This card {fate} the confirming test, and no finding rests on it."
    assumed = ", under the declared odds of the unseen outcomes" * (findings.finding == "conditional")
    cautions = "".join(f" {caution}" for caution in cautions_on(best))
    return f"This card passed the confirming test{assumed}.{cautions}"


def how_to_use(printed: PrintedCard) -> str:
    start = "Start each person at 0."
    if printed.score is not None and printed.card.least_score is not None:
        chance = "1 less " * printed.lower_is_favorable + quoted(printed.score)
        start = (
            f"With p as {chance}, start each person at 100 × ln(p / (1 − p)), which is 0 where p is a half."
        )
    elif printed.score is not None:
        turned = ", with its sign reversed, since lower is favorable" * printed.lower_is_favorable
        start = f"Start each person at their {quoted(printed.score)}{turned}."
    cutoff = f"above {figure(printed.cutoff)}"
    if printed.pool_cutoffs:
        cutoff = f"above their pool's cutoff, or {cutoff} in any other pool"
    codes = [f"{listed(values)} in {quoted(column)}" for column, values in printed.missing.items()]
    blanks = f" These count as blank: {'; '.join(codes)}." if codes else ""
    return (
        f"{start} Add the points of every line that holds, and select those whose total is {cutoff}.{blanks}"
    )


def figure(value: float, sign: str = "") -> Number:
    return Number(f"{value:{sign},.7g}".replace("-", "−"), value)


def the_card(findings: Findings) -> Iterator[Block]:
    if (found := best_card(findings)) is None:
        return
    best, printed = found
    yield Heading("The points card")
    yield f"{standing(findings, best)} {how_to_use(printed)}"
    yield Table(
        "card",
        "The lines of the points card",
        ("Feature", "If it", "Points"),
        [
            (line.condition.feature, line.condition.phrase, figure(line.points, "+"))
            for line in printed.card.lines
        ],
        "The cutoff selects as many as the contested model did among the rows that were not tested. The "
        "workbook card.xlsx applies the card to any rows.",
    )
    if printed.pool_cutoffs:
        rows = [(pool, figure(cutoff)) for pool, cutoff in printed.pool_cutoffs.items()]
        yield Table(
            "card-cutoffs", "The card's cutoff in each pool", (" × ".join(printed.pool), "Cutoff"), rows
        )
