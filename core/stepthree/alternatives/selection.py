"""The one choice among all families of candidates."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from stepthree.alternatives.choice import Search
from stepthree.alternatives.drivers import find_drivers
from stepthree.inference.volume import each_pool
from stepthree.records.alternatives import Family, SearchSummary
from stepthree.records.arrays import Floats
from stepthree.records.models import Candidate, Dense, Layer, Shortlist
from stepthree.training.networks import TrainedCell

_DRIVERS_LISTED = 8
_LEAST_POOL = 10


@dataclass(frozen=True)
class Choice:
    name: str
    candidate: Candidate
    cutoff: float
    """Of the rows that the search saw, it selects as many as the contested model, or else half."""
    pool_cutoffs: dict[int, float]
    """The same within each pool of enough people."""


@dataclass(frozen=True)
class Candidates:
    """Every candidate, by the key of the unit that trained it. Its name is that key and its place."""

    cells: Mapping[str, TrainedCell]
    shortlists: Mapping[str, Shortlist]

    def __getitem__(self, name: str) -> Candidate:
        key, *place = name.split("/")
        if key in self.cells:
            return _network(self.cells[key], *map(int, place))
        return self.shortlists[key].candidates[int(place[0])]

    def choose(self, search: Search) -> Choice | None:
        """None if every candidate is constant or worsens another declared group."""
        merits = {name: search.merit(logits) for name, logits in self._validation_logits(search)}
        best = max(merits, key=merits.__getitem__, default=None)
        if best is None or merits[best] == -np.inf:
            return None
        candidate, seen = self[best], search.seen
        logits = candidate.logits(seen.features, seen.score)
        selected = np.full(len(seen), 0.5) if seen.selected is None else seen.selected
        pool_cutoffs = {
            pool: _cutoff(logits[rows], selected[rows])
            for pool, rows in (() if seen.pool is None else each_pool(seen.pool))
            if len(np.unique(seen.person[rows])) >= _LEAST_POOL and np.ptp(logits[rows]) > 0
        }
        return Choice(best, candidate, _cutoff(logits, selected), pool_cutoffs)

    def summary(self, search: Search) -> SearchSummary:
        tried: Counter[Family] = Counter(
            {"network": sum(c.validation_loss.size for c in self._largest.values())}
        )
        tried.update(
            candidate.family for listed in self.shortlists.values() for candidate in listed.candidates
        )
        # A correction's estimate of the group reads the contested score too, so that of the trees goes first.
        proxies = (self.shortlists.get(f"search-{family}") for family in ("trees", "correction"))
        return SearchSummary(
            candidates=dict(+tried),
            proxy_auc=next((listed.proxy_auc for listed in proxies if listed), None),
            drivers_of="recorded outcomes" if search.training.selected is None else "contested decisions",
            drivers=find_drivers(search)[:_DRIVERS_LISTED],
        )

    @property
    def _largest(self) -> dict[str, TrainedCell]:
        most = max((cell.rows for cell in self.cells.values()), default=0)
        return {key: cell for key, cell in self.cells.items() if cell.rows == most}

    def _validation_logits(self, search: Search) -> Iterator[tuple[str, Floats]]:
        rows = search.validation
        for key, cell in self._largest.items():
            logits = cell.networks.logits(rows.features).astype(float)
            for member, head in np.ndindex(logits.shape[:2]):
                yield f"{key}/{member}/{head}", logits[member, head]
        for key, shortlist in self.shortlists.items():
            for place, candidate in enumerate(shortlist.candidates):
                yield f"{key}/{place}", candidate.logits(rows.features, rows.score)


def _network(cell: TrainedCell, member: int, head: int) -> Candidate:
    n, out = cell.networks, slice(head, head + 1)
    pairs = (
        (n.w1[member], n.b1[member]),
        (n.w2[member], n.b2[member]),
        (n.w3[member, out], n.b3[member, out]),
    )
    layers = tuple(Layer(weights=weights.tolist(), biases=biases[:, 0].tolist()) for weights, biases in pairs)
    description = (
        f"A neural network with two hidden layers of {n.w2.shape[1]} units, trained with a penalty of "
        f"{abs(cell.penalties[head]):.2g} on the score gap."
    )
    return Candidate(family="network", description=description, model=Dense(layers=layers))


def _cutoff(logits: Floats, selected: Floats) -> float:
    """Halfway between two distinct scores, so that no rounding can change a decision on these rows."""
    values, counts = np.unique(logits, return_counts=True)
    place = int(np.abs(len(logits) - np.cumsum(counts)[:-1] - selected.sum()).argmin())
    return float(expit(values[place : place + 2].mean()))
