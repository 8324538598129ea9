"""A column whose values each have a cutoff of their own, as requisitions do."""

import numpy as np
import polars as pl

from stepthree.inference.volume import best_cutoffs
from stepthree.reading.table import Column
from stepthree.records.arrays import TEST, TRAINING, VALIDATION, Ints
from stepthree.records.declaration import columns_with_roles
from stepthree.records.design import Question
from stepthree.records.wording import counted, quoted
from stepthree.sample.names import denied
from stepthree.sample.periods import calendar_times, periods_of
from stepthree.sample.rows import Sample

_MOST_ROWS = 100_000
_FEWER_MISSES = 0.9
_SURE = 4.0


def find_pool(sample: Sample) -> Question | None:
    """Cutoffs for a column's values are set against cutoffs for sets of the same sizes, dealt at random.

    Each group has its own in both, so that a column is not suspected merely for going with the group. No
    outcome is looked at, so all rows serve.
    """
    if sample.score is None or sample.selected is None or sample.roles.decision is None:
        return None
    rows, roles, table = (
        sample.rows_in(TRAINING, VALIDATION, TEST)[:_MOST_ROWS],
        sample.roles,
        sample.sources.table,
    )
    score, selected = sample.score[rows], sample.selected[rows]
    within = _crossed(
        sample.group[rows], np.zeros_like(rows) if sample.pools is None else sample.pools.codes[rows]
    )

    def misses(levels: Ints) -> int:
        return round(float(best_cutoffs(score, selected, _crossed(within, levels))[1].sum()))

    if (common := misses(np.zeros_like(rows))) < _SURE**2:
        return None
    # The branch or the date may be a pool as well.
    skipped = {
        table.find(name) for name, _ in columns_with_roles(roles) if name not in (roles.cluster, roles.date)
    }
    skipped |= {*denied(sample.sources, roles, "pool"), *map(table.find, roles.pool)}
    skipped |= {f.name for f in sample.summary.features if f.protected or f.code == "gives_away"}
    found = []
    for name in table.names:
        if name in skipped or (sample.sources.test and sample.sources.test.find(name) is None):
            continue
        if (levels := _levels(sample.column(name))) is None:
            continue
        levels, dealt = levels[rows], np.empty_like(rows)
        dealt[np.argsort(within, kind="stable")] = levels[
            np.lexsort((np.random.default_rng(0).random(len(rows)), within))
        ]
        own, by_chance = misses(levels), misses(dealt)
        if own <= _FEWER_MISSES * by_chance and by_chance - own >= _SURE * np.sqrt(by_chance):
            found.append((own / by_chance, name, len(np.unique(levels)), own))
    if not found:
        return None
    _, name, count, own = min(found)
    return Question(
        kind="pool",
        column=name,
        asks=f"Did people compete only with others who have the same {quoted(name)}?",
        evidence=f"{quoted(name)} has {counted(count, 'value')}, and each seems to have a cutoff of its own: "
        f"those leave {counted(own, 'decision')} unexplained, against {common:,} without them.",
        meanwhile="Until that is answered there is no finding, since a model could narrow the gap by moving "
        "places from one pool to another.",
        withholds=True,
    )


def _levels(column: Column) -> Ints | None:
    profile = column.profile
    if profile.kind == "date" and (times := calendar_times(column)) is not None:
        return periods_of(times, column.cells.dtype == pl.Datetime)
    if profile.kind in ("text", "embedding") or not 2 <= profile.distinct <= len(column.cells) / 2:
        return None
    if profile.kind == "number" and (column.numbers().drop_nulls() % 1 != 0).any():
        return None
    return column.cells.cast(pl.String).rank("dense").fill_null(0).to_numpy().astype(np.int64)


def _crossed(first: Ints, second: Ints) -> Ints:
    return np.unique(first.astype(np.int64) * (second.max() + 1) + second, return_inverse=True)[1]
