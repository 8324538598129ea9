"""The bundle's list of its files, and the exported model."""

from typing import Literal

from stepthree.records.base import Record
from stepthree.records.encoder import Encoder
from stepthree.records.models import Candidate


class Manifest(Record):
    format: Literal[1] = 1
    files: dict[str, str]
    """The SHA-256 of every other file in the bundle."""


class ExportedModel(Record):
    """A model, its inputs and its frozen cutoff: the content of `alternative.json`."""

    format: Literal[1] = 1
    name: str
    passed: bool
    """Whether it passed its confirming test."""
    cutoff: float
    """A row is selected when its score is above this."""
    contested_score: str | None
    """The column of the contested score, for a correction of it."""
    lower_is_favorable: bool
    encoder: Encoder
    candidate: Candidate
