"""The workbooks of Excel since 2007."""

import io
import re
import warnings
import zipfile
from collections import defaultdict
from contextlib import suppress
from functools import cached_property
from typing import Any
from xml.etree import ElementTree

from openpyxl import load_workbook
from openpyxl.reader.excel import ExcelReader
from openpyxl.utils import coordinate_to_tuple, range_boundaries
from openpyxl.worksheet._reader import FORMULA_TAG, VALUE_TAG, WorkSheetParser

from stepthree.reading.formats.books.markup import Book, Markup, check_extent
from stepthree.records.errors import InputError

_OLD_ERRORS = {"#DIV/0!", "#N/A", "#NAME?", "#NULL!", "#NUM!", "#REF!", "#VALUE!"}
"""calamine refuses a sheet that has any other."""
_WORTH_PARSING = (b"mergeCell ", b'hidden="1', b'hidden="t', b' ht="0"', b' t="e"', b"<f", b":f>", b":f ")
"""A sheet with none of these has no markup, and is spared the slow parser."""
_UNPARSED = (ElementTree.ParseError, LookupError, TypeError, ValueError)
"""openpyxl is stricter than calamine, which is left to say whether such a sheet is damaged."""
_LEAST_ZEROS = 5
"""If a sheet has this many formulas and all give 0, they were never calculated, whatever it declares."""


class Xlsx(Book):
    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        reader: Any = ExcelReader(io.BytesIO(content), read_only=True, keep_links=False)
        reader.read_manifest()
        reader.read_workbook()
        sheets = list(reader.parser.find_sheets())
        self._archive: zipfile.ZipFile = reader.archive
        self._parts: dict[str, str] = {sheet.name: relation.target for sheet, relation in sheets}
        self.hidden_sheets = [sheet.name for sheet, _ in sheets if sheet.state != "visible"]
        # openpyxl reports this flag as set wherever it is absent.
        settings = ElementTree.fromstring(self._archive.read(reader.parser.workbook_part_name)).find(
            "{*}calcPr"
        )
        self._awaits_calculation = settings is not None and settings.get("fullCalcOnLoad") in ("1", "true")

    def markup(self, sheet: str) -> Markup | None:
        try:
            with self._archive.open(self._parts[sheet]) as part:
                _, _, columns, rows = WorkSheetParser(part, []).parse_dimensions() or (0, 0, 0, 0)
            check_extent(rows or 0, columns or 0)
            if (rows or 0) > 1 and not self._is_worth_parsing(sheet):
                return Markup()
            with self._archive.open(self._parts[sheet]) as part, warnings.catch_warnings(action="ignore"):
                parser = _MarkupParser(part)
                markup = parser.markup(self._awaits_calculation)
        except InputError:
            raise
        except _UNPARSED:
            return None
        check_extent(parser.rows, parser.columns)
        if new_errors := set(markup.texts.values()) - _OLD_ERRORS:
            self._replace_errors(sheet, new_errors)
        return markup

    def number_format(self, sheet: str, row: int, column: int) -> str:
        with suppress(*_UNPARSED), warnings.catch_warnings(action="ignore"):
            return str(self._styled[sheet].cell(row + 1, column + 1).number_format)
        return super().number_format(sheet, row, column)

    @cached_property
    def _styled(self) -> Any:
        return load_workbook(io.BytesIO(self.content), read_only=True, keep_links=False)

    def _is_worth_parsing(self, sheet: str) -> bool:
        with self._archive.open(self._parts[sheet]) as part:
            end = b""
            while block := part.read(2**20):
                block = end + block
                if any(sign in block for sign in _WORTH_PARSING):
                    return True
                end = block[-16:]
        return False

    def _replace_errors(self, sheet: str, codes: set[str]) -> None:
        """In the copy that calamine will read."""
        pattern = b">(?:%s)<" % b"|".join(re.escape(code.encode()) for code in codes)
        with (
            zipfile.ZipFile(io.BytesIO(self.content)) as old,
            zipfile.ZipFile(copy := io.BytesIO(), "w") as new,
        ):
            for name in old.namelist():
                part = old.read(name)
                new.writestr(name, re.sub(pattern, b">#N/A<", part) if name == self._parts[sheet] else part)
        self.content = copy.getvalue()


class _MarkupParser(WorkSheetParser):  # type: ignore[misc]
    """openpyxl's parser of a sheet, spared the values, which take most of its time."""

    row_counter: int

    def __init__(self, part: Any) -> None:
        super().__init__(part, [])
        self.rows = self.columns = 0
        self._found = Markup()
        self._results: dict[int, dict[int, str | None]] = defaultdict(dict)

    def markup(self, awaits_calculation: bool) -> Markup:
        for _ in self.parse():
            pass
        found = self._found
        for block in self.merged_cells.mergeCell if self.merged_cells else ():
            left, top, right, bottom = range_boundaries(block.ref)
            found.merged.append((range(top - 1, bottom), range(left - 1, right)))
        for about in filter(_is_hidden, self.column_dimensions.values()):
            found.hidden_columns.update(range(int(about["min"]) - 1, min(int(about["max"]), 16_384)))
        results = [result for column in self._results.values() for result in column.values()]
        awaits_calculation |= len(results) >= _LEAST_ZEROS and set(results) <= {"0", None}
        for column, by_row in self._results.items():
            stand_ins = awaits_calculation and set(by_row.values()) <= {"0", None}
            if rows := [row for row, result in by_row.items() if result is None or stand_ins]:
                found.uncalculated[column] = rows
        return found

    def parse_row(self, row: Any) -> None:
        self.row_counter = int(float(row.get("r", self.row_counter + 1)))
        if _is_hidden(row):
            self._found.hidden_rows.add(self.row_counter - 1)
        for place, cell in enumerate(row):
            if len(cell) and (cell[0].tag == FORMULA_TAG or cell.get("t") == "e"):
                at, result = (self.row_counter - 1, _column(cell, place)), cell.findtext(VALUE_TAG)
                if cell.get("t") == "e" and result:
                    self._found.texts[at] = result
                if cell[0].tag == FORMULA_TAG:
                    # Only a formula that gives text can rightly give nothing.
                    self._results[at[1]][at[0]] = result if cell.get("t") == "str" else result or None
        for place in reversed(range(len(row))):
            if len(row[place]):
                self.rows, self.columns = self.row_counter, max(self.columns, _column(row[place], place) + 1)
                break


def _column(cell: Any, place: int) -> int:
    return int(coordinate_to_tuple(cell.get("r"))[1]) - 1 if cell.get("r") else place


def _is_hidden(about: Any) -> bool:
    return about.get("hidden") in ("1", "true") or about.get("ht") == "0"
