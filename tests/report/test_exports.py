"""The workbook and the images."""

import io
import zipfile
from xml.etree import ElementTree

import pytest
from PIL import Image

from stepthree.records.filing import Filing
from stepthree.report.document import exhibits_of
from stepthree.report.exports import chart_images, tables_workbook
from tests.report.reading import MARKUP, sheets


def test_tables_keep_their_exhibit_numbers_legend_and_full_precision(shapes):
    findings = shapes["demonstrated"]
    workbook = tables_workbook(findings, title="Loans", filing=Filing(legend="CONFIDENTIAL"))
    read = sheets(workbook)
    number = [exhibit.key for exhibit in exhibits_of(findings)].index("disparity") + 1
    row = next(row for row in read[f"{number} disparity"] if row[0] == "group: b")
    assert float(row[3]) == pytest.approx(findings.disparity.impact_ratio, abs=1e-8)
    assert all(rows[1][0] == "CONFIDENTIAL" for rows in read.values())
    assert workbook == tables_workbook(findings, title="Loans", filing=Filing(legend="CONFIDENTIAL"))


@pytest.mark.parametrize(
    "title", [MARKUP, "{=SUM(A1)}", "https://example.org", "<r><t>a</t></r>", "<r>a & b</r>", "007"]
)
def test_a_formula_or_markup_stays_text(shapes, title):
    workbook = tables_workbook(shapes["step one"], title=title)
    assert sheets(workbook)["Contents"][0][0] == title
    with zipfile.ZipFile(io.BytesIO(workbook)) as parts:
        trees = [
            ElementTree.fromstring(parts.read(name)) for name in parts.namelist() if name.endswith(".xml")
        ]
    assert not {element.tag.rpartition("}")[2] for tree in trees for element in tree.iter()} & {
        "f",
        "hyperlink",
    }


def test_each_chart_is_a_grey_png_and_an_svg(shapes):
    images = chart_images(shapes["demonstrated"])
    charts = {"tested", "rates", "volumes", "frontier", "behind", "cells", "backtest", "resources"}
    assert set(images) == {f"{chart}.{kind}" for chart in charts for kind in ("png", "svg")}
    for chart in charts:
        red, green, blue, _ = Image.open(io.BytesIO(images[f"{chart}.png"])).split()
        assert red.tobytes() == green.tobytes() == blue.tobytes()
        assert red.getextrema() == (0, 255)
        assert ElementTree.fromstring(images[f"{chart}.svg"]).tag.endswith("svg")
    assert chart_images(shapes["step one"]) == chart_images(shapes["step one"])
