"""The groups that a comparison sets against each other."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.table import Column
from stepthree.records.arrays import OTHER, PROTECTED, REFERENCE, Flags
from stepthree.records.errors import InputError
from stepthree.records.roles import Comparison
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample.matching import describe_values, match, value_counts

MAX_OTHER_GROUPS = 20
BLANK = -1


@dataclass(frozen=True)
class Grouping:
    """One attribute's groups. `codes` index `labels`: the reference, the protected group, then any others."""

    attribute: str
    labels: tuple[str, ...]
    codes: NDArray[np.int8]
    """BLANK where the attribute is not known."""

    @property
    def group(self) -> NDArray[np.int8]:
        """PROTECTED, REFERENCE or OTHER for each row."""
        return np.where(self.codes > PROTECTED, np.int8(OTHER), self.codes)

    def among(self, rows: Flags) -> "Grouping":
        return Grouping(self.attribute, self.labels, self.codes[rows])


def find_groups(column: Column, comparison: Comparison, kept: Flags) -> tuple[Grouping, str]:
    """The grouping of all rows, and its read-back with the counts among the rows kept."""
    name = quoted(column.name)
    if not comparison.protected or not comparison.reference:
        raise InputError(
            f"The comparison on {name} needs both a protected and a reference value. "
            f"Its values are {describe_values(column)}."
        )
    _refuse_probabilities(column)
    protected = match(column, comparison.protected, "protected value")
    reference = match(column, comparison.reference, "reference value")
    if (both := protected.rows & reference.rows).any():
        raise InputError(
            f"The protected and reference groups of {name} overlap in {counted(int(both.sum()))}: "
            f"{describe_values(column, both)}. Change one so that no row is in both."
        )
    for side, found in (("protected", protected), ("reference", reference)):
        if not (found.rows & kept).any():
            raise InputError(
                f"The {side} group ({name} is {found.phrase}) is empty after the row filters. "
                "Loosen the filters, or choose another group."
            )
    codes = np.select([protected.rows, reference.rows], [PROTECTED, REFERENCE], BLANK).astype(np.int8)
    _refuse_ranges(column, (codes == BLANK) & (protected.unknown | reference.unknown) & kept)
    others = (codes == BLANK) & ~(protected.unknown & reference.unknown)
    labels = [reference.label, protected.label]
    if others.any():
        is_cut = protected.is_cut or reference.is_cut
        values = (
            [] if is_cut else [value for value, _ in value_counts(column, others & kept)[:MAX_OTHER_GROUPS]]
        )
        places = {value: place for place, value in enumerate(values, start=len(labels))}
        labels += [*values, "all other values"]
        shown = column.shown(column.cells.filter(others))
        codes[others] = shown.replace_strict(places, default=len(labels) - 1, return_dtype=pl.Int8).to_numpy()
    sentence = (
        f"The protected group is the {counted(int((protected.rows & kept).sum()))} where {name} is "
        f"{protected.phrase}, and the reference group is the {counted(int((reference.rows & kept).sum()))} "
        f"where it is {reference.phrase}."
    )
    if (others & kept).any():
        sentence += f" In neither group: {describe_values(column, others & kept)}."
    if blank := int(((codes == BLANK) & kept).sum()):
        words = describe_values(column, (codes == BLANK) & kept)
        sentence += f" It is not known in {counted(blank)}"
        sentence += f", including those with {words}." if words else "."
    return Grouping(column.name, tuple(labels), codes), sentence


def _refuse_ranges(column: Column, unplaced: Flags) -> None:
    """A cut at 40 would otherwise leave everyone recorded as 65+ out of the older group."""
    ranges = [value for value, _ in value_counts(column, unplaced) if any(map(str.isdigit, value))]
    if ranges:
        raise InputError(
            f"A cut cannot place {listed(map(quoted, ranges), 'or', most=8)} in the column "
            f"{quoted(column.name)}, since it compares plain numbers only. Name each such value as "
            "protected or reference too, or filter those rows out."
        )


def _refuse_probabilities(column: Column) -> None:
    if column.profile.distinct <= 2 or column.profile.kind != "number":
        return
    numbers = column.numbers().drop_nulls() / (100 if column.is_percent else 1)
    if numbers.is_between(0, 1).all() and numbers.is_between(0, 1, closed="none").any():
        raise InputError(
            f"The group column {quoted(column.name)} holds probabilities, and group membership given as "
            "probabilities is not supported yet: cutting them would misstate the disparity. "
            "Use a column that records each person's group."
        )
