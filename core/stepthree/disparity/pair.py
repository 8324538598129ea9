"""The rows of two groups, and the errors of what is measured on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy.special import stdtrit

from stepthree.disparity.strata import Ratio, Strata, cells_of
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.sample.discretion import count_people

_WIDEST = 50
"""On the log scale. An interval that reaches further says nothing."""
_SMALL_STRATUM = 40


@dataclass(frozen=True)
class Pair:
    """One entry per row. A row that is not of the protected group is of the reference group.

    Where groups are estimated, a row has an entry in each, with its `share` in it.
    """

    protected: Flags
    selected: Flags
    person: Ints
    cluster: Ints | None = None
    """From 0."""
    count: Ints | None = None
    weight: Floats | None = None
    """At a mean of 1 in the protected group, so that a shortfall is in its rows."""
    share: Floats | None = None

    def among(self, rows: Flags) -> Self:
        entries = (getattr(self, field.name) for field in fields(self))
        return type(self)(*(None if each is None else each[rows] for each in entries))  # type: ignore[arg-type]

    @cached_property
    def cells(self) -> Ints:
        return cells_of(self.protected, self.selected)

    @property
    def is_weighted(self) -> bool:
        """Whether the four counts are sums of weights, for which no formula for counts holds."""
        return self.weight is not None or self.share is not None

    @cached_property
    def heads(self) -> Floats:
        """The people of the sample that each entry stands for."""
        return np.ones(len(self.person)) * _or_one(self.count) * _or_one(self.share)

    @cached_property
    def mass(self) -> Floats:
        """How much each entry counts."""
        return self.heads * _or_one(self.weight)

    def people_in(self, rows: Flags) -> int:
        return count_people(self.person[rows], None if self.count is None else self.count[rows])

    def people_by(self, code: Ints, rows: Flags, codes: int) -> Ints:
        if self.count is not None:
            return np.bincount(code[rows], self.count[rows], codes).astype(np.int64)
        pairs = np.unique(self.person[rows].astype(np.int64) * codes + code[rows])
        return np.bincount(pairs % codes, minlength=codes)

    @cached_property
    def people(self) -> tuple[int, int]:
        """In the protected group, and in the reference group."""
        return self.people_in(self.protected), self.people_in(~self.protected)

    def effective(self, rows: Flags) -> float:
        """As many people of equal weight would tell as much as these."""
        mass = self.mass[rows]
        return float(mass.sum() ** 2 / (mass @ (mass / self.heads[rows]))) if len(mass) else 0.0

    @property
    def least_effective(self) -> float:
        """The smaller group's people, or its effective number if that is less."""
        return min(*self.people, *map(self.effective, (self.protected, ~self.protected)))

    @cached_property
    def repeats(self) -> bool:
        rows = self.person if self.share is None else 2 * self.person + self.protected
        return count_people(rows) < len(rows)

    @property
    def allows_for(self) -> Literal["people", "clusters"] | None:
        return "clusters" if self.cluster is not None else "people" if self.repeats else None

    def tally(self, stratum: Ints, strata: int = 0) -> Strata:
        return Strata.count(stratum, self.cells, strata or int(stratum.max(initial=0)) + 1, self.mass)

    def informative(self, stratum: Ints) -> tuple[Self, Ints]:
        """The rows of the strata that say something, and those strata numbered from 0."""
        says = self.tally(stratum).informative
        return self.among(says[stratum]), (np.cumsum(says) - 1)[stratum[says[stratum]]]

    def interval(self, ratio: Ratio | None, stratum: Ints) -> tuple[float, float] | None:
        """The widest of the 95% intervals for independent rows, for people and for clusters."""
        if ratio is None or not ratio.value or ratio.variance <= 0:
            return None
        errors = self.errors(math.sqrt(ratio.variance), ratio.influence[self.cells, stratum], stratum)
        reach = max(error * float(stdtrit(freedom, 0.975)) for error, freedom in errors)
        return (ratio.value / math.exp(reach), ratio.value * math.exp(reach)) if reach < _WIDEST else None

    def excess(self, stratum: Ints) -> tuple[float, list[tuple[float, float]]]:
        """`Strata.excess`, and its `errors`. Every stratum must be informative."""
        strata = self.tally(stratum)
        share, rate = (strata.protected / strata.rows)[stratum], (strata.selected / strata.rows)[stratum]
        excess, spread = strata.excess(), (self.protected - share) ** 2
        influence = (self.protected - share) * (self.selected - rate) - excess * spread / (spread @ self.mass)
        plain = 0.0 if self.is_weighted else strata.excess_error()
        return excess, list(self.errors(plain, influence, stratum))

    def z(self, stratum: Ints) -> float | None:
        """Mantel and Haenszel's. With weights, the gap over its linearized error."""
        if not len(stratum):
            return None
        excess, ((error, _), *_) = self.excess(stratum)
        return excess / error if error > 1e-9 * abs(excess) else None

    def errors(self, plain: float, influence: Floats, stratum: Ints) -> Iterator[tuple[float, float]]:
        """Each standard error that applies, with its degrees of freedom. `plain` is the one for counts."""
        yield self._linearized(influence, stratum) if self.is_weighted else plain, math.inf
        if self.repeats and not self.is_weighted:
            own, other = (math.sqrt(people / max(1, people - 1)) for people in self.people)
            yield _sandwich(self.person, influence * np.where(self.protected, own, other)), math.inf
        if self.cluster is not None:
            yield self._clustered(self.cluster, influence * self.mass, stratum)

    def _linearized(self, influence: Floats, stratum: Ints) -> float:
        """For people drawn with replacement. Small strata hide part of each one's error, so they go whole."""
        people = self.people_in(np.ones_like(self.protected))
        error = _sandwich(self.person, influence * self.mass / np.sqrt(_or_one(self.count)))
        error *= math.sqrt(people / max(1, people - 1))
        if np.median(np.bincount(stratum, self.heads)[stratum]) < _SMALL_STRATUM:
            return max(error, _sandwich(stratum, influence * self.mass))
        return error

    def _clustered(self, cluster: Ints, influence: Floats, stratum: Ints) -> tuple[float, float]:
        """A cluster with a large share of a group pulls the group's rate toward its own, and so hides part
        of its error. The group that is spread over fewer clusters sets the degrees of freedom."""
        strata = self.tally(stratum)
        weight = np.where(self.protected, strata.reference[stratum], strata.protected[stratum])
        weight *= self.mass / strata.rows[stratum]
        corrected, freedom = influence.copy(), math.inf
        for side in (self.protected, ~self.protected):
            shares = np.bincount(cluster[side], weight[side]) / weight[side].sum()
            freedom = min(freedom, 1 / float(np.square(shares).sum()) - 1)
            if freedom < 1 - 1e-9:
                return math.inf, 1
            corrected[side] /= np.sqrt(1 - shares[cluster[side]])
        return _sandwich(cluster, corrected), freedom


def _or_one(factor: Floats | Ints | None) -> Floats | Ints | float:
    return 1.0 if factor is None else factor


def _sandwich(unit: Ints, influence: Floats) -> float:
    return math.sqrt(np.square(np.bincount(unit, influence)).sum())
