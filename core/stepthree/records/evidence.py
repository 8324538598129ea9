"""The bundle's list of its files, what its report was made from, and the exported model."""

from typing import Literal

from stepthree.records.base import Record
from stepthree.records.encoder import Encoder
from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.records.models import Candidate


class Manifest(Record):
    format: Literal[1] = 1
    files: dict[str, str]
    """The SHA-256 of every other file in the bundle."""


class ReportDetails(Record):
    """`report.json`: all that the report holds besides the findings."""

    title: str
    filing: Filing
    others: tuple[OtherAnalysis, ...] | None
    typesetter: dict[str, str]
    """The SHA-256 of the source that typeset it, and the versions of the libraries."""


class ExportedModel(Record):
    """A model, its inputs and its frozen cutoff: the content of `alternative.json`."""

    format: Literal[1] = 1
    method: int = 1
    """The version of the method that tested it. Models that were stored without one are of the first."""
    name: str
    passed: bool
    """Whether it passed its confirming test."""
    unseen_odds: float | None = None
    """G, if it passed only under that assumption about the unseen outcomes."""
    cutoff: float
    """A row is selected when its score is above this."""
    pool: tuple[str, ...] = ()
    pool_cutoffs: dict[str, float] = {}
    """Where people compete within the values of the columns in `pool`: the cutoff for each that has one."""
    contested_score: str | None
    """The column of the contested score, for a correction of it."""
    lower_is_favorable: bool
    id: str | None = None
    """The column that identifies a person, which is copied beside each decision."""
    encoder: Encoder
    candidate: Candidate
