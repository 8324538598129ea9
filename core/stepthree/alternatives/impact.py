"""What the contested model and the chosen alternative do to the people in the test rows."""

from bisect import bisect_left
from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from stepthree.alternatives.conditions import Conditions, ConfirmingTest
from stepthree.alternatives.selection import Choice
from stepthree.inference import measures
from stepthree.inference.contest import Contest
from stepthree.inference.estimate import Z
from stepthree.inference.measures import Selection
from stepthree.inference.part import Part
from stepthree.records.alternatives import (
    Alternative,
    ComparisonImpact,
    Contested,
    FrozenCutoff,
    GroupFigures,
    GroupImpact,
)
from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Floats
from stepthree.records.review import Labels


def describe_contested(contest: Contest) -> Contested:
    rows, loss, gap = contest.rows, contest.loss, contest.score_gap
    figures = _decision_figures(contest.selection, rows)
    if loss is not None and gap is not None:
        allowed = -contest.least_allowed("loss").value
        figures |= {"loss": loss.value, "gap": gap.value}
        figures["shrinking_delta"] = gap.value * contest.shrinking_share(allowed - loss.value)
        if contest.reading is not None or contest.criteria.stated.rows is not None:
            figures |= {
                "loss_interval": rows.sampling.interval(loss),
                "gap_interval": rows.sampling.interval(gap),
            }
    if contest.reading is not None and rows.score is not None:
        auc = measures.auc(rows.score, rows.outcome).value
        figures |= {"form": "score", "rows": len(rows), "calibration": contest.reading.name, "auc": auc}
    elif contest.selection is not None:
        figures |= {"form": "decision", "rows": len(rows)}
    else:
        figures |= {"form": "stated", "rows": contest.criteria.stated.rows}
    return Contested.model_validate(figures)


def describe_alternative(
    choice: Choice, confirming: ConfirmingTest, comparisons: Sequence[Labels]
) -> Alternative:
    """Put the chosen candidate to its confirming test, and measure all else about it."""
    contest, candidate, (primary, *others) = confirming.contest, choice.candidate, comparisons
    rows = contest.rows
    logits = candidate.logits(rows.features, rows.score)
    conditions = confirming.conditions(logits)
    checks = confirming.checks(conditions)
    loss, gap = measures.loss(logits, rows.outcome), measures.score_gap(expit(logits), rows.group)
    before, after = contest.selection, conditions.selection
    frozen = Selection((expit(logits) > choice.cutoff).astype(float))
    protected = rows.group == PROTECTED
    figures = {
        "loss": loss.value,
        "gap": abs(gap.value),
        "auc": measures.auc(logits, rows.outcome).value,
        "loss_interval": rows.sampling.interval(loss),
        "gap_interval": rows.sampling.interval(gap),
        "name": choice.name,
        "family": candidate.family,
        "description": candidate.description,
        "reads_contested_score": candidate.calibration is not None,
        "passed": confirming.passes(conditions, checks),
        "checks": checks,
        "reduction": conditions.reduction,
        "chance_reduction": conditions.chance_reduction,
        "least_margin": _least_margin(confirming, conditions),
        "more_selected_per_thousand": before
        and after
        and 1000 * (after.share - before.share)[protected].mean(),
        "groups": [
            _group_impact(attribute, label, members, contest, logits, after)
            for (attribute, label), members in _groups(rows, primary, others).items()
        ],
        "comparisons": [
            ComparisonImpact(
                attribute=labels.attribute,
                protected=labels.protected,
                reference=labels.reference,
                protected_rows=int((group == PROTECTED).sum()),
                reference_rows=int((group == REFERENCE).sum()),
                ratio_before=before and before.impact_ratio(group),
                ratio_after=after and after.impact_ratio(group),
                worsened=confirming.worsens(after, group),
                declared=labels.declared,
            )
            for labels, group in zip(others, rows.others.T, strict=True)
        ],
        "frozen": FrozenCutoff(
            cutoff=choice.cutoff,
            selected=int(frozen.share.sum()),
            accuracy=frozen.accuracy(rows.outcome).value,
            impact_ratio=frozen.impact_ratio(rows.group),
        ),
    }
    return Alternative.model_validate(figures | _decision_figures(after, rows))


def _decision_figures(selection: Selection | None, rows: Part) -> dict[str, object]:
    if selection is None:
        return {}
    return {
        "accuracy": selection.accuracy(rows.outcome).value,
        "impact_ratio": selection.impact_ratio(rows.group),
        "decision_gap": selection.gap(rows.group).value,
    }


def _least_margin(confirming: ConfirmingTest, conditions: Conditions) -> float | None:
    """To the nearest thousandth above, and None if no margin under 1 would do."""
    sampling = confirming.contest.rows.sampling

    def passes(thousandths: int) -> bool:
        room = confirming.advantage * (thousandths / 1000) - conditions.cost
        return room.value - Z * sampling.error(room, conditions.probabilities) > 1e-12

    if confirming.advantage.value <= 0:
        return 0.0 if passes(0) else None
    least = bisect_left(range(1000), True, key=passes)
    return least / 1000 if least < 1000 else None


def _groups(rows: Part, primary: Labels, others: Sequence[Labels]) -> dict[tuple[str, str], Flags]:
    groups = {("", "Everyone"): np.ones(len(rows), dtype=bool)}
    for labels, group in zip([primary, *others], [rows.group, *rows.others.T], strict=True):
        groups.setdefault((labels.attribute, labels.protected), group == PROTECTED)
        groups.setdefault((labels.attribute, labels.reference), group == REFERENCE)
    return groups


def _group_impact(
    attribute: str, label: str, members: Flags, contest: Contest, logits: Floats, after: Selection | None
) -> GroupImpact:
    outcome = contest.rows.outcome[members]

    def figures(logits: Floats | None, ranks: Floats | None, selection: Selection | None) -> GroupFigures:
        share = None if selection is None else selection.share[members]
        ranked = ranks is not None and 0 < outcome.sum() < len(outcome)
        return GroupFigures(
            selected=None if share is None else float(share.sum()),
            rate=_mean(share),
            loss=None if logits is None else _mean(measures.row_losses(logits[members], outcome)),
            auc=measures.auc(ranks[members], outcome).value if ranks is not None and ranked else None,
            accuracy=None if share is None else _mean(np.where(outcome, share, 1 - share)),
            mean_score=None if logits is None else _mean(expit(logits[members])),
            false_rejection_rate=None if share is None else _mean(1 - share[outcome == 1]),
            false_selection_rate=None if share is None else _mean(share[outcome == 0]),
        )

    before, moved = contest.selection, dict.fromkeys(("gained", "lost", "gained_favorable", "lost_favorable"))
    if before is not None and after is not None:
        change = (after.share - before.share)[members]
        for name, rows in (("gained", change.clip(min=0)), ("lost", (-change).clip(min=0))):
            moved |= {name: float(rows.sum()), f"{name}_favorable": float(rows @ outcome)}
    their_logits = None if contest.reading is None else contest.reading.logits
    return GroupImpact(
        attribute=attribute,
        label=label,
        rows=len(outcome),
        favorable_rate=_mean(outcome.astype(float)),
        before=None if before is None else figures(their_logits, contest.rows.score, before),
        after=figures(logits, logits, after),
        **moved,
    )


def _mean(values: Floats | None) -> float | None:
    return float(values.mean()) if values is not None and len(values) else None
