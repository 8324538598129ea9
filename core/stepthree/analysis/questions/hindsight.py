"""Columns whose values may have had luck, as years and branches do. A model would take it to last."""

from collections.abc import Iterator

import numpy as np

from stepthree.analysis.questions.forecast import Forecast
from stepthree.analysis.questions.partitions import Partition, list_partitions
from stepthree.features import guards
from stepthree.features.choice import model_cells
from stepthree.features.guards import Targets
from stepthree.inference.luck import LevelEffect, level_offsets, measure_levels
from stepthree.records.arrays import Ints
from stepthree.records.design import Question
from stepthree.records.wording import counted
from stepthree.sample.names import denied, names_period
from stepthree.sample.rows import Sample

_MANY_VALUES = 4
_SIGNIFICANT = 0.002
_MATERIAL = 0.002
"""As a share of the contested advantage: a tenth of the default margin."""
_MOST_BENDS = {"index": 3, "amount": 8}
"""These may be ordinary numbers, so only departures from a curve of up to this degree count."""


def list_suspects(sample: Sample, rows: Ints) -> Iterator[Partition]:
    """Excluding a column does not remove its luck from the rows, so an excluded one is a suspect too."""
    answered = denied(sample.sources, sample.roles, "date", "cluster")
    features = {
        feature.name: feature
        for feature in sample.summary.features
        if not feature.protected and feature.name != sample.people.column
        if feature.status != "left_out" or feature.code != "gives_away"
    }
    targets = Targets.of(sample)
    for partition in list_partitions(sample, features, rows):
        feature = features[partition.columns[0]]
        if answered.intersection(partition.columns):
            continue
        if partition.look not in ("periods", "named") and partition.count < _MANY_VALUES:
            continue
        # An amount that is 0 for most, such as a capital gain, is no code.
        if partition.look == "amount" and np.bincount(partition.levels).max() > len(rows) / 2:
            continue
        if feature.status == "left_out":
            column = sample.column(feature.name)
            # A date that many rows lack, such as that of a default, is not the date of the decision.
            if partition.look in _MOST_BENDS or column.cells.null_count() > 0.2 * len(column.cells):
                continue
            # The guards have not tried what the user excluded, and a copy of the outcome is no branch.
            if not feature.code and guards.suspicion(
                feature.name, model_cells(column, None).gather(targets.rows), targets
            ):
                continue
        yield partition


def find_luck(
    sample: Sample, suspects: list[Partition], forecast: Forecast
) -> Iterator[tuple[Question, Partition]]:
    """The strongest first, and each only for what the named blocks and the earlier ones leave unexplained."""
    named = (*sample.division.blocks, *([sample.pools.codes] if sample.pools else []))
    outcome, ways = forecast.outcome, [way[forecast.rows] for way in named]
    while suspects:
        logits = forecast.logits + level_offsets(ways, outcome, forecast.logits, forecast.weight)
        effects = [
            (measure_levels(s.levels, outcome, logits, _MOST_BENDS.get(s.look, 0), forecast.weight), s)
            for s in suspects
        ]
        least = _MATERIAL * forecast.advantage
        clear = [
            (effect, s) for effect, s in effects if effect.p_value < _SIGNIFICANT and effect.gain >= least
        ]
        if not clear:
            return
        effect, suspect = max(clear, key=lambda pair: pair[0].gain)
        yield _question(suspect, effect, forecast), suspect
        ways.append(suspect.levels)
        suspects = [other for _, other in clear if not set(other.columns) & set(suspect.columns)]


def _question(suspect: Partition, effect: LevelEffect, forecast: Forecast) -> Question:
    name, first = suspect.name, suspect.columns[0]
    is_date = suspect.look in ("periods", "index") or names_period(first)
    asks = f"Does {name} mark a branch, manager or the like, whose good or bad results may not last?"
    return Question(
        kind="date" if is_date else "cluster",
        column=first,
        asks=f"Does {name} say when the decision was made?" if is_date else asks,
        evidence=f"Outcomes differ among {counted(suspect.count, 'period' if is_date else 'value')} of "
        f"{name} by more than the contested model foresees: knowing each one's results would add "
        f"{effect.gain / forecast.advantage:.0%} to its advantage over chance.",
        meanwhile="Until that is answered no model reads it, and no credit is taken for those differences.",
    )
