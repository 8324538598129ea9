"""The evidence bundle, `stepthree verify` and `stepthree score`."""

import hashlib
import io
import json
import os
import re
import subprocess
import sys
import zipfile

import polars as pl
import pytest

from stepthree import Findings
from stepthree.evidence.differences import compare_file
from stepthree.evidence.report_files import report_files
from stepthree.records.filing import Filing
from stepthree.report.exports import tables_workbook
from tests.commands.test_analyze import ROLES
from tests.report.reading import sheets
from tests.support.tables import small_table


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    """An analysis, with the rows in its bundle. The first rows have no outcome, and are left out."""
    folder = tmp_path_factory.mktemp("evidence")
    rows = pl.read_csv(small_table(2500)).with_columns(pl.when(pl.int_range(2500) >= 9).then("repaid"))
    rows.write_csv(folder / "rows.csv")
    options = f"{ROLES} --id id --time-budget 0.01 --workers 1 --contested-training-rows 9000 --include-rows"
    command = [sys.executable, "-m", "stepthree_cli", "analyze", "rows.csv", *options.split(), "--out", "."]
    subprocess.run(command, cwd=folder, check=True, capture_output=True)
    return folder


@pytest.fixture
def members(folder):
    with zipfile.ZipFile(folder / "evidence.zip") as bundle:
        return {name: bundle.read(name) for name in bundle.namelist()}


def pack(path, members, *, new_manifest=False):
    if new_manifest:
        files = {name: hashlib.sha256(data).hexdigest() for name, data in members.items()}
        del files["manifest.json"]
        members = members | {"manifest.json": json.dumps({"format": 1, "files": files})}
    with zipfile.ZipFile(path, "w") as bundle:
        for name, data in members.items():
            bundle.writestr(name, data)
    return path


def test_the_other_side_can_replay_and_retrain(stepthree, folder, members, monkeypatch):
    monkeypatch.setattr("stepthree.evidence.replay.default_workers", lambda: 1)
    result = stepthree("verify", folder / "evidence.zip", "--retrain")
    assert (result.returncode, result.stderr) == (0, "")
    for line in ("same as this release's", "and the same report", "Training again gives the same findings"):
        assert line in result.stdout
    assert members["data/table/rows.csv"] == (folder / "rows.csv").read_bytes()


def test_altered_removed_and_added_files_are_named(stepthree, members, tmp_path):
    del members["split.csv"]
    members |= {"points.csv": members["points.csv"] + b"\n", "note.txt": b""}
    result = stepthree("verify", pack(tmp_path / "evidence.zip", members))
    assert result.returncode == 1
    assert set(result.stderr.splitlines()[1:]) == {
        "split.csv is missing.",
        "points.csv was altered.",
        "note.txt was added.",
    }


def test_a_forged_figure_with_a_manifest_to_match_is_caught_by_the_replay(stepthree, members, tmp_path):
    findings = json.loads(members["findings.json"])
    findings["alternative"]["impact_ratio"] += 0.01
    forged = pack(
        tmp_path / "evidence.zip",
        members | {"findings.json": json.dumps(findings).encode()},
        new_manifest=True,
    )
    assert stepthree("verify", forged).returncode == 0
    result = stepthree("verify", forged, "--replay")
    assert result.returncode == 1
    assert "alternative: impact_ratio" in result.stderr


def test_without_its_rows_a_bundle_needs_the_very_same_table(stepthree, folder, members, tmp_path):
    del members["data/table/rows.csv"]
    bundle = pack(tmp_path / "evidence.zip", members, new_manifest=True)
    assert {name for name, data in members.items() if b"p2499" in data} <= {"decisions.csv"}
    (other := tmp_path / "other.csv").write_bytes(small_table(2500, seed=1))
    assert "Give that file with --data" in stepthree("verify", bundle, "--replay").stderr
    assert (
        "is not the file that was analyzed" in stepthree("verify", bundle, "--replay", "--data", other).stderr
    )
    assert stepthree("verify", bundle, "--replay", "--data", folder / "rows.csv").returncode == 0


def test_score_repeats_the_bundles_decision_for_each_test_row(stepthree, folder, members):
    first, second = (stepthree("score", folder / "alternative.json", folder / "rows.csv") for _ in range(2))
    assert first.stdout == second.stdout
    decisions, split = (pl.read_csv(members[name]) for name in ("decisions.csv", "split.csv"))
    both = decisions.join(pl.read_csv(io.StringIO(first.stdout)), on="row")
    assert (split["row"].min(), both.height) == (10, split.filter(part="test").height)
    assert both["id"].to_list() == both["id_right"].to_list() == [f"p{row}" for row in both["row"]]
    assert both["selected"].to_list() == both["selected_right"].to_list()
    assert both["score"].to_list() == pytest.approx(both["score_right"].to_list())


@pytest.fixture
def replay(stepthree, members, tmp_path):
    """Of the bundle with these files changed, or removed by None, and a manifest to match."""

    def run(changes):
        changed = {name: data for name, data in (members | changes).items() if data is not None}
        return stepthree("verify", pack(tmp_path / "evidence.zip", changed, new_manifest=True), "--replay")

    return run


def edited(content, change):
    change(value := json.loads(content))
    return json.dumps(value).encode()


def report_of(findings, title="rows.csv"):
    return report_files(Findings.model_validate_json(findings), title=title, filing=Filing(), others=None)


def test_another_report_and_each_forged_or_stray_file_is_named(replay, members):
    other = edited(members["findings.json"], lambda found: found["disparity"].update(impact_ratio=0.123))
    changes = {
        "report.pdf": report_of(other)["report.pdf"],
        "settings.json": edited(members["settings.json"], lambda settings: settings.update(margin=0.5)),
        "alternative.json": edited(members["alternative.json"], lambda model: model.pop("method")),
        "decisions.csv": pl.read_csv(members["decisions.csv"]).drop("selected").write_csv().encode(),
        "encoder.json": b"{",
        "split.csv": None,
        "data/table/more.csv": b"a\n1",
    }
    result = replay(changes)
    assert result.returncode == 1
    assert {re.split("[: ]", line)[0] for line in result.stderr.splitlines()[1:]} == set(changes)


@pytest.mark.parametrize("name", ["report.pdf", "report.json", "models/pilot.safetensors"])
def test_a_bundle_that_lacks_a_file_fails(replay, members, name):
    assert name in members
    result = replay({name: None})
    assert (result.returncode, "missing" in result.stderr) == (1, True)


def test_other_wording_passes_and_is_pointed_out(replay, members):
    findings = edited(members["findings.json"], lambda found: found.update(reason="In other words."))
    result = replay({"findings.json": findings, **report_of(findings)})
    assert result.returncode == 0
    assert "reason is 'In other words.' in the bundle" in result.stdout


def test_the_report_of_another_release_is_checked_by_its_figures(replay, members):
    details = edited(members["report.json"], lambda details: details["typesetter"].update(source="another"))
    release = {"source.zip": b"another", "report.json": details}
    reworded = report_of(members["findings.json"], "In other words")["report.pdf"]
    result = replay(release | {"report.pdf": reworded})
    assert result.returncode == 0
    assert all(
        part in result.stdout for part in ("not hold this release's source", "wording, layout and charts")
    )

    other = edited(members["findings.json"], lambda found: found["disparity"].update(impact_ratio=9.876))
    for report, problem in ((report_of(other)["report.pdf"], "9.876"), (b"%PDF-", "lacks most")):
        result = replay(release | {"report.pdf": report})
        assert (result.returncode, problem in result.stderr) == (1, True)


@pytest.mark.parametrize(
    ("stored", "computed", "fails_here", "fails_later"),
    [
        ({"reasons": [{"code": "passed"}]}, {"reasons": [{"code": "turns"}]}, True, True),
        ({"reasons": [{"sentence": "A."}]}, {"reasons": [{"sentence": "B."}]}, False, False),
        ({"limits": ["A."]}, {"limits": ["B.", "C."]}, False, False),
        ({"protected": {"label": "a"}}, {"protected": {"label": "b"}}, True, True),
        ({"keep": {"notes": ["a"]}}, {"keep": {"notes": ["b"]}}, True, True),
        ({"error_rates": {"worlds": 1}}, {"error_rates": {"worlds": 2}}, True, False),
        ({}, {"later": 1}, True, False),
        ({"added": 1}, {}, True, True),
    ],
)
def test_codes_and_the_users_names_must_agree_and_sentences_need_not(
    stored, computed, fails_here, fails_later
):
    pair = [json.dumps(value).encode() for value in (stored, computed)]
    found = [compare_file("a.json", *pair, same_release=same) for same in (True, False)]
    assert [[difference.fails for difference in each] for each in found] == [[fails_here], [fails_later]]


def test_the_source_in_a_bundle_replays_it(folder, members, tmp_path):
    (source := tmp_path / "source.zip").write_bytes(members["source.zip"])
    script = (
        "import sys; from stepthree_cli.main import app; app(sys.argv[1:], standalone_mode=False);"
        "print({m.__file__.split('/stepthree')[0] for n, m in sys.modules.items() if 'stepthree' in n})"
    )
    command = [sys.executable, "-c", script, "verify", folder / "evidence.zip", "--replay"]
    result = subprocess.run(
        command, cwd=tmp_path, env=os.environ | {"PYTHONPATH": str(source)}, capture_output=True, text=True
    )
    assert result.stdout.endswith(f"and the same report.\n{ {str(source)} }\n"), result.stderr
    assert f"polars=={pl.__version__}" in members["requirements.lock"].decode().split()


def test_every_stored_sentence_is_known_as_one(members):
    """Otherwise replay would fail on a change of its wording."""

    def reworded(value):
        if isinstance(value, dict):
            return {key: reworded(item) for key, item in value.items()}
        if isinstance(value, list):
            return [reworded(item) for item in value]
        return "Other words." if isinstance(value, str) and value.count(" ") > 2 else value

    stored = json.dumps(reworded(json.loads(members["findings.json"]))).encode()
    found = compare_file("findings.json", stored, members["findings.json"], same_release=True)
    assert len(found) > 10
    assert [difference.text for difference in found if difference.fails] == []


def test_replay_and_report_need_no_temporary_folder(stepthree, folder, tmp_path, monkeypatch):
    monkeypatch.setattr("tempfile.tempdir", str(tmp_path / "absent"))
    assert stepthree("verify", folder / "evidence.zip", "--replay").returncode == 0
    assert stepthree("report", folder / "findings.json", "--out", tmp_path / "filed").returncode == 0


def test_score_says_when_a_model_passed_only_conditionally(stepthree, folder, members, tmp_path):
    conditional = edited(
        members["alternative.json"], lambda model: model.update(passed=True, unseen_odds=1.5)
    )
    (path := tmp_path / "alternative.json").write_bytes(conditional)
    assert (
        "only under the assumption of --unseen-odds 1.5"
        in stepthree("score", path, folder / "rows.csv").stderr
    )


def test_the_workbook_holds_the_cross_examination(members):
    findings = Findings.model_validate_json(members["findings.json"])
    [rows] = [
        rows for name, rows in sheets(tables_workbook(findings, title="T")).items() if "challenges" in name
    ]
    assert findings.challenges
    assert {challenge.asks for challenge in findings.challenges} <= {cell for row in rows for cell in row}
