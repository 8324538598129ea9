"""Excel workbooks, and whatever else calamine reads."""

import re
import zipfile
from pathlib import Path
from typing import IO

import fastexcel
import polars as pl

from stepthree.reading import limits
from stepthree.reading.formats.layout import SAMPLE_ROWS, Line, find_layout
from stepthree.reading.formats.raw import RawColumn, RawTable
from stepthree.reading.numbers import infer_notation
from stepthree.reading.spelling import spell
from stepthree.reading.table import find_name
from stepthree.records.errors import InputError
from stepthree.records.reading import ReadOptions
from stepthree.records.wording import listed, quoted


def read_workbook(path: Path, options: ReadOptions) -> RawTable:
    if zipfile.is_zipfile(path):
        _check_size(path)
    try:
        # Given bytes, calamine goes by the contents; given a path, by an extension that a stored file lacks.
        book = fastexcel.read_excel(path.read_bytes())
        sheet, frame = _choose_sheet(book, options.sheet)
        frame = _with_all_digits(book, sheet, frame)
        notation = infer_notation(frame.head(SAMPLE_ROWS).get_columns(), None)
        if options.decimal == "," or not (options.decimal or notation.points_are_decimal):
            frame = _with_certain_marks(book, sheet, frame, options.decimal or ".")
    except fastexcel.FastExcelError:
        raise InputError(
            "The workbook cannot be opened: it is damaged, has a password, or is another kind of file. "
            "Open it in a spreadsheet program and save it as .xlsx or CSV, with no password."
        ) from None
    head = frame.head(SAMPLE_ROWS + max(0, options.header_row or 0)).fill_null("")
    lines = [Line(number, list(row)) for number, row in enumerate(head.iter_rows(), start=1)]
    layout = find_layout([line for line in lines if line.filled], options.header_row, "row")
    frame = frame.slice(layout.data[0].number - 1 if layout.data else head.height)
    others = [quoted(name) for name in book.sheet_names if name != sheet]
    note = f"Read from the sheet {quoted(sheet)}" + (
        f", and not from {listed(others, 'or')}." if others else "."
    )
    return RawTable(
        [RawColumn(name, cells) for name, cells in zip(layout.names, frame.iter_columns(), strict=True)],
        [note, *layout.notes],
        notation,
        sheets=tuple(book.sheet_names),
        from_text=True,
    )


def _check_size(path: Path) -> None:
    """calamine lays a sheet out in full, so one stray cell far from the rest can exhaust the memory."""
    with zipfile.ZipFile(path) as archive:
        limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
        for name in archive.namelist():
            if name.startswith("xl/worksheets/"):
                with archive.open(name) as sheet:
                    rows, columns = _extent(sheet)
                if rows * columns > limits.MAX_CELLS:
                    limits.check_shape(rows, columns)


def _extent(sheet: IO[bytes]) -> tuple[int, int]:
    """Rows and columns as the sheet states them or, since streaming writers do not, as its cells show."""
    block = sheet.read(4096)
    if corner := re.search(rb'dimension ref="\w+:([A-Z]{1,3})(\d{1,9})"', block):
        return int(corner[2]), _column_number(corner[1])
    rows = columns = 0
    while block:
        rows = max([rows, *map(int, re.findall(rb'row r="(\d{1,9})"', block))])
        columns = max([columns, *map(_column_number, set(re.findall(rb' r="([A-Z]{1,3})\d', block)))])
        block = (following := sheet.read(2**20)) and block[-32:] + following
    return rows, columns


def _column_number(letters: bytes) -> int:
    return sum((letter - 64) * int(26**place) for place, letter in enumerate(letters[::-1]))


def _choose_sheet(book: fastexcel.ExcelReader, wanted: str | None) -> tuple[str, pl.DataFrame]:
    """The sheet that was asked for, or the first visible one that is shaped like a table."""
    names = book.sheet_names
    if wanted is not None:
        found = find_name(wanted, names)
        if found is None:
            raise InputError(
                f"The workbook has no sheet {quoted(wanted)}. Choose {listed(map(quoted, names), 'or')}."
            )
        names = [found]
    best = None
    for name in names:
        sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        limits.check_shape(sheet.height, sheet.width)
        rank = (sheet.visible == "visible" and sheet.width > 1, sheet.height * sheet.width)
        if best is None or rank > best[0]:
            best = rank, sheet
        if rank[0] and sheet.height >= 20:
            best = rank, sheet
            break
    if best is None:
        raise InputError("The workbook has no sheets. Check that it was exported in full.")
    return best[1].name, best[1].to_polars()


def _with_all_digits(book: fastexcel.ExcelReader, sheet: str, frame: pl.DataFrame) -> pl.DataFrame:
    """fastexcel rounds a number to nine decimals to make text of it, which can move it past a cutoff."""
    if not any(cells.str.contains(r"^-?\d+\.\d{7,}$").any() for cells in frame.iter_columns()):
        return frame
    exact = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="float").to_polars()
    columns = []
    for text, numbers in zip(frame.iter_columns(), exact.iter_columns(), strict=True):
        rounded = (text.cast(pl.Float64, strict=False) - numbers).abs().is_between(0, 1e-9, closed="right")
        # Excel itself shows fifteen digits, so that 0.1 + 0.2 is 0.3.
        columns.append(spell(numbers.round_sig_figs(15)).zip_with(rounded.fill_null(False), text))
    return pl.DataFrame(columns)


def _with_certain_marks(
    book: fastexcel.ExcelReader, sheet: str, frame: pl.DataFrame, mark: str
) -> pl.DataFrame:
    """Among text with decimal commas, a stored 1.234 would pass for 1234. It becomes 1.2340 or 1,2340."""
    # Asked for booleans, fastexcel gives one for each stored number and none for a cell of text.
    stored = book.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="boolean").to_polars()
    columns = []
    for text, flags in zip(frame.iter_columns(), stored.iter_columns(), strict=True):
        marked = text.str.replace(r"\.\d{3}$", "${0}0").str.replace(".", mark, literal=True)
        columns.append(marked.zip_with(flags.is_not_null(), text))
    return pl.DataFrame(columns)
