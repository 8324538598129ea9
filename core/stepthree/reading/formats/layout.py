"""Where the table starts among a file's first rows: titles, then any header rows, then data."""

import itertools
import re
from collections import Counter
from dataclasses import dataclass

from stepthree.reading.dates import DATE_PATTERN
from stepthree.reading.spelling import BLANKS, ERROR_CODE
from stepthree.records.errors import InputError
from stepthree.records.numerals import THOUSANDS, parse_number
from stepthree.records.wording import listed, quoted

_MOST_ABOVE = 50
_ONES = str.maketrans("23456789", "1" * 8)
_UNITS = ("unit", "units")
_ERROR = re.compile(ERROR_CODE)
_DATE = re.compile(DATE_PATTERN)


@dataclass(frozen=True)
class Line:
    number: int
    """In the file, from 1."""
    cells: list[str]

    @property
    def filled(self) -> list[str]:
        return [cell for cell in self.cells if cell.strip()]


@dataclass(frozen=True)
class Layout:
    names: list[str]
    data: list[Line]
    """The sampled lines from the first row of data on."""
    notes: list[str]
    skipped: list[str]


class _Evidence:
    """What the sampled rows say about whether one of them is a header."""

    def __init__(self, lines: list[Line], width: int) -> None:
        rows = [tuple(map(_key, line.cells)) for line in lines if len(line.cells) == width]
        self.counts = [Counter(row[place] for row in rows) for place in range(width)]
        for counts in self.counts:
            for blank in BLANKS:
                del counts[blank]
        self.typed = [
            2 * sum(rows for cell, rows in _by_shape(counts).items() if _is_typed(cell))
            >= max(1, counts.total())
            for counts in self.counts
        ]
        self.shapes = [Counter(map(_shape, counts.elements())) for counts in self.counts]
        self.copies = Counter(rows)

    def votes(self, line: Line) -> tuple[int, int, int]:
        """How many cells are words above numbers, are words unlike the values below, and look like data."""
        above_numbers = unlike = data = 0
        copies = self.copies[tuple(map(_key, line.cells))]
        cells = map(_key, line.cells)
        for cell, counts, shapes, typed in zip(cells, self.counts, self.shapes, self.typed, strict=False):
            if cell in BLANKS:
                continue
            few_values = len(counts) <= counts.total() / 2
            if counts[cell] > max(1, copies) or copies > counts.total() / 4 > 1:
                data += 1
            elif typed and _is_typed(cell):
                data += not few_values  # A number unlike the few below it may be a name, such as a year.
            elif (
                _shape(cell) != cell and not few_values and shapes[_shape(cell)] > max(2, shapes.total() / 2)
            ):
                data += len(line.cells)  # An id like the others, which no column is named.
            elif typed:
                above_numbers += 1
            else:
                unlike += few_values
        return above_numbers, unlike, data


def find_layout(lines: list[Line], header_row: int | None, unit: str) -> Layout:
    """`lines` are the file's first that are not empty; `unit` is 'line' or 'row'."""
    if not lines:
        raise InputError("The file is empty. Check that it was exported and copied in full.")
    if header_row:
        return _declared(lines, header_row, unit)
    width = Counter(len(line.cells) for line in lines[len(lines) // 2 :]).most_common(1)[0][0]
    start = _skip_titles(lines, width)
    evidence = _Evidence(lines[start:], width)
    above_numbers, unlike, data = evidence.votes(lines[start])
    notes = []
    if header_row == 0 or above_numbers + unlike < data:
        # With no header to mark where the table starts, a sparse line is data if it looks like data.
        while start and len(lines[start - 1].cells) > width / 2 and evidence.votes(lines[start - 1])[2]:
            start -= 1
        names, skipped, end = [str(place + 1) for place in range(width)], lines[:start], start
        notes.append(f"There is no header, so the columns are named 1 to {width}.")
    else:
        header, end = _header(lines, start, evidence)
        names = _names(header, lines[end:], unit)
        skipped = [line for line in lines[:end] if line.number != header.number]
        if header.number > 1:
            notes.append(f"The column names are on {unit} {header.number}.")
    return _layout(names, lines[end:], notes, skipped, unit)


def _declared(lines: list[Line], header_row: int, unit: str) -> Layout:
    """Every row below a header that the user names is data."""
    place = next((place for place, line in enumerate(lines) if line.number == header_row), None)
    if place is None:
        raise InputError(
            f"The header was said to be on {unit} {header_row}, which is empty or not near the top. "
            f"Give the number of the {unit} that holds the column names, or 0 if there is none."
        )
    data = lines[place + 1 :]
    return _layout(_names(lines[place], data, unit), data, [], lines[:place], unit)


def _layout(names: list[str], data: list[Line], notes: list[str], skipped: list[Line], unit: str) -> Layout:
    if skipped:
        numbers = listed(str(line.number) for line in skipped)
        notes = [*notes, f"Skipped as a title or a further header: {unit} {numbers}."]
    wording = [f"{unit.capitalize()} {line.number}: {quoted(' '.join(line.filled))}" for line in skipped]
    return Layout(names, data, notes, wording)


def _skip_titles(lines: list[Line], width: int) -> int:
    """The first line that is filled more like the table's rows than like a title or 'Exported: date'."""
    usual = sorted(len(line.filled) for line in lines[len(lines) // 2 :])
    most = usual[len(usual) // 2]
    for place, line in enumerate(lines[:_MOST_ABOVE]):
        if len(line.filled) > most / 2 and (len(line.cells) >= width or len(line.filled) > 2 or most <= 2):
            return place
    return 0


def _header(lines: list[Line], start: int, evidence: _Evidence) -> tuple[Line, int]:
    """The names, and where the data begin.

    Words above numbers do not make a further header, since a person can be "absent" from two tests. The
    row must also replace or complete the names above it, give their units, or describe them.
    """
    header, end = lines[start], start + 1
    while end < min(len(lines) - 1, start + 4):
        line = lines[end]
        above_numbers, unlike, data = evidence.votes(line)
        if data or len(line.cells) != len(evidence.typed):
            break
        renames = _renames(header, line, above_numbers) and not _describes(header, line)
        if renames or (above_numbers + unlike >= 2 and _completes(lines[start:end], line)):
            pairs = itertools.zip_longest(line.cells, header.cells, fillvalue="")
            header = Line(line.number, [own.strip() or above for own, above in pairs])
        elif above_numbers < 2 or not (_gives_units(line, evidence) or _describes(header, line)):
            break
        end += 1
    return header, end


def _renames(header: Line, line: Line, above_numbers: int) -> bool:
    """Whether it has a word of its own for each of many columns of numbers, or for X1, X2 and so on."""
    is_numbered = len({_shape(_key(name)) for name in header.filled}) <= len(header.filled) / 2
    is_distinct = len(set(map(_key, line.filled))) == len(line.cells)
    return is_distinct and above_numbers >= (2 if is_numbered else 5)


def _completes(above: list[Line], line: Line) -> bool:
    """Whether columns lie under one band, such as a merged "Result", and this line tells them apart."""
    bands = [_spread(list(map(_key, band.cells))) for band in above]
    named = [cells for cells in zip(*bands, map(_key, line.cells), strict=False) if cells[-1]]
    return len({cells[:-1] for cells in named}) < len(named) == len(set(named))


def _spread(band: list[str]) -> list[str]:
    spread: list[str] = []
    for cell in band:
        spread.append(cell or (spread[-1] if spread else ""))
    return spread


def _gives_units(line: Line, evidence: _Evidence) -> bool:
    """A person's row has something in the columns of words."""
    words = (_key(cell) for cell, typed in zip(line.cells, evidence.typed, strict=True) if not typed)
    return all(word in BLANKS or word in _UNITS for word in words)


def _describes(header: Line, line: Line) -> bool:
    """As the further rows of a survey's export do, which repeat the names in longer words."""
    pairs = zip(map(_words, header.cells), map(_words, line.cells), strict=False)
    return sum(bool(name & cell) for name, cell in pairs) >= max(2, len(line.filled) / 3)


def _words(cell: str) -> set[str]:
    return {word.lower() for word in re.findall(r"[A-Z]?[a-z]{3,}|[A-Z]{3,}", cell)}


def _names(header: Line, below: list[Line], unit: str) -> list[str]:
    """The header's cells, one for each column of the rows below."""
    names = [" ".join(cell.replace("\ufeff", "").split()) for cell in header.cells]
    width = Counter(len(line.cells) for line in below).most_common(1)[0][0] if below else len(names)
    if width > len(names) and any(
        cell.strip() for line in below if len(line.cells) == width for cell in line.cells[len(names) :]
    ):
        raise InputError(
            f"The header on {unit} {header.number} has {len(names)} names, but most rows have {width} cells, "
            "so the names cannot be matched to the columns. Set the header row or the separator, or ask for "
            "a copy with a name for each column and with quotes around cells that hold the separator."
        )
    return names if any(names[width:]) else (names + [""] * width)[:width]


def _key(cell: str) -> str:
    key = cell.strip().lower()
    return "" if _ERROR.match(key) else key


def _shape(key: str) -> str:
    return re.sub(r"\d+", "#", key)


def _by_shape(counts: Counter[str]) -> Counter[str]:
    """Cells that differ only in their digits are all numbers or all not, so one is tried for all."""
    return Counter(cell.translate(_ONES) for cell in counts.elements())


def _is_typed(cell: str) -> bool:
    return _DATE.match(cell) is not None or any(
        parse_number(cell.upper(), mark) is not None for mark in THOUSANDS
    )
