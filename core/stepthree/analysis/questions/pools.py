"""A column whose values each have a cutoff of their own, as requisitions do."""

import numpy as np

from stepthree.analysis.questions.partitions import list_partitions
from stepthree.inference.volume import best_cutoffs
from stepthree.records.arrays import TEST, TRAINING, VALIDATION, Ints
from stepthree.records.declaration import columns_with_roles
from stepthree.records.design import Question
from stepthree.records.wording import counted
from stepthree.sample.names import denied
from stepthree.sample.rows import Sample

_MOST_ROWS = 100_000
_FEWER_MISSES = 0.9
_SURE = 4.0


def find_pool(sample: Sample) -> Question | None:
    """Cutoffs for a column's values are set against cutoffs for sets of the same sizes, dealt at random.

    Each group has its own in both, so that a column is not suspected merely for going with the group. No
    outcome is looked at, so all rows serve.
    """
    if sample.score is None or sample.selected is None or sample.roles.decided_by is None:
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
    skipped |= set(map(table.find, roles.pool))
    # A cutoff for each sex, or a column that restates the decision, is no pool.
    doubtful = {f.name for f in sample.summary.features if f.protected or f.code == "gives_away"}
    answered, found = denied(sample.sources, roles, "pool"), []
    for partition in list_partitions(sample, set(table.names) - skipped, rows):
        is_set_apart = partition.look == "named" or (partition.look == "words" and partition.count > 12)
        if answered.intersection(partition.columns) or (
            partition.columns[0] in doubtful and not is_set_apart
        ):
            continue
        # An amount that the decisions also went by is dealt among its neighbors only, which keeps that.
        levels, dealt = partition.levels, np.empty_like(rows)
        among = _crossed(within, levels // 3) if partition.look == "amount" else within
        dealt[np.argsort(among, kind="stable")] = levels[
            np.lexsort((np.random.default_rng(0).random(len(rows)), among))
        ]
        own, by_chance = misses(levels), misses(dealt)
        if own <= _FEWER_MISSES * by_chance and by_chance - own >= _SURE * np.sqrt(by_chance):
            found.append((own / by_chance, own, partition))
    if not found:
        return None
    _, own, partition = min(found, key=lambda entry: entry[0])
    return Question(
        kind="pool",
        column=partition.columns[0],
        asks=f"Did people compete only with others who have the same {partition.name}?",
        evidence=f"Each of {counted(partition.count, 'value')} of {partition.name} seems to have a cutoff of "
        f"its own: those leave {counted(own, 'decision')} unexplained, against {common:,} without them.",
        meanwhile="Until that is answered there is no finding, since a model could narrow the gap by moving "
        "places from one pool to another.",
        withholds=True,
    )


def _crossed(first: Ints, second: Ints) -> Ints:
    return np.unique(first.astype(np.int64) * (second.max() + 1) + second, return_inverse=True)[1]
