"""`stepthree fit` and `stepthree simulate`."""

import json

import polars as pl
import pytest

from tests.frontier.test_fit import points_of
from tests.frontier.test_law import FIGURE_12

CONTESTED = "--contested-gap 0.25 --contested-parameters 1e6 --contested-training-rows 1,000,000"


@pytest.fixture
def fit(stepthree, tmp_path):
    def run(change=lambda points: points, loss=0.32, options=()):
        change(pl.DataFrame(vars(points_of(FIGURE_12)))).write_csv(points := tmp_path / "points.csv")
        result = stepthree(
            "fit",
            points,
            *CONTESTED.split(),
            "--contested-loss",
            loss,
            "--out",
            tmp_path,
            "--overwrite",
            *options,
        )
        return result if result.returncode else json.loads((tmp_path / "findings.json").read_text())

    return run


def test_points_from_elsewhere_give_the_law_and_delta_but_no_finding(fit, stepthree, tmp_path):
    findings = fit(lambda points: points.rename(str.upper))
    projection = findings["projection"]
    assert projection["constants"] == pytest.approx(dict(FIGURE_12), rel=0.01)
    assert projection["delta"] == pytest.approx(FIGURE_12.delta(0.32, 0.25, 1e6, 1e6), abs=0.002)
    assert (findings["finding"], projection["supported"], projection["delta_lower"]) == (
        "not_shown",
        False,
        None,
    )
    assert findings["resources"]["rows"] == pytest.approx(FIGURE_12.rows_needed(0.32, 0.25, 1e6), rel=0.02)
    assert stepthree("verify", tmp_path / "evidence.zip").returncode == 0


def test_a_loss_under_the_asymptote_is_unreachable(fit):
    findings = fit(loss=0.2)
    assert (findings["resources"]["status"], findings["projection"]["delta"]) == ("unreachable", None)


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda points: points.drop("gap"), "gap"),
        (lambda points: points.head(6), "at least 7"),
        (lambda points: points.with_columns(pl.col("gap") * 100), "from 0 to 1 under “gap”, but data row 2"),
    ],
)
def test_bad_points_are_refused_with_the_cause(fit, change, message):
    result = fit(change)
    assert result.returncode == 2
    assert message in result.stderr


@pytest.mark.parametrize(
    ("loss", "options", "message"),
    [
        (0.7, "", "no better than chance, which loses at most 0.6931 at any base rate"),
        (0.62, "--base-rate 0.3", "at most 0.6109 at a base rate of 30%"),
        (0.32, "--base-rate 0.3%", "Was 30% meant?"),
        (0.32, "--margin 0.05", "The margin of 5% is a share"),
    ],
)
def test_a_point_worse_than_chance_or_a_margin_of_nothing_is_asked_about(fit, loss, options, message):
    result = fit(loss=loss, options=options.split())
    assert result.returncode == 2
    assert message in result.stderr


def test_the_default_margin_is_applied_or_said_not_to_be(fit):
    without, given = fit(), fit(options=["--base-rate", 0.3])
    assert (without["margin"], given["margin"]) == (0, 0.02)
    assert "margin could not be applied" in without["reason"]
    assert "margin" not in given["reason"]


def test_simulate_writes_the_published_data_and_a_frontier_under_its_contested_model(stepthree, tmp_path):
    assert stepthree("simulate", "--out", tmp_path / "rows.csv").returncode == 0
    rows, truth = (
        pl.read_csv(tmp_path / "rows.csv"),
        json.loads((tmp_path / "rows.frontier.json").read_text()),
    )
    assert (rows.shape, round(rows["a"].mean(), 1)) == ((10_000, 23), 0.2)
    score = pl.col("contested_score")
    loss = rows.select(-pl.when(y=1).then(score).otherwise(1 - score).log().mean()).item()
    assert loss - 0.06 < min(truth["loss"]) < loss
    assert truth["loss"] == sorted(truth["loss"], reverse=True)
