"""Guards against features that would manufacture an alternative.

Each feature is tried alone, on training rows only, as a predictor of the outcome, the protected attributes
and the contested output. The thresholds are listed in docs/data.md.
"""

import math
import re
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
import polars as pl

from stepthree.features import association
from stepthree.features.encoding import numbers_and_words
from stepthree.records.arrays import TRAINING, Flags, Floats, Ints
from stepthree.records.roles import Roles
from stepthree.records.wording import quoted
from stepthree.sample.rows import Sample

INSPECTED_ROWS = 20_000
LEAK_ACCURACY = 0.85
COPY_ACCURACY = 0.98
COPY_CORRELATION = 0.98
NAMESAKE_CORRELATION = 0.6
_COMMON_WORDS = {"score", "flag", "code", "type", "status", "count", "rate", "year", "month", "next", "total"}


@dataclass(frozen=True)
class Attribute:
    name: str
    group: Ints
    levels: Ints


@dataclass(frozen=True)
class Targets:
    """What a feature must not give away, on the rows that the guards inspect."""

    rows: Ints
    roles: Roles
    outcome: Ints
    attributes: tuple[Attribute, ...]
    score: Floats | None
    selected: Ints | None

    @classmethod
    def of(cls, sample: Sample) -> Self:
        """A fixed random sample of training rows. One a person, or repeats would pass for a leak."""
        rows = sample.inspected(TRAINING)[:INSPECTED_ROWS]
        attributes = []
        for grouping in sample.groupings:
            if grouping.chances is None:
                cells = sample.column(grouping.attribute).cells.gather(rows)
                levels = association.levels(*numbers_and_words(cells))
            else:
                levels = grouping.chances[rows].argmax(axis=1)
            attributes.append(Attribute(grouping.attribute, grouping.group[rows], levels))
        score = None if sample.score is None else sample.score[rows]
        selected = None if sample.selected is None else sample.selected[rows]
        return cls(rows, sample.roles, sample.division.outcome[rows], tuple(attributes), score, selected)

    @cached_property
    def by_score(self) -> Ints:
        return association.in_order(np.zeros(len(self.rows)) if self.score is None else self.score)

    def at(self, places: Ints) -> Self:
        return replace(
            self,
            rows=self.rows[places],
            outcome=self.outcome[places],
            attributes=tuple(Attribute(a.name, a.group[places], a.levels[places]) for a in self.attributes),
            score=None if self.score is None else self.score[places],
            selected=None if self.selected is None else self.selected[places],
        )


def suspicion(name: str, cells: pl.Series, targets: Targets) -> str | None:
    """Why the feature should be left out, if it should."""
    numbers, words = numbers_and_words(cells)
    named = words.drop_nulls()
    if len(named) >= max(20, len(words) / 2) and named.n_unique() > 0.8 * len(named):
        return "It identifies rows: nearly every training row has a value of its own."
    levels = association.levels(numbers, words)
    blank = np.isnan(numbers) & words.is_null().to_numpy()
    return (
        _copies_attribute(numbers, levels, targets)
        or _copies_output(name, numbers, levels, targets)
        or _leaks_by_blank(blank, targets.outcome)
        or _leaks(name, numbers, levels, targets)
    )


def _copies_attribute(numbers: Floats, levels: Ints, targets: Targets) -> str | None:
    for attribute in targets.attributes:
        copies = f"It copies the protected attribute {quoted(attribute.name)}"
        accuracy = association.balanced_accuracy(numbers, levels, attribute.group)
        if accuracy >= COPY_ACCURACY:
            return f"{copies}: alone, it tells the two groups apart with {accuracy:.0%} balanced accuracy."
        if association.determined(levels, by=attribute.levels) >= COPY_ACCURACY:
            return f"{copies}: its value follows from that column's."
    return None


def _copies_output(name: str, numbers: Floats, levels: Ints, targets: Targets) -> str | None:
    if targets.score is not None:
        correlation = association.rank_correlation(numbers, levels, targets.score)
        if correlation >= COPY_CORRELATION:
            return f"It copies the contested score: their rank correlation is {correlation:.2f}."
        if association.banded(levels, targets.by_score) >= COPY_ACCURACY:
            return "It copies the contested score: its values are bands of that score."
        if correlation >= NAMESAKE_CORRELATION and _namesakes(name, targets.roles.score):
            return (
                "It looks like another output of the contested model: it is named like the score, "
                f"and their rank correlation is {correlation:.2f}."
            )
    if targets.selected is not None:
        accuracy = association.balanced_accuracy(numbers, levels, targets.selected)
        if accuracy >= COPY_ACCURACY:
            return (
                f"It copies the contested decision: alone, it gives it with {accuracy:.0%} balanced accuracy."
            )
    return None


def _leaks_by_blank(blank: Flags, outcome: Ints) -> str | None:
    levels = blank.astype(np.int64)
    accuracy = association.balanced_accuracy(np.full(len(blank), np.nan), levels, outcome)
    if is_surely_above(accuracy, len(blank)) or association.settled(levels, outcome, tolerance=0.01) >= 0.1:
        return (
            f"It leaks the outcome by being blank: it is blank in {blank[outcome == 1].mean():.0%} of "
            f"training rows with a favorable outcome and in {blank[outcome == 0].mean():.0%} of the others."
        )
    return None


def _leaks(name: str, numbers: Floats, levels: Ints, targets: Targets) -> str | None:
    accuracy = association.balanced_accuracy(numbers, levels, targets.outcome)
    if is_surely_above(accuracy, len(levels)):
        return f"It leaks the outcome: alone, it predicts it with {accuracy:.0%} balanced accuracy."
    # A strong, honest number also settles the outcome at its extremes, so only zero or not is tried.
    many = len(np.unique(numbers)) > 12
    coarse = np.where(np.isnan(numbers), levels + 2, numbers != 0).astype(np.int64) if many else levels
    if (share := association.settled(coarse, targets.outcome, tolerance=0.01)) >= 0.5:
        return f"It leaks the outcome: {share:.0%} of one outcome's rows have a value that the other lacks."
    if _namesakes(name, targets.roles.outcome) and association.settled(coarse, targets.outcome, 0.2) >= 0.1:
        return "It seems to leak the outcome: it is named like it, and some of its values all but settle it."
    return None


def is_surely_above(accuracy: float, rows: int, bar: float = LEAK_ACCURACY) -> bool:
    """Two standard errors to spare, or an honest feature would fail by luck in a small table."""
    return accuracy - 2 * math.sqrt(max(0, accuracy * (1 - accuracy)) / rows) >= bar


def _namesakes(name: str, other: str | None) -> bool:
    def words(text: str) -> set[str]:
        return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{4,}", text) if len(word) > 3}

    return bool(words(name) & words(other or "") - _COMMON_WORDS)
