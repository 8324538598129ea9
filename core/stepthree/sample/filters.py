"""The row filters."""

from dataclasses import dataclass

from stepthree.reading.spelling import BLANKS
from stepthree.records.arrays import Flags
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import counted, quoted
from stepthree.sample.codes import ask_about_codes
from stepthree.sample.discretion import Discretion
from stepthree.sample.matching import match
from stepthree.sample.sources import Sources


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
        found = match(column, values, "filter value", blanks=BLANKS)
        reasons.append((f"Filtered out: {quoted(column.name)} is not {found.phrase}", ~found.rows))
        conditions.append(f"{quoted(column.name)} is {found.phrase}")
        cuts.append((column, found.rows & ~found.literal))
        words = discretion.describe(column, found.unknown & kept) if found.is_cut else ""
        before, kept = int(kept.sum()), kept & found.rows
        statement.append(
            f"Only rows where {conditions[-1]} are kept: {int(kept.sum()):,} of {counted(before)}."
            + (f" Not numbers, and so left out: {words}." if words else "")
        )
    if not kept.any():
        raise InputError(f"No row passes all the row filters. {' '.join(statement)} Loosen the filters.")
    for column, by_cut in cuts:
        ask_about_codes(
            column, by_cut & kept & column.cells.is_not_null().to_numpy(), roles, "passes the row filter"
        )
    return Filters(reasons, kept, statement, " and ".join(conditions) or None)
