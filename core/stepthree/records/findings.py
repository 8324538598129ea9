"""The one value behind `findings.json`, the API, the page and the PDF."""

from typing import Literal

from stepthree.records.alternatives import Alternative, Best, Contested, SearchSummary
from stepthree.records.base import Record
from stepthree.records.challenges import Challenge
from stepthree.records.data import DataSummary
from stepthree.records.disparity import Disparity
from stepthree.records.encoder import TextEncoder
from stepthree.records.frontier import Backtest, Curves, Fit, MeasuredCell, Projection, Resources, Variation
from stepthree.records.margin import MarginMeaning
from stepthree.records.reading import Source
from stepthree.records.reasons import Reason
from stepthree.records.settings import ContestedModel, MeasureName, Settings
from stepthree.records.shape import Shape
from stepthree.records.unseen import Unseen
from stepthree.records.validity import ErrorRates

METHOD = 2
"""The method's version. Raise it with any change to what is found, and run `benchmarks/validity` again."""

Finding = Literal["demonstrated", "conditional", "projected", "not_shown"]
Basis = Literal["score_gap", "decision_gap"]


class Training(Record):
    models: int
    devices: tuple[str, ...]
    notes: tuple[str, ...]
    """How the networks were trained, what N counts, and any subsampling, as sentences."""
    text_encoder: TextEncoder | None = None
    """The sentence encoder, if one read the text columns."""


class Findings(Record):
    """What one analysis measured. `gap` is always the score gap, and what is undefined is None."""

    format: Literal[1] = 1
    version: str
    """The release of Step Three that produced these findings."""
    method: int = 1
    """The version of the method. Findings that were stored without one are of the first."""
    finding: Finding
    reason: str
    """What was found or why nothing was, in sentences that a report can quote."""
    reasons: tuple[Reason, ...] = ()
    """The same sentences, each with its code. Empty by method 1."""
    qualifiers: tuple[Reason, ...] = ()
    """Those of `reasons` that must stand beside the finding wherever it is headlined."""
    rows_needed: int | None = None
    """With `not_shown`, about how many more rows could settle it; None if more rows are not the remedy."""
    performance: MeasureName
    margin: float
    margin_points: float | None = None
    """Where given, the margin that was tested, in percentage points of the measure."""
    margin_meaning: MarginMeaning | None = None
    """On the test rows."""
    basis: Basis | None = None
    """The gap that the finding is about."""
    simulated: bool = False
    """Whether the table is known to be simulated."""
    disparity: Disparity | None = None
    comparisons: tuple[Disparity, ...] = ()
    outcome_disparity: Disparity | None = None
    contested: Contested | None = None
    contested_model: ContestedModel
    alternative: Alternative | None = None
    candidates: tuple[Best, ...] = ()
    """The best of each family, from the easiest to adopt. Their errors are controlled together."""
    search: SearchSummary | None = None
    unseen: Unseen | None = None
    """Where outcomes are known for the selected only, and a candidate was tested."""
    challenges: tuple[Challenge, ...] = ()
    """The cross-examination table."""
    chance_loss: float | None = None
    """The loss of giving everyone the base rate."""
    projection: Projection | None = None
    resources: Resources | None = None
    sensitivity: tuple[Variation, ...] = ()
    backtest: Backtest | None = None
    fit: Fit | None = None
    cells: tuple[MeasuredCell, ...] = ()
    curves: Curves | None = None
    shape: Shape | None = None
    training: Training | None = None
    error_rates: ErrorRates | None = None
    data: DataSummary | None = None
    points_table: Source | None = None
    """The file of points that were trained elsewhere."""
    settings: Settings | None = None
    """None for points that were trained elsewhere."""
