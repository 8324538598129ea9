"""The report as a Word draft, from the same blocks as the PDF. Users' words enter only as runs of text."""

import datetime
import io
from collections.abc import Iterable, Sequence
from copy import deepcopy
from functools import singledispatchmethod

import docx
from docx.enum.style import WD_STYLE_TYPE
from docx.enum.text import WD_ALIGN_PARAGRAPH
from docx.oxml import OxmlElement
from docx.oxml.ns import qn
from docx.shared import Inches, Pt, RGBColor
from docx.table import Table as WordTable
from docx.text.paragraph import Paragraph

from stepthree.records.filing import NO_FILING, Filing
from stepthree.records.findings import Findings
from stepthree.report import blocks
from stepthree.report.charts.paper import Drawings
from stepthree.report.cover import Cover, cover_of
from stepthree.report.document import Others, build_sections, numbered_titles, starts_a_page
from stepthree.report.shortening import LONGEST_PARAGRAPH, one_line, shortened, shortened_table
from stepthree.report.summary import summarize
from stepthree.report.tabulating import column_widths, numeric_columns
from stepthree.report.typesetting import clean, rasterize

DRAFT = "DRAFT FOR EDITING: NOT THE ISSUED REPORT, AND NOT CHECKED BY REPLAY"
_NOTICE = (
    "This Word file is a draft. Anyone can change its words and figures, and stepthree verify does not check "
    "it. The PDF in the evidence bundle is the report that replay checks."
)
_WIDTH, _FONT, _BLANK = 6.5, "Times New Roman", "_" * 28
_STYLES: dict[str, tuple[float, bool, float, float]] = {
    "Normal": (11, False, 0, 7),
    "Title": (16, True, 18, 6),
    "Heading 1": (13.5, True, 16, 6),
    "Heading 2": (11, True, 11, 4),
    "Caption": (10, True, 10, 4),
    "Header": (8.5, True, 0, 0),
    "Footer": (9, False, 0, 0),
    "List Bullet": (11, False, 0, 4),
    "Finding": (12, True, 4, 8),
    "Table Text": (9, False, 2, 2),
    "Exhibit Note": (9, False, 4, 10),
    "Command": (8, False, 2, 8),
    "toc 1": (11, False, 0, 2),
}
"""The size, whether it is bold, and the space before and after, in points."""


def render_draft(
    findings: Findings,
    *,
    title: str,
    filing: Filing = NO_FILING,
    others: Others = (),
    drawings: Drawings | None = None,
) -> bytes:
    """It has no Bates numbers and no report number, which belong to the issued PDF alone."""
    summary, sections = summarize(findings, others, filing), build_sections(findings, filing, others)
    titles, draft = numbered_titles(sections), _Draft(Drawings(findings) if drawings is None else drawings)
    draft.cover(cover_of(findings, title, filing), filing, ["Summary", *titles])
    draft.write("Summary", "Heading 1").paragraph_format.page_break_before = True
    for sentence in filter(None, (summary.lead, summary.headline)):
        draft.write(sentence, "Finding")
    draft.add_all(summary.blocks)
    for heading, section in zip(titles, sections, strict=True):
        starts = starts_a_page(section, sections)
        draft.write(heading, "Heading 1").paragraph_format.page_break_before = starts
        draft.add_all(section.blocks)
    file = io.BytesIO()
    draft.document.save(file)
    return file.getvalue()


class _Draft:
    def __init__(self, drawings: Drawings) -> None:
        self.document, self._drawings, self._exhibits = docx.Document(), drawings, 0
        styles = self.document.styles
        for name, (size, bold, before, after) in _STYLES.items():
            if name not in styles:
                styles.add_style(name, WD_STYLE_TYPE.PARAGRAPH).base_style = styles["Normal"]
            style = styles[name]
            # The template's headings name a theme's font and color, which would win over ours.
            for inherited in style.element.xpath("./w:rPr | ./w:pPr/w:pBdr"):
                inherited.getparent().remove(inherited)
            style.font.name = "Courier New" if name == "Command" else _FONT
            style.font.size, style.font.bold, style.font.color.rgb = Pt(size), bold, RGBColor(0, 0, 0)
            spacing = style.paragraph_format
            spacing.space_before, spacing.space_after, spacing.line_spacing = Pt(before), Pt(after), 1
        # Setting a style by its name searches all styles, each time.
        self._ids = {name: styles[name].style_id for name in (*_STYLES, "Table Grid")}
        styles["Caption"].paragraph_format.keep_with_next = True
        page = self.document.sections[0]
        page.left_margin = page.right_margin = Inches(1)

    def write(self, text: str, style: str = "Normal") -> Paragraph:
        line = self.document.add_paragraph(_text(text))
        line._p.style = self._ids[style]
        return line

    def cover(self, cover: Cover, filing: Filing, contents: Sequence[str]) -> None:
        about, page = self.document.core_properties, self.document.sections[0]
        about.title, about.author, about.last_modified_by, about.comments = (
            _text(cover.running_title),
            "",
            "",
            DRAFT,
        )
        about.created = about.modified = datetime.datetime.combine(filing.created, datetime.time())
        header, footer = page.header.paragraphs[0], page.footer.paragraphs[0]
        header.add_run(_text("\n".join([*cover.legends, DRAFT])))
        footer.add_run(_text(f"{cover.running_title}, page "))
        _field(footer, "PAGE", "1")
        court = self.write(filing.court or f"Court: {_BLANK}", "Finding")
        parties = (
            f"{filing.plaintiff or _BLANK},\n\tPlaintiff,\nv.\n{filing.defendant or _BLANK},\n\tDefendant."
        )
        facts = {"Case No.": filing.case_number, "Expert:": filing.expert, "Date:": cover.date}
        left, right = self.document.add_table(1, 2).rows[0].cells
        left.text = "\t".join(map(_text, parties.split("\t")))
        right.text = _text("\n\n".join(f"{name} {value or _BLANK}" for name, value in facts.items()))
        lines = self.write(cover.heading, "Title"), self.write(cover.title), self.write(cover.provenance)
        for line in (header, footer, court, *lines):
            line.alignment = WD_ALIGN_PARAGRAPH.CENTER
        self.write(_NOTICE, "Exhibit Note")
        self.write("Contents", "Caption")
        entries = [self.write("", "toc 1") for _ in contents]
        _open_field(entries[0], r'TOC \o "1-1" \h')
        for entry, heading in zip(entries, contents, strict=True):
            entry.add_run(heading)
        _mark(entries[-1], "end")

    def add_all(self, parts: Iterable[blocks.Block]) -> None:
        for block in parts:
            self._add(block)

    @singledispatchmethod
    def _add(self, block: str) -> None:
        self.write(block).paragraph_format.keep_with_next = block.endswith(":") or None

    @_add.register
    def _heading(self, block: blocks.Heading) -> None:
        self.write(block.text, "Heading 2")

    @_add.register
    def _bullets(self, block: blocks.Bullets) -> None:
        for item in block.items:
            self.write(item, "List Bullet")

    @_add.register
    def _definitions(self, block: blocks.Definitions) -> None:
        for term, meaning in block.items:
            line = self.write("")
            line.add_run(f"{term}. ").bold = True
            line.add_run(meaning)

    @_add.register
    def _facts(self, block: blocks.Facts) -> None:
        self.write(block.title, "Heading 2")
        self._grid([(name, one_line(said)) for name, said in block.items], [1, 3.2], [False, False])
        self.write("", "Table Text")

    @_add.register
    def _entry(self, block: blocks.Entry) -> None:
        label = self.write("")
        label.add_run(_text(block.label)).bold = True
        label.paragraph_format.keep_with_next = True
        for part in (block.text or "[Left blank.]").split("\n\n"):
            self.write(part).paragraph_format.left_indent = Inches(0.3)

    @_add.register
    def _command(self, block: blocks.Command | blocks.Formula) -> None:
        self.write(block.text, "Command")

    @_add.register
    def _signature(self, block: blocks.Signature) -> None:
        for label in block.labels:
            self.write(f"\n{_BLANK}\n{label}").paragraph_format.keep_together = True

    @_add.register
    def _chart(self, block: blocks.Chart) -> None:
        self._caption(block.caption)
        line, image = self.write(""), io.BytesIO(rasterize(self._drawings[block.key]))
        line.add_run().add_picture(image, Inches(_WIDTH))
        line.paragraph_format.keep_with_next = True
        line._p.xpath(".//wp:docPr")[0].set("descr", _text(block.caption))
        self.write(block.note, "Exhibit Note")

    @_add.register
    def _table(self, block: blocks.Table) -> None:
        block = shortened_table(block)
        self._caption(block.caption)
        rows = [[one_line(str(cell)) for cell in row] for row in (block.header, *block.rows)]
        header = self._grid(rows, [2 + width for width in column_widths(block)], numeric_columns(block)).rows[
            0
        ]
        header._tr.get_or_add_trPr().append(OxmlElement("w:tblHeader"))
        for cell in header.cells:
            cell.paragraphs[0].runs[0].bold = cell.paragraphs[0].paragraph_format.keep_with_next = True
        self.write(block.note, "Exhibit Note")

    def _caption(self, text: str) -> None:
        self._exhibits += 1
        caption = self.write("Exhibit ", "Caption")
        _field(caption, r"SEQ Exhibit \* ARABIC", str(self._exhibits))
        caption.add_run(_text(f". {text}"))

    def _grid(
        self, rows: Sequence[Sequence[str]], widths: Sequence[float], numeric: Sequence[bool]
    ) -> WordTable:
        table: WordTable = self.document.add_table(1, len(widths))
        table.autofit, table._tbl.tblStyle_val = False, self._ids["Table Grid"]
        pattern = table.rows[0]
        for column, cell, width, is_numeric in zip(
            table.columns, pattern.cells, widths, numeric, strict=True
        ):
            column.width = cell.width = Inches(_WIDTH * width / sum(widths))
            line = cell.paragraphs[0]
            line._p.style = self._ids["Table Text"]
            line.alignment = WD_ALIGN_PARAGRAPH.RIGHT if is_numeric else None
            line.add_run(" ")
        table._tbl.remove(pattern._tr)
        for row in rows:
            table._tbl.append(made := deepcopy(pattern._tr))
            for place, text in zip(made.iter(qn("w:t")), row, strict=True):
                place.text = _text(text)
        return table


def _text(text: str) -> str:
    return clean(shortened(text, LONGEST_PARAGRAPH))


def _field(line: Paragraph, instruction: str, shown: str) -> None:
    """Word renumbers it as the draft changes."""
    _open_field(line, instruction)
    line.add_run(shown)
    _mark(line, "end")


def _open_field(line: Paragraph, instruction: str) -> None:
    _mark(line, "begin")
    code = OxmlElement("w:instrText")
    code.text = instruction
    line.add_run()._r.append(code)
    _mark(line, "separate")


def _mark(line: Paragraph, kind: str) -> None:
    line.add_run()._r.append(OxmlElement("w:fldChar", {qn("w:fldCharType"): kind}))
