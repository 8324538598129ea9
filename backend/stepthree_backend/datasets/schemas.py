from datetime import datetime
from uuid import UUID

from stepthree.records.reading import Preview, ReadOptions
from stepthree_backend.records import DatasetState
from stepthree_backend.schemas import Body, Paragraphs, View


class DatasetSummary(View):
    id: UUID
    case_id: UUID
    name: str
    sheet: str | None
    """Where one was chosen. It tells apart the tables that come from one upload."""
    sha256: str
    """Of the file as it was uploaded."""
    size: int
    simulated: bool
    created_at: datetime
    uploaded_by: str
    """The name of the account."""
    state: DatasetState
    error: str | None
    """Why reading failed, and what to do about it."""
    rows: int | None


class DatasetView(DatasetSummary):
    options: ReadOptions
    preview: Preview | None
    """Null unless the state is `ready`. A viewer gets the columns' names, kinds and counts, and no value."""


class Withdrawal(Body):
    reason: Paragraphs = ""
    """For the log."""
