"""The workbooks of Excel 97 to 2003."""

import io

import xlrd

from stepthree.reading.formats.books.markup import Book, Markup


class Xls(Book):
    def __init__(self, content: bytes) -> None:
        super().__init__(content)
        self._book = xlrd.open_workbook(
            file_contents=content, formatting_info=True, ragged_rows=True, logfile=io.StringIO()
        )
        self.hidden_sheets = [sheet.name for sheet in self._book.sheets() if sheet.visibility]

    def markup(self, sheet: str) -> Markup:
        found = self._book.sheet_by_name(sheet)
        return Markup(
            [(range(top, bottom), range(left, right)) for top, bottom, left, right in found.merged_cells],
            {row for row, about in found.rowinfo_map.items() if about.hidden},
            {column for column, about in found.colinfo_map.items() if about.hidden},
        )

    def number_format(self, sheet: str, row: int, column: int) -> str:
        style = self._book.xf_list[self._book.sheet_by_name(sheet).cell_xf_index(row, column)]
        return str(self._book.format_map[style.format_key].format_str)
