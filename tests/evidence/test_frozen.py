"""Findings, bundles and exported models of earlier releases open in this one. All are of simulated tables.

An archive holds what the commands of its release wrote, and is never made again. Beside each model are the
scores that its release gave for rows.csv.
"""

import json

import polars as pl
import pytest
from polars.testing import assert_frame_equal

from stepthree import Exhibit, Findings
from tests.report.reading import squeezed, text
from tests.support.stored import assert_holds


@pytest.mark.parametrize("name", ["auc", "projected", "decision", "stated", "step-one", "points"])
def test_findings_keep_every_figure_and_give_a_report(frozen, name, stepthree, tmp_path):
    path = frozen / "findings" / f"{name}.json"
    findings = Findings.model_validate_json(path.read_bytes())
    assert_holds(findings.model_dump(mode="json"), json.loads(path.read_text()), name)
    assert stepthree("report", path, "--out", tmp_path).returncode == 0
    printed = squeezed(text((tmp_path / "report.pdf").read_bytes()))
    assert squeezed(findings.reason)[:60] in printed


@pytest.mark.parametrize("name", ["stated", "points"])
def test_a_bundle_verifies(frozen, name, stepthree):
    assert stepthree("verify", frozen / "bundles" / f"{name}.zip").returncode == 0


@pytest.mark.parametrize("name", ["auc", "decision", "stated", "text"])
def test_an_exported_model_scores_as_it_did(frozen, name):
    exhibit = Exhibit.load(frozen / "models" / f"{name}.json")
    scored = exhibit.score(exhibit.read(frozen / "rows.csv"))
    then = pl.read_csv(frozen / "models" / f"{name}.csv")
    assert_frame_equal(scored.select(then.columns).cast(then.schema), then, abs_tol=1e-7)
