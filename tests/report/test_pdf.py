"""The PDF as a filing: its structure, its marks, and the text that people put in it."""

import os
import re
import subprocess
import sys

import pytest
from fontTools.fontBuilder import FontBuilder
from fontTools.pens.ttGlyphPen import TTGlyphPen

from stepthree.records.errors import InputError
from stepthree.records.filing import ExpertParagraph, Filing, OtherAnalysis
from stepthree.report.blocks import Table
from stepthree.report.document import build_sections, exhibits_of, numbered_titles
from stepthree.report.pdf import render_report
from stepthree.report.summary import summarize
from stepthree.report.typesetting import check_printable
from tests.report.reading import MARKUP, opened, pages, squeezed, text

SHAPES = [
    *("demonstrated", "projected", "too few rows", "unsupported", "no candidate", "decision", "stated"),
    *("no contested model", "step one", "points", "points alone"),
]
RARE = "\U00010570"
"""A letter of the Vithkuqi script, which none of the usual fonts has."""


@pytest.mark.parametrize("shape", SHAPES)
def test_every_shape_prints_its_summary_on_one_page_and_every_exhibit(shapes, shape):
    findings = shapes[shape]
    sheets = pages(render_report(findings, title="Loans", others=None))
    summary = summarize(findings, None)
    for sentence in (
        summary.headline,
        summary.lead,
        summary.why,
        summary.step,
        *(figures for facts in summary.facts for _, figures in facts.items),
        *summary.found,
        *summary.certainty,
        *summary.not_shown,
        *summary.terms,
    ):
        assert squeezed(sentence) in squeezed(sheets[1])
    assert "1. The question" in sheets[2]
    body = next(page for page, sheet in enumerate(sheets) if "The headings follow Fed. R. Civ. P." in sheet)
    assert body - 1 <= 9
    whole = squeezed(" ".join(sheets))
    for number, exhibit in enumerate(exhibits_of(findings, None), 1):
        assert squeezed(f"Exhibit {number}. {exhibit.caption}") in whole
        for row in exhibit.rows if isinstance(exhibit, Table) else ():
            assert squeezed("".join(map(str, row))) in whole
    assert not re.search(r'(?<!")\b(None|nan|inf)\b(?! (is|qualified))', " ".join(sheets))


def test_it_is_pdf_a_with_bookmarks_contents_and_vector_charts(shapes):
    findings = shapes["demonstrated"]
    pdf = render_report(findings, title="Loans")
    reader, sheets = opened(pdf), pages(pdf)
    metadata = reader.trailer["/Root"]["/Metadata"].get_data().decode()
    assert "<pdfaid:part>2</pdfaid:part>" in metadata
    assert "/OutputIntents" in reader.trailer["/Root"]
    bookmarks = {
        b.title: reader.get_destination_page_number(b) for b in reader.outline if not isinstance(b, list)
    }
    for title in numbered_titles(build_sections(findings)):
        assert title in sheets[bookmarks[title]]
        assert re.search(rf"{re.escape(title)}\W+{bookmarks[title] + 1}\b", sheets[0])
    assert not any(page.images for page in reader.pages)


def test_every_page_has_its_number_bates_number_and_legends(shapes):
    filing = Filing(bates_prefix="PLTF-", bates_start=98, legend="CONFIDENTIAL")
    sheets = pages(render_report(shapes["projected"], title="Loans", filing=filing))
    for number, sheet in enumerate(sheets, 1):
        assert f"Page {number} of {len(sheets)}" in sheet
        assert f"PLTF-{97 + number:06}" in sheet
        assert "CONFIDENTIAL" in sheet
        assert "SIMULATED DATA" in sheet


def test_bates_numbers_are_optional_and_start_at_one(shapes):
    assert "000001" not in text(render_report(shapes["step one"], title="Loans"))
    assert "D000001" in text(
        render_report(shapes["step one"], title="Loans", filing=Filing(bates_prefix="D"))
    )


def test_an_empty_filing_is_visibly_blank_and_unsigned(shapes):
    printed = text(render_report(shapes["step one"], title="Loans"))
    assert "The legal standard, as entered by counsel Left blank." in printed
    assert "previous 10 years Left blank." in printed
    assert "testimony in the case Left blank. Signature of the expert Date" in printed
    assert "This is an unsigned form" in printed
    assert "1970" not in printed


def test_every_field_is_printed_and_markup_stays_text(shapes):
    fields = [name for name, field in Filing.model_fields.items() if field.annotation is str]
    entered = {name: f"{name} {MARKUP}" for name in fields} | {"bates_prefix": "#h(1fr)"}
    paragraphs = [ExpertParagraph(section=key, text=f"On {key} {MARKUP}") for key in ("data", "expert")]
    filing = Filing(**entered, date="2027-03-04", paragraphs=paragraphs)
    others = [OtherAnalysis(name=f"Other {MARKUP}", state="failed")]
    printed = squeezed(
        text(render_report(shapes["demonstrated"], title=f"Title {MARKUP}", filing=filing, others=others))
    )
    marked = [f"Added by the expert {paragraph.text}" for paragraph in paragraphs]
    for words in (
        *entered.values(),
        *marked,
        "March 4, 2027",
        *(f"{x} {MARKUP}" for x in ("Title", "Other", "region:")),
    ):
        assert squeezed(words) in printed


def test_the_longest_filing_loses_no_words(shapes):
    filing = Filing(
        plaintiff="Party " * 66, legend="W" * 200, opinions="word " * 3990 + "\n\nThe last opinion."
    )
    printed = text(render_report(shapes["step one"], title="T" * 500, filing=filing))
    assert printed.count("word ") == 3990
    assert "The last opinion." in printed


def test_another_process_gives_the_same_bytes(shapes, tmp_path):
    (stored := tmp_path / "findings.json").write_text(
        shapes["demonstrated"].model_dump_json(), encoding="utf-8"
    )
    script = (
        "import sys; from stepthree import Findings; from stepthree.report.pdf import render_report;"
        "findings = Findings.model_validate_json(open(sys.argv[1], 'rb').read());"
        "sys.stdout.buffer.write(render_report(findings, title='Loans'))"
    )
    elsewhere = os.environ | {"TZ": "Asia/Tokyo"}
    there = subprocess.run(
        [sys.executable, "-c", script, stored], capture_output=True, check=True, env=elsewhere
    )
    assert there.stdout == render_report(shapes["demonstrated"], title="Loans")


def test_other_scripts_print_and_control_codes_do_no_harm(shapes):
    title = "Ñúñez Ελένη Иванов Nguyễn"
    check_printable([title, "a\x00b\x85c\ufeff"])
    assert f"{title} a b" in text(render_report(shapes["step one"], title=f"{title} a\x07\u202eb"))


def test_a_missing_glyph_names_the_font_and_the_setting():
    message = r"U\+10570.*Noto Sans for the Vithkuqi.*fonts-noto-core.*STEPTHREE_FONTS"
    with pytest.raises(InputError, match=message):
        check_printable(["Zoë", f"a {RARE}"])


def test_a_missing_glyph_need_not_lose_the_report(shapes):
    pdf = render_report(shapes["step one"], title=f"Zoë {RARE}\U00010571")
    assert "Zoë [U+10570][U+10571]" in text(pdf)


def test_a_font_in_the_named_folder_is_used(shapes, tmp_path, monkeypatch):
    pen = TTGlyphPen(None)
    pen.moveTo((0, 0))
    pen.lineTo((0, 500))
    pen.lineTo((500, 0))
    pen.closePath()
    glyphs = dict.fromkeys((".notdef", "sign"), pen.glyph())
    font = FontBuilder(1000)
    font.setupGlyphOrder(list(glyphs))
    font.setupCharacterMap({ord(RARE): "sign"})
    font.setupGlyf(glyphs)
    font.setupHorizontalMetrics(dict.fromkeys(glyphs, (600, 0)))
    font.setupHorizontalHeader(ascent=800, descent=-200)
    font.setupNameTable({"familyName": "One Sign", "styleName": "Regular", "psName": "OneSign"})
    font.setupOS2(fsType=0)
    font.setupPost()
    font.save(tmp_path / "sign.ttf")
    monkeypatch.setenv("STEPTHREE_FONTS", str(tmp_path))
    check_printable([RARE])
    assert RARE in text(render_report(shapes["step one"], title=f"Case {RARE}"))
