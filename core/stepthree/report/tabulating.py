"""How a table's columns share the width of a page."""

from stepthree.report.blocks import Table
from stepthree.report.numbers import Number
from stepthree.report.shortening import one_line


def numeric_columns(table: Table) -> list[bool]:
    return [any(isinstance(row[place], Number) for row in table.rows) for place in range(len(table.header))]


def column_widths(table: Table) -> list[float]:
    """In characters."""
    widest = 73 if len(table.header) <= 4 else 50  # A long name leaves room for the figures beside it.
    columns = zip(table.header, *table.rows, strict=True)
    return [min(_width(*(one_line(str(cell)) for cell in column)), widest) for column in columns]


def _width(header: str, *cells: str) -> float:
    """Headers and long cells wrap, so they count for less."""
    longest = max(map(len, cells), default=0)
    word = max(map(len, header.split()), default=0)
    unbroken = max((len(part) for cell in cells for part in cell.split()), default=0)
    wrapped = min(longest, 18 + (longest - 18) / 2.5, 73)
    return 2.5 + max(6, min(word * 1.1, 26), min(len(header) / 2.5, 26), wrapped, min(unbroken * 1.1, 70))
