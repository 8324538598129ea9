"""LibreOffice's own workbooks, whose markup is a few attributes of rows, columns and cells."""

import io
import re
import zipfile
from collections.abc import Iterable, Iterator
from xml.etree.ElementTree import Element, fromstring

from stepthree.reading.formats.books.markup import Book, Markup, check_extent

_TABLE, _OFFICE, _STYLE = (
    f"{{urn:oasis:names:tc:opendocument:xmlns:{name}:1.0}}" for name in ("table", "office", "style")
)
_DURATION = re.compile(r"(-?)PT(\d+)H(\d\d)M(\d\d(?:\.\d+)?)S")
_CLOCK = re.compile(r"-?\d+:\d\d(:\d\d)?(\.\d+)?")
"""A time is taken as the cell shows it, if that is like this."""


class Ods(Book):
    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        with zipfile.ZipFile(io.BytesIO(content)) as archive:
            root = fromstring(archive.read("content.xml"))
        tables = {table.get(f"{_TABLE}name", ""): table for table in root.iter(f"{_TABLE}table")}
        hiding = {
            style.get(f"{_STYLE}name")
            for style in root.iter(f"{_STYLE}style")
            if any(properties.get(f"{_TABLE}display") == "false" for properties in style)
        }
        self.hidden_sheets = [
            name for name, table in tables.items() if table.get(f"{_TABLE}style-name") in hiding
        ]
        self._markups = {name: _markup(table) for name, table in tables.items()}

    def markup(self, sheet: str) -> Markup | None:
        return self._markups.get(sheet)


def _markup(table: Element) -> Markup:
    found = Markup()
    for columns, column in _placed(table.iter(f"{_TABLE}table-column"), "columns"):
        if _is_hidden(column):
            found.hidden_columns.update(columns[:16_384])
    for rows, row in _placed(table.iter(f"{_TABLE}table-row"), "rows"):
        filled = [(columns, cell) for columns, cell in _placed(row, "columns") if len(cell)]
        if not filled:
            continue
        check_extent(rows.stop, filled[-1][0].stop)
        if _is_hidden(row):
            found.hidden_rows.update(rows)
        for columns, cell in filled:
            height, width = (int(cell.get(f"{_TABLE}number-{of}-spanned", 1)) for of in ("rows", "columns"))
            if height * width > 1:
                found.merged.append((range(rows[0], rows[0] + height), range(columns[0], columns[0] + width)))
            if (time := cell.get(f"{_OFFICE}time-value")) is not None:
                clock = "".join(cell[-1].itertext())
                if not _CLOCK.fullmatch(clock) and (parts := _DURATION.fullmatch(time)):
                    clock = "{}{}:{}:{}".format(*parts.groups())
                found.texts.update(((at, place), clock) for at in rows for place in columns)
    return found


def _placed(elements: Iterable[Element], of: str) -> Iterator[tuple[range, Element]]:
    """One element may stand for many rows or columns."""
    places = range(0)
    for element in elements:
        places = range(places.stop, places.stop + int(element.get(f"{_TABLE}number-{of}-repeated", 1)))
        yield places, element


def _is_hidden(element: Element) -> bool:
    return element.get(f"{_TABLE}visibility", "visible") != "visible"
