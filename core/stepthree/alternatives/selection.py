"""All the ladders of one analysis, and what the search has to say of itself."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import get_args

import numpy as np
from scipy.special import expit

from stepthree.alternatives.choice import Search
from stepthree.alternatives.drivers import find_drivers
from stepthree.alternatives.rating import STRENGTHS, Rated, rate
from stepthree.inference.volume import each_pool
from stepthree.records.alternatives import Family, SearchSummary, Try
from stepthree.records.arrays import Floats
from stepthree.records.ladders import Ladder, Shortlist
from stepthree.records.models import Candidate, Dense, Layer
from stepthree.training.networks import TrainedCell

_DRIVERS_LISTED = 8
_LEAST_POOL = 10
_HEADROOM = 0.05
"""The share of the gap from which a further gain is worth a mention."""


@dataclass(frozen=True)
class Cutoffs:
    overall: float
    """Of the rows that the search saw, it selects as many as the contested model, or else half."""
    by_pool: dict[int, float]
    """The same within each pool of enough people."""


@dataclass(frozen=True)
class Candidates:
    """What the units left, by their keys."""

    cells: Mapping[str, TrainedCell]
    shortlists: Mapping[str, Shortlist]


@dataclass(frozen=True)
class Field:
    """The ladders that go to the test. Of the sweep's networks and the search's, the better goes."""

    search: Search
    candidates: Candidates
    networks_compete: bool

    @cached_property
    def ladders(self) -> dict[str, Ladder]:
        """By name, from the easiest to adopt."""
        found = [ladder for listed in self.candidates.shortlists.values() for ladder in listed.ladders]
        named = {ladder.restriction or ladder.steps[0].family: ladder for ladder in found}
        if (swept := self._swept) is not None:
            rival = named.get("network")
            if rival is None or swept.worth > (not rival.is_second_best, rival.merit):
                named["network"] = swept.ladder
        return {name: named[name] for name in (*get_args(Family), "aligned", "plain") if name in named}

    def summary(self) -> SearchSummary:
        search, tries = self.search, tuple(self._tries())
        first = next(iter(self.candidates.shortlists.values()))
        tried: Counter[Family] = Counter()
        for each in tries:
            tried[each.family] += each.rungs
        if search.seen.offered is not None:
            tried["offered"] = search.seen.offered.shape[1]
        more = None
        if len(reaches := sorted(each.reach for each in tries)) > 1:
            # Either the teachers show room that no model took, or the best try stands alone.
            room = max((first.teachers_reach or 0) - reaches[-1], reaches[-1] - reaches[-2])
            more = "may_add" if room > _HEADROOM and reaches[-1] < 1 - _HEADROOM else "unlikely_to_add"
        return SearchSummary(
            candidates=dict(tried),
            proxy_auc=first.proxy_auc,
            drivers_of="recorded outcomes" if search.training.selected is None else "contested decisions",
            drivers=find_drivers(search)[:_DRIVERS_LISTED],
            tries=tries,
            teachers_reach=first.teachers_reach,
            more_search=more,
        )

    def _tries(self) -> Iterator[Try]:
        swept = self._swept
        won = swept is not None and self.ladders["network"] is swept.ladder
        for listed in self.candidates.shortlists.values():
            for each in listed.tries:
                yield each.model_copy(update={"kept": False}) if won and each.family == "network" else each
        if swept is not None:
            yield swept.record.model_copy(update={"kept": won})

    @cached_property
    def _swept(self) -> Rated | None:
        """From the best network trained on the most rows: its unpenalized output, and its most promising."""
        cells = self.candidates.cells.values()
        if not (self.networks_compete and cells) or self.search.seen.offered is not None:
            return None
        most = max(cell.rows for cell in cells)
        penalties = np.array(next(iter(cells)).penalties)
        free = int(np.abs(penalties).argmin())
        cell, member = min(
            (
                (cell, member)
                for cell in cells
                if cell.rows == most
                for member in range(len(cell.validation_loss))
            ),
            key=lambda pair: pair[0].validation_loss[pair[1], free],
        )
        logits = cell.networks.logits(self.search.judged.features)[member].astype(float)
        heads = [head for head in range(len(penalties)) if head != free]
        best = max(heads, key=lambda head: self.search.prospect(logits[head]).worth)
        steps = _network(cell, member, free), _network(cell, member, best)
        return rate(self.search, Ladder(steps=steps, strengths=STRENGTHS))


def _network(cell: TrainedCell, member: int, head: int) -> Candidate:
    n, out = cell.networks, slice(head, head + 1)
    pairs = (
        (n.w1[member], n.b1[member]),
        (n.w2[member], n.b2[member]),
        (n.w3[member, out], n.b3[member, out]),
    )
    layers = tuple(Layer(weights=weights.tolist(), biases=biases[:, 0].tolist()) for weights, biases in pairs)
    description = (
        f"A neural network with two hidden layers of {n.w2.shape[1]} units, trained with a penalty on the "
        "score gap."
    )
    return Candidate(family="network", description=description, model=Dense(layers=layers))


def freeze_cutoffs(search: Search, logits: Floats) -> Cutoffs:
    """`logits` are a model's on the rows that the search saw."""
    seen = search.seen
    selected = np.full(len(seen), 0.5) if seen.selected is None else seen.selected
    by_pool = {
        pool: _cutoff(logits[rows], selected[rows], seen.mass[rows])
        for pool, rows in (() if seen.pool is None else each_pool(seen.pool))
        if len(np.unique(seen.person[rows])) >= _LEAST_POOL and np.ptp(logits[rows]) > 0
    }
    return Cutoffs(_cutoff(logits, selected, seen.mass), by_pool)


def _cutoff(logits: Floats, selected: Floats, mass: Floats) -> float:
    """Between two distinct scores, and off their middle, where a score on a card's round scale could fall."""
    values, places = np.unique(logits, return_inverse=True)
    if len(values) < 2:
        return float(expit(values[0]))
    above = mass.sum() - np.cumsum(np.bincount(places, mass))[:-1]
    place = int(np.abs(above - selected @ mass).argmin())
    return float(expit(values[place : place + 2] @ [0.51, 0.49]))
