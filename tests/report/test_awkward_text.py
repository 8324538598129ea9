"""A finished analysis gets its report, whatever its names, values and filing hold."""

import random
import unicodedata

import pytest

from stepthree.records.data import Feature
from stepthree.records.filing import Filing, OtherAnalysis
from stepthree.report.exports import tables_workbook
from stepthree.report.pdf import render_report
from stepthree.report.typesetting import check_printable
from tests.report.reading import opened, sheets, squeezed, text


def body(pdf):
    """Without the footers, which interrupt whatever runs over a page."""
    parts = []
    for page in opened(pdf).pages:
        lines = page.extract_text().splitlines()
        parts += [line for line in lines if not line.startswith("T Page ")]
    return squeezed("".join(parts))


def test_hundreds_of_long_names_and_addresses_all_print(shapes):
    names = [f"months_since_last_delinquency_{number}" for number in range(600)]
    addresses = [f"https://doi.org/10.1000/a.{number}" for number in range(600)]
    findings = shapes["decision"]
    data = findings.data.model_copy(update={"features": tuple(Feature(name=n, status="used") for n in names)})
    filing = Filing(publications="\n".join(addresses), testimony=" ".join(addresses))
    printed = body(render_report(findings.model_copy(update={"data": data}), title="T", filing=filing))
    assert all(f'"{name}"' in printed for name in names)
    assert printed.count("".join(addresses)) == 2


@pytest.mark.parametrize("filler", ["x", "x \n"])
def test_a_value_of_a_megabyte_is_shown_by_its_ends(shapes, filler):
    value = "START" + filler * 10**6 + "END"
    findings = shapes["step one"]
    last = findings.comparisons[-1]
    renamed = last.model_copy(update={"protected": last.protected.model_copy(update={"label": value})})
    findings = findings.model_copy(update={"comparisons": (*findings.comparisons, renamed)})
    pdf = render_report(findings, title=value)
    assert len(opened(pdf).pages) < 20
    assert all(part in squeezed(text(pdf)) for part in (":STARTxx", "charactersareleftout", "xxEND"))
    cells = [
        cell for rows in sheets(tables_workbook(findings, title="T")).values() for row in rows for cell in row
    ]
    assert any(": START" in cell and cell.endswith("END") for cell in cells if cell)


def test_text_from_word_keeps_its_bullets_and_lines(shapes):
    pasted = "\uf0b7\tOne\r\n\uf0a7\tTwo\r\uf0d8 Three\x0b\uf0fc\tFour, with \uf061 and \ue000"
    filing = Filing(opinions=pasted)
    check_printable([filing.model_dump_json()])
    pages = opened(render_report(shapes["step one"], title="T", filing=filing)).pages
    lines = "• One\n• Two\n• Three\n• Four, with [U+F061] and [U+E000]"
    assert any(lines in page.extract_text() for page in pages)


def test_short_texts_of_many_lines_stay_on_the_paper(shapes):
    lines = "\n".join(["q"] * 99)
    filing = Filing(legend=lines, opinions=f"{lines}\nLast opinion", plaintiff=f"{lines}\nLast party")
    others = [OtherAnalysis(name=f"{lines}\nLast name", state="failed")]
    heights = []

    def note(words, matrix, place, *_):
        if "Last" in words:
            heights.append(place[5] * matrix[3] + matrix[5])

    for page in opened(render_report(shapes["step one"], title="T", filing=filing, others=others)).pages:
        page.extract_text(visitor_text=note)
    assert len(heights) == 3
    assert all(60 < height < 730 for height in heights)


def test_any_characters_in_any_order_print(shapes):
    chance = random.Random(0)
    marks = [chr(code) for code in range(0x300, 0x3000) if unicodedata.category(chr(code))[0] == "M"]
    letters = [
        chr(code) for code in (*chance.sample(range(0x3000), 300), *chance.sample(range(0xE000, 0x20000), 50))
    ]
    noise = "".join(letter + chance.choice(["", " ", chance.choice(marks)]) for letter in letters * 4)
    filing = Filing(opinions=f"Zoë Ελένη {noise} The end.", legend=noise[:200])
    printed = text(render_report(shapes["step one"], title=noise[200:500], filing=filing))
    assert "Zoë Ελένη" in printed
    assert "The end." in printed
