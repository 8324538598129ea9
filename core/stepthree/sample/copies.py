"""Near-copies: rows so close to each other, and so alike in group and outcome, that they are one person.

Which rows are linked depends on their other cells alone. Group and outcome only decide whether any are, and
up to what distance: linking look-alikes by their outcomes would bias the test.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.sparse import coo_array
from scipy.sparse.csgraph import connected_components
from scipy.spatial import KDTree

from stepthree.reading.table import Column
from stepthree.records.arrays import Floats, Ints
from stepthree.sample.keys import content_keys

_MOST_COLUMNS = 40
_DIMENSIONS = 10
_QUERIES = 1_500
_SLAB = 40_000
_NEAR, _FAR = 24, 40
"""A row's nearest neighbors may be its copies. The further ones show how alike mere look-alikes are."""
_SURE, _SUSPECT = 5.0, 3.5
_MOST_TRIED = 12
_LEAST_EXCESS = 0.1
_UNLINKED_EXCESS = 0.055


@dataclass(frozen=True)
class Copies:
    person: Ints | None = None
    """In the order searched, and equal for linked rows; None where there are no copies beyond chance."""
    unlinked: bool = False
    """Whether nearest neighbors share their outcomes beyond chance even so."""


def find_copies(columns: Sequence[Column], order: Ints, group: Ints, outcome: Ints) -> Copies:
    """Among the rows in `order`, which is a random one that does not depend on the file's."""
    numbers = max(
        (c for c in columns if c.cells.dtype == pl.Float64), key=lambda c: c.profile.distinct, default=None
    )
    if len(order) > 2 * _SLAB and numbers is not None:
        # Copies are close in any one column, so a slab of it shows whether a large table has any.
        ranked = np.argsort(numbers.cells.to_numpy()[order], kind="stable")
        slab = np.sort(ranked[(len(order) - _SLAB) // 2 :][:_SLAB])
        if (found := _search(columns, order[slab], group, outcome)).person is None:
            return found
    return _search(columns, order, group, outcome)


def _search(columns: Sequence[Column], order: Ints, group: Ints, outcome: Ints) -> Copies:
    axes = [axis for column in columns[:_MOST_COLUMNS] if (axis := _axis(column, order)).std() > 0]
    if not axes or len(order) < 5 * _FAR:
        return Copies()
    group, outcome = group[order].astype(np.int64) + 1, outcome[order]
    labels = (np.where(outcome < 0, -1, 2 * group + outcome), group)
    best = _Neighborhoods(axes, labels)
    if lasting := [axis for axis in axes if _repeats_with(axis[outcome >= 0], outcome[outcome >= 0])]:
        best = max(best, _Neighborhoods(lasting, labels), key=lambda found: found.strength)
    if best.has_copies or best.nearest_excess(outcome, None)[1] > _SUSPECT:
        best = _without_changing_columns(best, labels)
    linked = best.link()
    excess, z = best.nearest_excess(outcome, linked)
    # Among coarse columns, people who merely look alike are as close as copies.
    is_fine = sum(map(_is_fine, best.axes)) >= 2
    unlinked = is_fine and excess >= _UNLINKED_EXCESS and z >= _SURE - 0.5
    return Copies(linked, unlinked)


def _axis(column: Column, order: Ints) -> Floats:
    """Each row's quantile in the column; for words, in the order of their hashes."""
    cells = column.cells.gather(order)
    if cells.dtype == pl.Float64:
        values = cells.fill_null(strategy="min").fill_null(0).to_numpy()
    else:
        values = (content_keys([Column(column.profile, cells)], len(order)) >> np.uint64(40)).astype(float)
    knots, counts = np.unique(values[:2_000], return_counts=True)
    quantiles: Floats = np.interp(values, knots, (np.cumsum(counts) - counts / 2) / counts.sum())
    return quantiles


def _is_fine(axis: Floats) -> bool:
    return len(np.unique(axis[:1000])) > 25


def _repeats_with(axis: Floats, outcome: Ints) -> bool:
    """Whether rows that are next to each other in one column agree in outcome, more than close ones do."""
    if len(outcome) <= _FAR:
        return False
    ranked = outcome[np.argsort(axis, kind="stable")]
    excess = (ranked[:-_FAR] == ranked[1 : 1 - _FAR]) * 1.0 - (ranked[:-_FAR] == ranked[_FAR:])
    return bool(excess.mean() > max(0.03, _SURE * excess.std() / np.sqrt(len(excess))))


class _Neighborhoods:
    """The neighbors of some rows, by these columns, and the distance within which they are copies."""

    def __init__(self, axes: list[Floats], labels: tuple[Ints, ...]) -> None:
        self.axes = axes
        self._points = np.column_stack(axes)
        if len(axes) > _DIMENSIONS:
            basis = np.linalg.qr(np.random.default_rng(0).standard_normal((len(axes), _DIMENSIONS)))[0]
            self._points = self._points @ basis
        self._tree = KDTree(self._points, balanced_tree=False, compact_nodes=False)
        self._asked = np.arange(min(_QUERIES, len(self._points)))
        distances, others = self._query(self._points[self._asked], _FAR + 1)
        # Among equal rows, a row need not be its own first neighbor.
        kept = np.argsort(others == self._asked[:, None], axis=1, kind="stable")[:, :_FAR]
        self._distances, self._others = (
            distances[self._asked[:, None], kept],
            others[self._asked[:, None], kept],
        )
        # How many neighbors chance would put within each distance, going by how the further ones thin out.
        relative = np.maximum(self._distances, 1e-12) / np.maximum(self._distances[:, -1:], 1e-12)
        thinning = -np.log(relative[:, _NEAR - 1]).mean() / np.log(_FAR / _NEAR)
        self._dimensions = float(np.clip(1 / max(thinning, 1e-9), 1, _DIMENSIONS))
        tried = map(self._reach, labels if len(axes) >= 3 else labels[:1])
        self.strength, self._radius = max(tried, key=lambda pair: (pair[1] is not None, pair[0]))
        self.has_copies = self._radius is not None

    def _query(self, points: Floats, count: int, radius: float = np.inf) -> tuple[Floats, Ints]:
        distances, others = self._tree.query(points, count, distance_upper_bound=radius)
        return np.asarray(distances), np.asarray(others)

    def _agreement(self, labels: Ints) -> tuple[Floats, Floats]:
        """For each pair: its agreement less that of the further neighbors, and the most that this could be.

        Both are 0 where a label is negative, and so unknown.
        """
        own, theirs = labels[self._asked, None], labels[self._others]
        known = (own >= 0) & (theirs >= 0)
        further = known[:, _NEAR:].sum(axis=1, keepdims=True)
        chance = (known & (own == theirs))[:, _NEAR:].sum(axis=1, keepdims=True) / further.clip(min=1)
        known &= further > 0
        return known * ((own == theirs) - chance), known * (1 - chance)

    def _reach(self, labels: Ints) -> tuple[float, float | None]:
        """How much agreement the closest pairs hold beyond chance, and their distance if they are copies."""
        excess, room = (values[:, :_NEAR] for values in self._agreement(labels))
        distances = self._distances[:, :_NEAR]
        # Pairs are taken in for as long as about half of them are copies.
        order = np.argsort(distances, axis=None, kind="stable")
        gains, ordered = np.cumsum((excess - 0.4 * room).ravel()[order]), distances.ravel()[order]
        gains[:-1][np.diff(ordered) == 0] = -np.inf
        radius = float(ordered[gains.argmax()])
        close = distances <= radius
        totals, rows = (excess * close).sum(axis=1), close.any(axis=1)
        by_chance = (
            _FAR
            * ((radius / np.maximum(self._distances[:, -1], 1e-12)).clip(max=1) ** self._dimensions).sum()
        )
        are_copies = (
            rows.mean() >= 0.02
            and totals.sum()
            >= max(0.5 * room[close].sum(), _LEAST_EXCESS * (close & (labels[self._asked, None] >= 0)).sum())
            and totals.sum() > _SURE * np.sqrt(totals @ totals)
            and close.sum() >= 2 * by_chance
        )
        return float(gains.max()), radius if are_copies else None

    def link(self) -> Ints | None:
        """Chains of chance neighbors can join half of the table, so the distance shrinks until none does."""
        if self._radius is None:
            return None
        rows, radius = len(self._points), self._radius + 1e-12
        distances, others = self._query(self._points, _NEAR // 2, radius)
        for shrinking in 0.85 ** np.arange(10):
            own, place = np.nonzero(distances <= radius * shrinking)
            links = coo_array((np.ones(len(own), dtype=bool), (own, others[own, place])), shape=(rows, rows))
            person: Ints = connected_components(links, directed=False)[1].astype(np.int64)
            if np.bincount(person).max() <= max(4 * _FAR, rows / 200):
                return person
        return None

    def nearest_excess(self, labels: Ints, person: Ints | None) -> tuple[float, float]:
        """How much more often a row agrees with its nearest other person than with further ones; its z."""
        persons = np.arange(len(labels)) if person is None else person
        apart = (persons[self._others] != persons[self._asked, None]) & (labels[self._others] >= 0)
        excess = self._agreement(labels)[0][self._asked, apart.argmax(axis=1)] * apart.any(axis=1)
        excess = np.append(excess[labels[self._asked] >= 0], 0)
        return float(excess.mean()), float(excess.mean() * np.sqrt(len(excess)) / (excess.std() + 1e-9))


def _without_changing_columns(best: _Neighborhoods, labels: tuple[Ints, ...]) -> _Neighborhoods:
    """A column that differs between one person's rows, such as the amount asked for, hides the copies."""
    for axis in list(filter(_is_fine, best.axes))[:_MOST_TRIED]:
        rest = [other for other in best.axes if other is not axis]
        if 2 <= len(rest) < len(best.axes) and (found := _Neighborhoods(rest, labels)).strength > 1.05 * max(
            best.strength, 10
        ):
            best = found
    return best
