"""Step one's figures. Part of the stored findings."""

from typing import Literal

from stepthree.records.base import Record


class GroupRate(Record):
    label: str
    rows: int
    """With counts, people. Where groups are estimated, the sum of the probabilities."""
    selected: int
    """With sampling weights: as many of `rows` as the weighted rate makes."""
    rate: float | None
    share_above_median: float | None = None
    """The share of the group whose score is strictly better than the median of all rows."""
    effective_rows: float | None = None
    """With sampling weights: as many rows of equal weight would tell as much."""
    unweighted_selected: int | None = None
    """With sampling weights: the rows that say selected."""


class PoolRates(Record):
    """One line of the table by pool."""

    label: str | None
    """None for the line that sums the pools which are not listed."""
    pools: int
    protected_selected: int
    protected_rows: int
    reference_selected: int
    reference_rows: int
    impact_ratio: float | None
    """Within the line's pools; None where they say nothing."""
    shortfall: float | None


class WithinPools(Record):
    """Mantel and Haenszel's figures, which compare only people who competed with each other."""

    columns: tuple[str, ...]
    pools: int
    """Those that say something: they hold both groups, and both decisions."""
    rows: int
    """The two groups' rows in those."""
    one_group_pools: int
    one_decision_pools: int
    silent_rows: int
    """The two groups' rows in the pools that say nothing."""
    blank_rows: int
    """The two groups' rows whose pool is blank."""
    withheld_rows: int = 0
    """Rows that are left out because, with so few pools, these figures would give a few people away."""
    impact_ratio: float | None
    impact_ratio_interval: tuple[float, float] | None
    odds_ratio: float | None
    odds_ratio_interval: tuple[float, float] | None
    z: float | None
    p: float | None
    """Two-sided, from z, with no continuity correction."""
    exact_p: float | None
    """Two-sided, given every pool's margins. None where the pools are too large to need it."""
    shortfall: float | None
    """The sum of the pools' shortfalls."""
    homogeneity_p: float | None
    """Breslow and Day's test that all pools have one odds ratio."""
    sparse: bool
    """Whether too many pools are too small for that test to be relied on."""
    too_few: bool
    """Whether those pools hold too few of a group to tell anything."""
    by_pool: tuple[PoolRates, ...] = ()


class Band(Record):
    """The scores between the cutoffs that would give each group its own number of selections."""

    low: float
    high: float
    written: tuple[str, str]
    """The same as the table writes them, such as 14:00 for a time."""
    protected: GroupRate
    reference: GroupRate


class EqualScores(Record):
    """People with equal scores, in the same pool if there are pools, got different decisions by group."""

    shortfall: float
    """How many more of the protected group the reference group's rates at their scores would select."""
    z: float
    p: float
    band: Band | None
    """None where no one range of scores shows the difference."""
    one_cutoff_ratio: float | None
    """The impact ratio if the reference group's cutoff held for both. None with pools."""


class Estimated(Record):
    """Two estimates from probabilities of the groups. The truth usually lies between them."""

    weighted_ratio: float | None
    """Of the rates with each row weighted by its probability. It usually understates a gap."""
    weighted_interval: tuple[float, float] | None
    linear_ratio: float | None
    """From a regression on the probabilities, read at certainty. It usually overstates a gap a little."""
    linear_interval: tuple[float, float] | None
    linear_protected_rate: float | None
    linear_reference_rate: float | None
    pooled_linear_ratio: float | None = None
    """The same with a level for each pool. `within_pools` has the weighted figures."""
    pooled_linear_interval: tuple[float, float] | None = None
    sharpness: float
    """The protected group's mean probability of being that group, less the reference group's: 0 to 1."""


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
    among: str | None = None
    """The row filters that limit these figures, as '"year" is "2024"'."""
    allows_for: Literal["people", "clusters"] | None = None
    """What the intervals allow for, and z and the p-values do not: people's repeated rows, or clusters."""
    clusters: int | None = None
    highest: GroupRate | None = None
    """The attribute's group with the highest rate, of those large enough to tell. None by method 1."""
    ratio_to_highest: float | None = None
    """What the four-fifths screen is applied to."""
    within_pools: WithinPools | None = None
    equal_scores: EqualScores | None = None
    count: str | None = None
    """The column of counts, with which rows are people."""
    weight: str | None = None
    """The column of sampling weights, with which there is no exact test."""
    estimated: Estimated | None = None
    """Where groups are estimated. The other figures are then the weighted estimate's."""


class StepOne(Record):
    disparity: Disparity | None
    """The contested decisions in the declared comparison; None where no decisions are known."""
    comparisons: tuple[Disparity, ...]
    """The contested decisions in every other group, further comparison and intersection."""
    outcome_disparity: Disparity | None
    """The declared comparison in the recorded outcomes, with `selected` counting favorable ones."""
