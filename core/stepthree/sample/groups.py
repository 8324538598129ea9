"""The groups that a comparison sets against each other."""

import re
from dataclasses import dataclass, replace

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.table import Column
from stepthree.records.arrays import OTHER, PROTECTED, REFERENCE, Flags, Floats, Ints
from stepthree.records.errors import InputError
from stepthree.records.roles import Comparison, Roles
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample.codes import ask_about_codes
from stepthree.sample.discretion import Discretion
from stepthree.sample.matching import Match, describe_values, match, value_counts

MAX_OTHER_GROUPS = 20
BLANK = -1
_REST = "all other values"
_NO_ANSWER = re.compile(
    r"unknown|missing|declin|refus|prefer not|not (avail|appl|provid|report|spec|stat|disclos|answer|known)"
    r"|un(specified|disclosed|reported)|(do|did) not|no (answer|response)|free form|^(other|joint|unk)$"
)


@dataclass(frozen=True)
class Grouping:
    """One attribute's groups. `codes` index `labels`: the reference, the protected group, then any others."""

    attribute: str
    labels: tuple[str, ...]
    codes: NDArray[np.int8]
    """BLANK where the attribute is not known, or its value is too rare to show."""
    least: int = 1
    """The fewest people of whom a figure may be given, outside the declared groups."""
    blank_means: str = "blank"
    may_cross: bool = True
    """Whether its intersections with the declared comparison give nobody away."""
    shown: "Grouping | None" = None
    """What step one shows in its place, where a few people in no group need others to hide among."""
    chances: Floats | None = None
    """Where groups are estimated: [rows, each label's and then the rest]. `codes` are drawn from them."""

    @property
    def group(self) -> NDArray[np.int8]:
        """PROTECTED, REFERENCE or OTHER for each row."""
        return np.where(self.codes > PROTECTED, np.int8(OTHER), self.codes)

    def among(self, rows: Flags | Ints) -> "Grouping":
        chances, shown = None if self.chances is None else self.chances[rows], self.shown
        return replace(self, codes=self.codes[rows], shown=shown and shown.among(rows), chances=chances)

    def members(self, code: int) -> Flags | Floats:
        """Whether each row is in the group, or its probability of being so."""
        members: Flags | Floats = self.codes == code if self.chances is None else self.chances[:, code]
        return members

    @property
    def unknown(self) -> Flags:
        unknown: Flags = self.codes == BLANK if self.chances is None else self.chances.sum(axis=1) == 0
        return unknown

    def names_a_group(self, code: int) -> bool:
        """Those who did not say, and a remainder of many values, are no race, sex or other group."""
        label = self.labels[code]
        return code <= PROTECTED or not (label == _REST or _NO_ANSWER.search(label[:200].lower()))


@dataclass(frozen=True)
class Sides:
    """The two groups that the user declared."""

    column: Column
    protected: Match
    reference: Match

    @property
    def rows(self) -> Flags:
        return self.protected.rows | self.reference.rows


def find_sides(column: Column, comparison: Comparison, roles: Roles, kept: Flags) -> Sides:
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
    sides = Sides(column, protected, reference)
    by_cut = sides.rows & ~protected.literal & ~reference.literal
    ask_about_codes(column, by_cut & kept, roles, "falls into one of the two groups")
    _refuse_ranges(column, ~sides.rows & (protected.unknown | reference.unknown) & kept)
    return sides


def list_groups(
    sides: Sides, measured: Flags, discretion: Discretion, elsewhere: Flags, *, others: bool
) -> Grouping:
    """The declared groups and, with `others`, each value that enough of the `measured` people hold.

    The figures of the rows that are `elsewhere` are shown by another comparison, so they hide nobody.
    """
    column, protected, reference = sides.column, sides.protected, sides.reference
    codes = np.select([protected.rows, reference.rows], [PROTECTED, REFERENCE], BLANK).astype(np.int8)
    rest = ~sides.rows & ~(protected.unknown & reference.unknown)
    labels, blank_means = [reference.label, protected.label], "blank"
    if others and rest.any():
        is_cut = protected.is_cut or reference.is_cut
        common = [] if is_cut else discretion.common_values(column, rest & measured)[:MAX_OTHER_GROUPS]
        places = {value: place for place, (value, _) in enumerate(common, start=len(labels))}
        labels += [*places, _REST]
        shown = column.shown(column.cells.filter(rest))
        codes[rest] = shown.replace_strict(places, default=len(labels) - 1, return_dtype=pl.Int8).to_numpy()
        pooled = codes == len(labels) - 1
        if discretion.is_few(pooled & measured) or discretion.is_few(pooled & measured & ~elsewhere):
            codes[pooled], blank_means = BLANK, "blank, or too rare to show"
    return Grouping(column.name, tuple(labels), codes, discretion.least, blank_means)


def describe_groups(sides: Sides, kept: Flags, discretion: Discretion) -> str:
    column, protected, reference = sides.column, sides.protected, sides.reference
    unknown = ~sides.rows & protected.unknown & reference.unknown & kept
    sentence = (
        f"The protected group is the {discretion.counted(protected.rows & kept)} where "
        f"{quoted(column.name)} is {protected.phrase}, and the reference group is the "
        f"{discretion.counted(reference.rows & kept)} where it is {reference.phrase}."
    )
    if (others := ~sides.rows & ~unknown & kept).any():
        sentence += f" In neither group: {discretion.describe(column, others)}."
    if unknown.any():
        words = discretion.describe(column, unknown)
        sentence += f" It is not known in {discretion.counted(unknown)}"
        sentence += f", including those with {words}." if words else "."
    return sentence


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
            f"The group column {quoted(column.name)} holds probabilities, and cutting them would misstate "
            "the disparity. Name each group's column of probabilities in place of the group "
            "(--protected-probability and --reference-probability)."
        )
