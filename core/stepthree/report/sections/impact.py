"""What a judge asks next: who gains, who loses, and how each group fares under the two models."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative, ComparisonImpact, GroupFigures, GroupImpact
from stepthree.records.findings import Findings
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.report.blocks import Block, Cell, Chart, Heading, Table
from stepthree.report.numbers import TOO_FEW, Number, count, decimal, nats, out_of, people, percent
from stepthree.report.summary import describe_gain
from stepthree.report.terms import tested_model


def three_rates(findings: Findings, alternative: Alternative) -> dict[str, list[tuple[float | None, int]]]:
    """Counts and rows, for the protected and then the reference group, on the test rows."""
    pair = alternative.groups[1:3]
    return {
        "Favorable recorded outcome": [
            ((group.favorable_rate or 0) * group.rows, group.rows) for group in pair
        ],
        "Selected by the contested model": [
            (group.before.selected if group.before else None, group.rows) for group in pair
        ],
        f"Selected by the {tested_model(findings)}": [(group.after.selected, group.rows) for group in pair],
    }


def impact(findings: Findings, alternative: Alternative) -> Iterator[Block]:
    name = tested_model(findings)
    decided = alternative.groups[0].before is not None
    yield Heading("Who gains and who loses" if decided else "Each group under the " + name)
    if name == "candidate":
        yield "These figures describe the candidate on the test rows. No finding rests on them."
    if decided:
        yield (
            f"Both models are made to select the same number of test rows, "
            f"{people(alternative.groups[0].after.selected)}. {describe_gain(findings, alternative)}"
        )
        note = "Each bar is a share of the group's test rows. A tie at the boundary counts as a fraction."
        if findings.finding != "demonstrated":
            note += " The candidate was not demonstrated, so no finding rests on its bars."
        yield Chart("rates", "Three disparities, on the test rows", note)
        yield _three_disparities(findings, alternative)
        yield _gains(name, alternative)
    else:
        yield "The contested model's decisions are not known, so nobody can be said to gain or lose."
    yield _by_group(name, alternative)
    if decided and alternative.comparisons:
        yield _other_comparisons(name, alternative)
    frozen = alternative.frozen
    yield (
        f"In use, the {name} needs a cutoff of its own. At {decimal(frozen.cutoff, 4)}, which was fixed "
        f"before the test rows were seen, it selects {out_of(frozen.selected, alternative.groups[0].rows)} "
        f"of them, with an accuracy of {percent(frozen.accuracy)} and an impact ratio of "
        f"{decimal(frozen.impact_ratio)}. No finding rests on that cutoff."
    )


def _name(group: GroupImpact) -> str:
    return f"{group.attribute}: {group.label}" if group.attribute else group.label


def _ratio(ratio: float | None, *rows: int) -> Number:
    return Number(TOO_FEW) if min(rows) < LEAST_GROUP else decimal(ratio)


def _three_disparities(findings: Findings, alternative: Alternative) -> Table:
    rows = []
    for label, ((own, own_rows), (other, other_rows)) in three_rates(findings, alternative).items():
        ratio = own * other_rows / (other * own_rows) if own is not None and other and own_rows else None
        rows.append(
            (label, out_of(own, own_rows), out_of(other, other_rows), _ratio(ratio, own_rows, other_rows))
        )
    protected, reference = alternative.groups[1:3]
    return Table(
        "three-disparities",
        "The same three disparities, with their ratios",
        ("Test rows", f"Protected: {protected.label}", f"Reference: {reference.label}", "Ratio of rates"),
        rows,
        "Step one uses all rows, so its figures differ somewhat from these.",
    )


def _gains(name: str, alternative: Alternative) -> Table:
    return Table(
        "gains",
        f"Decisions that the {name} changes",
        (
            "Group",
            "Test rows",
            "Gain selection",
            "Of these, favorable",
            "Lose selection",
            "Of these, favorable",
        ),
        [
            (_name(g), count(g.rows), *map(people, (g.gained, g.gained_favorable, g.lost, g.lost_favorable)))
            for g in alternative.groups
        ],
        '"Favorable" counts those whose recorded outcome was the favorable one.',
    )


def _by_group(name: str, alternative: Alternative) -> Table:
    def figures(model: GroupFigures) -> tuple[Cell, ...]:
        rates = model.accuracy, model.false_rejection_rate, model.false_selection_rate, model.mean_score
        return nats(model.loss, "–"), decimal(model.auc, missing="–"), *(percent(rate, "–") for rate in rates)

    rows: list[tuple[Cell, ...]] = []
    for group in alternative.groups:
        if group.rows < LEAST_GROUP:
            rows.append((_name(group), TOO_FEW, *[Number("–")] * 7))
            continue
        for label, model in (("contested", group.before), (name, group.after)):
            if model is not None:
                rows.append((_name(group), label, *figures(model), percent(group.favorable_rate)))
    errors = ("Wrongly rejected", "Wrongly selected")
    return Table(
        "by-group",
        "Performance, errors and calibration, by group",
        ("Group", "Model", "Loss", "AUC", "Accuracy", *errors, "Average score", "Favorable rate"),
        rows,
        '"Wrongly rejected" is the share of those with a favorable outcome who are not selected, and '
        '"wrongly selected" the share of the others who are. A calibrated model\'s average score is near '
        "the group's favorable rate. A dash marks what is unknown or undefined.",
    )


def _other_comparisons(name: str, alternative: Alternative) -> Table:
    groups = {(group.attribute, group.label): group for group in alternative.groups}

    def rows(c: ComparisonImpact) -> Iterator[tuple[Cell, ...]]:
        pair = groups[c.attribute, c.protected], groups[c.attribute, c.reference]
        label = f"{c.attribute}: {c.protected} against {c.reference}{' (declared)' * c.declared}"
        before = (out_of(group.before.selected if group.before else None, group.rows) for group in pair)
        after = (out_of(group.after.selected, group.rows) for group in pair)
        sizes = c.protected_rows, c.reference_rows
        worse = Number("yes" if c.worsened else "not shown")
        yield label, "contested", *before, _ratio(c.ratio_before, *sizes), Number("")
        yield "", name, *after, _ratio(c.ratio_after, *sizes), worse

    return Table(
        "other-comparisons",
        "Other groups and intersections, before and after",
        ("Comparison", "Model", "Group selected", "Reference selected", "Impact ratio", "Further behind"),
        [row for comparison in alternative.comparisons for row in rows(comparison)],
        f'"Further behind" is yes when the group was behind and the {name} puts it significantly further '
        "behind. The search avoids that only for comparisons that the user declared.",
    )
