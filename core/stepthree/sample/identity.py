"""A key for each row and for each person, which no sorting, saving or excluding of columns changes."""

from collections.abc import Iterator
from dataclasses import dataclass

import numpy as np

from stepthree.reading.table import Column
from stepthree.records.arrays import Floats, Ints
from stepthree.records.roles import Roles
from stepthree.sample.copies import find_copies
from stepthree.sample.keys import Hashes, content_keys, counts_rows, fnv1a, mix, numbered
from stepthree.sample.names import denied
from stepthree.sample.people import People
from stepthree.sample.rows import Sample
from stepthree.sample.sources import Sources


@dataclass(frozen=True)
class Identity:
    people: People
    row_keys: Hashes
    person_keys: Hashes
    unlinked_copies: bool


def identify(sample: Sample, outcome: Ints) -> Identity:
    people, rows = sample.people, len(sample.row)
    columns = [
        column if sample.kept.all() else Column(column.profile, column.cells.filter(sample.kept))
        for column in _own_columns(sample.sources, sample.roles)
    ]
    row_keys = keys = numbered(
        content_keys(columns, rows), sample.selected if sample.roles.selected_count else sample.score
    )
    if people.ids is not None:
        keys = np.where(people.ids.is_null().to_numpy(), row_keys, fnv1a(people.ids.fill_null("")))
    if people.count < rows / 2:
        return Identity(people, row_keys, keys, unlinked_copies=False)
    table, roles = sample.sources.table, sample.roles
    groups = (roles.group, roles.protected_probability, roles.reference_probability, roles.surname, roles.zip)
    labels = {table.find(name) for name in (*groups, roles.outcome, roles.decision, roles.weight) if name}
    labels |= {*denied(sample.sources, roles, "id"), people.column}
    lasting = [c for c in columns if c.profile.kind in ("number", "category") and c.name not in labels]
    # Each person that is known already is one row of the search.
    order = np.argsort(row_keys)
    order = order[np.sort(np.unique(people.codes[order], return_index=True)[1])]
    copies = find_copies(lasting, order, sample.likeliest_group, outcome)
    if copies.person is not None:
        linked, least = np.zeros(people.codes.max() + 1, np.int64), np.full(rows, ~np.uint64(0))
        linked[people.codes[order]] = copies.person
        people = People(linked[people.codes], "near_copies")
        np.minimum.at(least, people.codes, keys)
        keys = least[people.codes]
    # Whoever names an id has said who is who.
    return Identity(people, row_keys, keys, copies.unlinked and roles.id is None)


def lots(sources: Sources, roles: Roles) -> Floats:
    """A number from 0 to 1 for each row, which is as fixed as its key and has nothing to do with its part."""
    keys = numbered(content_keys(_own_columns(sources, roles), sources.rows), None)
    return mix(mix(keys)) / 2.0**64


def _own_columns(sources: Sources, roles: Roles) -> Iterator[Column]:
    """The cells as the files have them. Counts are left out, and weights enter only by their order."""
    table, test = sources.table, sources.test
    counts = {table.find(name) for name in (roles.count, roles.selected_count) if name}
    for name in table.names:
        if name in counts or (test is not None and test.find(name) is None):
            continue
        column = table.column(name)
        if test is not None and "embedding" in (column.profile.kind, test.column(name).profile.kind):
            continue
        if roles.weight and name == table.find(roles.weight):
            yield Column(column.profile, sources.column(name).numbers().rank("dense").cast(float))
        elif not counts_rows(column):
            yield sources.as_written(name)
