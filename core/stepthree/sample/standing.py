"""Which rows are kept, and whom each of them stands for."""

from dataclasses import dataclass, replace

import numpy as np

from stepthree.records.arrays import Flags, Floats
from stepthree.records.roles import Roles
from stepthree.sample.answers import Answer
from stepthree.sample.counts import read_counts
from stepthree.sample.discretion import Discretion
from stepthree.sample.filters import apply_filters
from stepthree.sample.people import People, find_people
from stepthree.sample.sources import Sources
from stepthree.sample.weights import read_weights


@dataclass(frozen=True)
class Standing:
    """One entry for each of the rows of `sources`."""

    sources: Sources
    kept: Flags
    dropped: list[tuple[str, Flags]]
    """The ledger's words for each reason for which rows are not kept, and those rows."""
    people: People
    discretion: Discretion
    statement: list[str]
    among: str | None
    weight: Floats | None = None
    selected: Answer | None = None
    """Where the selected are counted."""


def find_standing(sources: Sources, roles: Roles, least: int) -> Standing:
    """`least` is the fewest people of whom anything may be said."""
    people = find_people(sources, roles)
    discretion = Discretion(people.codes, least)
    filters = apply_filters(sources, roles, discretion)
    own = Standing(
        sources, filters.kept, filters.reasons, people, discretion, filters.statement, filters.among
    )
    if roles.count:
        counts = read_counts(sources, roles, roles.count, own.kept)
        people = People(np.arange(len(counts.row)), "rows")
        own = replace(
            own,
            sources=sources.picking(counts.row),
            kept=own.kept[counts.row],
            dropped=[(reason, rows[counts.row]) for reason, rows in own.dropped],
            people=people,
            discretion=Discretion(people.codes, least, counts.people),
            statement=[*own.statement, *counts.statement],
            selected=counts.selected,
        )
    if roles.weight:
        weights = read_weights(own.sources, roles.weight, own.kept, own.discretion.count)
        own = replace(
            own,
            kept=own.kept & (weights.values > 0),
            dropped=[*own.dropped, weights.unweighted],
            statement=[*own.statement, weights.sentence],
            weight=weights.values,
        )
    return own
