"""What every format's reader returns."""

from dataclasses import dataclass, field

import polars as pl

from stepthree.reading.numbers import Notation, infer_notation
from stepthree.reading.table import find_name
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind
from stepthree.records.wording import listed, quoted

SAMPLE_ROWS = 300


@dataclass
class RawColumn:
    name: str
    """Empty where the file gives none."""
    cells: pl.Series
    labels: dict[str, str] = field(default_factory=dict)
    note: str | None = None
    kind: ColumnKind | None = None
    """The kind, where the file settles it."""

    def __post_init__(self) -> None:
        self.cells = self.cells.alias("")  # polars takes some names for patterns.


@dataclass
class RawTable:
    columns: list[RawColumn]
    notes: list[str]
    notation: Notation = field(default_factory=Notation)
    sheets: tuple[str, ...] = ()
    sheet: str | None = None
    skipped: list[str] = field(default_factory=list)
    """The wording of titles, totals and notes. It may be a person's row, so `notes` never quote it."""
    hidden_rows: list[int] = field(default_factory=list)
    """Rows, counted from 0, that the workbook does not show."""
    ragged: list[int] = field(default_factory=list)
    """Rows, counted from 0, whose cells cannot be matched to the columns."""
    from_text: bool = False
    """Whether totals, notes and repeats of the header may lie among the rows."""


def typed_table(columns: list[RawColumn], notes: list[str]) -> RawTable:
    """For a format whose columns have types. Any numbers that it stores as text show their notation."""
    first = (column.cells.head(SAMPLE_ROWS) for column in columns)
    texts = [cells.cast(pl.String) for cells in first if cells.dtype in (pl.String, pl.Categorical)]
    return RawTable(columns, notes, infer_notation(texts, None))


def asked_kind(name: str, kinds: dict[str, ColumnKind]) -> ColumnKind | None:
    return next((kind for asked, kind in kinds.items() if find_name(asked, [name])), None)


def find_sheet(wanted: str, names: list[str]) -> str:
    found = find_name(wanted, names)
    if found is None:
        raise InputError(
            f"The file has no sheet {quoted(wanted)}. Choose {listed(map(quoted, names), 'or')}."
        )
    return found


def as_sheet(raw: RawTable, sheet: str, names: list[str], noun: str = "sheet") -> RawTable:
    """Marks a table as one of those in its file."""
    others = listed((quoted(name) for name in names if name != sheet), "or")
    raw.notes.insert(
        0, f"Read from the {noun} {quoted(sheet)}{f', and not from {others}' if others else ''}."
    )
    raw.sheet, raw.sheets = sheet, tuple(names)
    return raw
