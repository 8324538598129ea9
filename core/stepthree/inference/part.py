"""One part of the split, with all that is known of each row."""

from dataclasses import dataclass, fields
from functools import cached_property

import numpy as np

from stepthree.inference.estimate import Sampling
from stepthree.records.arrays import Flags, Floats, Ints


@dataclass(frozen=True)
class Part:
    features: Floats
    outcome: Ints
    group: Ints
    person: Ints
    row: Ints
    """The row's place among its table's data rows, counted from 1."""
    others: Ints
    """[rows, comparisons]: the row's place in every comparison but the primary one."""
    score: Floats | None = None
    """The contested score, with higher as favorable."""
    probability: Floats | None = None
    """The contested score as a probability, where it may be one."""
    selected: Floats | None = None
    """The contested decision, as 1 or 0."""

    def __len__(self) -> int:
        return len(self.outcome)

    def __getitem__(self, rows: Ints | Flags | slice) -> "Part":
        return Part(**{name: values[rows] for name, values in self.columns().items()})

    def __add__(self, other: "Part") -> "Part":
        theirs = other.columns()
        return Part(**{name: np.concatenate([own, theirs[name]]) for name, own in self.columns().items()})

    def columns(self) -> dict[str, np.ndarray]:
        return {f.name: values for f in fields(self) if (values := getattr(self, f.name)) is not None}

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(self.outcome, self.person)
