"""Whole analyses of simulated tables."""

import zipfile

import numpy as np
import polars as pl
import pytest

from stepthree import Exhibit, Findings
from stepthree.analysis.exploration import explore
from stepthree.records.exploration import WhatIf
from stepthree.records.findings import METHOD

NO_SCORE = {"score": None, "cutoff": None, "exclude": ["score"]}


@pytest.fixture(scope="module")
def out(tmp_path_factory):
    return tmp_path_factory.mktemp("result")


@pytest.fixture(scope="module")
def findings(run, biased, out):
    return run(biased(8000), out=out)


def test_an_improvable_score_ends_in_a_demonstration(findings, out):
    assert (findings.finding, findings.basis) == ("demonstrated", "decision_gap")
    assert findings.alternative.impact_ratio > findings.contested.impact_ratio + 0.03
    assert set(findings.search.candidates) == {"network", "linear", "trees", "reduced", "card"}
    assert findings.search.drivers[0].feature == "x1"
    assert {variation.varied for variation in findings.sensitivity} == {"margin", "parameters", "rows", "fit"}
    assert Findings.model_validate_json((out / "findings.json").read_bytes()) == findings


def test_each_family_has_its_best_and_the_simplest_gets_most_of_the_gain(findings, out):
    families = [best.family for best in findings.candidates if not best.restriction]
    assert families == ["reduced", "card", "linear", "trees", "network"]
    passed = [best for best in findings.candidates if best.passed]
    enough = [best for best in passed if best.reduction >= max(each.reduction for each in passed) * 2 / 3]
    assert [best for best in findings.candidates if best.is_simplest] == enough[:1]
    (named,) = (best for best in passed if best.is_named)
    assert (named.name, named.impact_ratio) == (findings.alternative.name, findings.alternative.impact_ratio)
    assert findings.search.ceiling.reduction >= named.reduction
    for best in findings.candidates:
        exported = zipfile.Path(
            out / "evidence.zip", f"candidates/{best.name.split('/')[0]}.json"
        ).read_bytes()
        assert Exhibit.model_validate_json(exported).passed == best.passed


def test_an_input_that_counts_against_its_direction_is_named_with_the_best_result_without(findings):
    """The outcome rises with x1, of which the contested score makes too much."""
    first = next(each for each in findings.alternative.relies_on if each.feature == "x1")
    assert first.predicts == 1
    assert first.against == pytest.approx(1 - first.rising)
    assert first.swapped.added < first.swapped.dropped
    said = [reason.sentence for reason in findings.reasons if reason.code == "counts_against"]
    assert bool(said) == bool(first.against) == ("x1" in findings.alternative.against)
    assert all('"x1"' in sentence and "With that forbidden" in sentence for sentence in said)


def test_the_margin_and_the_price_are_counts_of_people(run, biased, tmp_path):
    frame = biased(4000)
    findings = run(frame, margin_points=0.5, out=tmp_path)
    decided = pl.read_csv(zipfile.Path(tmp_path / "evidence.zip", "decisions.csv").read_bytes())
    rows = frame[decided["row"] - 1]
    theirs, ours, bad = rows["score"] >= 0.5, decided["selected_at_matched_volume"], rows["repaid"] != "yes"
    price, meaning = findings.alternative.price, findings.margin_meaning
    assert price.contested == pytest.approx(1000 * bad.filter(theirs).mean())
    assert price.contested + price.more == pytest.approx(1000 * (ours * bad).sum() / ours.sum())
    # Half a point of accuracy is one swap in 400 rows, since a swap can make two errors.
    assert meaning.more_per_thousand == pytest.approx(1000 * (len(rows) / 400) / theirs.sum())
    assert f"at most {meaning.more_per_thousand:.1f} more unfavorable outcomes in 1,000" in meaning.sentence


def test_the_quoted_error_rates_were_measured_on_this_version_of_the_method(findings):
    assert findings.error_rates.method_version == METHOD
    assert findings.error_rates.worlds >= 20


def test_as_many_are_selected_and_those_who_gain_and_lose_add_up(findings):
    everyone, protected, _ = findings.alternative.groups
    assert everyone.after.selected == pytest.approx(everyone.before.selected)
    assert everyone.gained == pytest.approx(everyone.lost)
    assert protected.after.selected - protected.before.selected == pytest.approx(
        protected.gained - protected.lost
    )
    more = 1000 * (protected.after.rate - protected.before.rate)
    assert findings.alternative.more_selected_per_thousand == pytest.approx(more)


def test_the_findings_do_not_depend_on_the_number_of_workers(findings, run, biased):
    assert run(biased(8000), workers=2) == findings


def test_the_seed_changes_the_networks_but_not_the_split(findings, run, biased):
    other = run(biased(8000), seed=1)
    assert (other.data, other.contested) == (findings.data, findings.contested)
    assert other.cells != findings.cells


def test_changing_or_removing_the_protected_column_changes_no_score(findings, out, biased, as_table):
    exhibit, fresh = Exhibit.load(out / "alternative.json"), biased(20_000, seed=1)
    scored = exhibit.score(as_table(fresh))
    for changed in (fresh.drop("group", "repaid"), fresh.with_columns(pl.col("group").shuffle(0))):
        assert exhibit.score(as_table(changed)).equals(scored)
    gain = fresh.select("group", change=scored["selected"].cast(int) - (pl.col("score") >= 0.5).cast(int))
    per_thousand = 1000 * gain.filter(group="b")["change"].mean()
    assert per_thousand == pytest.approx(findings.alternative.more_selected_per_thousand, abs=20)


def test_exploring_the_declared_choices_gives_the_declared_projection(findings):
    assert explore(findings, WhatIf()).projection == findings.projection
    wider = explore(findings, WhatIf(margin=0.1)).projection
    assert wider.delta_lower > findings.projection.delta_lower
    projection = findings.projection
    assert projection.delta_lower < projection.delta_central <= projection.delta_upper


def test_test_rows_cannot_steer_the_search(run, biased, tmp_path):
    table, test = biased(2500), biased(1500, seed=1, first_id=10_000)
    altered = test.with_columns(
        pl.col("group").shuffle(1),
        pl.col("repaid").sort_by("score").reverse().shuffle(2),
        x1=pl.col("x1") * 50 + 7,
        x2=(pl.col("repaid") == "yes").cast(pl.Float64),
        x3=pl.when(pl.col("group") == "a").then("x3"),
    )
    first, second = (run(table, test=rows, out=tmp_path / str(n)) for n, rows in enumerate((test, altered)))
    ladders = [
        zipfile.Path(tmp_path / n / "evidence.zip", "models/search.safetensors").read_bytes() for n in "01"
    ]
    assert ladders[0] == ladders[1]
    assert (first.search.tries, first.data.features) == (second.search.tries, second.data.features)
    assert first.alternative.loss != second.alternative.loss


def test_a_model_that_cannot_be_bettered_is_no_finding(run, biased):
    logit = pl.col("x1") + 0.8 * pl.col("x2") - 0.5 * pl.col("x3")
    findings = run(biased(6000).with_columns(score=1 / (1 + (-logit).exp())), margin=0)
    assert (findings.finding, findings.basis) == ("not_shown", None)
    assert "do not establish" in findings.reason


def test_under_500_test_rows_nothing_is_shown_and_more_are_asked_for(run, biased):
    findings = run(biased(600), margin=0.5)
    assert findings.finding == "not_shown"
    assert "needs at least 500" in findings.reason
    assert (600 + findings.rows_needed) * findings.contested.rows / 600 >= 500


def test_decisions_alone_are_compared_on_accuracy(run, biased):
    frame = biased(8000).with_columns(hired=pl.col("score") >= 0.5)
    findings = run(frame, NO_SCORE | {"decision": "hired", "selected": ["true"]}, margin=0.05)
    assert (findings.finding, findings.performance) == ("demonstrated", "accuracy")
    assert (findings.contested.loss, findings.projection.delta) == (None, None)
    assert not findings.alternative.reads_contested_score


@pytest.mark.parametrize(
    ("rows", "finding"), [(50_000, "demonstrated"), (30, "not_shown"), (None, "not_shown")]
)
def test_a_stated_point_counts_only_as_far_as_its_own_rows_carry_it(run, biased, rows, finding):
    frame = biased(6000)
    stated = {"loss": 0.6, "gap": 0.25, "rows": rows, "base_rate": (frame["repaid"] == "yes").mean()}
    findings = run(frame, NO_SCORE, contested=stated)
    assert findings.finding == finding
    assert (
        ("decisions may be unchanged" in findings.reason)
        == (findings.basis == "score_gap")
        == (rows == 50_000)
    )


def test_a_projection_is_a_finding_where_only_the_score_gap_can_be_shown_to_narrow(run, biased):
    """The cutoff selects so few that no change in decisions can be confirmed."""
    frame = biased(10_000)
    findings = run(frame, {"cutoff": np.quantile(frame["score"], 0.999)}, time_budget=None, effort="quick")
    assert (findings.finding, findings.basis) == ("projected", "score_gap")
    assert findings.projection.supported
    assert f"{findings.projection.delta_lower:.3f} smaller" in findings.reason
    assert "nobody trained" in findings.reason
