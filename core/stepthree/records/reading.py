"""What a user may say about how a file is to be read, and the account of how it was."""

from typing import Any, Literal

from pydantic import model_validator

from stepthree.records.base import Record
from stepthree.records.entered import Entered

ColumnKind = Literal["number", "category", "date", "text", "identifier", "embedding"]


class ReadOptions(Entered):
    """Overrules what would otherwise be worked out from the file."""

    sheet: str | None = None
    """The sheet of a workbook, the file inside a zip, or one table of a file that has several."""
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The line or row that holds the column names, counted from 1; 0 for a file with none."""
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    kinds: dict[str, ColumnKind] = {}
    skip_ragged: bool = False
    """Leave out, and count, rows with the wrong number of cells, instead of refusing the file."""
    uncalculated: Literal["blank", "stored"] | None = None
    """What a workbook's formulas count as where they were never calculated."""


class ValueCount(Record):
    value: str
    rows: int


class ColumnProfile(Record):
    name: str
    kind: ColumnKind
    blank: int
    distinct: int
    common: tuple[ValueCount, ...]
    """The most frequent values, spelled as a role would name them."""
    minimum: float | None = None
    maximum: float | None = None
    note: str | None = None
    distinct_is_estimate: bool = False
    """True in a large table for a column of very many values; `common` then comes from a sample of rows."""
    labels: dict[str, str] = {}
    """The file's own label for each code. A role may name either."""
    doubt: str | None = None
    """Why the cells can be read in two ways. Until that is settled they are not used as numbers."""
    uncalculated: int = 0
    """Formulas that were never calculated. Until the user says what they count as, it can have no role."""
    is_percent: bool = False
    """Whether percent signs were dropped, so that 45 stands for 45%."""
    clock_parts: int = 0
    """For times and durations: 2 if they are written like 14:00, and 3 if like 0:14:00. Both are 840."""

    @model_validator(mode="before")
    @classmethod
    def _upgrade(cls, stored: Any) -> Any:
        """Release 0.1.0 recorded percentages in its note alone."""
        if isinstance(stored, dict) and "is_percent" not in stored:
            return stored | {"is_percent": "Percent signs are dropped" in str(stored.get("note"))}
        return stored


class Source(Record):
    """One file, and how it was read."""

    name: str
    sha256: str
    rows: int
    options: ReadOptions
    notes: tuple[str, ...] = ()
    """Everything that reading decided or skipped, as sentences. Reports print them, so they quote no cell."""
    ragged_rows: tuple[int, ...] = ()
    """The places among the data rows, from 1, of ragged rows that the user chose to leave out."""
    sheet: str | None = None
    """The sheet that was read, of several."""


class Preview(Record):
    source: Source
    columns: tuple[ColumnProfile, ...]
    first_rows: tuple[tuple[str | None, ...], ...]
    sheets: tuple[str, ...] = ()
    skipped: tuple[str, ...] = ()
    """The wording of the titles, totals and notes that were skipped."""
