"""What a user may say about how a file is to be read, and the account of how it was."""

from typing import Literal

from stepthree.records.base import Record

ColumnKind = Literal["number", "category", "date", "text", "identifier", "embedding"]


class ReadOptions(Record):
    """Overrules what would otherwise be worked out from the file."""

    sheet: str | None = None
    """The sheet of a workbook, or the file inside a zip."""
    separator: str | None = None
    encoding: str | None = None
    header_row: int | None = None
    """The line or row that holds the column names, counted from 1; 0 for a file with none."""
    decimal: Literal[".", ","] | None = None
    date_order: Literal["day-first", "month-first"] | None = None
    kinds: dict[str, ColumnKind] = {}
    skip_ragged: bool = False
    """Leave out, and count, rows with the wrong number of cells, instead of refusing the file."""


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


class Source(Record):
    """One file, and how it was read."""

    name: str
    sha256: str
    rows: int
    options: ReadOptions
    notes: tuple[str, ...] = ()
    """Everything that reading decided or skipped, as sentences."""
    ragged_rows: tuple[int, ...] = ()
    """The places among the data rows, from 1, of ragged rows that the user chose to leave out."""


class Preview(Record):
    source: Source
    columns: tuple[ColumnProfile, ...]
    first_rows: tuple[tuple[str | None, ...], ...]
    sheets: tuple[str, ...] = ()
