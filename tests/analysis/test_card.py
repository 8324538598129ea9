"""A points card gives the same decisions on paper, in its workbook and as an exported model."""

import io
import subprocess
import zipfile

import numpy as np
import openpyxl
import polars as pl
import pytest

from stepthree import Exhibit, Settings
from stepthree.analysis.conclusion import conclude
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import prepare
from stepthree.analysis.review import Inputs
from stepthree.evidence.bundle import analysis_files
from stepthree.report.card_workbook import ROWS, card_workbook
from stepthree.report.document import tables_of
from tests.support.services import find_program
from tests.support.tables import QUICK

TRADES = np.array(['=1+"x"', "Nurse", "02134", "Welder", "Clerk {0}"])
ROLES = {
    "probability": {},
    "points": {"score": "risk", "lower_is_favorable": True, "cutoff": 400, "missing": {"x1": ["8888"]}},
    "pools": {"pool": ["office"]},
    "decisions": {"score": None, "cutoff": None, "decision": "hired", "selected": ["true"]},
}


def applicants(biased, rows, seed):
    frame, random = biased(rows, seed), np.random.default_rng(seed)
    trade = random.integers(0, 3, rows) + 2 * (frame["group"] == "b").to_numpy() * (random.random(rows) < 0.5)
    return frame.with_columns(
        trade=TRADES[trade],
        office=random.choice(["North", "South"], rows),
        risk=(
            400 - 30 * (pl.col("score").clip(1e-4, 0.9999) / (1 - pl.col("score").clip(1e-4, 0.9999))).log()
        ).round(),
        hired=pl.col("score") >= 0.5,
        x1=pl.when(pl.Series(random.random(rows) > 0.05)).then("x1"),
    )


@pytest.fixture(scope="module")
def recalculated(biased, as_table, tmp_path_factory):
    """For each form of the card: its findings, the product's decisions for new rows, and LibreOffice's."""
    folder, cases = tmp_path_factory.mktemp("cards"), {}
    for name, roles in ROLES.items():
        frame, fresh = applicants(biased, 4000, 0), applicants(biased, ROWS, 1)
        if "missing" in roles:
            frame, fresh = (rows.with_columns(pl.col("x1").fill_null(8888)) for rows in (frame, fresh))
        roles = QUICK["roles"] | {"features": ["x1", "x2", "x3", "trade"]} | roles
        settings = Settings(**QUICK | {"roles": roles, "time_budget": 0.01, "performance": "accuracy"})
        prepared = prepare(Inputs(as_table(frame)), settings)
        finished = train_locally(prepared, 1)
        findings = conclude(prepared, finished.results, finished.models)
        exported = analysis_files(findings, prepared, finished.results, finished.models)[
            "candidates/card.json"
        ]
        fresh = fresh.with_columns(trade=pl.col("trade").str.replace("Nurse", " NURSE"))
        decided = Exhibit.model_validate_json(exported).score(as_table(fresh))["selected"]
        cases[name] = findings, ["yes" if selected else "no" for selected in decided]
        workbook = openpyxl.load_workbook(io.BytesIO(card_workbook(findings)))
        for heading, *cells in workbook["Rows"].iter_cols():
            for cell, value in zip(cells, fresh.get_column(heading.value, default=pl.Series()), strict=False):
                cell.value = 2134 if value == "02134" else value
                if isinstance(cell.value, str):
                    cell.data_type = "s"
        workbook.save(folder / f"{name}.xlsx")
    profile = f"-env:UserInstallation={(folder / 'profile').as_uri()}"
    command = [
        find_program("soffice"),
        profile,
        "--headless",
        "--convert-to",
        "xlsx",
        "--outdir",
        folder / "out",
    ]
    subprocess.run([*command, *folder.glob("*.xlsx")], check=True, capture_output=True)
    sheets = {
        name: openpyxl.load_workbook(folder / f"out/{name}.xlsx", data_only=True)["Rows"] for name in cases
    }
    return {name: (*case, [row[-1] for row in sheets[name].values][1:]) for name, case in cases.items()}


@pytest.mark.parametrize("form", ROLES)
def test_libreoffice_gets_the_products_own_decisions(recalculated, form):
    _, ours, theirs = recalculated[form]
    assert set(ours) == {"yes", "no"}
    assert theirs == ours


def test_the_report_prints_every_line_and_no_word_of_the_users_is_in_a_formula(recalculated):
    findings = recalculated["probability"][0]
    lines = next(best.card.card.lines for best in findings.candidates if best.card)
    assert {"x1", "trade"} <= {line.condition.feature for line in lines}
    assert [(row[0], row[2].value) for row in tables_of(findings)["card"].rows] == [
        (line.condition.feature, line.points) for line in lines
    ]
    with zipfile.ZipFile(io.BytesIO(card_workbook(findings))) as workbook:
        assert b"<f>" not in workbook.read("xl/worksheets/sheet1.xml")
        assert not any(
            word.encode() in workbook.read("xl/worksheets/sheet2.xml").lower()
            for word in ("nurse", "welder", "clerk", "trade")
        )
