"""Frames, filings and other runs in Python and on the command line, and what bad input is called."""

import io
import json
import zipfile

import pandas as pd
import polars as pl
import pytest
from docx import Document

from stepthree import (
    Filing,
    InputError,
    ReadOptions,
    Roles,
    Settings,
    analyze,
    fit_points,
    measure_step_one,
    read_table,
)
from tests.support.reports import pdf_text, squeezed
from tests.support.tables import ROLES, STEP_ONE, small_table

CSV = small_table(300)


def test_a_frame_gives_what_its_file_gives():
    lines = CSV.replace(b"p7,a", b"p7,").replace(b"p7,b", b"p7,")
    expected = measure_step_one(read_table(lines), Roles(**ROLES)).disparity
    typed = pd.read_csv(io.BytesIO(lines), index_col="id", dtype={"group": "category", "score": "Float64"})
    typed["when"], typed["mixed"] = pd.Timestamp("2024-01-31", tz="UTC"), [1, "one", None] * 100
    for frame in (pd.read_csv(io.BytesIO(lines)), typed, pl.read_csv(lines), pl.scan_csv(lines)):
        assert measure_step_one(frame, Roles(**ROLES)).disparity == expected
    assert expected.protected.rows + expected.reference.rows == 299


def test_a_report_of_a_frame_has_its_title_filing_and_other_runs_and_replays(tmp_path, stepthree):
    frame, first, second = pl.read_csv(CSV), tmp_path / "first try", tmp_path / "second"
    ratio = analyze(frame, Settings(**STEP_ONE), out=first).disparity.impact_ratio
    settings, filing = Settings(roles=ROLES | {"cutoff": 0.7}), Filing(court="A court", legend="PRIVATE $x$")
    analyze(frame, settings, out=second, title="Loans of 2024", filing=filing, others=[first])
    listed = (
        "first try",
        "Cutoff: 0.5 instead of 0.7",
        f"Impact ratio {ratio:.3f}",
        "whether there were more",
    )
    text = pdf_text((second / "report.pdf").read_bytes())
    assert [words for words in ("Loans of 2024", "A court", *listed) if squeezed(words) not in text] == []
    replay = stepthree("verify", second / "evidence.zip", "--replay", "--data", second / "table.parquet")
    assert replay.returncode == 0, replay.stdout

    (tmp_path / "filing.json").write_text(filing.model_dump_json())
    options = ("--other", first, "--other", second, "--filing", tmp_path / "filing.json")
    assert stepthree("report", second / "findings.json", *options, "--out", tmp_path).returncode == 0
    text = pdf_text((tmp_path / "report.pdf").read_bytes())
    assert [words for words in (*listed, "named 1 other analysis") if squeezed(words) not in text] == []
    assert "<!-- PRIVATE $x$ -->" in next(tmp_path.glob("*.svg")).read_text()


def test_labels_are_given_on_the_command_line(tmp_path, stepthree):
    (tmp_path / "rows.csv").write_bytes(CSV)
    roles = ["--group", "x1", "--protected", ">=0", "--reference", "<0", "--score", "score"]
    labels = ("--label", "x1=Age", "--label", "x1:>=0=40 or older")
    assert stepthree("analyze", tmp_path / "rows.csv", *roles, *labels, "--out", tmp_path).returncode == 0
    with zipfile.ZipFile(tmp_path / "evidence.zip") as bundle:
        filing = Filing(**json.loads(bundle.read("report.json"))["filing"])
    named = [filing.column_label("X1"), filing.value_label("x1", "≥ 0"), filing.value_label("x1", "< 0")]
    assert named == ["Age", "40 or older", "< 0"]


def word_file():
    Document().save(file := io.BytesIO())
    return file.getvalue()


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: Settings(**STEP_ONE, margin=2), "margin must be less than 1."),
        (lambda: Settings(roles=ROLES | {"protected": "b"}), "roles.protected must be a list."),
        (lambda: Settings(**STEP_ONE, contested={"loss": 0.5}), "A stated point needs both"),
        (lambda: Roles(**ROLES, grup="x"), "grup is not known here."),
        (lambda: Filing.model_validate_json("{"), "What was given is not valid JSON"),
        (lambda: Filing(bates_start=10**9), "bates_start must be at most 999,999,999."),
        (lambda: ReadOptions(decimal=";"), "decimal must be '.' or ','."),
        (lambda: analyze(CSV, Settings(**STEP_ONE), workers=0), "workers must be at least 1."),
        (lambda: analyze(CSV, None), "settings must be a set of names"),
        (lambda: analyze(CSV, Settings(**STEP_ONE), others=["nowhere"]), "Cannot read"),
        (lambda: analyze([[1, 2]], Settings(**STEP_ONE)), "and not list."),
        (lambda: fit_points(pl.DataFrame(), {}), "no rows of data"),
        (lambda: read_table(pd.DataFrame([[1, 2]], columns=["a", "a"])), 'Several columns are named "a"'),
        (lambda: read_table(word_file()), "The file is a Word document, not a table."),
    ],
)
def test_all_bad_input_is_an_input_error_in_plain_words(call, message):
    with pytest.raises(InputError) as refusal:
        call()
    assert message in str(refusal.value)
