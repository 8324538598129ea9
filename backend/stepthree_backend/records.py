"""The service's own stored shapes and states. A field that is added later needs a default."""

from datetime import datetime
from typing import Literal
from uuid import UUID

from stepthree.records.base import Record
from stepthree.records.data import DataSummary
from stepthree.records.disparity import StepOne
from stepthree.records.margin import MarginMeaning
from stepthree.records.reading import ReadOptions
from stepthree.records.settings import MeasureName
from stepthree.records.units import Grid, Point
from stepthree_backend.schemas import View

DatasetState = Literal["reading", "ready", "failed"]
AnalysisState = Literal["queued", "running", "finished", "failed", "cancelled"]
ResultFile = Literal["findings.json", "evidence.zip"]
JobKind = Literal["read", "review", "prepare", "plan", "train", "conclude"]
JobState = Literal["pending", "running", "done", "stopped"]


class Check(Record):
    """All that can be said before anything is trained."""

    data: DataSummary
    step_one: StepOne
    grid: Grid | None
    """Null when nothing will be trained."""
    performance: MeasureName | None = None
    """The measure, declared or by default."""
    margin_meaning: MarginMeaning | None = None
    """What the margin allows, in the measure's units and in people. The first note says the same."""
    notes: tuple[str, ...]
    estimate_seconds: float
    workers: int
    """The workers that were alive. With none, the estimate is for one."""
    reading: str | None = None
    """A fingerprint of the tables as they were read. Send it with the start, to run on these very rows."""


class InputTable(Record):
    """A dataset as it stood when an analysis was made from it."""

    dataset_id: UUID
    name: str
    sha256: str
    options: ReadOptions
    table_sha256: str | None
    """Null where the analysis reads the upload itself, as the example does."""


class InputTables(Record):
    table: InputTable
    test: InputTable | None = None
    scores: InputTable | None = None


class TrainedPoint(Point):
    unit: str
    """The key of the unit that trained it."""


class DestroyedUpload(View):
    name: str
    sha256: str
    size: int


class HoldRecord(View):
    id: UUID
    reason: str
    placed_by: str
    placed_at: datetime
    release_reason: str | None
    released_by: str | None
    released_at: datetime | None
    """Null while it is in force."""


class DestructionRecord(View):
    """All that is left of a destroyed case."""

    case_id: UUID
    case_name: str
    destroyed_at: datetime
    destroyed_by: str
    reason: str
    uploads: tuple[DestroyedUpload, ...]
    analyses: int
    files: int
    """Uploads, and everything that was derived from them."""
    size: int
    log_length: int
    log_head: str
    """The hash of the log's last entry, against which a copy of the log can be checked."""
    holds: tuple[HoldRecord, ...] | None = None
    """Null in a record of release 0.1.0, as are the next two."""
    damaged_entries: tuple[int, ...] | None = None
    log_copied: bool | None = None
    """Whether the log was downloaded, up to its last entry, by whoever destroyed the case."""
