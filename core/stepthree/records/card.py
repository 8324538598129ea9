"""A points card: a few lines that a person can add up by hand."""

from typing import Literal

import numpy as np
from scipy.special import expit, logit

from stepthree.records.arrays import Floats
from stepthree.records.base import Record
from stepthree.records.wording import listed, quoted

POINTS_PER_LOG_ODDS = 100
CERTAINTY = 1e-6


class Condition(Record):
    """It holds where the encoded `inputs` sum to `threshold` or more. The rest says so in words."""

    inputs: tuple[int, ...]
    threshold: float
    feature: str
    at_least: float | None = None
    equals: float | None = None
    words: tuple[str, ...] = ()
    """With none of these three, it holds for a blank."""
    without_number: bool = False
    """With `at_least`: whether it also holds for a cell that is blank or no number."""

    def holds(self, columns: Floats) -> Floats:
        met: Floats = 1.0 * (columns[list(self.inputs)].sum(axis=0) >= np.float32(self.threshold))
        return met

    @property
    def phrase(self) -> str:
        if self.at_least is not None:
            return f"is {self.at_least:z,.12g} or more{', or is blank' * self.without_number}"
        if self.equals is not None:
            return f"is {self.equals:z,.12g}"
        return (
            f"is {listed(map(quoted, self.words), 'or', most=len(self.words))}" if self.words else "is blank"
        )


class Line(Record):
    condition: Condition
    points: float


class Card(Record):
    """A row's total is its start, plus the points of each line that holds.

    The start is the contested score with higher as favorable, or 100 times its log odds if it is a
    probability. With no contested score it is `base`, and the total is 100 times the card's log odds.
    """

    kind: Literal["card"] = "card"
    lines: tuple[Line, ...]
    least_score: float | None = None
    """If the contested score is a probability: its value at a probability of 0."""
    base: float = 0.0

    def apply(self, columns: Floats) -> Floats:
        points = np.full(columns.shape[1], self.base)
        for line in self.lines:
            points += line.points * line.condition.holds(columns)
        return points

    def start(self, score: Floats) -> Floats:
        if self.least_score is None:
            return score
        start: Floats = POINTS_PER_LOG_ODDS * logit(
            np.clip(score - self.least_score, CERTAINTY, 1 - CERTAINTY)
        )
        return start

    def as_score(self, total: Floats) -> Floats:
        """The contested score that would start at this total."""
        return total if self.least_score is None else expit(total / POINTS_PER_LOG_ODDS) + self.least_score


class PrintedCard(Record):
    """All that it takes to decide by a card. Part of the stored findings."""

    card: Card
    score: str | None
    """The column of the contested score that the points are added to."""
    lower_is_favorable: bool
    cutoff: float
    """A row is selected when its total is above this."""
    pool: tuple[str, ...] = ()
    pool_cutoffs: dict[str, float] = {}
    missing: dict[str, tuple[str, ...]] = {}
    """By column, the codes that stand for a blank."""
