"""`stepthree disparity` and `stepthree preview`, and the options that they share with `analyze`."""

import json
import subprocess
import sys

import pytest
import typer
from typer.testing import CliRunner

from stepthree.records.errors import InputError
from stepthree_cli.disparity import disparity
from stepthree_cli.inputs import CommandInputs, with_inputs
from stepthree_cli.preview import preview
from tests.support.samples import applicants, as_text

GROUPS = ["--group", "race", "--protected", "Black", "--reference", "White"]


def run(command, *arguments):
    app = typer.Typer()
    app.command()(command)
    result = CliRunner().invoke(app, [str(argument) for argument in arguments], catch_exceptions=False)
    assert result.exit_code == 0, result.output
    return result.stdout


@pytest.fixture
def table(tmp_path):
    (path := tmp_path / "applicants.csv").write_text(as_text(applicants()), encoding="utf-8")
    return path


def test_disparity_prints_the_figures_and_the_account_of_rows(table):
    printed = json.loads(run(disparity, table, *GROUPS, "--decision", "hired", "--selected", "yes"))
    black = [row[-1] for row in applicants() if row[1] == "Black"]
    assert list(printed) == ["disparity", "comparisons", "outcome_disparity", "data"]
    assert printed["disparity"]["protected"]["selected"] == black.count("Yes")
    assert printed["comparisons"][0]["protected"]["label"] == "Métis"
    assert printed["data"]["step_one"]["used"]["total"] == 39


def test_scores_come_from_a_second_file_in_another_layout(table, tmp_path):
    scores = [
        ["Applicant ID", "points"],
        *([row[0], row[7].replace(".", ",")] for row in applicants()[:0:-1]),
    ]
    (tmp_path / "scores.txt").write_text(as_text(scores, delimiter=";"))
    joined = [
        "--score",
        "points",
        "--scores",
        tmp_path / "scores.txt",
        "--id",
        "applicant_id",
        "--separator",
        ",",
    ]
    first, second = (
        json.loads(run(disparity, table, *GROUPS, *more)) for more in (joined, ["--score", "score"])
    )
    assert first["disparity"] == second["disparity"]


def test_a_command_gets_the_roles_beside_its_own_options(table):
    @with_inputs
    def command(inputs: CommandInputs, seed: int = 0) -> None:
        print(json.dumps([seed, inputs.table.column("age").profile.kind, inputs.roles.model_dump()]))

    options = [
        "--seed",
        7,
        "--kind",
        "age=category",
        "--exclude",
        "a, b",
        "--exclude",
        "c",
        "--also",
        "age:>=40:<40",
    ]
    options += ["--keep", 'city=Reno,"New York, NY"', "--put-back", "zip", "--features-known-at-decision"]
    seed, kind, roles = json.loads(run(command, table, *GROUPS, "--protected", "Métis", *options))
    assert (seed, kind, roles["protected"], roles["exclude"]) == (
        7,
        "category",
        ["Black", "Métis"],
        ["a", "b", "c"],
    )
    assert roles["keep"] == {"city": ["Reno", "New York, NY"]}
    assert roles["also"] == [{"column": "age", "protected": [">=40"], "reference": ["<40"]}]
    assert (roles["put_back"], roles["features_known_at_decision"]) == (["zip"], True)


@pytest.mark.parametrize(
    "option",
    ["--also sex:F", "--keep city", "--keep age>=40", "--kind age=integer", "--decimal ;"],
)
def test_a_malformed_option_is_told_its_form(table, option):
    with pytest.raises(InputError, match=f"{option.split()[0]} takes"):
        run(disparity, table, *GROUPS, "--score", "score", *option.split())


def test_a_cutoff_that_is_no_number_is_refused(table, stepthree):
    result = stepthree("disparity", table, *GROUPS, "--score", "score", "--cutoff", "nan")
    assert result.returncode == 2
    assert "not a number" in result.stderr


def test_preview_shows_how_each_column_was_read(table):
    lines = {line.split()[0]: line.split()[1:4] for line in run(preview, table).splitlines() if line}
    assert lines['"zip"'] == ["category", "0", "3"]
    assert lines['"income"'] == ["number", "1", "39"]
    printed = json.loads(run(preview, table, "--json", "--kind", "zip=number"))
    assert printed["columns"][6]["minimum"] == 2134


def test_declaring_the_commands_loads_no_heavy_library():
    code = "import sys, stepthree_cli.disparity, stepthree_cli.preview; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert not {"polars", "scipy", "torch"} & set(loaded.split())
