"""Tells a file's format by its first bytes, since extensions are often wrong, and unpacks archives.

Everything is done in memory, so that no copy of the rows can be left on a disk.
"""

import bz2
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import PurePosixPath
from typing import IO, Any

import numpy as np

from stepthree.reading import limits
from stepthree.reading.formats.delimited import read_delimited
from stepthree.reading.formats.parquet import read_parquet
from stepthree.reading.formats.r_data import read_r_data
from stepthree.reading.formats.raw import RawTable
from stepthree.reading.formats.statistical import read_statistical, read_transport
from stepthree.reading.formats.workbook import read_workbook
from stepthree.records.errors import InputError
from stepthree.records.reading import ColumnKind, ReadOptions
from stepthree.records.wording import listed, quoted

_ZIP = (b"PK\3\4", b"PK\5\6")
_COMPOUND = b"\xd0\xcf\x11\xe0"
_WORD, _SLIDES = "a Word document", "a presentation"
_OFFICE_FOLDERS = {"word": _WORD, "ppt": _SLIDES}
_OPEN_DOCUMENTS = {b"opendocument.text": "a text document", b"opendocument.presentation": _SLIDES}
_OFFICE_STREAMS = {"Workbook": None, "Book": None, "WordDocument": _WORD, "PowerPoint Document": _SLIDES}
_COMPRESSED: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh\d1AY": bz2.open,
    rb"\xfd7zXZ": lzma.open,
}
_R_DATA = rb"RD[XAB][23]\r?\n|X\n\0\0\0[\2\3]|B\n[\2\3]\0\0\0|A\r?\n[23]\r?\n\d{6}\r?\n\d{6}\r?\n"
_STATISTICAL = {
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
}
_NOT_TABLES = {
    "a PDF": rb"%PDF",
    "a word processor's document (RTF)": rb"\{\\rtf",
    "an image": rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*",
    "an archive other than zip, gzip, bzip2 or xz": rb"7z\xbc|Rar!|\x28\xb5\x2f\xfd|.{257}ustar",
    "a database": rb"SQLite format|.{4}Standard (Jet|ACE)",
    "a web page or XML": rb"(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
}
_DOCUMENTS = (".pdf", ".md", ".doc", ".docx", ".rtf", ".html", ".names", ".sas7bcat")
_MOST_LAYERS = 2
"""R compresses its own files, which may then be zipped."""
_LINES_ABOVE_AND_BELOW = 10_000


def open_table(
    content: bytes, options: ReadOptions, kinds: dict[str, ColumnKind], layers: int = 0
) -> RawTable:
    """`kinds` are those that the columns will be read as, which can decide what a stored number means."""
    start = content[:512]
    try:
        is_zip = start.startswith(_ZIP)
        if what := _office_document(content):
            raise InputError(
                f"The file is {what}, not a table. If it holds one, paste that into a spreadsheet, and save "
                "it as .xlsx or CSV. Better still, ask for the data that it was made from."
            )
        if start.startswith(_COMPOUND) or (is_zip and _is_workbook(content)):
            return read_workbook(content, options, kinds)
        opener = next(
            (opener for signature, opener in _COMPRESSED.items() if re.match(signature, start)), None
        )
        if (is_zip and layers) or (opener and layers == _MOST_LAYERS):
            raise InputError("The archive holds another archive. Unpack it, and give the table inside.")
        if is_zip:
            return _open_zip(content, options, kinds)
        if opener:
            return open_table(read_within_limits(opener(io.BytesIO(content))), options, kinds, layers + 1)
    except (zipfile.BadZipFile, OSError, EOFError, zlib.error, lzma.LZMAError):
        raise InputError(
            "The file is damaged or incomplete, and cannot be unpacked. Obtain it again."
        ) from None
    if start.startswith(b"HEADER RECORD*******"):
        return read_transport(content, options, kinds)
    if re.match(_R_DATA, start):
        return read_r_data(content, options)
    if options.sheet is not None:
        raise InputError(
            f"The sheet {quoted(options.sheet)} was chosen, but this file has no sheets. Choose none."
        )
    if start.startswith(b"PAR1"):
        return read_parquet(content, kinds)
    for program, signature in _STATISTICAL.items():
        if re.match(signature, start):
            return read_statistical(content, program, options, kinds)
    for what, signature in _NOT_TABLES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(
                f"The file is {what}, which cannot be read as a table. Export it as CSV or .xlsx."
            )
    return read_delimited(content, options)


def read_within_limits(source: IO[bytes]) -> bytes:
    """Measures what really comes out before it holds any, whatever size an archive declares."""
    size = lines = 0
    while block := source.read(2**22):
        size += len(block)
        limits.check_unpacked(size)
        if b'"' not in block and b"\0" not in block:  # Then it is text, and each line is a row.
            lines += int(np.count_nonzero(np.frombuffer(block, dtype=np.uint8) == ord("\n")))
            limits.check_shape(lines - _LINES_ABOVE_AND_BELOW, 1)
    source.seek(0)
    return source.read(size)


def _office_document(content: bytes) -> str | None:
    """What a file is that comes in a workbook's container, and is no workbook."""
    if content.startswith(_COMPOUND):
        entries = (
            what for name, what in _OFFICE_STREAMS.items() if f"{name}\0".encode("utf-16-le") in content
        )
        return next(entries, None)
    if not content.startswith(_ZIP):
        return None
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        folders = {name.split("/")[0] for name in archive.namelist()}
    if "[Content_Types].xml" in folders:
        return next((what for folder, what in _OFFICE_FOLDERS.items() if folder in folders), None)
    return next((what for kind, what in _OPEN_DOCUMENTS.items() if kind in content[:100]), None)


def _is_workbook(content: bytes) -> bool:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        return not {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist())


def _open_zip(content: bytes, options: ReadOptions, kinds: dict[str, ColumnKind]) -> RawTable:
    with zipfile.ZipFile(io.BytesIO(content)) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.[^/.]|__MACOSX)", name)]
        name, sheet = _choose_member(names, options.sheet)
        limits.check_unpacked(archive.getinfo(name).file_size)
        try:
            with archive.open(name) as source:
                member = read_within_limits(source)
        except RuntimeError:
            raise InputError(
                "The zip has a password, or unusual compression. Unpack it, and give the table inside."
            ) from None
    raw = open_table(member, options.model_copy(update={"sheet": sheet}), kinds, layers=1)
    raw.notes.insert(0, f"Read from {quoted(name, 200)} in the zip.")
    if len(names) > 1:
        raw.sheets = tuple(f"{name}/{sheet}" for sheet in raw.sheets) + tuple(names)
        raw.sheet = f"{name}/{raw.sheet}" if raw.sheet else name
    return raw


def _choose_member(names: list[str], wanted: str | None) -> tuple[str, str | None]:
    """The file to read, and the sheet in it: `wanted` is 'file', 'file/sheet' or, with one file, 'sheet'."""
    for name in names:
        for spelling in (name, PurePosixPath(name).name):
            if wanted is not None and f"{wanted}/".startswith(f"{spelling}/"):
                return name, wanted[len(spelling) + 1 :] or None
    tables = [
        name for name in names if not name.lower().endswith(_DOCUMENTS) and "readme" not in name.lower()
    ]
    if len(tables) == 1:
        return tables[0], wanted
    if not tables:
        raise InputError("The zip holds no table. Give a zip of one CSV file, workbook or other table.")
    raise InputError(
        "The zip holds several files. Choose one as the sheet (--sheet): "
        f"{listed(map(quoted, tables), 'or')}."
    )
