"""Numbers that every row in use must have, such as its count or its weight."""

import numpy as np

from stepthree.reading.spelling import spell
from stepthree.reading.table import Column
from stepthree.records.arrays import Flags, Floats
from stepthree.records.errors import InputError
from stepthree.records.wording import counted, quoted
from stepthree.sample.sources import Sources


def read_numbers(sources: Sources, name: str) -> tuple[Column, Floats]:
    """NaN for a blank or a word."""
    column = sources.column(name)
    column.require_plain()
    column.require_certain()
    return column, column.numbers().to_numpy()


def refuse_cells(sources: Sources, column: Column, wrong: Flags, fault: str, remedy: str) -> None:
    """Names the first of the rows that are `wrong`, with its cell. `fault` follows that in the sentence."""
    if not wrong.any():
        return
    row = int(wrong.argmax())
    cell, in_test = spell(column.cells[row : row + 1]).item(), sources.in_test_table
    table = " of the test table" if in_test is not None and in_test[row] else ""
    others = len(np.unique(sources.origin[wrong])) - 1
    raise InputError(
        f"In data row {sources.places[row]:,}{table}, {quoted(column.name)} is "
        f"{'blank' if cell is None else quoted(cell)}{fault}."
        + (f" The same goes for {counted(others, 'other row')}." if others else "")
        + f" {remedy}"
    )
