"""Tells a file's format by its first bytes, since extensions are often wrong, and unpacks archives."""

import gzip
import re
import zipfile
import zlib
from pathlib import Path, PurePosixPath
from typing import IO

from stepthree.reading import limits
from stepthree.reading.formats.delimited import read_delimited
from stepthree.reading.formats.raw import RawTable
from stepthree.reading.formats.typed import read_parquet, read_statistical
from stepthree.reading.formats.workbook import read_workbook
from stepthree.records.errors import InputError
from stepthree.records.reading import ReadOptions
from stepthree.records.wording import listed, quoted

_STATISTICAL = {
    "SPSS": rb"\$FL[23]",
    "Stata": rb"<stata_dta>|[\x68-\x73][\x01\x02]\x01",
    "SAS": rb"\0{12}\xc2\xea\x81\x60",
    "SAS transport": rb"HEADER RECORD\*{7}",
}
_NOT_TABLES = {
    "a PDF": rb"%PDF",
    "an image": rb"\x89PNG|\xff\xd8\xff|II\*\0|MM\0\*",
    "an archive other than zip or gzip": rb"7z\xbc|Rar!|BZh\d1AY|\xfd7zXZ|\x28\xb5\x2f\xfd|.{257}ustar",
    "a database": rb"SQLite format|.{4}Standard (Jet|ACE)",
    "a web page or XML": rb"(\xef\xbb\xbf)?\s*<(?i:\?xml|!doctype|html|table)",
    "JSON": rb'(\xef\xbb\xbf)?\s*(\[\s*)?\{\s*"',
}
_DOCUMENTS = (".pdf", ".md", ".doc", ".docx", ".rtf", ".html", ".names", ".sas7bcat")


def open_table(path: Path, options: ReadOptions, scratch: Path, *, unpacked: bool = False) -> RawTable:
    with path.open("rb") as file:
        start = file.read(512)
    try:
        is_zip = start.startswith((b"PK\3\4", b"PK\5\6"))
        if start.startswith(b"\xd0\xcf\x11\xe0") or (is_zip and _is_workbook(path)):
            return read_workbook(path, options)
        if is_zip or start.startswith(b"\x1f\x8b"):
            if unpacked:
                raise InputError("The archive holds another archive. Unpack it, and give the table inside.")
            return _open_zip(path, options, scratch) if is_zip else _open_gzip(path, options, scratch)
    except (zipfile.BadZipFile, gzip.BadGzipFile, EOFError, zlib.error):
        raise InputError(
            "The file is damaged or incomplete, and cannot be unpacked. Obtain it again."
        ) from None
    if options.sheet is not None:
        raise InputError(
            f"The sheet {quoted(options.sheet)} was chosen, but this file has no sheets. Choose none."
        )
    if start.startswith(b"PAR1"):
        return read_parquet(path)
    for program, signature in _STATISTICAL.items():
        if re.match(signature, start):
            return read_statistical(path, program, options)
    for what, signature in _NOT_TABLES.items():
        if re.match(signature, start, re.DOTALL):
            raise InputError(
                f"The file is {what}, which cannot be read as a table. Export it as CSV or .xlsx."
            )
    return read_delimited(path, options, scratch)


def _is_workbook(path: Path) -> bool:
    with zipfile.ZipFile(path) as archive:
        return not {"[Content_Types].xml", "xl/workbook.xml", "content.xml"}.isdisjoint(archive.namelist())


def _open_gzip(path: Path, options: ReadOptions, scratch: Path) -> RawTable:
    with gzip.open(path) as source:
        copy = _unpack(source, scratch)
    return open_table(copy, options, scratch, unpacked=True)


def _open_zip(path: Path, options: ReadOptions, scratch: Path) -> RawTable:
    with zipfile.ZipFile(path) as archive:
        names = [name for name in archive.namelist() if not re.search(r"/$|(^|/)(\.[^/.]|__MACOSX)", name)]
        name, sheet = _choose_member(names, options.sheet)
        limits.check_unpacked(archive.getinfo(name).file_size)
        try:
            with archive.open(name) as source:
                copy = _unpack(source, scratch)
        except RuntimeError:
            raise InputError(
                "The zip has a password, or unusual compression. Unpack it, and give the table inside."
            ) from None
    raw = open_table(copy, options.model_copy(update={"sheet": sheet}), scratch, unpacked=True)
    raw.notes.insert(0, f"Read from {quoted(name, 200)} in the zip.")
    if len(names) > 1:
        raw.sheets = tuple(f"{name}/{sheet}" for sheet in raw.sheets) + tuple(names)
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
        f"The zip holds several files. Choose one as the sheet: {listed(map(quoted, tables), 'or')}."
    )


def _unpack(source: IO[bytes] | gzip.GzipFile, scratch: Path) -> Path:
    """Counts what really comes out, whatever size the archive declares."""
    copy = scratch / "unpacked"
    with copy.open("wb") as target:
        while block := source.read(2**22):
            limits.check_unpacked(target.tell() + len(block))
            target.write(block)
    return copy
