"""Findings, bundles and exported models of earlier releases open in this one. All are of simulated tables.

An archive holds what the commands of its release wrote, and is never made again (`freeze.py`).
Beside each model are the scores that its release gave for rows.csv.
"""

import json
import os
import subprocess
import sys
import tarfile
from contextlib import nullcontext
from pathlib import PurePosixPath

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stepthree import Exhibit, Findings
from stepthree.evidence.bundle import repack_evidence
from stepthree.evidence.report_files import report_files
from stepthree.records.filing import Filing
from tests.evidence.freeze import FROZEN
from tests.report.reading import squeezed, text
from tests.support.reports import members
from tests.support.stored import assert_holds

UNCHECKED = "Step Three 0.1.0, which did not check"


def each(folder, suffix):
    """Every such file of every release."""
    found = []
    for path in sorted(FROZEN.glob("*.tar.xz")):
        with tarfile.open(path) as archive:
            names = [PurePosixPath(name) for name in sorted(archive.getnames())]
        release = path.name.removesuffix(".tar.xz")
        found += [(release, name.stem) for name in names if name.match(f"{folder}/*{suffix}")]
    return pytest.mark.parametrize(("frozen", "name"), found, indirect=["frozen"])


@each("findings", ".json")
def test_findings_keep_every_figure_and_give_a_report(frozen, name, stepthree, tmp_path):
    path = frozen / "findings" / f"{name}.json"
    findings = Findings.model_validate_json(path.read_bytes())
    assert_holds(findings.model_dump(mode="json"), json.loads(path.read_text()), name)
    result = stepthree("report", path, "--out", tmp_path)
    assert (result.returncode, UNCHECKED in result.stderr) == (0, findings.method == 1)
    printed = squeezed(text((tmp_path / "report.pdf").read_bytes()))
    assert squeezed(findings.reason)[:60] in printed


@each("bundles", ".zip")
def test_a_bundle_verifies_and_holds_or_names_the_release_that_replays_it(frozen, name, stepthree, tmp_path):
    result = stepthree("verify", bundle := frozen / "bundles" / f"{name}.zip")
    assert result.returncode == 0
    if source := members(bundle.read_bytes()).get("source.zip"):
        (tmp_path / "source.zip").write_bytes(source)
        command = [sys.executable, "-m", "stepthree_cli", "verify", bundle, "--replay"]
        own = os.environ | {"PYTHONPATH": "source.zip"}
        replay = subprocess.run(command, cwd=tmp_path, env=own, capture_output=True, text=True)
        assert (replay.returncode, "give the same findings" in replay.stdout) == (0, True), replay.stderr
        return
    assert UNCHECKED in result.stdout
    for flag in ("--replay", "--retrain"):
        result = stepthree("verify", bundle, flag)
        assert result.returncode == 2
        assert "Step Three 0.1.0 (commit 3c94c47)" in result.stderr


def test_a_bundle_that_is_handed_out_again_changes_only_in_its_report(frozen, tmp_path):
    then = members((bundle := frozen / "bundles" / "stated.zip").read_bytes())
    findings = Findings.model_validate_json(then["findings.json"])
    repack_evidence(
        bundle, tmp_path / "later.zip", report_files(findings, title="T", filing=Filing(), others=())
    )
    now = members((tmp_path / "later.zip").read_bytes())
    assert {name for name in then | now if then.get(name) != now.get(name)} == {"report.pdf", "manifest.json"}
    assert json.loads(now["manifest.json"]).keys() == json.loads(then["manifest.json"]).keys()


@each("models", ".json")
def test_an_exported_model_scores_as_it_did(frozen, name):
    exhibit = Exhibit.load(frozen / "models" / f"{name}.json")
    with pytest.warns(UserWarning, match=UNCHECKED) if exhibit.method == 1 else nullcontext():
        scored = exhibit.score(exhibit.read(frozen / "rows.csv"))
    then = pl.read_csv(frozen / "models" / f"{name}.csv")
    assert_frame_equal(scored.select(then.columns).cast(then.schema), then, abs_tol=1e-7)
