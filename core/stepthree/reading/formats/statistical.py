"""Files of Stata, SAS and SPSS, with their labels, missing values and dates."""

import io
import itertools
import re
from typing import Any

import polars as pl
import pyreadstat

from stepthree.reading import limits
from stepthree.reading.formats.calendars import as_displayed
from stepthree.reading.formats.raw import RawColumn, RawTable, as_sheet, asked_kind, find_sheet, typed_table
from stepthree.reading.spelling import spell, spell_number
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind, ReadOptions
from stepthree.records.wording import listed, quoted

_READERS = {"Stata": "read_dta", "SPSS": "read_sav", "SAS": "read_sas7bdat", "SAS transport": "read_xport"}
_MEMBER = re.compile(rb"HEADER RECORD\*{7}MEMB(?:ER|V8)  HEADER RECORD!{7}")
_RECORD_BYTES = 80
_NO_VALUE = re.compile(
    r"\b(missing|refus\w+|declined|unknown|undisclosed|inap\w*|n/?a|dk|niu|skip\w*|blank|absent|exempt|invalid"
    r"|don.?t know|do not know|not (?!at all)\w+|no (answer|response|score|data|record|hit|file|info\w*))\b",
    re.IGNORECASE,
)


def read_transport(content: bytes, options: ReadOptions, kinds: dict[str, ColumnKind]) -> RawTable:
    """pyreadstat runs on from one table into the next, so it is given the library's header and one table."""
    starts = [found.start() for found in _MEMBER.finditer(content) if found.start() % _RECORD_BYTES == 0]
    members: dict[str, bytes] = {}
    for start, end in itertools.pairwise([*starts, len(content)]) if starts else [(0, len(content))]:
        member = content[: min(starts, default=0)] + content[start:end]
        name = _parse(member, "SAS transport", options, metadataonly=True)[1].table_name or "table"
        members[name if name not in members else f"{name} ({len(members) + 1})"] = member
    names = list(members)
    name = names[0] if options.sheet is None else find_sheet(options.sheet, names)
    raw = read_statistical(members[name], "SAS transport", options, kinds)
    return as_sheet(raw, name, names, "table") if len(names) > 1 else raw


def read_statistical(
    content: bytes, program: str, options: ReadOptions, kinds: dict[str, ColumnKind]
) -> RawTable:
    # Missing codes are listed only when they are asked for; the rows are read with them blanked.
    listing = {"user_missing": True} if program == "SPSS" else {}
    _, about = _parse(content, program, options, metadataonly=True, **listing)
    limits.check_shape(about.number_rows or 0, about.number_columns)
    cells, _ = _parse(
        content, program, options, row_limit=limits.MAX_CELLS // max(50, about.number_columns) + 1
    )
    columns = [_column(name, cells.pop(name), program, about, kinds) for name in list(cells)]
    limits.check_shape(len(columns[0].cells) if columns else 0, len(columns))
    return typed_table(columns, [f"Read as {program} data."])


def labelled(name: str, cells: pl.Series, labels: dict[str, str], notes: list[str]) -> RawColumn:
    """Among amounts, a code such as 999 with a label such as "Refused" becomes that word."""
    labels = {code: label for code, label in labels.items() if label and label != code}
    words = {code: label for code, label in labels.items() if _NO_VALUE.search(label)}
    if words and cells.dtype.is_numeric():
        distinct = spell(cells.drop_nulls().unique())
        if not distinct.is_in(list(labels)).all():
            cells = spell(cells).replace(words) if distinct.is_in(list(words)).any() else cells
            labels = {code: label for code, label in labels.items() if code not in words}
            notes = [*notes, f"Labelled as missing, and so not read as numbers: {_described(words)}."]
    return RawColumn(name, cells, labels, " ".join(notes) or None)


def _parse(content: bytes, program: str, options: ReadOptions, **arguments: object) -> tuple[Any, Any]:
    read = getattr(pyreadstat, _READERS[program])
    try:
        cells, about = read(
            io.BytesIO(content),
            output_format="dict",
            encoding=options.encoding,
            disable_datetime_conversion=True,
            **arguments,
        )
    except (pyreadstat.ReadstatError, pyreadstat.PyreadstatError, UnicodeError, OverflowError) as error:
        raise InputError(
            f"The {program} file cannot be read ({quoted(str(error), 100)}). If it is complete, set its "
            "encoding or export it as CSV."
        ) from None
    return cells, about


def _column(
    name: str, values: list[Any], program: str, about: Any, kinds: dict[str, ColumnKind]
) -> RawColumn:
    stored = about.readstat_variable_types.get(name)
    types = {"string": pl.String(), "float": pl.Float32()}
    cells = pl.Series(values, dtype=types.get(stored, pl.Float64()))
    labels = about.variable_value_labels.get(name, {})
    notes = []
    if stored != "string":
        if asked_kind(name, kinds) != "number":
            cells = as_displayed(cells, program, about.original_variable_types.get(name) or "")
        if tags := {f".{code}": label for code, label in labels.items() if isinstance(code, str)}:
            notes.append(f"The file's labelled missing values are read as blank: {_described(tags)}.")
        labels = {spell_number(code): label for code, label in labels.items() if not isinstance(code, str)}
    spans = (
        dict.fromkeys(map(_code, (span["lo"], span["hi"]))) for span in about.missing_ranges.get(name, ())
    )
    if missing := listed(" to ".join(span) for span in spans):
        notes.append(f"The file declares {missing} as missing, read as blank.")
    return labelled(
        name.strip(), cells, {code.strip(): label.strip() for code, label in labels.items()}, notes
    )


def _described(labels: dict[str, str]) -> str:
    return listed(f"{code} ({quoted(label)})" for code, label in labels.items())


def _code(code: str | float) -> str:
    return code.strip() if isinstance(code, str) else spell_number(code)
