"""Findings, bundles and exported models of earlier releases open in this one. All are of simulated tables.

An archive holds what the commands of its release wrote, and is never made again. Beside each model are the
scores that its release gave for rows.csv.
"""

import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stepthree import Exhibit, Findings
from stepthree.evidence.bundle import repack_evidence
from stepthree.evidence.report_files import report_files
from stepthree.records.filing import Filing
from tests.report.reading import squeezed, text
from tests.support.reports import members
from tests.support.stored import assert_holds

UNCHECKED = "Step Three 0.1.0, which did not check"


@pytest.mark.parametrize("name", ["auc", "projected", "decision", "stated", "step-one", "points"])
def test_findings_keep_every_figure_and_give_a_report(frozen, name, stepthree, tmp_path):
    path = frozen / "findings" / f"{name}.json"
    findings = Findings.model_validate_json(path.read_bytes())
    assert_holds(findings.model_dump(mode="json"), json.loads(path.read_text()), name)
    result = stepthree("report", path, "--out", tmp_path)
    assert (result.returncode, findings.method) == (0, 1)
    assert UNCHECKED in result.stderr
    printed = squeezed(text((tmp_path / "report.pdf").read_bytes()))
    assert squeezed(findings.reason)[:60] in printed


@pytest.mark.parametrize("name", ["stated", "points"])
def test_a_bundle_verifies_and_names_the_release_that_replays_it(frozen, name, stepthree):
    result = stepthree("verify", bundle := frozen / "bundles" / f"{name}.zip")
    assert result.returncode == 0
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


@pytest.mark.parametrize("name", ["auc", "decision", "stated", "text"])
def test_an_exported_model_scores_as_it_did(frozen, name):
    exhibit = Exhibit.load(frozen / "models" / f"{name}.json")
    with pytest.warns(UserWarning, match=UNCHECKED):
        scored = exhibit.score(exhibit.read(frozen / "rows.csv"))
    then = pl.read_csv(frozen / "models" / f"{name}.csv")
    assert_frame_equal(scored.select(then.columns).cast(then.schema), then, abs_tol=1e-7)
