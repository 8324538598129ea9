"""Step one: every group and intersection against the reference, on all rows."""

from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np

from stepthree.disparity import statistics
from stepthree.disparity.equal_scores import compare_equal_scores
from stepthree.disparity.pair import Pair
from stepthree.disparity.pools import exposed_rows, list_pools, within_pools
from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Floats, Ints
from stepthree.records.disparity import Disparity, EqualScores, GroupRate, StepOne, WithinPools
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.sample.discretion import count_people
from stepthree.sample.groups import Grouping
from stepthree.sample.matching import written
from stepthree.sample.rows import Sample

_Group = tuple[str, Flags]


@dataclass(frozen=True)
class _Family:
    """The groups of one attribute, or of two that are crossed."""

    attribute: str
    reference: _Group
    groups: list[_Group]
    """The declared protected group comes first, unless attributes are crossed."""
    contenders: list[_Group]
    """Those that may count as the group with the highest rate."""
    kind: Literal["primary", "further", "crossed"]


@dataclass(frozen=True)
class _Selections:
    sample: Sample
    selected: Ints
    score: Floats | None = None

    @cached_property
    def median(self) -> float:
        return np.nan if self.score is None else float(np.nanmedian(self.score))

    def scores(self, rows: Flags) -> Floats:
        rows = rows & (self.selected >= 0)
        return np.empty(0) if self.score is None else self.score[rows & ~np.isnan(self.score)]

    def rate(self, label: str, rows: Flags) -> GroupRate:
        decided, scores = self.selected[rows & (self.selected >= 0)], self.scores(rows)
        return GroupRate(
            label=label,
            rows=len(decided),
            selected=int(decided.sum()),
            rate=int(decided.sum()) / len(decided) if len(decided) else None,
            share_above_median=float((scores > self.median).mean()) if len(scores) else None,
        )

    def pair(self, group: _Group, against: _Group) -> tuple[Pair, Flags]:
        """Rows with a blank cluster count as one more cluster."""
        rows, clusters = (group[1] | against[1]) & (self.selected >= 0), self.sample.clusters
        cluster = None if clusters is None else clusters.codes[rows] + 1
        return Pair(group[1][rows], self.selected[rows] == 1, self.sample.person[rows], cluster), rows

    def highest(self, groups: list[_Group]) -> GroupRate | None:
        person, decided = self.sample.person, self.selected >= 0
        rates = [self.rate(*g) for g in groups if count_people(person[g[1] & decided]) >= LEAST_GROUP]
        return max(rates, key=lambda group: group.rate or 0, default=None)

    def compare(self, attribute: str, group: _Group, against: _Group, pair: Pair) -> Disparity:
        protected, reference = self.rate(*group), self.rate(*against)
        together = np.zeros(len(pair.person), np.int64)
        ratio = pair.count(together).impact_ratio() if min(pair.people) else None
        return Disparity(
            attribute=attribute,
            protected=protected,
            reference=reference,
            impact_ratio=statistics.impact_ratio(protected, reference),
            impact_ratio_interval=pair.interval(ratio, together),
            z=statistics.pooled_z(protected, reference),
            fisher_p=statistics.fisher_p(protected, reference),
            shortfall=statistics.shortfall(protected, reference),
            standardized_mean_difference=statistics.standardized_mean_difference(
                self.scores(group[1]), self.scores(against[1])
            ),
            too_few=min(pair.people) < LEAST_GROUP,
            among=self.sample.summary.among,
            allows_for=pair.allows_for,
            clusters=None if pair.cluster is None else len(np.unique(pair.cluster)),
        )

    def compare_all(self, family: _Family) -> Iterator[Disparity]:
        highest = self.highest([family.reference, *family.contenders])
        for place, group in enumerate(family.groups):
            pair, rows = self.pair(group, family.reference)
            found = self.compare(family.attribute, group, family.reference, pair)
            is_declared, labels = place == 0 and family.kind != "crossed", (group[0], family.reference[0])
            further = {
                "highest": highest,
                "ratio_to_highest": highest and statistics.impact_ratio(found.protected, highest),
                "within_pools": self._within_pools(pair, rows, family.kind if is_declared else None),
                "equal_scores": self._equal_scores(pair, rows, labels) if is_declared else None,
            }
            yield found.model_copy(update=further)

    def _within_pools(self, pair: Pair, rows: Flags, declared_as: str | None) -> WithinPools | None:
        if (pools := self.sample.pools) is None:
            return None
        pool, least = pools.codes[rows], self.sample.groupings[0].least
        withheld = exposed_rows(pair, pool, least)
        within = within_pools(pair.among(~withheld), pool[~withheld], pools.columns)
        within = within.model_copy(update={"withheld_rows": int(withheld.sum())})
        if declared_as is None:
            return None if within.too_few and least > 1 else within
        # A table by pool could be subtracted from another comparison's, or from figures that omit a few.
        if withheld.any() or (declared_as != "primary" and least > 1):
            return within
        return within.model_copy(update={"by_pool": list_pools(pair, pool, pools.labels, least)})

    def _equal_scores(self, pair: Pair, rows: Flags, labels: tuple[str, str]) -> EqualScores | None:
        roles, pools = self.sample.roles, self.sample.pools
        if self.score is None or (name := roles.score) is None or roles.decision is None:
            return None

        def as_given(score: float) -> tuple[float, str]:
            number = float(-score if roles.lower_is_favorable else score) + 0
            return number, written(self.sample.sources.contested(name)[0], number)

        pool = None if pools is None else pools.codes[rows]
        return compare_equal_scores(pair, self.score[rows], pool, labels, as_given)


def measure_disparity(sample: Sample) -> StepOne:
    families = list(_families(tuple(grouping.shown or grouping for grouping in sample.groupings)))
    outcomes = None
    if sample.outcome is not None:
        recorded, groups = _Selections(sample, sample.outcome), (families[0].groups[0], families[0].reference)
        outcomes = recorded.compare(families[0].attribute, *groups, recorded.pair(*groups)[0])
    if sample.selected is None:
        return StepOne(disparity=None, comparisons=(), outcome_disparity=outcomes)
    decisions = _Selections(sample, sample.selected, sample.score)
    # A further comparison on the same column may repeat one that is already listed.
    distinct: dict[tuple[str, GroupRate, GroupRate], Disparity] = {}
    for family in families:
        for found in decisions.compare_all(family):
            distinct.setdefault((found.attribute, found.protected, found.reference), found)
    disparity, *comparisons = distinct.values()
    return StepOne(disparity=disparity, comparisons=tuple(comparisons), outcome_disparity=outcomes)


def list_comparisons(groupings: tuple[Grouping, ...]) -> Iterator[tuple[str, _Group, _Group]]:
    """The attribute, a group and its reference, for every group and intersection, the declared first."""
    for family in _families(groupings):
        for group in family.groups:
            yield family.attribute, group, family.reference


def _families(groupings: tuple[Grouping, ...]) -> Iterator[_Family]:
    declared = groupings[0]
    contenders: dict[str, list[_Group]] = {}
    for grouping in groupings:
        groups = {code: (label, grouping.codes == code) for code, label in enumerate(grouping.labels)}
        reference = groups.pop(REFERENCE)
        named = contenders.setdefault(grouping.attribute, [])
        named += [reference, *(group for code, group in groups.items() if grouping.names_a_group(code))]
        held = [group for code, group in groups.items() if code == PROTECTED or group[1].any()]
        yield _Family(
            grouping.attribute, reference, held, list(named), "primary" if grouping is declared else "further"
        )
    for further in groupings[1:]:
        if further.attribute != declared.attribute and further.may_cross:
            sides = ((PROTECTED, PROTECTED), (PROTECTED, REFERENCE), (REFERENCE, PROTECTED))
            crossed = [_intersection(declared, first, further, second) for first, second in sides]
            reference = _intersection(declared, REFERENCE, further, REFERENCE)
            yield _Family(
                f"{declared.attribute} × {further.attribute}", reference, crossed, crossed, "crossed"
            )


def _intersection(first: Grouping, first_code: int, second: Grouping, second_code: int) -> _Group:
    label = f"{first.labels[first_code]} × {second.labels[second_code]}"
    return label, (first.codes == first_code) & (second.codes == second_code)
