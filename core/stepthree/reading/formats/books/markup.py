"""What a workbook holds beside its values. Rows and columns are counted from 0."""

from dataclasses import dataclass, field

from stepthree.reading import limits


@dataclass
class Markup:
    merged: list[tuple[range, range]] = field(default_factory=list)
    """The rows and the columns of each merged block."""
    hidden_rows: set[int] = field(default_factory=set)
    hidden_columns: set[int] = field(default_factory=set)
    uncalculated: dict[int, list[int]] = field(default_factory=dict)
    """By column, the rows of formulas that have no result, or only a writer's stand-in of 0."""
    texts: dict[tuple[int, int], str] = field(default_factory=dict)
    """By row and column, the cells that calamine leaves empty, such as errors."""


class Book:
    """A format in which nothing can be seen but the values."""

    def __init__(self, content: bytes) -> None:
        self.content = content
        self.hidden_sheets: list[str] = []

    def markup(self, sheet: str) -> Markup | None:
        return None

    def number_format(self, sheet: str, row: int, column: int) -> str:
        return "h:mm:ss"


def check_extent(rows: int, columns: int) -> None:
    """calamine lays a sheet out in full, so one stray cell far from the rest can exhaust the memory."""
    if rows * columns > limits.MAX_CELLS:
        limits.check_shape(rows, columns)
