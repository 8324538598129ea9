"""The contested model, the search and the chosen alternative. Part of the stored findings."""

from typing import Literal

from stepthree.records.base import Record
from stepthree.records.card import PrintedCard
from stepthree.records.wording import listed

Family = Literal["reduced", "card", "linear", "trees", "network", "offered", "correction"]
"""The first five are the search's, from the easiest to adopt. The last is method 1's name for added trees."""
Restriction = Literal["aligned", "plain"]
"""No input counts against the direction in which it predicts the outcome; no stand-in is read."""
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
    """The one-sided lower bound, at the level of its test."""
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


class Swapped(Record):
    """One feature among the people whom the candidate adds, and those whom it drops."""

    word: str | None
    """If given, the figures are shares with this value. Otherwise they are means."""
    added: float
    dropped: float


class Reliance(Record):
    feature: str
    share: float
    """Its part in what moves the candidate's score, or for a correction, the change in score."""
    undone: float | None
    """The share of the reduction in the gap that is lost when its values are shuffled among the rows."""
    predicts: int | None = None
    """For a number: 1 if higher values go with the favorable outcome, −1 if lower ones do, else 0."""
    rising: float | None = None
    """For a number: the share of its movements of the score that are upward as it rises."""
    favors: str | None = None
    """For a category: the value that raises the score most."""
    disfavors: str | None = None
    against: float | None = None
    """The share of its movements that go against the direction in which it predicts the outcome."""
    swapped: Swapped | None = None


class Volume(Record):
    """Both models on the test rows, when each selects this share of them."""

    share: float
    contested_ratio: float | None
    ratio: float | None
    is_narrower: bool
    """Whether the candidate's gap is the smaller by z standard errors."""


class Volumes(Record):
    own: float
    """The share that the contested model selects."""
    curve: tuple[Volume, ...]
    holds: tuple[float, float] | None
    """The unbroken range of shares around `own` over which the candidate's gap is the narrower."""
    widens_at: tuple[float, ...] = ()
    """The shares at which its gap is the wider by z standard errors."""

    def sentence(self, model: str) -> str:
        own = f"The contested model selects {self.own:.0%} of the test rows"
        said = f"{own}, and at that share the {model}'s gap is not clearly the smaller."
        if self.holds and self.holds[0] == self.holds[1]:
            said = f"{own}. The {model}'s gap is clearly the smaller at that share, but not at the next ones."
        elif self.holds:
            span = "{:.0%} to {:.0%}".format(*self.holds)
            said = f"{own}. The {model}'s gap is clearly the smaller wherever {span} are selected."
        shares = listed((f"{share:.0%}" for share in self.widens_at), "or", most=6)
        return f"{said} It is clearly the larger where {shares} are." if shares else said


class Price(Record):
    """Unfavorable outcomes in 1,000 selections, on the test rows."""

    contested: float
    more: float
    """The candidate's, less that."""
    most: float
    """The one-sided upper bound on `more`, at the level of the candidate's test."""


class Scrutiny(Record):
    """What the test rows tell of a score made elsewhere, beyond the part that the features explain."""

    column: str
    lower_is_favorable: bool
    explained: float
    """The share of its variance that our imitations of it explain."""
    outcome_z: float
    """Standard errors by which the rest foretells outcomes more strongly than the explained part does."""
    group_correlation: float
    """That of the rest with the group."""
    saw_outcomes: bool
    leans_to_group: bool
    """Whether that correlation is beyond chance. An honest score can have a small one."""
    reads_group: bool


class Fallback(Record):
    """The best candidate that does without a column, on the same test rows."""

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
    """The candidate that the finding names, or else the one that came nearest. Volume is matched."""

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
    level: float = 0.025
    """The part of the error that its test was given."""
    price: Price | None = None
    volumes: Volumes | None = None
    against: tuple[str, ...] = ()
    """Every feature that at times counts against the direction in which it predicts the outcome."""
    scrutiny: Scrutiny | None = None


class Best(Figures):
    """The best rung of one ladder that passed, or else the one that was nearest to a test."""

    name: str
    family: Family
    restriction: Restriction | None
    description: str
    passed: bool
    was_tested: bool
    """False if its turn never came, because the analysis's first test failed."""
    level: float
    rungs_passed: int
    reduction: float | None
    price: Price | None
    is_named: bool
    """Whether it is `Findings.alternative`."""
    is_simplest: bool = False
    """Whether it is the easiest to adopt of those that passed with two thirds of the largest reduction."""
    rests_on_stand_in: bool = False
    harms: tuple[str, ...] = ()
    """Other groups that fare significantly worse under it."""
    against: tuple[str, ...] = ()
    """As in `Alternative`. It is looked for in a card that passed, and in the simplest model."""
    card: PrintedCard | None = None
    scrutiny: Scrutiny | None = None


class Try(Record):
    """One ladder that the search built, whether or not it was kept for the test."""

    family: Family
    restriction: Restriction | None = None
    description: str
    rungs: int
    reach: float
    """The share of the gap that it removes within the margin, as the validation rows foretell it."""
    kept: bool = False


class Ceiling(Record):
    """What the test rows rule out for the ladders that were kept."""

    reduction: float
    """A 95% upper bound on the share of the gap that any strength of them removes within the margin."""
    family: Family | None
    """The family that sets it; None if no rung can be within the margin."""


class Driver(Record):
    feature: str
    share: float
    """The share of the gap that goes with the groups' difference in this feature, in a linear fit."""


class SearchSummary(Record):
    """The search, which saw training and validation rows only."""

    candidates: dict[Family, int]
    """How many of each family were tried."""
    proxy_auc: float | None
    """How well the features tell the protected group from the reference group, on validation rows."""
    drivers_of: Literal["contested decisions", "recorded outcomes"]
    drivers: tuple[Driver, ...]
    tries: tuple[Try, ...] = ()
    teachers_reach: float | None = None
    """Like a try's reach, for scores that estimate the group outright and so may only guide the search."""
    more_search: Literal["unlikely_to_add", "may_add"] | None = None
    ceiling: Ceiling | None = None
    """The one figure here that comes from the test rows."""
