"""Step one's figures. Part of the stored findings."""

from stepthree.records.base import Record


class GroupRate(Record):
    label: str
    rows: int
    selected: int
    rate: float | None
    share_above_median: float | None = None
    """The share of the group whose score is strictly better than the median of all rows."""


class Disparity(Record):
    """One group against the reference. What is undefined, such as 0/0, is None."""

    attribute: str
    protected: GroupRate
    reference: GroupRate
    impact_ratio: float | None
    impact_ratio_interval: tuple[float, float] | None
    """Two-sided, 95%."""
    z: float | None
    fisher_p: float | None
    shortfall: float | None
    standardized_mean_difference: float | None
    too_few: bool
    """Whether a group is too small to tell anything."""


class StepOne(Record):
    disparity: Disparity | None
    """The contested decisions in the declared comparison; None where no decisions are known."""
    comparisons: tuple[Disparity, ...]
    """The contested decisions in every other group, further comparison and intersection."""
    outcome_disparity: Disparity | None
    """The declared comparison in the recorded outcomes, with `selected` counting favorable ones."""
