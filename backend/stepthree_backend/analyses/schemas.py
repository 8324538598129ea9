from datetime import datetime
from uuid import UUID

from stepthree.records.findings import Finding
from stepthree.records.settings import PointsSettings, Settings
from stepthree_backend.cases.listing import ListedAnalysis
from stepthree_backend.records import AnalysisState, Check, InputTables, JobKind, JobState
from stepthree_backend.schemas import Body, Name, View


class Proposal(Body):
    """An analysis that is yet to be checked."""

    dataset_id: UUID
    test_dataset_id: UUID | None = None
    """A table that is the test part, in place of rows set aside from the first."""
    scores_dataset_id: UUID | None = None
    """A table of the contested scores, joined on the id column."""
    settings: Settings


class NewAnalysis(Proposal):
    name: Name | None = None
    reading: str | None = None
    """From the check. The start is refused if a table has been read otherwise since."""


class NewFit(Body):
    """An analysis of points that were trained elsewhere."""

    dataset_id: UUID
    """A table with the columns parameters, rows, gap and loss."""
    settings: PointsSettings = PointsSettings()
    name: Name | None = None


class AnalysisSummary(View):
    id: UUID
    case_id: UUID
    number: int
    """Counted from 1 within the case. No analysis can be deleted, so there are no gaps."""
    name: str
    state: AnalysisState
    error: str | None
    """Why it failed, and what to do about it."""
    finding: Finding | None
    """Null until it has finished."""
    qualified: bool
    """Whether the finding must be read with the `qualifiers` of findings.json."""
    method: int
    """1 for release 0.1.0, which took every row to be independent and to have an outcome."""
    simulated: bool
    created_at: datetime
    ended_at: datetime | None


class AnalysisView(AnalysisSummary):
    settings: Settings | PointsSettings
    """With no `roles` for points that were trained elsewhere."""
    inputs: InputTables
    check: Check | None
    """Null for a viewer and for points trained elsewhere. It may be null until the analysis is prepared."""


class Run(ListedAnalysis):
    """An analysis in the list of its case."""

    created_at: datetime
    datasets: list[UUID]
    """The tables that it read, the main one first."""
    differs: str | None
    """How its files and settings differ from those of the analysis before it. Null for the first."""
    found: str
    """Its main figures, in a sentence or two. Empty until it has finished."""


class Progress(View):
    state: AnalysisState
    error: str | None
    stage: JobKind | None
    """What is being done or waited for; null once the analysis has ended."""
    units_done: int
    units_planned: int
    """Grows as each round is planned."""
    models_done: int
    models_expected: int
    """An estimate until the analysis has finished."""
    workers: int
    """Workers alive. With none, nothing moves."""
    place: int | None
    """Its place among the analyses that wait for a worker, where 1 is next. Null unless it is waiting."""


class UnitView(View):
    key: str
    kind: str
    """What it trains: `pilot`, `sweep` or `search`. Later releases may add kinds."""
    round: int
    state: JobState
    attempts: int
    """How many times a worker has begun it."""
    worker: str | None
    device: str | None
    seconds: float | None
