"""Every comparison's groups, pooled so that no figure gives one person away."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np

from stepthree.records.arrays import OTHER, PROTECTED, REFERENCE, Flags
from stepthree.records.wording import quoted
from stepthree.sample.discretion import Discretion, cover_for
from stepthree.sample.groups import BLANK, Grouping, Sides, list_groups


@dataclass(frozen=True)
class Groupings:
    all: tuple[Grouping, ...]
    """The declared comparison, then each further one."""
    withheld: Flags
    """A few people in no group, whose decisions would be the total less the groups'. They are left out."""

    def caveats(self) -> Iterator[str]:
        first = self.all[0]
        for further in self.all[1:]:
            if further.shown:
                yield (
                    f"Fewer than {first.least} people are in no group of {quoted(further.attribute)}. So "
                    "that their decisions cannot be had by subtraction, step one's figures by "
                    f"{quoted(further.attribute)} leave out a few more people, drawn by lot. The command "
                    "stepthree disparity counts everyone."
                )
            if not (further.shown or further).may_cross and first.chances is None:
                yield (
                    f"The groups of {quoted(first.attribute)} are not crossed with those of "
                    f"{quoted(further.attribute)}, since that would give away figures on fewer than "
                    f"{first.least} people. The command stepthree disparity prints them."
                )


def group_rows(
    comparisons: Sequence[Sides], measured: Flags, discretion: Discretion, estimated: Grouping | None
) -> Groupings:
    """`measured` are the rows that figures will be given on. An `estimated` grouping comes first."""
    groupings = [] if estimated is None else [estimated]
    withheld = nobody = np.zeros_like(measured)
    for place, sides in enumerate(comparisons):
        name = sides.column.name
        later = [other.rows for other in comparisons[place + 1 :] if other.column.name == name]
        elsewhere = np.any([nobody, *later], axis=0)
        # One column's values, pooled in two ways, could be subtracted from each other.
        others = discretion.least == 1 or all(earlier.attribute != name for earlier in groupings)
        grouping = list_groups(sides, measured, discretion, elsewhere, others=others)
        if not groupings:
            if discretion.is_few(unplaced := (grouping.codes == BLANK) & measured & ~elsewhere):
                withheld, measured = unplaced, measured & ~unplaced
        else:
            grouping = _with_few_pooled(grouping, measured, discretion)
            crosses = name == groupings[0].attribute or _may_cross(
                groupings[0], grouping, measured, discretion
            )
            grouping = replace(grouping, may_cross=crosses)
        groupings.append(grouping)
    further = [_with_cover(grouping, groupings, measured, discretion) for grouping in groupings[1:]]
    return Groupings((groupings[0], *further), withheld)


def _with_cover(
    grouping: Grouping, every: Sequence[Grouping], measured: Flags, discretion: Discretion
) -> Grouping:
    """For a few people with no undeclared group to join.

    Their cover is from their own side of the first comparison, since the intersections are subtracted too.
    """
    first, alike = every[0], [each for each in every if each.attribute == grouping.attribute]
    unplaced = measured & np.all([each.codes == BLANK for each in alike], axis=0)
    if grouping.attribute == first.attribute or not discretion.is_few(unplaced):
        return grouping
    codes, side_of = grouping.codes.copy(), np.where(first.codes == BLANK, OTHER, first.group)
    for side in (PROTECTED, REFERENCE, OTHER):
        rows, gone = measured & (side_of == side), unplaced & (side_of == side)
        held, sizes = np.unique(alike[0].codes[rows & ~gone], return_counts=True)
        for code in held[np.argsort(-sizes, kind="stable")]:
            among = rows & (alike[0].codes == code)
            gone |= cover_for(gone, among, discretion.person, discretion.least, discretion.count)
        codes[gone] = BLANK
    shown = replace(grouping, codes=codes)
    return replace(grouping, shown=replace(shown, may_cross=_may_cross(first, shown, measured, discretion)))


def _with_few_pooled(grouping: Grouping, measured: Flags, discretion: Discretion) -> Grouping:
    """A few people in no group could be had by subtraction, so the smallest undeclared group joins them."""
    unplaced = (grouping.codes == BLANK) & measured
    held = np.unique(grouping.codes[measured & (grouping.codes > PROTECTED)])
    if not discretion.is_few(unplaced) or not len(held):
        return grouping
    joined = (grouping.codes == BLANK) | (grouping.codes == held[-1])
    return replace(grouping, codes=np.where(joined, np.int8(len(grouping.labels) - 1), grouping.codes))


def _may_cross(first: Grouping, second: Grouping, measured: Flags, discretion: Discretion) -> bool:
    """Whether enough people are in each intersection, and in what the intersections leave of each group."""
    if first.chances is not None:
        return False
    for one, other in ((first, second), (second, first)):
        outside = (other.group != PROTECTED) & (other.group != REFERENCE) & measured
        # If so few are outside in all, the declared figures have them already.
        parts = [
            other.codes == PROTECTED,
            other.codes == REFERENCE,
            *[outside] * (not discretion.is_few(outside)),
        ]
        for code in (PROTECTED, REFERENCE):
            if any(discretion.is_few((one.codes == code) & part & measured) for part in parts):
                return False
    return True
