"""The most of one text that a page or a worksheet shows. A table's cell can hold a megabyte."""

from dataclasses import replace

from stepthree.report.blocks import Cell, Table

LONGEST_LABEL = 500
LONGEST_CELL = 10_000
LONGEST_PARAGRAPH = 60_000


def one_line(text: str) -> str:
    return " ".join(text.split())


def shortened(text: str, longest: int) -> str:
    """Both ends are kept, since long names often differ only in one of them."""
    if len(text) <= longest:
        return text
    start, end = text[: longest * 3 // 4], text[-(longest // 4) :]
    return f"{start} [… {len(text) - len(start) - len(end):,} characters are left out …] {end}"


def shortened_table(table: Table) -> Table:
    """The header and the first column hold the user's names and values."""

    def short(cell: Cell, column: int) -> Cell:
        return shortened(cell, LONGEST_CELL if column else LONGEST_LABEL) if isinstance(cell, str) else cell

    return replace(
        table,
        caption=shortened(table.caption, LONGEST_LABEL),
        header=[shortened(heading, LONGEST_LABEL) for heading in table.header],
        rows=[[short(cell, column) for column, cell in enumerate(row)] for row in table.rows],
        note=shortened(table.note, LONGEST_CELL),
    )
