"""From rows that count people to a row for each of them, as the models need."""

from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stepthree.records.arrays import Ints
from stepthree.records.data import Exclusion
from stepthree.sample.identity import lots
from stepthree.sample.ledger import less
from stepthree.sample.levels import Levels
from stepthree.sample.people import People
from stepthree.sample.rows import Sample

MOST_SPREAD = 1_000_000
_Cell = TypeVar("_Cell", bound=np.generic)


def spread(sample: Sample, count: Ints) -> Sample:
    """Past the limit, every row gives the same share of its people. Step one keeps them all."""
    if (share := MOST_SPREAD / count.sum()) < 1:
        count = (count * share + lots(sample.sources, sample.roles)[sample.kept]).astype(np.int64)
    rows = np.arange(len(count)).repeat(count)

    def each(values: NDArray[_Cell] | None) -> NDArray[_Cell] | None:
        return None if values is None else values[rows]

    def levels(own: Levels | None) -> Levels | None:
        return own and replace(own, codes=own.codes[rows])

    people = replace(
        sample,
        sources=sample.sources.picking(np.flatnonzero(sample.kept)[rows]),
        kept=np.ones(len(rows), dtype=bool),
        row=sample.row[rows],
        group=sample.group[rows],
        part=sample.part[rows],
        outcome=each(sample.outcome),
        score=each(sample.score),
        probability=each(sample.probability),
        selected=each(sample.selected),
        weight=each(sample.weight),
        count=None,
        counted=sample,
        people=People(np.arange(len(rows)), "rows"),
        pools=levels(sample.pools),
        clusters=levels(sample.clusters),
        groupings=tuple(grouping.among(rows) for grouping in sample.groupings),
        blanks={role: (why, blank[rows]) for role, (why, blank) in sample.blanks.items()},
    )
    if share >= 1:
        return people
    ledger, used = sample.filtered, people.census.of(people.kept)
    beyond = Exclusion(
        reason=f"The models take {MOST_SPREAD:,} people or so: the same share of every row",
        rows=less(ledger.used, used),
    )
    return replace(
        people, filtered=ledger.model_copy(update={"used": used, "excluded": (*ledger.excluded, beyond)})
    )
