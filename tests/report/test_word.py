"""The draft for Word."""

import io
import subprocess

import docx
import pytest

from stepthree import Filing
from stepthree.report.blocks import Chart, Table
from stepthree.report.document import build_sections, exhibits_of, numbered_titles
from stepthree.report.summary import summarize
from stepthree.report.word import DRAFT, render_draft
from tests.report.reading import MARKUP, pages, squeezed
from tests.support.services import find_program

FILING = Filing(
    legend="CONFIDENTIAL",
    bates_prefix="PLTF-",
    opinions=f"{MARKUP} </w:t> a\x00b",
    labels={"group": {"values": {"b": "<w:br/> & co"}}},
)


@pytest.fixture(scope="module")
def draft(shapes):
    return render_draft(shapes["demonstrated"], title="Loans", filing=FILING)


def test_it_has_the_report_s_headings_tables_and_captions(shapes, draft):
    findings, document = shapes["demonstrated"], docx.Document(io.BytesIO(draft))

    def styled(name):
        style = document.styles[name].style_id
        return [line.text for line in document.paragraphs if line._p.style == style]

    exhibits = exhibits_of(findings, (), FILING)
    assert styled("Heading 1") == ["Summary", *numbered_titles(build_sections(findings, FILING))]
    assert styled("Caption")[1:] == [f"Exhibit {n}. {each.caption}" for n, each in enumerate(exhibits, 1)]
    assert len(document.inline_shapes) == sum(isinstance(each, Chart) for each in exhibits)
    written = [squeezed("".join(table._tbl.xpath(".//w:t/text()"))) for table in document.tables]
    for table in (each for each in exhibits if isinstance(each, Table)):
        assert squeezed("".join(str(cell) for row in (table.header, *table.rows) for cell in row)) in written


def test_libreoffice_shows_it_as_a_draft_on_every_page_and_markup_stays_text(shapes, draft, tmp_path):
    (tmp_path / "report.docx").write_bytes(draft)
    profile = f"-env:UserInstallation={(tmp_path / 'profile').as_uri()}"
    command = [find_program("soffice"), profile, "--headless", "--convert-to", "pdf", "report.docx"]
    subprocess.run(command, cwd=tmp_path, capture_output=True, check=True)
    sheets = list(map(squeezed, pages((tmp_path / "report.pdf").read_bytes())))
    assert all(squeezed(DRAFT) in sheet and "CONFIDENTIAL" in sheet for sheet in sheets)
    assert squeezed(summarize(shapes["demonstrated"], (), FILING).lead) in sheets[1]
    assert squeezed(f"{MARKUP} </w:t> a b") in "".join(sheets)
    assert "PLTF-" not in "".join(sheets)
