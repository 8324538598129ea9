"""The report as a PDF/A file."""

from dataclasses import asdict

from stepthree.records.filing import NO_FILING, Filing
from stepthree.records.findings import Findings
from stepthree.report.blocks import Block, Chart, Command, Table
from stepthree.report.charts.paper import Drawings
from stepthree.report.cover import cover_of
from stepthree.report.document import Others, build_sections, numbered_titles, starts_a_page
from stepthree.report.shortening import LONGEST_PARAGRAPH, one_line, shortened, shortened_table
from stepthree.report.summary import summarize
from stepthree.report.tabulating import column_widths, numeric_columns
from stepthree.report.typesetting import typeset


def render_report(
    findings: Findings,
    *,
    title: str,
    filing: Filing = NO_FILING,
    others: Others = (),
    drawings: Drawings | None = None,
) -> bytes:
    """The same arguments and fonts give the same bytes.

    `others` lists the case's other analyses, and is None where they cannot be known.
    """
    summary, sections = summarize(findings, others, filing), build_sections(findings, filing, others)
    created, drawings = filing.created, Drawings(findings) if drawings is None else drawings
    document = {
        **asdict(cover_of(findings, title, filing)),
        "filing": filing.model_dump(mode="json", exclude={"labels"}),
        "created": [created.year, created.month, created.day],
        "bates_start": 1 if filing.bates_prefix and filing.bates_start is None else filing.bates_start,
        "lead": _short(summary.lead),
        "finding": _short(summary.finding),
        "qualifiers": _short(" ".join(summary.qualifiers)),
        "summary": [_block(block, drawings) for block in summary.blocks],
        "sections": [
            {
                "title": heading,
                "new_page": starts_a_page(section, sections),
                "blocks": [_block(block, drawings) for block in section.blocks],
            }
            for heading, section in zip(numbered_titles(sections), sections, strict=True)
        ],
    }
    return typeset(document)


def _block(block: Block, drawings: Drawings) -> dict[str, object]:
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
        fields["svg"] = drawings[block.key]
    return fields


def _short(value: object) -> object:
    if isinstance(value, list | tuple):
        return [_short(item) for item in value]
    return shortened(value, LONGEST_PARAGRAPH) if isinstance(value, str) else value


def _table(table: Table) -> dict[str, object]:
    rows = [[one_line(str(cell)) for cell in row] for row in table.rows]
    return {
        "kind": "table",
        "caption": table.caption,
        "note": table.note,
        "header": [one_line(heading) for heading in table.header],
        "rows": rows,
        "numeric": numeric_columns(table),
        "widths": column_widths(table),
        "short": len(rows) <= 10 and sum(len(cell) for row in rows for cell in row) <= 900,
    }
