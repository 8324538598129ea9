"""What the tested model relies on, and whether that stands in for the group."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative, Fallback, StandIn
from stepthree.records.findings import Findings
from stepthree.records.wording import listed, quoted
from stepthree.report.blocks import Block, Cell, Heading, Table
from stepthree.report.labels import gap_name
from stepthree.report.numbers import Number, decimal, percent
from stepthree.report.terms import tested_model


def reliance(findings: Findings, alternative: Alternative) -> Iterator[Block]:
    if not alternative.relies_on:
        return
    name = tested_model(findings)
    moved = "change in score" if alternative.reads_contested_score else "score"
    yield Heading(f"What the {name} relies on")
    yield Table(
        "reliance",
        f"The features that the {name} relies on most",
        ("Feature", f"Share of its {moved}", "Reduction lost without it"),
        [(each.feature, percent(each.share), percent(each.undone, "–")) for each in alternative.relies_on],
        "Each feature's values were shuffled among the test rows in turn. The last column is the share of "
        "the reduction in the gap that goes with them: over 100%, the gap is then wider than the contested "
        "model's. Features overlap, so it need not sum to 100%.",
    )
    if alternative.change_auc is not None:
        yield (
            f"The {name}'s change to each person's score tells the protected group from the reference group "
            f"with an AUC of {decimal(alternative.change_auc)}. At 0.5 the change has nothing to do with the "
            "group, and at 1 it amounts to a bonus for membership."
        )
    if alternative.stand_in:
        yield from _stand_in(findings, alternative, alternative.stand_in)


def _stand_in(findings: Findings, alternative: Alternative, stand_in: StandIn) -> Iterator[Block]:
    columns = listed(map(quoted, (stand_in.feature, *stand_in.others)))
    yield Heading("A stand-in for the group")
    yield (
        f"{quoted(stand_in.feature)} alone tells the two groups apart with a balanced accuracy of "
        f"{percent(stand_in.balanced_accuracy)}, where 50% is guessing. Shuffling {columns} undoes "
        f"{percent(stand_in.undone)} of the reduction in the gap, so the change largely amounts to a bonus "
        "for a stand-in of the group."
    )
    if (without := stand_in.without) is None:
        yield f"No candidate could be made without {columns}."
        return

    def row(label: str, model: Alternative | Fallback) -> tuple[Cell, ...]:
        gap = decimal(model.gap) if model.decision_gap is None else percent(model.decision_gap)
        return label, gap, percent(model.reduction), Number("yes" if model.passed else "no")

    yield Table(
        "stand-in",
        "The result with the stand-in, and the best without it",
        ("Model", gap_name(findings).capitalize(), "Reduction", "Passes the test"),
        [row(f"The {tested_model(findings)}", alternative), row(f"Without {columns}", without)],
        f"The second model: {without.description} It was tested on the same rows, and no finding rests on "
        "it. A negative gap has the reference group behind.",
    )
