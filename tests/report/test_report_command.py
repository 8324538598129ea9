"""`stepthree report`, and the command lines that a report prints."""

import json
import re
import subprocess
from pathlib import Path

import pytest
import typer
from typer.testing import CliRunner

from stepthree import Findings, InputError, ReadOptions, Settings, analyze, read_table
from stepthree.records.filing import Filing
from stepthree.report.commands import analyze_command, fit_command
from stepthree_cli.main import app
from stepthree_cli.report import report
from tests.report.reading import text


def run_report(*arguments):
    alone = typer.Typer()
    alone.command()(report)
    return CliRunner().invoke(alone, list(map(str, arguments)), catch_exceptions=False)


def run_printed(command):
    """A real shell splits the line, as it would for a reader who typed it."""
    words = subprocess.run(
        ["sh", "-c", f'stepthree() {{ printf "%s\\0" "$@"; }}\n{command}'], capture_output=True, check=True
    )
    result = CliRunner().invoke(app, words.stdout.decode().split("\0")[:-1], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return Findings.model_validate_json(Path("result/findings.json").read_bytes())


@pytest.fixture
def stored(shapes, tmp_path):
    (path := tmp_path / "findings.json").write_text(shapes["step one"].model_dump_json(), encoding="utf-8")
    return path


def test_it_writes_the_report_the_workbook_and_the_charts(stored, tmp_path):
    (filing := tmp_path / "filing.json").write_text(
        json.dumps({"case_number": "27-cv-1"}), encoding="utf-8-sig"
    )
    assert (
        run_report(stored, "--filing", filing, "--title", "Loans", "--out", tmp_path / "out").exit_code == 0
    )
    assert {path.name for path in (tmp_path / "out").iterdir()} == {
        "report.pdf",
        "report.docx",
        "tables.xlsx",
        "rates.png",
        "rates.svg",
    }
    printed = text((tmp_path / "out" / "report.pdf").read_bytes())
    assert "Case No. 27-cv-1" in printed
    assert "made on the command line" in printed


def test_bad_input_names_its_cause_and_writes_nothing(stored, tmp_path):
    (filing := tmp_path / "filing.json").write_text(json.dumps({"legend": "x" * 201}))
    out = tmp_path / "out"
    for arguments, message in (
        ((tmp_path / "absent.json", "--out", out), "Cannot read"),
        ((filing, "--out", out), "does not hold findings"),
        ((stored, "--filing", filing, "--out", out), "legend.*200 characters"),
        ((stored, "--out", filing), "Cannot write"),
    ):
        with pytest.raises(InputError, match=message):
            run_report(*arguments)
    assert not out.exists()


def test_the_printed_analyze_command_repeats_the_analysis(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    groups = ["it's $HOME", "-1", "c"]
    lines = [
        f"{n}\t{groups[n % 3]}\t{n % 7},5\t{'x, y' if n % 2 else 'z'}\t{20 + n % 40}" for n in range(200)
    ]
    (path := tmp_path / "-my table.txt").write_text(
        "\n".join(["id\tthe group\tscore\tsite, area\tage:years", *lines])
    )
    roles = {
        **{"group": "the group", "protected": ["it's $HOME", "c"], "reference": ["-1"], "id": "id"},
        **{"score": "score", "lower_is_favorable": True, "cutoff": 3.25, "exclude": ["site, area"]},
        "keep": {"site, area": ["x, y", "z"]},
        "also": [{"column": "age:years", "protected": [">=40"], "reference": ["<40"]}],
    }
    declared = {"margin": 0, "least_reduction": 0.25, "seed": 3, "fit": {"method": "under", "c3": 0.5}}
    settings = Settings.model_validate({"roles": roles, "contested": {"parameters": 10**9}, **declared})
    options = ReadOptions(separator="\t", decimal=",", kinds={"id": "identifier"})
    findings = analyze(read_table(path, options), settings)
    again = run_printed(analyze_command(settings, findings.data))
    assert (again.settings, again.disparity, again.comparisons) == (
        settings,
        findings.disparity,
        findings.comparisons,
    )


def test_the_printed_fit_command_repeats_the_fit(shapes, folder, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "points.csv").write_bytes((folder / "points.csv").read_bytes())
    findings = shapes["points"]
    again = run_printed(fit_command(findings))
    assert (again.fit, again.contested_model) == (findings.fit, findings.contested_model)
    assert again.projection.allowed_loss == pytest.approx(findings.projection.allowed_loss)


def test_the_manual_lists_every_field_of_a_filing_and_its_example_is_one():
    manual = (Path(__file__).parents[2] / "docs" / "report.md").read_text(encoding="utf-8")
    assert [name for name in Filing.model_fields if f"`{name}`" not in manual] == []
    assert Filing.model_validate_json(re.search("```json(.*?)```", manual, re.DOTALL)[1]).bates_start == 101
