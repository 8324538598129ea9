"""One part of the split, with all that is known of each row."""

from dataclasses import dataclass, fields
from functools import cached_property
from typing import Literal

import numpy as np

from stepthree.inference.contrast import Contrast, LinearContrast, Members
from stepthree.inference.estimate import Estimate, at_mean_one, mean_of
from stepthree.inference.sampling import Sampling
from stepthree.inference.volume import Selection, best_cutoffs, match_volume
from stepthree.records.arrays import Flags, Floats, Ints

_NEAREST_SHARE = 0.1


@dataclass(frozen=True)
class Part:
    features: Floats
    outcome: Ints
    """1 favorable, 0 not, and −1 where it is unseen."""
    group: Ints
    """With `chances`, a draw by lot from them. It serves checks and guards, and no figure rests on it."""
    person: Ints
    row: Ints
    """The row's place among its table's data rows, counted from 1."""
    others: Ints
    """[rows, comparisons]: the row's place in every comparison but the primary one."""
    score: Floats | None = None
    """The contested score, with higher as favorable."""
    probability: Floats | None = None
    """The contested score as a probability, where it may be one."""
    selected: Floats | None = None
    """The contested decision, as 1 or 0."""
    imitation: Floats | None = None
    """Where decisions alone are known: the log odds of being selected, by a linear model of the features."""
    offered: Floats | None = None
    """[rows, columns]: the candidate scores that were made elsewhere."""
    weight: Floats | None = None
    """The sampling weight, at a mean of about 1."""
    chances: Floats | None = None
    """[rows, groups], where groups are estimated: the reference group, the protected one, those of the first
    columns of `others`, and last the rest. All are 0 for a row of which nothing is known."""
    pool: Ints | None = None
    blocks: Ints | None = None
    """[rows, ways]: the row's cluster, its period, and any other set of rows that shares its luck."""
    outcome_line: Floats | None = None
    """The outcome's log odds by a linear model of the features, fitted on other people."""
    wider_line: Floats | None = None
    """The same with the columns that are barred as protected or under question, if there are any."""
    weight_line: Floats | None = None
    """Likewise the row's expected weight in the score gap."""
    plain_weight_line: Floats | None = None
    """The same without the features that could stand in for the group, if there are any."""

    def __len__(self) -> int:
        return len(self.outcome)

    def __getitem__(self, rows: Ints | Flags | slice) -> "Part":
        return Part(**{name: values[rows] for name, values in self.columns().items()})

    def __add__(self, other: "Part") -> "Part":
        theirs = other.columns()
        return Part(**{name: np.concatenate([own, theirs[name]]) for name, own in self.columns().items()})

    def columns(self) -> dict[str, np.ndarray]:
        return {f.name: values for f in fields(self) if (values := getattr(self, f.name)) is not None}

    @cached_property
    def mass(self) -> Floats:
        """How much each row counts, at a mean of 1."""
        return at_mean_one(self.weight, len(self))

    @property
    def total_weight(self) -> float:
        """On a scale that all parts of one table share."""
        return len(self) if self.weight is None else float(self.weight.sum())

    def mean(self, values: Floats | Ints | Flags) -> Estimate:
        return mean_of(values * 1.0, self.weight)

    def rate(self, values: Floats | Ints | Flags, among: Floats | Flags) -> float | None:
        """The mean among some rows, which may count in part. None if there are none."""
        total = float(self.mass @ among)
        return float((self.mass * among) @ values) / total if total else None

    @cached_property
    def members(self) -> Members:
        """Of the declared comparison."""
        return Members.of(self.group) if self.chances is None else Members.by_chance(self.chances)

    def line(self, name: Literal["outcome", "wider", "weight", "plain_weight"]) -> Floats:
        return self.columns()[f"{name}_line"]

    @cached_property
    def sampling(self) -> Sampling:
        return Sampling(self.outcome, self.person, self.blocks, self.weight)

    @cached_property
    def contrast(self) -> Contrast:
        """The declared comparison of decisions, which is within pools."""
        return Contrast(self.members, self.pool, self.weight)

    @cached_property
    def linear_contrast(self) -> LinearContrast | None:
        """Where groups are estimated: the estimate that overstates a gap, as `contrast` understates it."""
        return None if self.chances is None else LinearContrast(self.chances, self.pool, self.weight)

    @cached_property
    def score_contrast(self) -> Contrast:
        """The declared comparison of scores. The frontier's gap is over all rows."""
        return self.contrast if self.pool is None else Contrast(self.members, None, self.weight)

    @cached_property
    def other_contrasts(self) -> list[Contrast]:
        members = list(map(Members.of, self.others.T))
        if self.chances is not None:
            estimated = range(2, self.chances.shape[1] - 1)[: len(members)]
            members[: len(estimated)] = (Members.by_chance(self.chances, group) for group in estimated)
        return [Contrast(each, self.pool, self.weight) for each in members]

    def selection(self, share: Floats) -> Selection:
        """Decisions that are given as they are."""
        return Selection(share, weight=self.weight)

    def select(self, scores: Floats) -> Selection | None:
        """The highest scores, at the contested model's volume; None where its decisions are unknown."""
        return None if self.selected is None else match_volume(scores, self.selected, self.pool, self.weight)

    @cached_property
    def clearance(self) -> Floats:
        """How far each row is above the contested cutoff. A selected row under it is an override."""
        ranks = self.imitation if self.score is None else self.score
        if ranks is None or self.selected is None:
            raise ValueError("The contested decisions are not known.")
        pool = np.zeros(len(self), dtype=np.int64) if self.pool is None else self.pool
        clearance: Floats = ranks - best_cutoffs(ranks, self.selected, pool)[0][pool]
        return clearance

    @cached_property
    def representative(self) -> Flags:
        """The rows whose outcomes may stand for others': all, or if some are unseen, no override's."""
        seen: Flags = self.outcome >= 0
        if seen.all():
            return seen
        chosen: Flags = seen & (self.selected == 1)
        regular: Flags = chosen & (self.clearance >= 0)
        return regular if regular.sum() >= chosen.sum() / 4 else chosen

    @cached_property
    def nearest(self) -> Flags:
        """The tenth of the selected who are closest to the cutoff, and those tied with them."""
        rows = self.representative & (self.selected == 1)
        if self.weight is None:
            edge = np.quantile(self.clearance[rows], _NEAREST_SHARE, method="higher")
        else:
            edge = np.quantile(
                self.clearance[rows], _NEAREST_SHARE, method="inverted_cdf", weights=self.weight[rows]
            )
        nearest: Flags = rows & (self.clearance <= edge)
        return nearest
