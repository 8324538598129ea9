"""Features that could stand in for the group."""

import numpy as np

from stepthree.features import association
from stepthree.features.encoding import numbers_and_words
from stepthree.features.guards import Targets
from stepthree.features.indicators import find_indicator_sets, indicated_levels
from stepthree.features.reduction import TEXT, is_reduced
from stepthree.reading.spelling import user_name
from stepthree.reading.table import Column
from stepthree.records.arrays import PROTECTED, REFERENCE, Floats, Ints
from stepthree.sample.rows import Sample

_TELLS_GROUP = 0.85
_MOSTLY_TELLS_GROUP = 0.65
"""Enough for a feature that tells the group better than the outcome, by `_APART`."""
_APART = 0.1
_LEAST_SHARP = 0.4


def find_stand_ins(sample: Sample) -> dict[str, float]:
    """Each with the balanced accuracy at which it, or its set of indicators, tells the groups apart."""
    targets, found = Targets.of(sample), {}
    own, other = (sample.groupings[0].members(code) for code in (PROTECTED, REFERENCE))
    sharp = float(np.average(own, weights=own) - np.average(own, weights=other))
    for cells in sample.features.iter_columns():
        plain = cells.struct.field("text") if cells.dtype == TEXT else cells
        if is_reduced(plain):
            continue
        numbers, words = numbers_and_words(plain.gather(targets.rows))
        if accuracy := _tells_group(numbers, association.levels(numbers, words), targets, sharp):
            found[user_name(cells.name)] = accuracy
    read = (sample.column(user_name(key)) for key in sample.features.columns)
    columns = {column.name: Column(column.profile, column.cells.gather(targets.rows)) for column in read}
    for together in find_indicator_sets(columns.values()):
        levels = indicated_levels([columns[name] for name in together])
        if accuracy := _tells_group(np.full(len(levels), np.nan), levels, targets, sharp):
            found |= dict.fromkeys(together, accuracy)
    return found


def _tells_group(numbers: Floats, levels: Ints, targets: Targets, sharp: float) -> float | None:
    """Groups that were drawn from probabilities are told apart less well, in step with their sharpness."""
    accuracy = association.balanced_accuracy(numbers, levels, targets.attributes[0].group)
    accuracy = min(0.5 + (accuracy - 0.5) / max(sharp, _LEAST_SHARP), 1)
    if accuracy < _MOSTLY_TELLS_GROUP:
        return None
    apart = accuracy - association.balanced_accuracy(numbers, levels, targets.outcome)
    return accuracy if accuracy >= _TELLS_GROUP or apart >= _APART else None
