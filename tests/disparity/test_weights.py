"""Sampling weights, against R's survey package 4.5, and the question about a weight that has no role.

Its figures are for `svydesign(ids = ~1 or ~person, weights = ~wt)` on the table of `survey()`.
"""

import numpy as np
import polars as pl
import pytest

from stepthree import InputError, Roles, ValuesQuestionError, measure_step_one, read_table
from stepthree.analysis.parts import part_of
from stepthree.features.choice import with_features
from stepthree.inference import scoring
from stepthree.inference.volume import match_volume
from stepthree.sample.draw import draw_sample
from tests.support.samples import read, roles
from tests.support.surveys import survey

WEIGHED = {"weight": "wt", "pool": ["product"]}


def step_one(folder, frame, **more):
    return measure_step_one(read(folder, frame.write_csv()), roles(**more)).disparity


@pytest.mark.parametrize(
    ("person", "interval", "z", "pooled"),
    [
        (None, (0.535471478123, 0.706731437356), -7.9716653069, (0.531874227070, 0.700420713621)),
        ("person", (0.534883854481, 0.707507852829), -7.8995955189, (0.531300993321, 0.701176414809)),
    ],
)
def test_step_one_agrees_with_r(tmp_path, person, interval, z, pooled):
    """`svyglm` with a log link and without, and `svycontrast` of the Mantel-Haenszel ratio of `svytotal`."""
    found = step_one(tmp_path, survey(), **WEIGHED, id=person, not_a={"id": ["person"]} if not person else {})
    within = found.within_pools
    assert (found.impact_ratio, within.impact_ratio) == pytest.approx((0.615170323891, 0.610357047704))
    assert (*found.impact_ratio_interval, found.z) == pytest.approx((*interval, z))
    assert within.impact_ratio_interval == pytest.approx(pooled)
    assert (found.fisher_p, within.exact_p) == (None, None)


def test_the_tests_estimates_and_errors_agree_with_r(tmp_path):
    """`svyglm(selected ~ black + product)`, and `svymean` of the loss."""
    sample = draw_sample(read(tmp_path, survey().write_csv()), roles(**WEIGHED, id="person"))
    rows = part_of(sample, np.arange(1200))
    gap = rows.contrast.gap(rows.selected)
    loss = scoring.loss(scoring.log_odds(rows.score), rows.outcome, rows.weight)
    assert (gap.value, rows.sampling.error(gap)) == pytest.approx((0.2847315780686, 0.0349473736756))
    assert (loss.value, rows.sampling.error(loss)) == pytest.approx((0.552075676120, 0.015377377722))


def test_the_effective_number_is_kishs(tmp_path):
    weights = survey().filter(race="Black")["wt"]
    found = step_one(tmp_path, survey(), weight="wt").protected.effective_rows
    assert found == pytest.approx(weights.sum() ** 2 / (weights**2).sum())


@pytest.mark.parametrize("pools", [1, 7])
def test_whole_weights_select_as_repeated_rows_do(pools):
    random = np.random.default_rng(0)
    scores, selected = random.integers(40, size=300) * 1.0, (random.random(300) < 0.4) * 1.0
    weight, pool = random.integers(1, 6, 300), random.integers(pools, size=300)
    repeated = match_volume(*(each.repeat(weight) for each in (scores, selected, pool)))
    assert match_volume(scores, selected, pool, weight / 7).share.repeat(weight) == pytest.approx(
        repeated.share
    )


@pytest.mark.parametrize("cell", ["-1", "", "heavy"])
def test_a_bad_weight_is_refused_with_its_row(tmp_path, cell):
    frame = survey().with_columns(survey()["wt"].cast(str).scatter(4, cell))
    with pytest.raises(InputError, match=r'In data row 5, "wt" is .*, which is no sampling weight'):
        step_one(tmp_path, frame, weight="wt")


def test_a_weight_with_no_role_is_asked_about(stepthree, cases):
    groups = "--group", "race", "--protected", "Black", "--reference", "White"
    command = "disparity", cases / "stratified_sample.csv", *groups, "--score", "score", "--cutoff", 640
    asked = stepthree(*command)
    assert (asked.returncode, asked.stdout) == (2, "")
    for words in ("0.562", "2.182", "--weight sample_weight", "--not-a weight:sample_weight"):
        assert words in " ".join(asked.stderr.split())
    assert '"impact_ratio": 0.56175' in stepthree(*command, "--weight", "sample_weight").stdout
    assert '"impact_ratio": 2.18' in stepthree(*command, "--not-a", "weight:sample_weight").stdout


@pytest.mark.parametrize("name", ["weight", "PERWT", "samplingWeight", "V7"])
def test_a_weight_is_known_by_its_name_or_by_its_strata(tmp_path, name):
    weight = (1 + 3 * (pl.col("score") >= 0.5)) / (1 + (pl.col("race") == "Black"))
    with pytest.raises(ValuesQuestionError, match=f"--weight {name}"):
        step_one(tmp_path, survey().drop("wt").with_columns(weight.alias(name)))


@pytest.mark.parametrize("name", ["weight", "weight_kg", "late_payment_count", "num_late", "education_num"])
def test_a_trait_raises_no_question_however_it_goes_with_the_decision(tmp_path, name):
    trait = (75 + 12 * pl.col("x")) if "weight" in name else (4 + pl.col("x")).round().clip(0)
    frame = survey(20_000).drop("wt").with_columns(trait.alias(name))
    assert step_one(tmp_path, frame).weight is None


def test_a_weight_that_changes_nothing_is_not_asked_about_and_is_no_feature(tmp_path):
    table = read(tmp_path, survey().with_columns(pl.col("wt").shuffle(0)).write_csv())
    assert measure_step_one(table, roles()).disparity.impact_ratio < 1
    features = with_features(draw_sample(table, roles())).summary.features
    assert [feature.name for feature in features if feature.code == "weight"] == ["wt"]


def test_adult_raises_no_question(real_data):
    table = read_table(real_data / "adult_scored.csv")
    named = Roles(group="sex", protected=["Female"], reference=["Male"], score="contested_score", cutoff=0.5)
    assert measure_step_one(table, named).disparity.protected.selected == 408
