"""CSV and other delimited text.

polars reads the rows quickly, but pads a short row in silence and cannot say where a long one is. So its
result stands only if every separator in the file is accounted for. Otherwise the csv module goes through
the file line by line, to name the line at fault or to make a regular copy for polars to read.
"""

import codecs
import csv
import io
import itertools
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import suppress
from dataclasses import dataclass, replace
from typing import Self

import charset_normalizer
import numpy as np
import polars as pl

from stepthree.reading import limits
from stepthree.reading.formats.layout import Layout, Line, find_layout
from stepthree.reading.formats.raw import SAMPLE_ROWS, RawColumn, RawTable
from stepthree.reading.formats.rows import FILLER, MOST_FOOTERS, is_note
from stepthree.reading.numbers import Notation, infer_notation
from stepthree.reading.spelling import BLANKS
from stepthree.records.errors import InputError
from stepthree.records.reading import ReadOptions
from stepthree.records.wording import counted, listed, quoted

_HEAD_BYTES = 2**20
_LONGEST_CELL = 2**26
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_NOT_TEXT = (
    "The file is not text in UTF-8, Windows-1252 or marked UTF-16. "
    "If it is a table, set its encoding (--encoding), such as utf-16-le or shift_jis."
)
_SEPARATORS = {"\t": "tab", ";": "semicolon", "|": "pipe", ",": "comma", " ": "space"}
_DECIMAL = re.compile(r"-?\d*\.\d+([eE][-+]?\d+)?")
_MOST_RAGGED = 10_000

csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))


@dataclass(frozen=True)
class _Schema:
    """The cheapest types that lose nothing. Whole numbers are read as text, for their leading zeros."""

    types: dict[str, pl.DataType]
    blanks: dict[str, str]
    """How a column of decimals spells a blank, such as NA."""

    @classmethod
    def guess(cls, sample: list[pl.Series], notation: Notation, options: ReadOptions) -> Self:
        as_written = set(options.kinds.values()) - {"embedding"}
        may_parse = notation.points_are_decimal and options.decimal != "," and not as_written
        types: dict[str, pl.DataType] = {}
        blanks: dict[str, str] = {}
        for place, cells in enumerate(sample):
            name, values = str(place), set(cells) - {""}
            decimals = set(filter(_DECIMAL.fullmatch, values))
            words = [value for value in values - decimals if not value.lstrip("-").isdigit()]
            if may_parse and decimals and len(words) <= 1 and all(word.lower() in BLANKS for word in words):
                types[name] = pl.Float64()
                if words:
                    blanks[name] = words[0]
            else:
                few = len(values) <= len(cells) / 2
                types[name] = pl.Categorical(pl.Categories.random()) if few else pl.String()
        return cls(types, blanks)

    def as_text(self) -> Self:
        types = {name: pl.String() if dtype.is_float() else dtype for name, dtype in self.types.items()}
        return replace(self, types=types)


def read_delimited(content: bytes, options: ReadOptions) -> RawTable:
    encoding, content = _as_utf_8(content, options.encoding)
    size = _HEAD_BYTES
    while size < min(len(content), _LONGEST_CELL) and content.count(b"\n", 0, size) < 50:
        size *= 4
    is_whole = len(content) <= size
    text = content[:size].decode(errors="replace").removeprefix("\ufeff")
    if text[:1000].count("\0") > len(text[:1000]) / 4:
        raise InputError(_NOT_TEXT)
    separator = _declared_separator(options.separator) if options.separator else _separator(text)
    lines = list(itertools.islice(_sample(text, separator), max(SAMPLE_ROWS, (options.header_row or 0) + 1)))
    limits.check_shape(0, max((len(line.cells) for line in lines), default=0))
    layout = find_layout(lines if is_whole else lines[:-1] or lines, options.header_row, "line")
    if not layout.data:
        raise InputError("The file has a header but no rows of data. Check that it was exported in full.")
    width = len(layout.names)
    rows = [line.cells for line in layout.data if len(line.cells) == width]
    sample = [pl.Series([row[place] for row in rows], dtype=pl.String) for place in range(width)]
    notation = infer_notation(sample, separator)
    schema = _Schema.guess(sample, notation, options)

    if re.search("\r[^\n]", text):
        content = content.replace(b"\r\n", b"\n").replace(b"\r", b"\n")
    frame = None
    ragged: list[tuple[int, int]] = []
    if separator != " " and separator.isascii() and f'{separator} "' not in text:
        frame = _read_quickly(content, separator, layout.data[0].number - 1, schema)
    if frame is None:
        content, ragged = _regularize(content, separator, layout, options.skip_ragged)
        frame = _read(content, ",", 1, schema)
    notes = [
        f"Read as {encoding} text, with {_SEPARATORS.get(separator, quoted(separator))} as the separator."
    ]
    if ragged:
        numbers = listed(f"{number:,}" for _, number in ragged)
        notes.append(
            f"Left out for having the wrong number of cells: {counted(len(ragged))}, on line {numbers}."
        )
    columns = [RawColumn(name, cells) for name, cells in zip(layout.names, frame.iter_columns(), strict=True)]
    for name, blank in schema.blanks.items():
        columns[int(name)].note = f"Read as blank: {quoted(blank)}."
    places = [row for row, _ in ragged]
    return RawTable(
        columns, [*notes, *layout.notes], notation, skipped=layout.skipped, ragged=places, from_text=True
    )


def _as_utf_8(content: bytes, declared: str | None) -> tuple[str, bytes]:
    """The file's encoding, and its bytes in the one that polars reads."""
    if declared:
        encoding, text = declared, _decode(content, declared)
    else:
        # With one byte sampled for style, all that counts is which encodings the whole file is valid in.
        found = charset_normalizer.from_bytes(
            content, steps=1, chunk_size=1, cp_isolation=_ENCODINGS, preemptive_behaviour=False
        ).best()
        if found is None:
            raise InputError(_NOT_TEXT)
        encoding, text = found.encoding, str(found)
    encoding = codecs.lookup(encoding).name
    return encoding, content if encoding == "utf-8" else text.encode(errors="replace")


def _decode(content: bytes, encoding: str) -> str:
    try:
        return content.decode(encoding)
    except UnicodeDecodeError as error:
        number = content[: error.start].decode(encoding, errors="replace").count("\n") + 1
        raise InputError(
            f"Line {number:,} is not valid {encoding} text. "
            "Set the file's encoding: files from Windows are often cp1252."
        ) from None
    except (LookupError, ValueError):
        raise InputError(f"There is no encoding {quoted(encoding)}. Try utf-8, cp1252 or utf-16.") from None


def _declared_separator(declared: str) -> str:
    by_name = {name: separator for separator, name in _SEPARATORS.items()} | {"\\t": "\t"}
    separator = by_name.get(declared.lower(), declared)
    if len(separator) != 1 or separator in '"\r\n\0':
        raise InputError(f"The separator must be one character, tab or space, not {quoted(declared)}.")
    return separator


def _separator(text: str) -> str:
    """The one that gives the most lines the same number of cells. Spaces are a last resort."""
    agreement = {}
    for separator in _SEPARATORS:
        widths = Counter(len(line.cells) for line in itertools.islice(_sample(text, separator), SAMPLE_ROWS))
        agreeing = max((lines for width, lines in widths.items() if width > 1), default=0)
        agreement[separator] = agreeing / max(1, widths.total())
    spaces = agreement.pop(" ")
    best = max(agreement, key=agreement.__getitem__)
    if agreement[best] < 0.5 < spaces:
        return " "
    return best if agreement[best] else ","


def _lines(source: Iterable[str], separator: str, *, strict: bool, first: int = 1) -> Iterator[Line]:
    """The records that are not empty, each with the line on which it starts."""
    if separator == " ":
        source = (line.strip().replace("\t", " ") + "\n" for line in source)
    reader = csv.reader(source, delimiter=separator, skipinitialspace=True, strict=strict)
    number = first
    try:
        for cells in reader:
            if "".join(cells).strip(FILLER):
                yield Line(number, cells)
            number = first + reader.line_num
    except csv.Error:
        raise InputError(
            f"The row on line {number:,} has a quotation mark that is not closed at the end of its cell, "
            "or an extremely long cell. Ask its producer for another copy."
        ) from None


def _sample(text: str, separator: str) -> Iterator[Line]:
    with suppress(InputError):
        yield from _lines(io.StringIO(text, newline=""), separator, strict=False)


def _read(content: bytes, separator: str, skip: int, schema: _Schema) -> pl.DataFrame:
    def scan(chosen: _Schema) -> pl.LazyFrame:
        return pl.scan_csv(
            content,
            has_header=False,
            separator=separator,
            skip_lines=skip,
            schema=chosen.types,
            null_values=chosen.blanks or None,
        )

    width = len(schema.types)
    if len(content) > min(limits.MAX_CELLS, limits.MAX_ROWS * width):
        limits.check_shape(scan(schema).select(pl.len()).collect().item(), width)
    try:
        frame = scan(schema).collect()
    except pl.exceptions.ComputeError:
        # A word lies further down in a column that began with numbers.
        frame = scan(schema.as_text()).collect()
    limits.check_shape(*frame.shape)
    return frame


def _read_quickly(content: bytes, separator: str, skip: int, schema: _Schema) -> pl.DataFrame | None:
    """The rows, if all of them are certain to have the right number of cells."""
    try:
        frame = _read(content, separator, skip, schema)
    except pl.exceptions.PolarsError:
        return None
    if not frame.to_series(-1).has_nulls():
        return frame
    found, has_quotes, tail = 0, False, b""
    with io.BytesIO(content) as file:
        for _ in range(skip):
            file.readline()
        while block := file.read(2**18):
            found += int(np.count_nonzero(np.frombuffer(block, dtype=np.uint8) == ord(separator)))
            has_quotes, tail = has_quotes or b'"' in block, tail[-1000:] + block[-1000:]
    empty_lines = max(0, tail[len(tail.rstrip(b"\r\n")) :].count(b"\n") - 1)
    expected = (frame.height - empty_lines) * (frame.width - 1)
    if has_quotes:
        expected += sum(_occurrences(separator, cells) for cells in frame.iter_columns())
    return frame if found == expected else None


def _occurrences(separator: str, cells: pl.Series) -> int:
    if cells.dtype.is_float():
        return 0
    values = cells if cells.dtype == pl.String else cells.unique().cast(pl.String)
    if not values.str.contains(separator, literal=True).any():
        return 0
    return int(cells.cast(pl.String).str.count_matches(separator, literal=True).cast(pl.Int64).sum())


def _regularize(
    content: bytes, separator: str, layout: Layout, skip_ragged: bool
) -> tuple[bytes, list[tuple[int, int]]]:
    """The data rows as plain CSV of one width, and the ragged ones' places and lines."""
    width, first = len(layout.names), layout.data[0].number
    ragged: list[tuple[int, Line]] = []
    place = -1
    source = io.TextIOWrapper(io.BytesIO(content), encoding="utf-8-sig", newline="")
    target = io.TextIOWrapper(copy := io.BytesIO(), encoding="utf-8", newline="")
    writer = csv.writer(target)
    writer.writerow(range(width))
    rest = itertools.islice(source, first - 1, None)
    for place, line in enumerate(_lines(rest, separator, strict=True, first=first)):
        if len(line.cells) == width:
            writer.writerow(line.cells)
        else:
            writer.writerow((line.cells + [""] * width)[:width])
            ragged.append((place, line))
        if len(ragged) > _MOST_RAGGED:
            raise _ragged_error([line for _, line in ragged], width, can_skip=False)
        if place % 100_000 == 0:
            limits.check_shape(place, width)
    target.flush()
    # Single cells below the table are notes, which are set aside later like those of a workbook.
    last = place
    while ragged and ragged[-1][0] == place > last - MOST_FOOTERS and is_note(ragged[-1][1].filled, width):
        ragged.pop()
        place -= 1
    if ragged and not skip_ragged:
        raise _ragged_error([line for _, line in ragged], width, can_skip=True)
    return copy.getvalue(), [(place, line.number) for place, line in ragged]


def _ragged_error(lines: list[Line], width: int, can_skip: bool) -> InputError:
    others = (
        f" Also ragged: line {listed((f'{line.number:,}' for line in lines[1:]), most=5)}."
        if lines[1:]
        else ""
    )
    remedy = (
        "choose to leave ragged rows out and have them counted (--skip-ragged)"
        if can_skip
        else "set the separator"
    )
    return InputError(
        f"Line {lines[0].number:,} has {counted(len(lines[0].cells), 'cell')} where the table has {width}, "
        f"so its values cannot be matched to the columns.{others} Ask for another copy, or {remedy}."
    )
