"""Excel workbooks, and whatever else calamine reads."""

from collections import defaultdict

import fastexcel
import numpy as np
import polars as pl

from stepthree.reading import limits
from stepthree.reading.formats.books.markup import Book, Markup
from stepthree.reading.formats.calendars import LONGEST_DURATION
from stepthree.reading.formats.layout import Layout, Line, find_layout
from stepthree.reading.formats.raw import SAMPLE_ROWS, RawColumn, RawTable, as_sheet, asked_kind, find_sheet
from stepthree.reading.numbers import infer_notation
from stepthree.reading.spelling import UNCALCULATED, spell, spell_clock
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind, ReadOptions
from stepthree.records.wording import counted, listed, quoted

_NEAR_DAY_ZERO = r"^(?:1899|19[01]\d)-\d\d-\d\d \d"
"""How calamine spells a time or a duration: as a date near the calendar's start."""


def read_workbook(content: bytes, options: ReadOptions, kinds: dict[str, ColumnKind]) -> RawTable:
    from stepthree.reading.formats.books.opening import open_book  # It loads openpyxl.

    book = open_book(content)
    try:
        reader, sheet, seen = _choose_sheet(book, options.sheet)
        frame = _with_all_digits(reader, sheet.name, sheet.to_polars())
        notation = infer_notation(frame.head(SAMPLE_ROWS).get_columns(), None)
        if options.decimal == "," or not (options.decimal or notation.points_are_decimal):
            frame = _with_certain_marks(reader, sheet.name, frame, options.decimal or ".")
        markup = seen or Markup()
        # calamine leaves out the empty columns at the left, so each is kept under its place in the sheet.
        columns = {
            about.absolute_index: cells for about, cells in zip(sheet.selected_columns, frame, strict=True)
        }
        _fill_in(columns, markup, options)
        # Bands and titles are told by their empty cells, unless the user has said where the names are.
        layout = _layout(_unmerged(columns, markup) if options.header_row else columns, options.header_row)
        names = dict(zip(columns, layout.names, strict=True))
        timed = [place for place, name in names.items() if asked_kind(name, kinds) != "date"]
        columns |= _durations(book, reader, sheet.name, {place: columns[place] for place in timed})
    except BaseException as error:
        # calamine panics on some damaged files, with an exception that cannot be imported.
        if not isinstance(error, fastexcel.FastExcelError) and type(error).__name__ != "PanicException":
            raise
        raise InputError(
            "The workbook cannot be opened: it is damaged, has a password, or is another kind of file. "
            "Open it in a spreadsheet program and save it as .xlsx or CSV, with no password."
        ) from None
    top = layout.data[0].number - 1 if layout.data else frame.height
    markup.merged = [(rows, places) for rows, places in markup.merged if rows.start >= top]
    raw = RawTable(
        [RawColumn(names[place], cells.slice(top)) for place, cells in _unmerged(columns, markup).items()],
        [*layout.notes, *_notes(book, seen, names, options)],
        notation,
        skipped=layout.skipped,
        hidden_rows=[row - top for row in markup.hidden_rows if top <= row < frame.height],
        from_text=True,
    )
    return as_sheet(raw, sheet.name, reader.sheet_names)


def _choose_sheet(
    book: Book, wanted: str | None
) -> tuple[fastexcel.ExcelReader, fastexcel.ExcelSheet, Markup | None]:
    """The sheet that was asked for, or the first visible one that is shaped like a table."""
    # Given bytes, calamine goes by the contents; given a path, by an extension that a stored file lacks.
    reader = fastexcel.read_excel(content := book.content)
    best = None
    for name in reader.sheet_names if wanted is None else [find_sheet(wanted, reader.sheet_names)]:
        markup = book.markup(name)
        if book.content is not content:
            reader = fastexcel.read_excel(content := book.content)
        sheet = reader.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
        limits.check_shape(sheet.height, sheet.width)
        rank = (sheet.visible == "visible" and sheet.width > 1, sheet.height * sheet.width)
        if rank[0] and sheet.height >= 20:
            return reader, sheet, markup
        if best is None or rank > best[0]:
            best = rank, sheet, markup
    if best is None:
        raise InputError("The workbook has no sheets. Check that it was exported in full.")
    return reader, best[1], best[2]


def _layout(columns: dict[int, pl.Series], header_row: int | None) -> Layout:
    head = (cells.head(SAMPLE_ROWS + max(0, header_row or 0)).fill_null("") for cells in columns.values())
    lines = [Line(number, list(row)) for number, row in enumerate(zip(*head, strict=True), start=1)]
    return find_layout([line for line in lines if line.filled], header_row, "row")


def _fill_in(columns: dict[int, pl.Series], markup: Markup, options: ReadOptions) -> None:
    """Cells that calamine left empty get their text, and uncalculated formulas a code of ours."""
    marks: dict[int, dict[int, str]] = defaultdict(dict)
    for (row, place), text in markup.texts.items():
        marks[place][row] = text
    if options.uncalculated != "stored":
        for place, rows in markup.uncalculated.items():
            marks[place].update(dict.fromkeys(rows, UNCALCULATED))
    for place in marks.keys() & columns.keys():
        if within := {row: mark for row, mark in marks[place].items() if row < len(columns[place])}:
            columns[place] = columns[place].clone().scatter(list(within), list(within.values()))


def _unmerged(columns: dict[int, pl.Series], markup: Markup) -> dict[int, pl.Series]:
    """A merged block's value in each of its cells, but for rows that hold nothing else.

    Those are banners across the table, or the lower lines of a record that is several rows tall.
    """
    if not markup.merged or not columns:
        return columns
    filled = np.sum([cells.is_not_null().to_numpy() for cells in columns.values()], axis=0)
    height, first = len(filled), min(columns)
    cells = pl.concat(list(columns.values()))
    origins = np.arange(len(cells)).reshape(len(columns), height)
    for rows, places in markup.merged:
        if places.start in columns and rows.start < height:
            inside = np.arange(rows.start, min(rows.stop, height))
            inside = inside[filled[inside] > (inside == rows.start)]
            left = places.start - first
            origins[left : places.stop - first, inside] = left * height + rows.start
    return {place: cells.gather(rows) for place, rows in zip(columns, origins, strict=True)}


def _durations(
    book: Book, reader: fastexcel.ExcelReader, sheet: str, columns: dict[int, pl.Series]
) -> dict[int, pl.Series]:
    """The columns of times or durations, spelled with the parts that the sheet shows."""
    suspects = {place: cells for place, cells in columns.items() if cells.str.contains(_NEAR_DAY_ZERO).any()}
    if not suspects:
        return {}
    spans = reader.load_sheet(sheet, header_row=None, skip_rows=0, dtypes="duration")
    found = {}
    for about, cells in zip(spans.selected_columns, spans.to_polars(), strict=True):
        place, elapsed = about.absolute_index, cells.dt.total_milliseconds()
        if place in suspects and elapsed.count() and (elapsed.abs() < LONGEST_DURATION).all():
            shown = book.number_format(sheet, elapsed.is_not_null().arg_true()[0], place).lower()
            unit, parts = (1000, 2 + ("h" in shown)) if "s" in shown else (60_000, 2)
            found[place] = spell_clock(elapsed / unit, parts).fill_null(suspects[place])
    return found


def _notes(book: Book, markup: Markup | None, names: dict[int, str], options: ReadOptions) -> list[str]:
    if markup is None:
        return ["Merged cells, hidden cells and uncalculated formulas cannot be seen in this format."]
    notes = []
    if hidden := book.hidden_sheets:
        notes.append(
            f"The workbook has {counted(len(hidden), 'hidden sheet')}: {listed(map(quoted, hidden))}."
        )
    if hidden := [quoted(name) for place, name in names.items() if name and place in markup.hidden_columns]:
        notes.append(
            f"Hidden in the workbook, and read like the others: {counted(len(hidden), 'column')}, "
            f"{listed(hidden)}."
        )
    if markup.merged:
        notes.append(
            f"Merged cells among the rows take their block's value: {counted(len(markup.merged), 'block')}."
        )
    if count := sum(map(len, markup.uncalculated.values())):
        meaning = "the value stored with them" if options.uncalculated == "stored" else "blank"
        notes.append(f"Never calculated, and read as {meaning}: {counted(count, 'formula')}.")
    return notes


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
