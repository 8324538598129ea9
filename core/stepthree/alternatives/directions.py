"""The direction in which each input predicts the outcome, taken by itself."""

from dataclasses import dataclass

import numpy as np

from stepthree.alternatives.choice import Search
from stepthree.inference.estimate import Z, effective_number
from stepthree.records.arrays import Flags, Ints


@dataclass(frozen=True)
class Directions:
    signs: Ints
    """For each input: 1 if more of it goes with the favorable outcome, −1 if less does, and 0 if unclear."""
    is_spike: Flags
    """Whether it marks one value of a number that has a direction, and so could break that order."""


def find_directions(search: Search) -> Directions:
    """Where the rejected have no outcomes, the contested decisions stand in for them."""
    seen = search.seen
    target = seen.selected if seen.selected is not None and (seen.outcome < 0).any() else seen.outcome
    shares = (seen.mass / seen.mass.sum()).astype(np.float32)
    features, target = seen.features - shares @ seen.features, target - shares @ target
    spread = np.sqrt(shares @ np.square(features) * (shares @ np.square(target))) + 1e-12
    correlations = (shares * target).astype(np.float32) @ features / spread
    people = effective_number(np.bincount(seen.person, seen.mass).astype(float))
    clear = np.sign(correlations) * (np.abs(correlations) * np.sqrt(people) > Z)
    signs, is_spike = np.zeros(len(clear), dtype=np.int8), np.zeros(len(clear), dtype=bool)
    of_number: dict[str, int] = {}
    for place, entry in enumerate(search.encoder.inputs):
        if entry.kind == "curve":
            signs[place] = of_number.setdefault(entry.feature, int(clear[place]))
        elif entry.kind == "number":
            is_spike[place] = bool(of_number.get(entry.feature))
        elif entry.kind != "blank" and entry.feature not in of_number:
            signs[place] = clear[place]
    return Directions(signs, is_spike)
