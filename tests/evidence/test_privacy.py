"""What is handed out without the rows holds no value of one person's, and nothing is left on the machine."""

import re

import numpy as np
import polars as pl
import pytest

from stepthree import Findings, Roles, Settings, analyze, read_table
from stepthree.report.exports import tables_workbook
from tests.report.reading import sheets, text
from tests.support.reports import members
from tests.support.tables import small_table

ROLES = Roles(
    **{"group": "group", "protected": ["b"], "reference": ["a"], "outcome": "repaid", "favorable": ["yes"]},
    **{"score": "score", "cutoff": 0.5, "id": "id", "text": ["essay"]},
    also=[{"column": "faith", "protected": ["south"], "reference": ["north"]}],
)
PLANTED = re.compile(r"(?i)planted\w*|\b7654321\b|0\.99987\b|\bp\d{3,4}\b")
"""Words that fewer than five people have, the highest incomes and scores, and the identifiers."""


@pytest.fixture(scope="module")
def table(tmp_path_factory):
    chance, rows = np.random.default_rng(0), 1500

    def column(name, common):
        values = chance.choice(common, rows).astype(object)
        for place, row in enumerate(chance.choice(rows, 12, replace=False)):
            values[row] = f"planted{name}{place // 4}"
        return pl.Series(name, values.tolist())

    frame = pl.read_csv(small_table(rows))
    frame = frame.with_columns(
        column("faith", ["north", "south"]),
        column("job", ["clerk", "driver", "cook"]),
        column("essay", ["steady", "new", "moving", "retired"]) + " worker seeks a loan for a car or a house",
        income=chance.lognormal(10, 1, rows).round(),
    )
    for row in range(4):
        frame[20 + row, "group"] = "plantedgroup"
        frame[30 + row, "repaid"] = "plantedoutcome"
        frame[40 + row, "income"] = 7654321
        frame[50 + row, "score"] = 0.99987
    path = tmp_path_factory.mktemp("privacy") / "rows.csv"
    path.write_text(f"Prepared for plantedtitle\n\n{frame.write_csv()}")
    return path


def test_no_file_without_rows_holds_a_value_of_fewer_than_five_people(table, tmp_path):
    analyze(read_table(table), Settings(roles=ROLES, time_budget=0.01), out=tmp_path)
    files = members((tmp_path / "evidence.zip").read_bytes())
    findings = Findings.model_validate_json(files["findings.json"])
    texts = {name: content.decode("latin-1") for name, content in files.items()}
    texts |= {
        "report.pdf": text(files["report.pdf"]),
        "tables.xlsx": str(sheets(tables_workbook(findings, title="T"))),
    }
    del texts["source.zip"], texts["decisions.csv"]
    assert "clerk" in texts["alternative.json"]
    leaks = {name: set(found) for name, held in texts.items() if (found := PLANTED.findall(held))}
    assert not leaks, str(leaks)
