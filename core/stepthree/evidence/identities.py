"""The id beside each decision, wherever decisions go out together with their rows."""

import polars as pl

from stepthree.reading.spelling import spell
from stepthree.reading.table import Table

DECISIONS = "decisions.csv"
_FORMULA = r"^([=+@\t\r]|-[^0-9])"


def with_ids(decisions: pl.DataFrame, table: Table, declared: str | None) -> pl.DataFrame:
    """Adds the declared id or, failing that, the table's first column of identifiers, by `row`."""
    identifiers = (column.name for column in table.preview.columns if column.kind == "identifier")
    name = (declared and table.find(declared)) or next(identifiers, None)
    if name is None:
        return decisions
    ids = spell(table.column(name).cells).gather(decisions["row"].cast(pl.Int64) - 1)
    return decisions.hstack([ids.alias(f"id ({name})" if name in decisions.columns else name)])


def as_csv(decisions: pl.DataFrame) -> bytes:
    """Text that a spreadsheet would run as a formula gets an apostrophe before it."""
    names = pl.Series(decisions.columns).str.replace(_FORMULA, "'$1")
    cells = (
        (cells.str.replace(_FORMULA, "'$1") if cells.dtype == pl.String else cells).alias(name)
        for cells, name in zip(decisions, names, strict=True)
    )
    return pl.DataFrame(list(cells)).write_csv().encode()


def decisions_with_ids(stored: bytes, tested: Table, declared: str | None) -> bytes:
    """A bundle's decisions, every figure as it was written. `tested` is the table of the test rows."""
    decisions = pl.read_csv(stored, infer_schema=False)
    return as_csv(with_ids(decisions, tested, declared))
