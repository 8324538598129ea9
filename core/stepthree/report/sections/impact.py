"""What a judge asks next: who gains, who loses, and how each group fares under the two models."""

from collections.abc import Iterator

from stepthree.records.alternatives import Alternative, ComparisonImpact, GroupFigures, GroupImpact
from stepthree.records.findings import Findings
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.report.aspects import lacks_outcomes, names_a_model, within_pools
from stepthree.report.blocks import Block, Cell, Chart, Heading, Table
from stepthree.report.effect import describe_gain
from stepthree.report.naming import group_name, other_side
from stepthree.report.numbers import TOO_FEW, Number, count, decimal, nats, out_of, people, percent
from stepthree.report.step_one import limited_to
from stepthree.report.terms import tested_model


def three_rates(findings: Findings, alternative: Alternative) -> dict[str, list[tuple[float | None, int]]]:
    """Counts and rows, for the protected and then the reference group, on the test rows."""
    pair = alternative.groups[1:3]
    outcomes: list[tuple[float | None, int]] = [((g.favorable_rate or 0) * g.rows, g.rows) for g in pair]
    return ({} if lacks_outcomes(findings) else {"Favorable recorded outcome": outcomes}) | {
        "Selected by the contested model": [
            (group.before.selected if group.before else None, group.rows) for group in pair
        ],
        f"Selected by the {tested_model(findings)}": [(group.after.selected, group.rows) for group in pair],
    }


def impact(findings: Findings, alternative: Alternative) -> Iterator[Block]:
    name = tested_model(findings)
    pooled = bool(within_pools(findings))
    decided = alternative.groups[0].before is not None
    yield Heading("Who gains and who loses" if decided else "Each group under the " + name)
    if name == "candidate":
        yield "These figures describe the candidate on the test rows. No finding rests on them."
    if decided:
        yield (
            f"Both models are made to select the same number of test rows{' in each pool' * pooled}, "
            f"{people(alternative.groups[0].after.selected)}{' in all' * pooled}. "
            f"{describe_gain(findings, alternative)}"
        )
        note = "Each bar is a share of the group's test rows. A tie at the boundary counts as a fraction."
        if pooled:
            note += " The bars take all pools together, whereas the test is of the gap within pools."
        if not names_a_model(findings):
            note += " No finding rests on the candidate's bars."
        yield Chart("rates", f"Each group's rates, on the test rows{limited_to(findings)}", note)
        yield _three_disparities(findings, alternative)
        yield _gains(findings, alternative)
    else:
        yield "The contested model's decisions are not known, so nobody can be said to gain or lose."
    if not lacks_outcomes(findings):
        yield _by_group(name, alternative)
    if decided and alternative.comparisons:
        yield _other_comparisons(findings, alternative)
    frozen = alternative.frozen
    cutoff = f"At {decimal(frozen.cutoff, 4)}, which was"
    if frozen.pool_cutoffs:
        cutoff = (
            f"At {count(len(frozen.pool_cutoffs))} pools' own cutoffs and otherwise "
            f"{decimal(frozen.cutoff, 4)}, all"
        )
    accuracy = "" if frozen.accuracy is None else f"an accuracy of {percent(frozen.accuracy)} and "
    yield (
        f"In use, the {name} needs a cutoff of its own. {cutoff} fixed before the test rows were seen, it "
        f"selects {out_of(frozen.selected, alternative.groups[0].rows)} of them, with {accuracy}an impact "
        f"ratio{within_pools(findings)} of {decimal(frozen.impact_ratio)}. No finding rests on that."
    )


def _name(group: GroupImpact) -> str:
    return group_name(group.attribute, group.label)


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
        "The same rates, with their ratios",
        ("Test rows", f"Protected: {protected.label}", f"Reference: {reference.label}", "Ratio of rates"),
        rows,
        "Step one uses all rows, so its figures differ somewhat from these."
        + " These ratios take all pools together." * bool(within_pools(findings)),
    )


def _gains(findings: Findings, alternative: Alternative) -> Table:
    def row(group: GroupImpact) -> tuple[Cell, ...]:
        moved = group.gained, group.gained_favorable, group.lost, group.lost_favorable
        net = (group.gained or 0) - (group.lost or 0)
        return _name(group), count(group.rows), *(people(each, "not seen") for each in moved), people(net)

    favorable = "Of these, favorable"
    return Table(
        "gains",
        f"Decisions that the {tested_model(findings)} changes{limited_to(findings)}",
        ("Group", "Test rows", "Gain selection", favorable, "Lose selection", favorable, "Net"),
        [row(group) for group in alternative.groups],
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


def _other_comparisons(findings: Findings, alternative: Alternative) -> Table:
    name, ratio = tested_model(findings), f"Impact ratio{within_pools(findings)}"
    groups = {(group.attribute, group.label): group for group in alternative.groups}

    def rows(c: ComparisonImpact) -> Iterator[tuple[Cell, ...]]:
        pair = groups[c.attribute, c.protected], groups[c.attribute, c.reference]
        label = f"{group_name(c.attribute, c.protected)}, against {other_side(c.attribute, c.reference)}"
        label += " (declared)" * c.declared
        before = (out_of(group.before.selected if group.before else None, group.rows) for group in pair)
        after = (out_of(group.after.selected, group.rows) for group in pair)
        sizes = c.protected_rows, c.reference_rows
        worse = Number("further behind" if c.worsened else "fewer selected" if c.loses else "none found")
        yield label, "contested", *before, _ratio(c.ratio_before, *sizes), Number("")
        yield "", name, *after, _ratio(c.ratio_after, *sizes), worse

    return Table(
        "other-comparisons",
        "Other groups and intersections, before and after",
        ("Comparison", "Model", "Group selected", "Reference selected", ratio, "Harm"),
        [row for comparison in alternative.comparisons for row in rows(comparison)],
        f'"Further behind" means that the group was behind, and that the {name} puts it significantly '
        "further behind. The search avoids that only for comparisons that the user declared. A harm that is "
        "within chance is not marked."
        + ' "Fewer selected" means that the group\'s own rate falls significantly.'
        * any(c.loses for c in alternative.comparisons),
    )
