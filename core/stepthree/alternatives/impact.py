"""What the contested model and a candidate do to each group of people in the test rows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.inference import scoring
from stepthree.inference.forms.form import Output
from stepthree.inference.part import Part
from stepthree.records.alternatives import ComparisonImpact, GroupFigures, GroupImpact
from stepthree.records.arrays import Floats
from stepthree.records.review import Labels
from stepthree.records.thresholds import LEAST_GROUP


def describe_groups(
    confirming: ConfirmingTest, output: Output, comparisons: Sequence[Labels]
) -> list[GroupImpact]:
    rows = confirming.rows
    groups: dict[tuple[str, str], Floats] = {("", "Everyone"): np.ones(len(rows))}
    for labels, contrast in zip(comparisons, [rows.contrast, *rows.other_contrasts], strict=True):
        groups.setdefault((labels.attribute, labels.protected), contrast.members.protected)
        groups.setdefault((labels.attribute, labels.reference), contrast.members.reference)
    return [_group(*names, members, confirming, output) for names, members in groups.items()]


def describe_comparisons(
    confirming: ConfirmingTest, output: Output, others: Sequence[Labels]
) -> list[ComparisonImpact]:
    rows, before, after = confirming.rows, confirming.form.output.selection, output.selection

    def loses(members: Floats) -> bool:
        if before is None or after is None or members.sum() < LEAST_GROUP:
            return False
        return confirming.is_clear(before.mean(members) - after.mean(members))

    return [
        ComparisonImpact(
            **dict(labels),
            protected_rows=round(contrast.members.protected.sum()),
            reference_rows=round(contrast.members.reference.sum()),
            ratio_before=before and contrast.ratio(before.share),
            ratio_after=after and contrast.ratio(after.share),
            worsened=confirming.worsens(after, contrast),
            loses=loses(contrast.members.protected),
        )
        for labels, contrast in zip(others, rows.other_contrasts, strict=True)
    ]


def _group(
    attribute: str, label: str, members: Floats, confirming: ConfirmingTest, output: Output
) -> GroupImpact:
    rows, contested = confirming.rows, confirming.form.output
    mass, is_seen = _mass(rows, members), confirming.criteria.performance != "unfavorable_rate"
    moved = dict.fromkeys(("gained", "lost", "gained_favorable", "lost_favorable"))
    if contested.selection is not None and output.selection is not None:
        change = (output.selection.share - contested.selection.share) * mass
        for name, shares in (("gained", change.clip(min=0)), ("lost", (-change).clip(min=0))):
            favorable = float(shares @ (rows.outcome == 1)) if is_seen or name == "lost" else None
            moved |= {name: float(shares.sum()), f"{name}_favorable": favorable}
    return GroupImpact(
        attribute=attribute,
        label=label,
        rows=round(members.sum()),
        favorable_rate=rows.rate(rows.outcome, members) if is_seen else None,
        before=contested.selection and _figures(contested, rows, members, is_seen),
        after=_figures(output, rows, members, is_seen),
        **moved,
    )


def _mass(rows: Part, members: Floats) -> Floats:
    """Sampling weights are scaled to the group's own rows, so that each count is a weighted rate of those."""
    return members * rows.mass * (float(members.sum()) / (float(members @ rows.mass) or 1))


def _figures(output: Output, rows: Part, members: Floats, is_seen: bool) -> GroupFigures:
    outcome, mass, held = rows.outcome, _mass(rows, members), members > 0
    figures: dict[str, float | None] = dict.fromkeys(GroupFigures.model_fields)
    if output.selection is not None:
        share = output.selection.share
        figures |= {"selected": float(share @ mass), "rate": rows.rate(share, members)}
        if is_seen:
            figures["accuracy"] = rows.rate(np.where(outcome, share, 1 - share), members)
            figures["false_rejection_rate"] = rows.rate(1 - share, members * (outcome == 1))
            figures["false_selection_rate"] = rows.rate(share, members * (outcome == 0))
    if is_seen and output.logits is not None:
        figures["loss"] = rows.rate(scoring.row_losses(output.logits, outcome), members)
        figures["mean_score"] = rows.rate(expit(output.logits), members)
    if is_seen and output.ranks is not None and 0 < outcome[held].sum() < held.sum():
        figures["auc"] = scoring.auc(output.ranks[held], outcome[held], mass[held]).value
    return GroupFigures(**figures)
