"""Every public table loads as it is and gives its known answer."""

import functools

import numpy as np
import pytest

from stepthree.disparity.step_one import measure_disparity
from stepthree.features.choice import with_features
from stepthree.reading.files import read_beside, read_table
from stepthree.records.arrays import TEST
from stepthree.records.roles import Roles
from stepthree.sample.draw import draw_sample
from tests.support.samples import cells

load = functools.cache(read_table)


def compare(group, protected, reference, **others):
    return Roles(group=group, protected=[protected], reference=[reference], **others)


def decided(group, protected, reference, decision, *selected, **others):
    return compare(group, protected, reference, decision=decision, selected=selected, **others)


def compas(cutoff):
    contested = {"score": "decile_score", "lower_is_favorable": True, "cutoff": cutoff}
    return compare(
        "race", "African-American", "Caucasian", outcome="two_year_recid", favorable=["0"], **contested
    )


def left_out(sample):
    return {feature.name for feature in sample.summary.features if feature.status == "left_out"}


HMDA = ("derived_race", "Black or African American", "White")
HMDA_DECIDED = {"action_taken": ["1", "2", "3", "8"]}


@pytest.mark.parametrize(
    ("file", "roles", "counts"),
    [
        ("compas.csv", compas(4), (1346, 3175, 1407, 2103)),
        (
            "adult_scored.csv",
            compare("sex", "Female", "Male", score="contested_score", cutoff=0.5),
            (408, 5421, 2843, 10860),
        ),
        (
            "taiwan_default.xlsx",
            decided("SEX", "1", "2", "default payment next month", "0"),
            (9015, 11888, 14349, 18112),
        ),
        ("bank-full.csv", decided("age", ">=40", "<40", "y", "yes"), (2448, 21849, 2841, 23362)),
        (
            "hmda_export.csv",
            decided(*HMDA, "action_taken", "1", "2", "8", keep=HMDA_DECIDED),
            (50, 68, 307, 416),
        ),
        ("resume_callbacks.dta", decided("race", "b", "w", "call", "1"), (157, 2435, 235, 2435)),
        ("ricci.csv", compare("Race", "B", "W", score="Combine", cutoff=70), (9, 27, 41, 68)),
        ("ricci.csv", compare("Race", "H", "W", score="Combine", cutoff=70), (6, 23, 41, 68)),
    ],
)
def test_counts_by_group(real_data, file, roles, counts):
    found = measure_disparity(draw_sample(load(real_data / file), roles, modelling=False)).disparity
    assert (
        found.protected.selected,
        found.protected.rows,
        found.reference.selected,
        found.reference.rows,
    ) == counts


@pytest.mark.parametrize(
    ("file", "roles", "selected", "rows"),
    [
        ("german.data", decided("13", ">=40", "<40", "21", "1"), 700, 1000),
        ("employees.sav", decided("gender", "f", "m", "jobcat", "3"), 84, 474),
        ("employees.sav", decided("minority", "Yes", "No", "jobcat", "Manager"), 84, 474),
    ],
)
def test_totals(real_data, file, roles, selected, rows):
    sample = with_features(draw_sample(load(real_data / file), roles))
    assert (sample.selected.sum(), sample.summary.step_one.used.total) == (selected, rows)


@pytest.mark.parametrize(
    ("file", "rows", "columns"),
    [
        ("adult.data", 32561, 15),
        ("adult.test", 16281, 15),
        ("hsb2.sas7bdat", 200, 11),
        ("reviews.zip", 23486, 11),
    ],
)
def test_shapes(real_data, file, rows, columns):
    table = load(real_data / file)
    assert (table.rows, len(table.names)) == (rows, columns)


def test_compas_to_every_known_digit(real_data):
    table = load(real_data / "compas.csv")
    step_one = measure_disparity(draw_sample(table, compas(4), modelling=False))
    found = step_one.disparity
    ratios = (found.impact_ratio, *found.impact_ratio_interval, found.standardized_mean_difference)
    assert [f"{ratio:.6f}" for ratio in ratios] == ["0.633646", "0.602457", "0.666450", "0.602308"]
    assert f"{found.z:.5f} {found.fisher_p:.5e} {found.shortfall:.3f}" == "-17.45213 4.02727e-69 778.215"
    assert [other.protected.rows for other in step_one.comparisons if other.too_few] == [11]
    found = measure_disparity(draw_sample(table, compas(7), modelling=False)).disparity
    assert f"{found.impact_ratio:.6f} {found.z:.5f}" == "0.820906 -14.17419"


def test_compas_trains_on_no_leak_and_no_output_of_the_tool(real_data):
    sample = with_features(draw_sample(load(real_data / "compas.csv"), compas(4)))
    assert left_out(sample) == {
        "is_recid",
        "is_violent_recid",
        "event",
        "score_text",
        "v_decile_score",
        "sex",
        "age",
        "age_cat",
    }


def test_adult_scored_keeps_every_unprotected_feature_and_its_stated_loss(real_data):
    roles = compare("sex", "Female", "Male", outcome="income", favorable=[">50K"], score="contested_score")
    sample = with_features(draw_sample(load(real_data / "adult_scored.csv"), roles))
    p = sample.probability
    assert left_out(sample) == {"age", "marital_status", "race"}
    assert f"{-np.log(np.where(sample.outcome, p, 1 - p)).mean():.4f}" == "0.2766"
    assert f"{p[sample.group == 0].mean() - p[sample.group == 1].mean():.4f}" == "0.1882"


def test_adult_with_its_own_test_file(real_data):
    table = load(real_data / "adult.data")
    test = read_beside(real_data / "adult.test", table, same_layout=True)
    sample = with_features(
        draw_sample(table, compare("10", "Female", "Male", outcome="15", favorable=[">50K"]), test=test)
    )
    tested = sample.outcome[sample.part == TEST]
    assert (len(tested), tested.sum(), sample.features.width) == (16281, 3846, 11)


@pytest.mark.parametrize(
    ("file", "groups", "outcome", "favorable", "expected"),
    [
        ("german.data", ("13", ">=40", "<40"), "21", "1", set()),
        ("bank-full.csv", ("age", ">=40", "<40"), "y", "yes", {"marital"}),
        (
            "taiwan_default.xlsx",
            ("SEX", "2", "1"),
            "default payment next month",
            "0",
            {"ID", "AGE", "MARRIAGE"},
        ),
        ("resume_callbacks.dta", ("race", "b", "w"), "call", "1", {"firstname", "id", "sex"}),
        (
            "reviews.zip",
            ("Age", ">=40", "<40"),
            "Recommended IND",
            "1",
            {"1", "Clothing ID", "Title", "Review Text", "Rating"},
        ),
    ],
)
def test_the_guards_leave_out_just_what_they_should(real_data, file, groups, outcome, favorable, expected):
    roles = compare(*groups, outcome=outcome, favorable=[favorable])
    assert left_out(with_features(draw_sample(load(real_data / file), roles))) == expected


def test_hmda_keeps_its_quirks_and_its_interest_rate_is_seen_to_leak(real_data):
    table = load(real_data / "hmda_export.csv")
    assert cells(table, "county_code")[0] == "06001"
    assert {"42", "20%-<30%"} <= set(cells(table, "debt_to_income_ratio"))
    roles = compare(*HMDA, outcome="action_taken", favorable=["1", "2", "8"], keep=HMDA_DECIDED)
    reasons = {
        feature.name: feature.reason for feature in with_features(draw_sample(table, roles)).summary.features
    }
    assert "by being blank" in reasons["interest_rate"]
