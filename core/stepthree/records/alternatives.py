"""The contested model, the search and the chosen alternative. Part of the stored findings."""

from typing import Literal

from stepthree.records.base import Record

Family = Literal["network", "linear", "trees", "reduced", "correction"]
CheckName = Literal["performance", "disparity", "reversal", "no_credit"]
"""The last is the performance check again, with the contested model's forecasts in place of the outcomes.

It applies where the features are not confirmed as known at the decision.
"""


class Figures(Record):
    """A model on the test rows. What is unknown or undefined is None."""

    loss: float | None = None
    gap: float | None = None
    """The score gap."""
    auc: float | None = None
    accuracy: float | None = None
    impact_ratio: float | None = None
    decision_gap: float | None = None
    """The reference group's selection rate less the protected group's."""
    loss_interval: tuple[float, float] | None = None
    """Two-sided, 95%, with each person's rows counted together."""
    gap_interval: tuple[float, float] | None = None


class Contested(Figures):
    form: Literal["score", "decision", "stated"]
    rows: int | None
    calibration: Literal["raw", "held_out", "test_spline"] | None = None
    """Which reading of the score as a probability had the lowest loss."""
    shrinking_delta: float | None = None
    """The score gap that shrinking its scores toward the base rate would remove within the margin."""


class Check(Record):
    """One of the confirming test's one-sided conditions. It holds when `lower` is above zero."""

    name: CheckName
    estimate: float
    """The room to spare: within the margin, beyond what chance buys, or short of a reversed gap."""
    error: float
    lower: float
    """The one-sided 97.5% lower bound."""
    p_value: float
    passed: bool


class GroupFigures(Record):
    """One model on one group's test rows. Ties at the boundary make counts fractional."""

    selected: float | None
    rate: float | None
    loss: float | None
    auc: float | None
    accuracy: float | None
    mean_score: float | None
    """Set beside the group's `favorable_rate`, this shows calibration."""
    false_rejection_rate: float | None
    """The share of those with a favorable outcome who are not selected."""
    false_selection_rate: float | None
    """The share of those with an unfavorable outcome who are selected."""


class GroupImpact(Record):
    attribute: str
    label: str
    rows: int
    favorable_rate: float | None
    before: GroupFigures | None
    after: GroupFigures
    gained: float | None
    """Rows that the alternative selects and the contested model does not."""
    lost: float | None
    gained_favorable: float | None
    """Those of `gained` whose recorded outcome is favorable."""
    lost_favorable: float | None


class ComparisonImpact(Record):
    """A comparison other than the primary one, at matched volume."""

    attribute: str
    protected: str
    reference: str
    protected_rows: int
    reference_rows: int
    ratio_before: float | None
    ratio_after: float | None
    worsened: bool
    """Whether the group was behind and the alternative puts it significantly further behind."""
    declared: bool
    """Whether the user named this comparison. The search avoids worsening only those."""
    loses: bool = False
    """Whether the group's own selection rate falls significantly, whether or not it was behind."""


class FrozenCutoff(Record):
    """The exhibit's own cutoff, fixed before the test rows were seen. No finding rests on it."""

    cutoff: float
    selected: int
    accuracy: float | None
    impact_ratio: float | None
    pool_cutoffs: dict[str, float] = {}
    """For each pool that had enough people before the test. Any other pool takes `cutoff`."""


class Reliance(Record):
    feature: str
    share: float
    """Its part in what moves the candidate's score, or for a correction, the change in score."""
    undone: float | None
    """The share of the reduction in the gap that is lost when its values are shuffled among the rows."""


class Fallback(Record):
    """The best candidate that does without a column, on the same test rows. No finding rests on it."""

    description: str
    passed: bool
    reduction: float | None
    decision_gap: float | None
    gap: float


class StandIn(Record):
    """A column that tells the groups apart, and on which most of the candidate's reduction rests."""

    feature: str
    balanced_accuracy: float
    """How well it alone tells the protected group from the reference group."""
    undone: float
    others: tuple[str, ...] = ()
    """Further such columns. They are shuffled with it for `undone`, and `without` reads none of them."""
    without: Fallback | None
    """None if no candidate could be made without it."""


class Alternative(Figures):
    """The one candidate that was tested, whether or not it passed. Decisions are at matched volume."""

    name: str
    """The unit that trained it, and its place there."""
    family: Family
    description: str
    reads_contested_score: bool
    passed: bool
    checks: tuple[Check, ...]
    reduction: float | None
    """The share of the contested gap that it removes."""
    chance_reduction: float
    """The share that reassigning at random, or shrinking scores, would remove at the same cost."""
    least_margin: float | None
    """The smallest margin at which the performance check would have passed."""
    more_selected_per_thousand: float | None
    """Further people selected, per thousand of the protected group."""
    groups: tuple[GroupImpact, ...]
    """Everyone, the protected group, the reference group, then every other group."""
    comparisons: tuple[ComparisonImpact, ...]
    frozen: FrozenCutoff
    relies_on: tuple[Reliance, ...] = ()
    """Largest first."""
    change_auc: float | None = None
    """How well its change in score tells the protected group from the reference group."""
    stand_in: StandIn | None = None
    credit: float | None = None
    """What it gains in the measure from out-predicting the contested model, as a multiple of the margin."""


class Driver(Record):
    feature: str
    share: float
    """The share of the gap that goes with the groups' difference in this feature, in a linear fit."""


class SearchSummary(Record):
    """The search, which saw training and validation rows only."""

    candidates: dict[Family, int]
    """How many of each family were tried. One in all is tested."""
    proxy_auc: float | None
    """How well the features tell the protected group from the reference group, on validation rows."""
    drivers_of: Literal["contested decisions", "recorded outcomes"]
    drivers: tuple[Driver, ...]
