"""Step one: every group and intersection against the reference, on all rows."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Literal, NamedTuple

import numpy as np

from stepthree.disparity import statistics
from stepthree.disparity.equal_scores import compare_equal_scores
from stepthree.disparity.estimated import both_estimates
from stepthree.disparity.pair import Pair
from stepthree.disparity.pools import exposed_rows, list_pools, within_pools
from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Floats, Ints
from stepthree.records.disparity import Disparity, EqualScores, GroupRate, StepOne, WithinPools
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.sample.groups import Grouping
from stepthree.sample.matching import written
from stepthree.sample.rows import Sample
from stepthree.sample.weights import mass_of, median_of


class _Group(NamedTuple):
    label: str
    members: Flags | Floats
    """Whether each row is in it, or its probability of being so."""
    code: int = PROTECTED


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
        mass = mass_of(self.sample.count, self.sample.weight)
        return np.nan if self.score is None else median_of(self.score, mass)

    def pair(self, *groups: _Group) -> tuple[Pair, Ints]:
        """The first group against any second, and each entry's row. A blank cluster is one more cluster."""
        sample, sides = self.sample, [np.flatnonzero((g.members > 0) & (self.selected >= 0)) for g in groups]
        rows, share = np.concatenate(sides), None
        if groups[0].members.dtype != bool:
            share = np.concatenate(
                [g.members[side] for g, side in zip(groups, sides, strict=True)], dtype=float
            )
        pair = Pair(
            protected=np.arange(len(rows)) < len(sides[0]),
            selected=self.selected[rows] == 1,
            person=sample.person[rows],
            cluster=None if sample.clusters is None else sample.clusters.codes[rows] + 1,
            count=None if sample.count is None else sample.count[rows],
            share=share,
        )
        if sample.weight is None:
            return pair, rows
        scale = (
            np.average(sample.weight[sides[0]], weights=pair.heads[pair.protected]) if len(sides[0]) else 1
        )
        return replace(pair, weight=sample.weight[rows] / scale), rows

    def rate(self, label: str, group: Pair, rows: Ints) -> GroupRate:
        def mean(values: Flags, among: Flags | bool = True) -> float | None:
            mass = group.mass * among
            return float(mass[values].sum() / mass.sum()) if mass.any() else None

        score, rate = None if self.score is None else self.score[rows], mean(group.selected)
        return GroupRate(
            label=label,
            rows=round(group.heads.sum()),
            selected=round(group.heads.sum() * (rate or 0)),
            rate=rate,
            unweighted_selected=None if group.weight is None else round(group.heads[group.selected].sum()),
            share_above_median=None if score is None else mean(score > self.median, ~np.isnan(score)),
            effective_rows=None if group.weight is None else group.effective(np.ones(len(rows), bool)),
        )

    def highest(self, groups: list[_Group]) -> GroupRate | None:
        rates = []
        for group in groups:
            own, rows = self.pair(group)
            if min(own.people[0], own.effective(own.protected)) >= LEAST_GROUP:
                rates.append(self.rate(group.label, own, rows))
        return max(rates, key=lambda group: group.rate or 0, default=None)

    def compare(self, family: _Family, group: _Group, pair: Pair, rows: Ints) -> Disparity:
        protected, reference = (
            self.rate(own.label, pair.among(side), rows[side])
            for own, side in ((group, pair.protected), (family.reference, ~pair.protected))
        )
        sample, together = self.sample, np.zeros(len(rows), np.int64)
        ratio = pair.tally(together).impact_ratio() if min(pair.people) else None
        if pair.is_weighted:
            compared, stratum = pair.informative(together)
            z, fisher_p = compared.z(stratum), None
        else:
            z, fisher_p = statistics.pooled_z(protected, reference), statistics.fisher_p(protected, reference)
        found = Disparity(
            attribute=family.attribute,
            protected=protected,
            reference=reference,
            impact_ratio=statistics.impact_ratio(protected, reference),
            impact_ratio_interval=pair.interval(ratio, together),
            z=z,
            fisher_p=fisher_p,
            shortfall=statistics.shortfall(protected, reference),
            standardized_mean_difference=None
            if self.score is None
            else statistics.standardized_mean_difference(pair, self.score[rows]),
            too_few=pair.least_effective < LEAST_GROUP,
            among=sample.summary.among,
            allows_for=pair.allows_for,
            clusters=None if pair.cluster is None else len(np.unique(pair.cluster)),
            count=sample.roles.count and sample.sources.table.resolve(sample.roles.count),
            weight=sample.roles.weight and sample.sources.table.resolve(sample.roles.weight),
        )
        if pair.share is None or sample.chances is None or not min(pair.people):
            return found
        estimated = both_estimates(sample, sample.chances, group.code, self.selected, found)
        return found.model_copy(update={"estimated": estimated})

    def compare_all(self, family: _Family) -> Iterator[Disparity]:
        highest = self.highest([family.reference, *family.contenders])
        for place, group in enumerate(family.groups):
            pair, rows = self.pair(group, family.reference)
            found = self.compare(family, group, pair, rows)
            is_declared = place == 0 and family.kind != "crossed"
            labels = (group.label, family.reference.label)
            further = {
                "highest": highest,
                "ratio_to_highest": highest and statistics.impact_ratio(found.protected, highest),
                "within_pools": self._within_pools(pair, rows, family.kind if is_declared else None),
                "equal_scores": self._equal_scores(pair, rows, labels) if is_declared else None,
            }
            yield found.model_copy(update=further)

    def _within_pools(self, pair: Pair, rows: Ints, declared_as: str | None) -> WithinPools | None:
        if (pools := self.sample.pools) is None:
            return None
        pool, least = pools.codes[rows], self.sample.groupings[0].least
        withheld = exposed_rows(pair, pool, least)
        within = within_pools(pair.among(~withheld), pool[~withheld], pools.columns)
        within = within.model_copy(update={"withheld_rows": round(pair.heads[withheld].sum())})
        if declared_as is None:
            return None if within.too_few and least > 1 else within
        # A table by pool could be subtracted from another comparison's, or from figures that omit a few.
        if withheld.any() or (declared_as != "primary" and least > 1) or pair.share is not None:
            return within
        return within.model_copy(update={"by_pool": list_pools(pair, pool, pools.labels, least)})

    def _equal_scores(self, pair: Pair, rows: Ints, labels: tuple[str, str]) -> EqualScores | None:
        roles, pools = self.sample.roles, self.sample.pools
        if (
            self.score is None
            or (name := roles.score) is None
            or roles.decided_by is None
            or pair.share is not None
        ):
            return None

        def as_given(score: float) -> tuple[float, str]:
            number = float(-score if roles.lower_is_favorable else score) + 0
            return number, written(self.sample.sources.contested(name)[0], number)

        pool = None if pools is None else pools.codes[rows]
        return compare_equal_scores(pair, self.score[rows], pool, labels, as_given)


def measure_disparity(sample: Sample) -> StepOne:
    sample = sample.counted or sample
    families = list(_families(tuple(grouping.shown or grouping for grouping in sample.groupings)))
    outcomes = None
    if sample.outcome is not None:
        recorded, first = _Selections(sample, sample.outcome), families[0]
        outcomes = recorded.compare(first, first.groups[0], *recorded.pair(first.groups[0], first.reference))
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
        groups = {
            code: _Group(label, grouping.members(code), code) for code, label in enumerate(grouping.labels)
        }
        reference = groups.pop(REFERENCE)
        named = contenders.setdefault(grouping.attribute, [])
        named += [reference, *(group for code, group in groups.items() if grouping.names_a_group(code))]
        held = [group for code, group in groups.items() if code == PROTECTED or group.members.any()]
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
    return _Group(label, (first.codes == first_code) & (second.codes == second_code))
