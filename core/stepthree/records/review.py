"""Everything that is known of an analysis before any training."""

from stepthree.records.base import Record
from stepthree.records.data import DataSummary
from stepthree.records.disparity import StepOne
from stepthree.records.margin import MarginMeaning, MarginScale
from stepthree.records.reasons import Reason
from stepthree.records.settings import MeasureName, Settings
from stepthree.records.units import Grid


class Modelling(Record):
    """What the plan, the margin and the choice of a measure need to know of the rows."""

    inputs: int
    columns: int
    """The features, with each text or embedding counted by its components."""
    stand_ins: dict[str, float]
    lacks_outcomes: bool
    has_blocks_or_pools: bool
    decisions_follow_score: bool
    margins: dict[MeasureName, MarginScale]
    withholding: tuple[Reason, ...]
    notes: tuple[str, ...]


class Survey(Record):
    """All that a review reads from the rows. One serves every margin, measure and effort."""

    simulated: bool
    data: DataSummary
    step_one: StepOne
    modelling: Modelling | None
    """None when nothing will be trained."""


class Review(Record):
    settings: Settings
    performance: MeasureName
    """The measure, declared or by default."""
    simulated: bool
    data: DataSummary
    step_one: StepOne
    grid: Grid | None
    """None when nothing will be trained."""
    notes: tuple[str, ...]
    """What the user should know before the start."""
    objections: tuple[str, ...] = ()
    """Faults of the table that rule a finding out. They are among the notes too."""
    withholding: tuple[Reason, ...] = ()
    """The same, each with its code."""
    margin_meaning: MarginMeaning | None = None
    """As the rows that are not tested foretell it."""
    work: float
    """Seconds of training on one core of the reference machine."""
    longest_unit: float = 0.0
    """Those of them that no number of workers shortens."""
    closing: float = 0.0
    """Seconds from the end of training to the report."""


class Labels(Record):
    """The names in one comparison."""

    attribute: str
    protected: str
    reference: str
    declared: bool
