"""The report's tables as a workbook, and its charts as images."""

import datetime
import io
from typing import get_args

import xlsxwriter  # type: ignore[import-untyped, unused-ignore]

from stepthree.records.filing import NO_FILING, Filing
from stepthree.records.findings import Findings
from stepthree.report.blocks import ChartKey, Table
from stepthree.report.charts.paper import draw_chart
from stepthree.report.document import Others, charts_of, exhibits_of
from stepthree.report.headline import headline, legends
from stepthree.report.numbers import Number
from stepthree.report.relabelling import labelled
from stepthree.report.shortening import LONGEST_LABEL, shortened, shortened_table

CHART_FILES = [f"{key}.{kind}" for key in get_args(ChartKey) for kind in ("png", "svg")]
"""Every name that `chart_images` may give."""


def chart_images(findings: Findings, *, title: str = "", filing: Filing = NO_FILING) -> dict[str, bytes]:
    """By file name. Each stands alone, so it carries its caption, its report's title and the legends."""
    above = [*legends(findings, filing), *filter(None, [shortened(title, LONGEST_LABEL)])]
    return {
        f"{key}.{kind}": draw_chart(findings, key, kind, shortened(chart.caption, LONGEST_LABEL), above)
        for key, chart in charts_of(findings, filing).items()
        for kind in ("png", "svg")
    }


def tables_workbook(
    findings: Findings, *, title: str, filing: Filing = NO_FILING, others: Others = ()
) -> bytes:
    """A sheet for each table, under its exhibit number. Figures keep their full precision."""
    numbered = enumerate(exhibits_of(findings, others, filing), 1)
    tables = {number: table for number, table in numbered if isinstance(table, Table)}
    listing = [(f"Exhibit {number}", table.caption) for number, table in tables.items()]
    contents = Table("contents", title, ("Exhibit", "Table"), listing, headline(labelled(findings, filing)))
    file = io.BytesIO()
    with xlsxwriter.Workbook(file, {"in_memory": True}) as workbook:
        # The clock's date would make two exports of one report differ.
        workbook.set_properties({"created": datetime.datetime.combine(filing.created, datetime.time())})
        notices = legends(findings, filing)
        _write(workbook, "Contents", [title, *notices], contents)
        for number, table in tables.items():
            _write(workbook, f"{number} {table.key}", [f"Exhibit {number}. {table.caption}", *notices], table)
    return file.getvalue()


def _write(workbook: xlsxwriter.Workbook, name: str, titles: list[str], table: Table) -> None:
    """Only `write_string` is used for text: `write` would run a name that starts with = as a formula."""
    table = shortened_table(table)
    sheet, bold = workbook.add_worksheet(name), workbook.add_format({"bold": True})
    ruled = workbook.add_format({"bold": True, "bottom": 1, "text_wrap": True})
    words = workbook.add_format({"text_wrap": True, "valign": "top", "num_format": "@"})
    for row, line in enumerate(titles):
        sheet.write_string(row, 0, shortened(line, LONGEST_LABEL), bold)
    top = len(titles) + 1
    for column, heading in enumerate(table.header):
        cells = [row[column] for row in table.rows]
        sheet.write_string(top, column, heading, ruled)
        sheet.set_column(column, column, min(max(14, *(len(str(cell)) + 2 for cell in cells), 0), 66))
        for row, cell in enumerate(cells, top + 1):
            if not isinstance(cell, Number):
                sheet.write_string(row, column, cell, words)
                continue
            style = workbook.add_format({"num_format": cell.pattern, "align": "right", "valign": "top"})
            if cell.value is None:
                sheet.write_string(row, column, cell.text, style)
            else:
                sheet.write_number(row, column, cell.value, style)
    sheet.write_string(top + len(table.rows) + 2, 0, table.note)
