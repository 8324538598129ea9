"""Step one: every group and intersection against the reference, on all rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from stepthree.disparity import statistics
from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Floats, Ints
from stepthree.records.disparity import Disparity, GroupRate, StepOne
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.sample.groups import Grouping
from stepthree.sample.rows import Sample

_Group = tuple[str, Flags]


@dataclass(frozen=True)
class _Selections:
    selected: Ints
    score: Floats | None
    person: Ints

    @cached_property
    def median(self) -> float:
        return np.nan if self.score is None else float(np.nanmedian(self.score))

    def scores(self, rows: Flags) -> Floats:
        return np.empty(0) if self.score is None else self.score[rows & ~np.isnan(self.score)]

    def rate(self, label: str, rows: Flags) -> GroupRate:
        count, selected, scores = int(rows.sum()), int(self.selected[rows].sum()), self.scores(rows)
        return GroupRate(
            label=label,
            rows=count,
            selected=selected,
            rate=selected / count if count else None,
            share_above_median=float((scores > self.median).mean()) if len(scores) else None,
        )

    def compare(self, attribute: str, group: _Group, against: _Group) -> Disparity:
        own, other = group[1] & (self.selected >= 0), against[1] & (self.selected >= 0)
        protected, reference = self.rate(group[0], own), self.rate(against[0], other)
        people = [np.count_nonzero(np.bincount(self.person[rows])) for rows in (own, other, own | other)]
        repeated = people[2] < protected.rows + reference.rows
        variance = statistics.clustered_variance(self.selected, own, other, self.person) if repeated else 0.0
        return Disparity(
            attribute=attribute,
            protected=protected,
            reference=reference,
            impact_ratio=statistics.impact_ratio(protected, reference),
            impact_ratio_interval=statistics.log_interval(protected, reference, variance),
            z=statistics.pooled_z(protected, reference),
            fisher_p=statistics.fisher_p(protected, reference),
            shortfall=statistics.shortfall(protected, reference),
            standardized_mean_difference=statistics.standardized_mean_difference(
                self.scores(own), self.scores(other)
            ),
            too_few=bool(min(people) < LEAST_GROUP),
        )


def measure_disparity(sample: Sample) -> StepOne:
    declared = sample.groupings[0]
    pair = declared.attribute, _group(declared, PROTECTED), _group(declared, REFERENCE)
    outcomes = (
        None if sample.outcome is None else _Selections(sample.outcome, None, sample.person).compare(*pair)
    )
    if sample.selected is None:
        return StepOne(disparity=None, comparisons=(), outcome_disparity=outcomes)
    decisions = _Selections(sample.selected, sample.score, sample.person)
    disparity = decisions.compare(*pair)
    # A further comparison on the same column may repeat one that is already listed.
    others = dict.fromkeys(decisions.compare(*other) for other in list_comparisons(sample.groupings))
    comparisons = tuple(other for other in others if other != disparity)
    return StepOne(disparity=disparity, comparisons=comparisons, outcome_disparity=outcomes)


def _group(grouping: Grouping, code: int) -> _Group:
    return grouping.labels[code], grouping.codes == code


def list_comparisons(groupings: tuple[Grouping, ...]) -> Iterator[tuple[str, _Group, _Group]]:
    """The attribute, a group and its reference, for every group and intersection, the declared first."""
    for grouping in groupings:
        for code in range(PROTECTED, len(grouping.labels)):
            if (grouping.codes == code).any():
                yield grouping.attribute, _group(grouping, code), _group(grouping, REFERENCE)
    declared = groupings[0]
    for further in groupings[1:]:
        if further.attribute != declared.attribute:
            reference = _intersection(declared, REFERENCE, further, REFERENCE)
            for first, second in ((PROTECTED, PROTECTED), (PROTECTED, REFERENCE), (REFERENCE, PROTECTED)):
                group = _intersection(declared, first, further, second)
                yield f"{declared.attribute} × {further.attribute}", group, reference


def _intersection(first: Grouping, first_code: int, second: Grouping, second_code: int) -> _Group:
    label = f"{first.labels[first_code]} × {second.labels[second_code]}"
    return label, (first.codes == first_code) & (second.codes == second_code)
