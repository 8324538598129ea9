"""Tells the formats of workbooks apart."""

import io
import warnings
import zipfile

from stepthree.reading import limits
from stepthree.reading.formats.books.markup import Book
from stepthree.reading.formats.books.ods import Ods
from stepthree.reading.formats.books.xls import Xls
from stepthree.reading.formats.books.xlsx import Xlsx
from stepthree.records.errors import InputError


def open_book(content: bytes) -> Book:
    kind: type[Book] = Xls
    if content.startswith(b"PK"):
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            limits.check_unpacked(sum(member.file_size for member in archive.infolist()))
            kind = Ods if "content.xml" in archive.namelist() else Xlsx
    try:
        with warnings.catch_warnings(action="ignore"):
            return kind(content)
    except InputError:
        raise
    except (
        Exception
    ):  # Whether it is damaged or only of another format, such as xlsb, is for calamine to say.
        return Book(content)
