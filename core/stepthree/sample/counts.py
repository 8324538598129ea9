"""Rows that each stand for several people."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from stepthree.records.arrays import Flags, Ints
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import counted, quoted
from stepthree.sample.answers import Answer
from stepthree.sample.cells import read_numbers, refuse_cells
from stepthree.sample.sources import Sources
from stepthree.sample.totals import find_totals

MOST_PEOPLE = 10**9
_OBTAIN = "Obtain the exact count, or leave the row out with a row filter (--keep)."


@dataclass(frozen=True)
class Counts:
    """One entry for each set of people who are alike. A row that counts both decisions gives two."""

    row: Ints
    """Among the sources' rows."""
    people: NDArray[np.int64]
    selected: Answer | None
    statement: list[str]


def read_counts(sources: Sources, roles: Roles, name: str, kept: Flags) -> Counts:
    """Only the `kept` rows need sound counts. Rows of totals, and those that count nobody, get no entry."""
    column, numbers = read_numbers(sources, name)
    totals, origin = find_totals(sources, roles, numbers, kept), sources.origin
    kept = kept & ~totals
    people = _whole_numbers(sources, name, kept) * ~totals
    everyone = int(people[kept].sum())
    if not 0 < everyone <= MOST_PEOPLE:
        raise InputError(
            f"{quoted(column.name)} counts {everyone:,} people in the rows kept, and the limits are 1 and "
            f"{MOST_PEOPLE:,}. Check that it is the column of counts."
        )
    statement = [
        f"Each row stands for as many people as {quoted(column.name)} says: {everyone:,} in "
        f"{counted(int(kept.sum()))}."
    ]
    if totals.any():
        statement.append(
            f"Left out as totals of other rows, which would count people twice: {counted(int(totals.sum()))}."
        )
    if roles.selected_count is None:
        return Counts(origin[people > 0], people[people > 0], None, statement)
    part, chosen = sources.column(roles.selected_count), _whole_numbers(sources, roles.selected_count, kept)
    fault = f", which is more than that row's {quoted(column.name)}"
    remedy = "The count (--count) must be everyone, whether selected or not. Check both columns."
    refuse_cells(sources, part, kept & (chosen > people), fault, remedy)
    chosen = np.minimum(chosen, people)
    sentence = f"{quoted(part.name)} counts those of them who were selected: {int(chosen[kept].sum()):,}."
    both = np.column_stack([chosen, people - chosen]).ravel()
    decisions = np.tile(np.array([1, 0], np.int8), len(people))[both > 0]
    return Counts(origin.repeat(2)[both > 0], both[both > 0], Answer(decisions, sentence), statement)


def _whole_numbers(sources: Sources, name: str, kept: Flags) -> NDArray[np.int64]:
    """0 for a fault in a row that is not kept."""
    column, numbers = read_numbers(sources, name)
    blank = column.cells.is_null().to_numpy()
    faults = (
        (np.isnan(numbers) & ~blank, ", which is no exact count", _OBTAIN),
        (blank, "", f"A blank may be a count that was withheld, so it is not read as 0. {_OBTAIN}"),
        (numbers < 0, ", and no count is negative", _OBTAIN),
        (
            numbers % 1 > 0,
            ", which is no whole number of people",
            "If the column holds sampling weights, name it as that (--weight).",
        ),
        (numbers > MOST_PEOPLE, f", which is over the limit of {MOST_PEOPLE:,}", "Check the column."),
    )
    for wrong, fault, remedy in faults:
        refuse_cells(sources, column, wrong & kept, fault, remedy)
    return np.where(np.any([wrong for wrong, _, _ in faults], axis=0), 0, numbers).astype(np.int64)
