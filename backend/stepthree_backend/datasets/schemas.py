from datetime import datetime
from uuid import UUID

from stepthree.records.reading import Preview, ReadOptions
from stepthree_backend.records import DatasetState
from stepthree_backend.schemas import View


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
    state: DatasetState
    error: str | None
    """Why reading failed, and what to do about it."""
    rows: int | None


class DatasetView(DatasetSummary):
    options: ReadOptions
    preview: Preview | None
    """Null unless the state is `ready`. A viewer gets the columns' names, kinds and counts, and no value."""
