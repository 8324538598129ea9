"""The one choice among all families of candidates."""

from collections import Counter
from collections.abc import Iterator, Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from stepthree.alternatives.choice import Search
from stepthree.alternatives.drivers import find_drivers
from stepthree.records.alternatives import Family, SearchSummary
from stepthree.records.arrays import Floats
from stepthree.records.models import Candidate, Dense, Layer, Shortlist
from stepthree.training.networks import TrainedCell

_DRIVERS_LISTED = 8


@dataclass(frozen=True)
class Choice:
    name: str
    candidate: Candidate
    cutoff: float
    """Of the rows that the search saw, it selects as many as the contested model, or else half."""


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

    def choose(self, search: Search) -> tuple[Choice | None, SearchSummary]:
        """No choice if every candidate is constant or worsens another declared group."""
        tried: Counter[Family] = Counter()
        merits = {}
        for name, family, logits in self._validation_logits(search):
            tried[family] += 1
            merits[name] = search.merit(logits)
        summary = SearchSummary(
            candidates=dict(tried),
            proxy_auc=next((s.proxy_auc for s in self.shortlists.values() if s.proxy_auc is not None), None),
            drivers_of="recorded outcomes" if search.training.selected is None else "contested decisions",
            drivers=find_drivers(search)[:_DRIVERS_LISTED],
        )
        best = max(merits, key=merits.__getitem__)
        if merits[best] == -np.inf:
            return None, summary
        candidate = self[best]
        return Choice(best, candidate, _cutoff(search, candidate)), summary

    def _validation_logits(self, search: Search) -> Iterator[tuple[str, Family, Floats]]:
        rows, most = search.validation, max(cell.rows for cell in self.cells.values())
        for key, cell in self.cells.items():
            if cell.rows == most:
                logits = cell.networks.logits(rows.features).astype(float)
                for member, head in np.ndindex(logits.shape[:2]):
                    yield f"{key}/{member}/{head}", "network", logits[member, head]
        for key, shortlist in self.shortlists.items():
            for place, candidate in enumerate(shortlist.candidates):
                yield f"{key}/{place}", candidate.family, candidate.logits(rows.features, rows.score)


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


def _cutoff(search: Search, candidate: Candidate) -> float:
    """Halfway between two distinct scores, so that no rounding can change a decision on these rows."""
    seen = search.seen
    values, counts = np.unique(candidate.logits(seen.features, seen.score), return_counts=True)
    wanted = len(seen) / 2 if seen.selected is None else seen.selected.sum()
    place = int(np.abs(len(seen) - np.cumsum(counts)[:-1] - wanted).argmin())
    return float(expit(values[place : place + 2].mean()))
