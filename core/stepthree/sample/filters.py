"""The row filters."""

from dataclasses import dataclass

from stepthree.reading.spelling import BLANKS
from stepthree.reading.table import Column
from stepthree.records.arrays import Flags
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import counted, quoted
from stepthree.sample.codes import ask_about_codes
from stepthree.sample.discretion import Discretion
from stepthree.sample.matching import find_rows, match
from stepthree.sample.sources import Sources

EXCLUDE = "!="
"""Before a filter's value, it leaves those rows out and keeps the rest, blanks included."""


def excluded_by(value: str) -> str:
    """The value that a filter's "!=Withdrawn" excludes. Empty for a value to keep."""
    return value.removeprefix(EXCLUDE) if value.startswith(EXCLUDE) else ""


@dataclass(frozen=True)
class Filters:
    reasons: list[tuple[str, Flags]]
    """The ledger's words for each reason for which rows are dropped outright, and those rows."""
    kept: Flags
    statement: list[str]
    among: str | None
    """What holds in the rows kept, as '"year" is "2024"'."""


def apply_filters(sources: Sources, roles: Roles, discretion: Discretion) -> Filters:
    reasons = [("The row has the wrong number of cells", sources.ragged)]
    kept = ~sources.ragged
    statement, conditions, cuts = [], [], []
    for name, values in roles.keep.items():
        column = sources.column(name)
        for named, excludes in _conditions(column, values):
            found = match(column, named, "filter value", blanks=BLANKS)
            passes = ~found.rows if excludes else found.rows
            holds, fails = ("is not", "is") if excludes else ("is", "is not")
            reasons.append((f"Filtered out: {quoted(column.name)} {fails} {found.phrase}", ~passes))
            conditions.append(f"{quoted(column.name)} {holds} {found.phrase}")
            cuts.append((column, passes & ~found.literal & found.is_cut))
            words = discretion.describe(column, found.unknown & kept) if found.is_cut else ""
            before, kept = int(kept.sum()), kept & passes
            statement.append(
                f"Only rows where {conditions[-1]} are kept: {int(kept.sum()):,} of {counted(before)}."
                + (f" Not numbers, and so {'kept' if excludes else 'left out'}: {words}." if words else "")
            )
    if not kept.any():
        raise InputError(f"No row passes all the row filters. {' '.join(statement)} Loosen the filters.")
    for column, by_cut in cuts:
        ask_about_codes(
            column, by_cut & kept & column.cells.is_not_null().to_numpy(), roles, "passes the row filter"
        )
    return Filters(reasons, kept, statement, " and ".join(conditions) or None)


def _conditions(column: Column, values: tuple[str, ...]) -> list[tuple[tuple[str, ...], bool]]:
    """The values to keep, and those to exclude. A cell that itself begins with the sign is a value."""
    excluding = [value for value in values if excluded_by(value) and not find_rows(column, (value,)).any()]
    keeping = tuple(value for value in values if value not in excluding)
    if not excluding:
        return [(keeping, False)]
    return [(keeping, False)] * bool(keeping) + [(tuple(map(excluded_by, excluding)), True)]
