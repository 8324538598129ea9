"""The rows of two groups, and the errors of what is measured on them."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, Self

import numpy as np
from scipy import stats

from stepthree.disparity.strata import Ratio, Strata, cells_of
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.sample.discretion import count_people


@dataclass(frozen=True)
class Pair:
    """One entry per row. A row that is not of the protected group is of the reference group."""

    protected: Flags
    selected: Flags
    person: Ints
    cluster: Ints | None = None
    """From 0."""

    def among(self, rows: Flags) -> Self:
        cluster = None if self.cluster is None else self.cluster[rows]
        return type(self)(self.protected[rows], self.selected[rows], self.person[rows], cluster)

    @cached_property
    def cells(self) -> Ints:
        return cells_of(self.protected, self.selected)

    @cached_property
    def people(self) -> tuple[int, int]:
        """In the protected group, and in the reference group."""
        return count_people(self.person[self.protected]), count_people(self.person[~self.protected])

    @cached_property
    def repeats(self) -> bool:
        return count_people(self.person) < len(self.person)

    @property
    def allows_for(self) -> Literal["people", "clusters"] | None:
        return "clusters" if self.cluster is not None else "people" if self.repeats else None

    def count(self, stratum: Ints) -> Strata:
        return Strata.count(stratum, self.cells, int(stratum.max(initial=0)) + 1)

    def informative(self, stratum: Ints) -> tuple[Self, Ints]:
        """The rows of the strata that say something, and those strata numbered from 0."""
        says = self.count(stratum).informative
        return self.among(says[stratum]), (np.cumsum(says) - 1)[stratum[says[stratum]]]

    def interval(self, ratio: Ratio | None, stratum: Ints) -> tuple[float, float] | None:
        """The widest of the 95% intervals for independent rows, for people and for clusters."""
        if ratio is None or not ratio.value or ratio.variance <= 0:
            return None
        errors = self.errors(math.sqrt(ratio.variance), ratio.influence[self.cells, stratum], stratum)
        reach = max(error * float(stats.t.ppf(0.975, freedom)) for error, freedom in errors)
        return (ratio.value / math.exp(reach), ratio.value * math.exp(reach)) if reach < _WIDEST else None

    def errors(self, plain: float, influence: Floats, stratum: Ints) -> Iterator[tuple[float, float]]:
        """Each standard error that applies, with its degrees of freedom."""
        yield plain, math.inf
        if self.repeats:
            own, other = (math.sqrt(people / max(1, people - 1)) for people in self.people)
            yield _sandwich(self.person, influence * np.where(self.protected, own, other)), math.inf
        if self.cluster is not None:
            yield self._clustered(self.cluster, influence, stratum)

    def _clustered(self, cluster: Ints, influence: Floats, stratum: Ints) -> tuple[float, float]:
        """A cluster with a large share of a group pulls the group's rate toward its own, and so hides part
        of its error. The group that is spread over fewer clusters sets the degrees of freedom."""
        strata = self.count(stratum)
        weight = np.where(self.protected, strata.reference[stratum], strata.protected[stratum])
        weight /= strata.rows[stratum]
        corrected, freedom = influence.copy(), math.inf
        for side in (self.protected, ~self.protected):
            shares = np.bincount(cluster[side], weight[side]) / weight[side].sum()
            freedom = min(freedom, 1 / float(np.square(shares).sum()) - 1)
            if freedom < 1 - 1e-9:
                return math.inf, 1
            corrected[side] /= np.sqrt(1 - shares[cluster[side]])
        return _sandwich(cluster, corrected), freedom


_WIDEST = 50
"""On the log scale. An interval that reaches further says nothing."""


def _sandwich(unit: Ints, influence: Floats) -> float:
    return math.sqrt(np.square(np.bincount(unit, influence)).sum())
