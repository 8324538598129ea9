"""`stepthree analyze`: a real table, bad input, and help."""

import json
import re
import shlex
import subprocess
import sys

import polars as pl
import pytest
import typer.main
from pypdf import PdfReader

from stepthree_cli.main import app
from tests.support.tables import small_table

COMMANDS = typer.main.get_command(app).commands
ROLES = (
    "--group group --protected b --reference a --outcome repaid --favorable yes --score score --cutoff 0.5"
)


def test_adult_from_table_to_report(real_data, tmp_path):
    options = (
        "--outcome income --favorable >50K --group sex --protected Female --reference Male --exclude race "
        "--score contested_score --cutoff 0.5 --contested-parameters 9600 --contested-training-rows 32561 "
        "--performance accuracy --margin 0.04 --effort quick --features-known-at-decision"
    )
    command = ["analyze", real_data / "adult_scored.csv", *options.split(), "--out", tmp_path]
    result = subprocess.run([sys.executable, "-m", "stepthree_cli", *command], capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    findings = json.loads((tmp_path / "findings.json").read_text())
    assert (findings["finding"] == "demonstrated") == findings["alternative"]["passed"]
    assert findings["contested"]["impact_ratio"] == pytest.approx(0.28, abs=0.03)
    assert findings["alternative"]["impact_ratio"] > findings["contested"]["impact_ratio"] + 0.03
    assert list(findings["projection"]["constants"]) == [f"C{number}" for number in range(1, 8)]
    assert len({len(findings["projection"][key]) for key in ("gap", "loss", "upper")}) == 1
    text = " ".join(page.extract_text() for page in PdfReader(tmp_path / "report.pdf").pages)
    assert f"{findings['alternative']['loss']:.4f}" in text


@pytest.mark.parametrize(
    ("change", "more", "message"),
    [
        (lambda t: t.drop("repaid"), "", "no column.*repaid"),
        (lambda t: t.with_columns(pl.col("repaid").replace("yes", "paid")), "", "yes.*paid"),
        (lambda t: t.filter(group="a"), "", '"b" never occurs'),
        (lambda t: t.filter(repaid="yes"), "", "repaid"),
        (lambda t: t.head(20), "", "rows"),
        (lambda t: t.with_columns(score=1 - pl.col("score")), "", "lower"),
        (lambda t: t, "--margin 2", "--margin"),
        (lambda t: t, "--contested-base-rate 30", "--contested-base-rate must be less than 1"),
        (lambda t: t, "--contested-loss 0.5", "both the contested loss and the contested gap"),
        (lambda t: t, "--contested-loss 0.5 --contested-gap 0.1", "Leave the stated figures out"),
    ],
)
def test_bad_input_gets_one_message_before_any_training(stepthree, tmp_path, change, more, message):
    change(pl.read_csv(small_table())).write_csv(table := tmp_path / "rows.csv")
    result = stepthree("analyze", table, *f"{ROLES} {more} --workers 1".split(), "--out", tmp_path / "result")
    assert (result.returncode, result.stdout, result.stderr.count("\n")) == (2, "", 1)
    assert re.search(message, result.stderr), result.stderr
    assert not (tmp_path / "result").exists()


@pytest.mark.parametrize("name", COMMANDS)
def test_each_help_has_an_example_that_parses(name):
    command = COMMANDS[name]
    example = shlex.split(re.split(r"Examples?:", command.help)[1].strip().split("\n\n")[0])
    assert example[:2] == ["stepthree", name]
    flags = {flag for parameter in command.params for flag in parameter.opts}
    assert {word for word in example if word.startswith("--")} <= flags


def test_help_does_not_import_torch():
    script = "import sys; from stepthree_cli.main import app; app(['--help'], standalone_mode=False)"
    script += "; sys.exit('torch' in sys.modules)"
    assert subprocess.run([sys.executable, "-c", script], capture_output=True).returncode == 0
