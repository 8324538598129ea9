"""A key for each row and for each person, which no sorting, saving or excluding of columns changes."""

from dataclasses import dataclass

import numpy as np

from stepthree.reading.table import Column
from stepthree.records.arrays import Ints
from stepthree.sample.copies import find_copies
from stepthree.sample.keys import Hashes, content_keys, counts_rows, fnv1a, numbered
from stepthree.sample.names import denied
from stepthree.sample.people import People
from stepthree.sample.rows import Sample


@dataclass(frozen=True)
class Identity:
    people: People
    row_keys: Hashes
    person_keys: Hashes
    unlinked_copies: bool


def identify(sample: Sample, outcome: Ints) -> Identity:
    people, rows = sample.people, len(sample.row)
    columns = _own_columns(sample)
    row_keys = keys = numbered(content_keys(columns, rows), sample.score)
    if people.ids is not None:
        keys = np.where(people.ids.is_null().to_numpy(), row_keys, fnv1a(people.ids.fill_null("")))
    if people.count < rows / 2:
        return Identity(people, row_keys, keys, unlinked_copies=False)
    table, roles = sample.sources.table, sample.roles
    labels = {table.find(name) for name in (roles.group, roles.outcome, roles.decision) if name}
    labels |= {*denied(sample.sources, roles, "id"), people.column}
    lasting = [c for c in columns if c.profile.kind in ("number", "category") and c.name not in labels]
    # Each person that is known already is one row of the search.
    order = np.argsort(row_keys)
    order = order[np.sort(np.unique(people.codes[order], return_index=True)[1])]
    copies = find_copies(lasting, order, sample.group, outcome)
    if copies.person is not None:
        linked, least = np.zeros(people.codes.max() + 1, np.int64), np.full(rows, ~np.uint64(0))
        linked[people.codes[order]] = copies.person
        people = People(linked[people.codes], "near_copies")
        np.minimum.at(least, people.codes, keys)
        keys = least[people.codes]
    # Whoever names an id has said who is who.
    return Identity(people, row_keys, keys, copies.unlinked and roles.id is None)


def _own_columns(sample: Sample) -> list[Column]:
    """The kept rows' cells as the files have them, before any code is read as a blank."""
    table, test, columns = sample.sources.table, sample.sources.test, []
    for name in table.names:
        column = table.column(name)
        if counts_rows(column) or (test is not None and test.find(name) is None):
            continue
        if test is not None and "embedding" in (column.profile.kind, test.column(name).profile.kind):
            continue
        column = column if test is None else column.followed_by(test.column(name))
        columns.append(
            column if sample.kept.all() else Column(column.profile, column.cells.filter(sample.kept))
        )
    return columns
