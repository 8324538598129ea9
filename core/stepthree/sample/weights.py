"""Sampling weights: how many people of the population each row of a sample stands for."""

from dataclasses import dataclass

import numpy as np

from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.errors import InputError
from stepthree.records.wording import quoted
from stepthree.sample.cells import read_numbers, refuse_cells
from stepthree.sample.sources import Sources


@dataclass(frozen=True)
class Weights:
    values: Floats
    """At a mean of 1 in the rows kept."""
    unweighted: tuple[str, Flags]
    """The ledger's words for a weight of 0, and those rows."""
    sentence: str


def read_weights(sources: Sources, name: str, kept: Flags, count: Ints | None) -> Weights:
    column, numbers = read_numbers(sources, name)
    remedy = "Every row needs a weight of 0 or more. Obtain it, or filter the row out (--keep)."
    refuse_cells(sources, column, kept & ~(numbers >= 0), ", which is no sampling weight", remedy)
    weights, name = np.where(kept, numbers, 0), quoted(column.name)
    if not weights.any():
        raise InputError(f"The weight {name} is 0 in every row kept. Choose another column, or none.")
    people = (weights > 0) * (1 if count is None else count)
    weights = weights / weights.max()
    weights /= np.average(weights, weights=people)
    sentence = (
        f"The rows are a sample, and each counts as much as its {name} says. With those weights, "
        f"{people.sum():,} {'rows' if count is None else 'people'} tell as much as "
        f"{people.sum() / np.average(weights**2, weights=people):,.0f} of equal weight would: the effective "
        "number."
    )
    return Weights(weights, (f"The weight ({name}) is 0", kept & (weights == 0)), sentence)


def mass_of(count: Ints | None, weight: Floats | None) -> Floats | None:
    """How much each row counts; None if all count alike."""
    if count is None:
        return weight
    return count * (1.0 if weight is None else weight)


def median_of(values: Floats, mass: Floats | None) -> float:
    """Of those that are not NaN. With counts, it is that of the people."""
    if mass is None:
        return float(np.nanmedian(values))
    order = np.argsort(values)[: np.count_nonzero(~np.isnan(values))]
    below = np.cumsum(mass[order])
    halves = below[-1] / 2 * np.array([1 - 1e-12, 1 + 1e-12])
    return float(values[order[np.searchsorted(below, halves)]].mean())
