from datetime import datetime
from typing import Literal
from uuid import UUID

from stepthree.records.base import Record
from stepthree.records.data import DataSummary
from stepthree.records.disparity import StepOne
from stepthree.records.findings import Finding
from stepthree.records.reading import ReadOptions
from stepthree.records.settings import Performance, PointsSettings, Settings
from stepthree.records.units import Grid, Point
from stepthree_backend.jobs.schemas import JobKind, JobState
from stepthree_backend.schemas import Body, Name, View

AnalysisState = Literal["queued", "running", "finished", "failed", "cancelled"]
ResultFile = Literal["findings.json", "evidence.zip"]


class Proposal(Body):
    """An analysis that is yet to be checked."""

    dataset_id: UUID
    test_dataset_id: UUID | None = None
    """A table that is the test part, in place of half the rows of the first."""
    scores_dataset_id: UUID | None = None
    """A table of the contested scores, joined on the id column."""
    settings: Settings


class NewAnalysis(Proposal):
    name: Name | None = None


class NewFit(Body):
    """An analysis of points that were trained elsewhere."""

    dataset_id: UUID
    """A table with the columns parameters, rows, gap and loss."""
    settings: PointsSettings = PointsSettings()
    name: Name | None = None


class Check(Record):
    """All that can be said before anything is trained."""

    data: DataSummary
    step_one: StepOne
    grid: Grid | None
    """Null when nothing will be trained."""
    performance: Performance | None = None
    """The measure, declared or by default."""
    notes: tuple[str, ...]
    estimate_seconds: float
    workers: int
    """The workers that were alive. With none, the estimate is for one."""


class Reading(Record):
    """A dataset as it stood when an analysis was made from it."""

    dataset_id: UUID
    name: str
    sha256: str
    options: ReadOptions
    table_sha256: str | None
    """Null for the example, whose analysis is made before its table is read."""


class Readings(Record):
    table: Reading
    test: Reading | None = None
    scores: Reading | None = None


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
    simulated: bool
    created_at: datetime
    ended_at: datetime | None


class AnalysisView(AnalysisSummary):
    settings: Settings | PointsSettings
    """With no `roles` for points that were trained elsewhere."""
    inputs: Readings
    check: Check | None
    """Null for points trained elsewhere, and for the example until a worker has prepared it."""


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


class TrainedPoint(Point):
    unit: str
    """The key of the unit that trained it."""
