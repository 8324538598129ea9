"""What became of a table's rows and columns."""

from typing import Literal

from stepthree.records.base import Record
from stepthree.records.design import Addition, Design, Question
from stepthree.records.reading import Source

FeatureCode = Literal[
    "gives_away", "identifier", "calendar_date", "protected", "unanswered", "weight", "estimates_group"
]


class RowCount(Record):
    total: int
    protected: int
    reference: int
    other: int


class Exclusion(Record):
    reason: str
    rows: RowCount


class Ledger(Record):
    """Rows read = rows used + rows excluded, in total and for each group.

    With counts these are people. Where groups are estimated, a group's are the sum of its probabilities.
    """

    read: RowCount
    used: RowCount
    excluded: tuple[Exclusion, ...]


class Feature(Record):
    name: str
    status: Literal["used", "left_out", "put_back"]
    reason: str | None = None
    """Why it was left out, or would have been."""
    guarded: bool = False
    """Whether the reason is a guard's, which the user may overrule by putting the feature back."""
    code: FeatureCode | None = None
    """The kind of a guard's reason, or that a question about the column is open."""
    protected: bool = False
    """Whether its name or its values are those of a protected attribute."""


class Split(Record):
    method: str
    """How rows were divided, as a sentence."""
    training: RowCount
    validation: RowCount
    test: RowCount


class NameMatches(Record):
    """The rows that the Census tables know, where race is estimated from surnames and ZIP codes."""

    both: int
    surname_only: int
    zip_only: int
    neither: int
    vintage: str


class DataSummary(Record):
    table: Source
    test_table: Source | None = None
    score_table: Source | None = None
    statement: tuple[str, ...]
    """The roles read back as sentences, with counts."""
    step_one: Ledger | None
    """The rows behind the disparity; None where no decisions are known."""
    modelling: Ledger | None
    """The rows behind the models; None with no outcome column."""
    split: Split | None
    features: tuple[Feature, ...]
    limits: tuple[str, ...]
    """What these data cannot show, as sentences for the page and the report."""
    among: str | None = None
    """The row filters, which limit every figure, as '"year" is "2024"'."""
    design: Design | None = None
    """None with no outcome column, and by method 1."""
    questions: tuple[Question, ...] = ()
    """Those that the rows raise and the user has not answered."""
    additions: tuple[Addition, ...] = ()
    """The features that add most to the contested model, largest first."""
    matches: NameMatches | None = None
    counts_people: bool = False
    """Whether the table is of counts, so that every number of rows but the file's is of people."""
