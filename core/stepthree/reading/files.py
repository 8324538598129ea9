"""A file as a table. The file itself is only ever read."""

import hashlib
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from dataclasses import replace
from os import PathLike
from pathlib import Path

import polars as pl

from stepthree.reading import limits
from stepthree.reading.cleaning import Cleaned, clean
from stepthree.reading.embeddings import gather_embeddings, holds_lists, lists_as_text, read_embedding
from stepthree.reading.formats.opening import open_table, read_within_limits
from stepthree.reading.formats.raw import RawColumn, RawTable
from stepthree.reading.formats.rows import keep_data_rows
from stepthree.reading.frames import Frame, as_parquet
from stepthree.reading.numbers import Notation
from stepthree.reading.profiling import LONGEST_SHOWN, profile
from stepthree.reading.spelling import UNCALCULATED, spell
from stepthree.reading.table import Column, Table, find_name, missing_column
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind, Preview, ReadOptions, Source
from stepthree.records.wording import counted, listed, quoted

FIRST_ROWS = 10
_AS_FOUND = ReadOptions()

Readable = PathLike[str] | str | bytes | Frame


def read_table(path: Readable, options: ReadOptions = _AS_FOUND, *, name: str | None = None) -> Table:
    """Reads any supported file, its bytes, or a pandas or Polars frame, or raises InputError.

    `name` is the user's name for it.
    """
    name = _name_of(path, name)
    return _read(_bytes_of(path, name), ReadOptions.model_validate(options), name, every_kind=True)


def _name_of(source: Readable, given: str | None = None) -> str:
    return _printable(given or (Path(source).name if isinstance(source, str | PathLike) else "table"))


def _bytes_of(source: Readable, name: str) -> bytes:
    if isinstance(source, str | PathLike):
        return _content(Path(source), name)
    content = source if isinstance(source, bytes) else as_parquet(source)
    limits.check_bytes(len(content))
    return content


def read_beside(
    path: Path, main: Table, *, same_layout: bool, sheet: str | None = None, holding: str | None = None
) -> Table:
    """Reads a test table or a table of scores with those of the main table's options that carry over.

    With no sheet named, it is the one sheet that has the column `holding`, other than the main table's own.
    """
    source, name = main.preview.source, _printable(path.name)
    own: dict[str, object] = {}
    if not same_layout or source.options.header_row:
        own["header_row"] = None
    if not same_layout:
        own["separator"] = None

    def read(sheet: str | None) -> Table:
        return _read(
            content, source.options.model_copy(update=own | {"sheet": sheet}), name, every_kind=False
        )

    def serves(table: Table) -> bool:
        found = table.preview.source
        is_main = (found.sha256, found.sheet) == (source.sha256, source.sheet)
        return holding is None or (table.find(holding) is not None and not is_main)

    try:
        content = _content(path, name)
        table = read(sheet)
        if sheet is not None or serves(table):
            return table
        others: list[Table] = []
        for other in table.preview.sheets:
            with suppress(InputError):  # An empty sheet, or one of remarks.
                others += filter(serves, [read(other)])
        if len(others) > 1:
            sheets = listed((quoted(str(other.preview.source.sheet)) for other in others), "or")
            raise InputError(f"Several sheets have {quoted(str(holding))}. Choose {sheets} (--scores-sheet).")
        return others[0] if others else table
    except InputError as error:
        raise InputError(f"In {quoted(name)}: {error}") from None


def read_like(source: Readable, options: ReadOptions, kinds: dict[str, ColumnKind]) -> Table:
    """Reads new rows with the kinds of an earlier table's columns: a few rows alone may suggest others."""
    unsaid = {name: kind for name, kind in kinds.items() if not find_name(name, list(options.kinds))}
    name = _name_of(source)
    return _read(_bytes_of(source, name), options, name, every_kind=True, expected=unsaid)


def _printable(name: str) -> str:
    """A name from the command line may hold bytes that are not text in this locale."""
    return name.encode(errors="surrogateescape").decode(errors="replace")


def _content(path: Path, name: str) -> bytes:
    try:
        if not path.is_file():
            raise InputError(f"There is no file {quoted(str(path), 200)}. Check the path.")
        limits.check_bytes(path.stat().st_size)
        with path.open("rb") as file:
            return read_within_limits(file)
    except OSError as error:
        raise InputError(
            f"{quoted(name)} cannot be opened: {error.strerror}. Check its permissions."
        ) from None


def _read(
    content: bytes,
    options: ReadOptions,
    name: str,
    every_kind: bool,
    expected: dict[str, ColumnKind] | None = None,
) -> Table:
    with ThreadPoolExecutor(1) as pool:
        digest = pool.submit(hashlib.sha256, content)
        raw = open_table(content, options, (expected or {}) | options.kinds)
    del content
    ragged = keep_data_rows(raw) if raw.columns else ()
    if not raw.columns or len(raw.columns[0].cells) == len(ragged):
        raise InputError(
            "The file has no rows of data. Check that it was exported in full, and the header row."
        )
    _settle_names(raw)
    notation = Notation(options.decimal, True, options.decimal == ".") if options.decimal else raw.notation
    asked = gather_embeddings(raw, (expected or {}) | options.kinds, notation)
    declared = {name: kind for name, kind in asked.items() if name not in (expected or {})}
    options = options.model_copy(update={"kinds": declared})
    insisted = _resolve_kinds(declared, raw, name, every_kind)
    kinds = _resolve_kinds(asked, raw, name, every_kind=False)

    def finish(column: RawColumn) -> Column:
        try:
            cleaned = _clean(column, kinds.get(column.name, column.kind), notation, options.date_order)
        except InputError:
            if column.name in insisted or column.name not in kinds:
                raise
            cleaned = _clean(column, None, notation, options.date_order)
        if options.uncalculated is None:
            cleaned = _doubting_formulas(column.cells, cleaned)
        column.cells = cleaned.cells  # Frees the text.
        if column.labels and column.name not in kinds:
            codes = spell(cleaned.cells.drop_nulls().unique())
            if codes.is_in(list(column.labels)).all():
                cleaned = replace(cleaned, kind="category")
        return Column(profile(column.name, cleaned, column.labels, column.note), cleaned.cells)

    with ThreadPoolExecutor(pl.thread_pool_size()) as pool:
        columns = list(pool.map(finish, raw.columns))
    rows = len(columns[0].cells)
    source = Source(
        name=name,
        sha256=digest.result().hexdigest(),
        rows=rows,
        options=options,
        notes=tuple(raw.notes),
        ragged_rows=ragged,
        sheet=raw.sheet,
    )
    first = (column.shown(column.cells.head(FIRST_ROWS)).str.head(LONGEST_SHOWN) for column in columns)
    preview = Preview(
        source=source,
        columns=tuple(column.profile for column in columns),
        first_rows=tuple(zip(*first, strict=True)),
        sheets=raw.sheets,
        skipped=tuple(raw.skipped),
    )
    return Table.of(preview, [column.cells for column in columns])


def _clean(column: RawColumn, kind: ColumnKind | None, notation: Notation, order: str | None) -> Cleaned:
    if kind == "embedding" or (kind is None and holds_lists(column.cells)):
        return read_embedding(column.name, column.cells, declared=kind is not None)
    cells = lists_as_text(column.cells) if column.cells.dtype.is_nested() else column.cells
    return clean(column.name, cells, kind, notation, order)


def _doubting_formulas(cells: pl.Series, cleaned: Cleaned) -> Cleaned:
    if cells.dtype != pl.String or not (count := int((cells == UNCALCULATED).sum())):
        return cleaned
    doubt = (
        f"It has {counted(count, 'formula')} that the workbook never calculated. Give a copy that a "
        "spreadsheet program has recalculated, or say what uncalculated formulas count as "
        "(--uncalculated blank, or --uncalculated stored)."
    )
    return replace(cleaned, doubt=doubt, uncalculated=count)


def _settle_names(raw: RawTable) -> None:
    """Gives every column a name of its own. Identical repeats collapse; others are told apart by a number."""
    columns: list[RawColumn] = []
    collapsed = []
    for place, column in enumerate(raw.columns, start=1):
        if not column.name and spell(column.cells).str.strip_chars().fill_null("").eq("").all():
            continue
        column.name = column.name or str(place)
        if any(
            other.name == column.name and spell(other.cells).equals(spell(column.cells)) for other in columns
        ):
            collapsed.append(column.name)
        else:
            columns.append(column)
    if collapsed:
        raw.notes.append(f"Read once, though repeated with the same cells: {listed(map(quoted, collapsed))}.")
    counts = Counter(column.name for column in columns)
    taken = set(counts)
    for column in columns:
        if counts[column.name] > 1:
            numbered = (f"{column.name} ({number})" for number in range(1, len(taken) + 2))
            column.name = next(name for name in numbered if name not in taken)
            taken.add(column.name)
    if repeated := [quoted(name) for name, count in counts.items() if count > 1]:
        raw.notes.append(f"Numbered, for being the name of several columns that differ: {listed(repeated)}.")
    raw.columns = columns


def _resolve_kinds(
    asked: dict[str, ColumnKind], raw: RawTable, file: str, every_kind: bool
) -> dict[str, ColumnKind]:
    names = [column.name for column in raw.columns]
    kinds = {}
    for name, kind in asked.items():
        if found := find_name(name, names):
            kinds[found] = kind
        elif every_kind:
            raise missing_column(name, names, file, raw.sheets)
    return kinds
