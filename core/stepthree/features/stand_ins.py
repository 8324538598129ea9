"""Features that could stand in for the group."""

from stepthree.features import association
from stepthree.features.encoding import numbers_and_words
from stepthree.features.guards import Targets
from stepthree.features.reduction import is_reduced
from stepthree.reading.spelling import user_name
from stepthree.sample.rows import Sample

_TELLS_GROUP = 0.85
_MOSTLY_TELLS_GROUP = 0.65
"""Enough for a feature that tells the group better than the outcome, by `_APART`."""
_APART = 0.1


def find_stand_ins(sample: Sample) -> dict[str, float]:
    """Each with the balanced accuracy at which it alone tells the two groups apart."""
    targets, found = Targets.of(sample), {}
    for cells in sample.features.iter_columns():
        if is_reduced(cells):
            continue
        numbers, words = numbers_and_words(cells.gather(targets.rows))
        levels = association.levels(numbers, words)
        accuracy = association.balanced_accuracy(numbers, levels, targets.attributes[0].group)
        if accuracy >= _TELLS_GROUP or (
            accuracy >= _MOSTLY_TELLS_GROUP
            and accuracy - association.balanced_accuracy(numbers, levels, targets.outcome) >= _APART
        ):
            found[user_name(cells.name)] = accuracy
    return found
