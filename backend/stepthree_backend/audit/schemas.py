from datetime import datetime
from typing import Literal
from uuid import UUID

from stepthree_backend.schemas import View

Detail = str | int | None


class Event(View):
    """What is hashed. Stored, so a field that is added later needs a default."""

    case_id: UUID
    number: int
    """Counted from 1."""
    at: datetime
    actor: str | None
    """An email address, or null for the server and its workers."""
    action: str
    details: dict[str, Detail]
    previous: str
    """The hash of the entry before, or 64 zeros."""


class EntryView(Event):
    at: datetime | None  # type: ignore[assignment]
    """Null for an entry that is missing or cannot be read, whose `action` is `unreadable`."""
    damaged: bool
    """Whether it is missing, or is not what the chain of hashes vouches for."""
    text: str
    """The fields above, as they were written."""
    hash: str
    """The SHA-256 of `text` in UTF-8."""
    withheld: bool
    """Whether a viewer is given this entry without its error message. Its `text` then has another hash."""
    kept: Literal["report", "filing"] | None
    """What the entry's route `file` returns: the very report that was handed out, or the filing as saved."""


class LogCheck(View):
    intact: bool
    length: int
    head: str
    """The last entry's hash. A copy kept elsewhere shows later that the log was not rewritten up to here."""
    broken_at: int | None
    """The first entry that is altered or missing."""
    damaged: list[int]
    """Every entry that is."""
