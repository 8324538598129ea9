"""What the contested model and a candidate do to each group of people in the test rows."""

from collections.abc import Sequence

import numpy as np
from scipy.special import expit

from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.inference import scoring
from stepthree.inference.estimate import mean_of
from stepthree.inference.forms.form import Output
from stepthree.inference.part import Part
from stepthree.records.alternatives import ComparisonImpact, GroupFigures, GroupImpact
from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Floats
from stepthree.records.review import Labels
from stepthree.records.thresholds import LEAST_GROUP


def describe_groups(
    confirming: ConfirmingTest, output: Output, comparisons: Sequence[Labels]
) -> list[GroupImpact]:
    rows = confirming.rows
    groups = {("", "Everyone"): np.ones(len(rows), dtype=bool)}
    for labels, group in zip(comparisons, [rows.group, *rows.others.T], strict=True):
        groups.setdefault((labels.attribute, labels.protected), group == PROTECTED)
        groups.setdefault((labels.attribute, labels.reference), group == REFERENCE)
    return [_group(*names, members, confirming, output) for names, members in groups.items()]


def describe_comparisons(
    confirming: ConfirmingTest, output: Output, others: Sequence[Labels]
) -> list[ComparisonImpact]:
    rows, before, after = confirming.rows, confirming.form.output.selection, output.selection

    def loses(members: Flags) -> bool:
        if before is None or after is None or members.sum() < LEAST_GROUP:
            return False
        return confirming.is_clear(mean_of(before.share * members) - after.mean(members.astype(float)))

    return [
        ComparisonImpact(
            **dict(labels),
            protected_rows=int((group == PROTECTED).sum()),
            reference_rows=int((group == REFERENCE).sum()),
            ratio_before=before and contrast.ratio(before.share),
            ratio_after=after and contrast.ratio(after.share),
            worsened=confirming.worsens(after, contrast),
            loses=loses(group == PROTECTED),
        )
        for labels, group, contrast in zip(others, rows.others.T, rows.other_contrasts, strict=True)
    ]


def _group(
    attribute: str, label: str, members: Flags, confirming: ConfirmingTest, output: Output
) -> GroupImpact:
    rows, contested = confirming.rows, confirming.form.output
    outcome, is_seen = rows.outcome[members], confirming.criteria.performance != "unfavorable_rate"
    moved = dict.fromkeys(("gained", "lost", "gained_favorable", "lost_favorable"))
    if contested.selection is not None and output.selection is not None:
        change = (output.selection.share - contested.selection.share)[members]
        for name, shares in (("gained", change.clip(min=0)), ("lost", (-change).clip(min=0))):
            favorable = float(shares @ (outcome == 1)) if is_seen or name == "lost" else None
            moved |= {name: float(shares.sum()), f"{name}_favorable": favorable}
    return GroupImpact(
        attribute=attribute,
        label=label,
        rows=len(outcome),
        favorable_rate=_mean(outcome.astype(float)) if is_seen else None,
        before=contested.selection and _figures(contested, rows, members, is_seen),
        after=_figures(output, rows, members, is_seen),
        **moved,
    )


def _figures(output: Output, rows: Part, members: Flags, is_seen: bool) -> GroupFigures:
    outcome = rows.outcome[members]
    figures: dict[str, float | None] = dict.fromkeys(GroupFigures.model_fields)
    if output.selection is not None:
        share = output.selection.share[members]
        figures |= {"selected": float(share.sum()), "rate": _mean(share)}
        if is_seen:
            figures["accuracy"] = _mean(np.where(outcome, share, 1 - share))
            figures["false_rejection_rate"] = _mean(1 - share[outcome == 1])
            figures["false_selection_rate"] = _mean(share[outcome == 0])
    if is_seen and output.logits is not None:
        logits = output.logits[members]
        figures |= {"loss": _mean(scoring.row_losses(logits, outcome)), "mean_score": _mean(expit(logits))}
    if is_seen and output.ranks is not None and 0 < outcome.sum() < len(outcome):
        figures["auc"] = scoring.auc(output.ranks[members], outcome).value
    return GroupFigures(**figures)


def _mean(values: Floats) -> float | None:
    return float(values.mean()) if len(values) else None
