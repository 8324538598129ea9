"""What every format's reader returns."""

from dataclasses import dataclass, field

import polars as pl

from stepthree.reading.numbers import Notation


@dataclass
class RawColumn:
    name: str
    """Empty where the file gives none."""
    cells: pl.Series
    labels: dict[str, str] = field(default_factory=dict)
    note: str | None = None


@dataclass
class RawTable:
    columns: list[RawColumn]
    notes: list[str]
    notation: Notation = field(default_factory=Notation)
    sheets: tuple[str, ...] = ()
    ragged: list[int] = field(default_factory=list)
    """Rows, counted from 0, whose cells cannot be matched to the columns."""
    from_text: bool = False
    """Whether totals, notes and repeats of the header may lie among the rows."""
