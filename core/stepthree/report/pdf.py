"""The report as a PDF/A file."""

from collections.abc import Sequence
from dataclasses import asdict

from stepthree.records.filing import NO_FILING, Filing, OtherAnalysis
from stepthree.records.findings import Findings
from stepthree.report.blocks import Block, Chart, Command, Table
from stepthree.report.charts.paper import draw_chart
from stepthree.report.document import build_sections, numbered_titles
from stepthree.report.headline import legends
from stepthree.report.labels import is_earlier
from stepthree.report.numbers import Number
from stepthree.report.shortening import LONGEST_LABEL, LONGEST_PARAGRAPH, shortened, shortened_table
from stepthree.report.summary import summarize
from stepthree.report.terms import is_step_one_only
from stepthree.report.typesetting import typeset


def render_report(
    findings: Findings,
    *,
    title: str,
    filing: Filing = NO_FILING,
    others: Sequence[OtherAnalysis] | None = (),
) -> bytes:
    """The same arguments and fonts give the same bytes.

    `others` lists the case's other analyses, and is None where they cannot be known.
    """
    summary = summarize(findings, others)
    sections = build_sections(findings, filing, others)
    first_appendix = next(section for section in sections if section.appendix)
    name, created = shortened(_one_line(title), LONGEST_LABEL), filing.created
    source = "and stored text" if is_earlier(findings) else "and text"
    document = {
        "title": name,
        "running_title": name if len(name) <= 42 else f"{name[:27]}…{name[-14:]}",
        "heading": "Report on Disparity"
        + ("" if is_step_one_only(findings) else " and Less Discriminatory Alternatives"),
        "provenance": f"Measurements {source} by Step Three {findings.version}, except where marked as a "
        "person's. It is no one's testimony until the expert signs it.",
        "filing": filing.model_dump(mode="json"),
        "created": [created.year, created.month, created.day],
        "date": f"{created:%B} {created.day}, {created.year}" if filing.date else "",
        "legends": [_one_line(legend) for legend in legends(findings, filing)],
        "bates_start": 1 if filing.bates_prefix and filing.bates_start is None else filing.bates_start,
        "headline": _short(summary.headline),
        "summary": [_block(findings, block) for block in summary.blocks],
        "sections": [
            {
                "title": heading,
                "new_page": section.key in ("expert", "certification") or section is first_appendix,
                "blocks": [_block(findings, block) for block in section.blocks],
            }
            for heading, section in zip(numbered_titles(sections), sections, strict=True)
        ],
    }
    return typeset(document)


def _block(findings: Findings, block: Block) -> dict[str, object]:
    if isinstance(block, str):
        return {"kind": "paragraph", "text": _short(block)}
    if isinstance(block, Command):
        return {"kind": "command", "text": block.text}
    if isinstance(block, Table):
        return _table(shortened_table(block))
    fields: dict[str, object] = {
        "kind": type(block).__name__.lower(),
        **{key: _short(value) for key, value in asdict(block).items()},
    }
    if isinstance(block, Chart):
        fields["svg"] = draw_chart(findings, block.key, "svg").decode()
    return fields


def _short(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_short(item) for item in value]
    return shortened(value, LONGEST_PARAGRAPH) if isinstance(value, str) else value


def _one_line(text: str) -> str:
    return " ".join(text.split())


def _table(table: Table) -> dict[str, object]:
    rows = [[_one_line(str(cell)) for cell in row] for row in table.rows]
    columns = [[row[index] for row in table.rows] for index in range(len(table.header))]
    widest = 73 if len(columns) <= 4 else 40  # A long name leaves room for the figures beside it.
    return {
        "kind": "table",
        "caption": table.caption,
        "note": table.note,
        "header": [_one_line(heading) for heading in table.header],
        "rows": rows,
        "numeric": [any(isinstance(cell, Number) for cell in column) for column in columns],
        "widths": [min(_width(*column), widest) for column in zip(table.header, *rows, strict=True)],
        "short": len(rows) <= 16 and sum(len(cell) for row in rows for cell in row) <= 1200,
    }


def _width(header: str, *cells: str) -> float:
    """A column's share of the page, in characters. Headers and long cells wrap, so they count for less."""
    longest = max(map(len, cells), default=0)
    word = max(map(len, header.split()), default=0)
    unbroken = max((len(part) for cell in cells for part in cell.split()), default=0)
    wrapped = min(longest, 18 + (longest - 18) / 2.5, 48)
    return 2.5 + max(6, min(word * 1.1, 26), min(len(header) / 2.5, 26), wrapped, min(unbroken * 1.1, 70))
