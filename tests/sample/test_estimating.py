"""Groups that are given as probabilities, or estimated from surnames and ZIP codes."""

import numpy as np
import pandas as pd
import polars as pl
import pytest
import statsmodels.formula.api as smf
from surgeo import SurgeoModel

from stepthree import InputError, Roles, measure_step_one, read_table
from stepthree.features.choice import with_features
from stepthree.sample.draw import draw_sample
from tests.support.samples import loans, read, table_of

GIVEN = {"protected_probability": "p_black", "reference_probability": "p_white"}
NAMED = {"surname": "last", "zip": "zip", "protected": ["black"], "reference": ["White"]}
SCORED = {"score": "score", "cutoff": 0.5}


@pytest.fixture(scope="module")
def frame():
    random, columns = np.random.default_rng(1), loans(1500)
    black = columns.pop("race") == "Black"
    chances = np.array([random.dirichlet([3, 1, 1] if own else [1, 3, 1]) for own in black]).round(4)
    more = {"p_black": chances[:, 0], "p_white": chances[:, 1], "product": random.choice(list("abc"), 1500)}
    return pl.DataFrame(columns | more)


def estimates(folder, frame, **more):
    return measure_step_one(read(folder, frame.write_csv()), Roles(**GIVEN | SCORED | more)).disparity


def test_the_shared_table_gives_its_stated_figures(cases):
    roles = Roles(**GIVEN, score="score", cutoff=640)
    found = measure_step_one(read_table(cases / "estimated_race.csv"), roles).disparity.estimated
    assert (found.weighted_ratio, found.linear_ratio) == pytest.approx((0.773765, 0.586321), abs=1e-6)
    assert found.linear_interval[0] < 0.557279 < found.linear_interval[1] < found.weighted_interval[0]


def test_the_linear_estimate_and_its_interval_are_those_of_a_regression(tmp_path, frame):
    data = frame.with_columns(rest=1 - pl.col("p_black") - pl.col("p_white"), y=(pl.col("score") >= 0.5) * 1)
    data, found = pd.DataFrame(data.to_dict()), estimates(tmp_path, frame, pool=["product"]).estimated
    line = smf.ols("y ~ 0 + p_black + p_white + rest", data).fit(cov_type="HC0")
    rates = line.params.to_numpy()[:2]
    slope = np.array([1 / rates[0], -1 / rates[1], 0])
    reach = 1.959964 * np.sqrt(slope @ line.cov_params().to_numpy() @ slope * 1500 / 1499)
    assert (found.linear_protected_rate, found.linear_reference_rate) == pytest.approx(rates)
    assert found.linear_interval == pytest.approx(rates[0] / rates[1] * np.exp([-reach, reach]))
    pooled = smf.ols("y ~ p_black + rest + product", data).fit()
    own, other = (pooled.predict(data.assign(p_black=b, rest=0)).mean() for b in (1, 0))
    assert found.pooled_linear_ratio == pytest.approx(own / other)


def test_probabilities_of_0_and_1_give_the_figures_of_known_groups(tmp_path, frame):
    sure = frame.with_columns(p_black=(pl.col("p_black") > 0.4) * 1, p_white=(pl.col("p_black") <= 0.4) * 1)
    found = estimates(tmp_path, sure, pool=["product"])
    known = dict.fromkeys(GIVEN) | {"group": "p_black", "protected": ["1"], "reference": ["0"]}
    plain = estimates(tmp_path, sure, pool=["product"], **known)
    assert (found.impact_ratio, found.estimated.linear_ratio) == pytest.approx([plain.impact_ratio] * 2)
    assert found.impact_ratio_interval == pytest.approx(plain.impact_ratio_interval, rel=1e-3)
    assert found.within_pools.impact_ratio == pytest.approx(plain.within_pools.impact_ratio)


@pytest.mark.parametrize("sign", ["", "%"])
def test_percentages_are_read_as_such(tmp_path, frame, sign):
    written = frame.with_columns((pl.col(*GIVEN.values()) * 100).round(2).cast(str) + sign)
    found, expected = (estimates(tmp_path, each).estimated for each in (written, frame))
    assert found.linear_ratio == pytest.approx(expected.linear_ratio)


@pytest.mark.parametrize(
    ("cell", "fault"),
    [("1.2", "no probability from 0 to 1"), ("-0.1", "no probability"), ("0.999", "more than certainty")],
)
def test_a_value_out_of_range_is_refused_with_its_row(tmp_path, frame, cell, fault):
    wrong = frame.with_columns(frame["p_black"].cast(str).scatter(6, cell))
    with pytest.raises(InputError, match=f'In data row 7, "p_black" is "{cell}", .*{fault}'):
        estimates(tmp_path, wrong)


def test_a_blank_probability_leaves_its_row_out_of_step_one(tmp_path, frame):
    blank = frame.with_columns(frame["p_white"].clone().scatter(range(100), None))
    found, expected = estimates(tmp_path, blank), estimates(tmp_path, frame[100:])
    assert found.estimated.linear_ratio == pytest.approx(expected.estimated.linear_ratio)
    assert found.impact_ratio == pytest.approx(expected.impact_ratio)


def test_names_addresses_and_probabilities_are_never_features(tmp_path, frame):
    x = frame["x"].round(1)
    barred = {"Zip Code": x, "home_address": x, "census_tract": x, "LastName": x, "prob_hispanic": x}
    barred["v9"] = frame["p_black"] ** 2
    table = read(tmp_path, frame.with_columns(**barred, years_at_address=x).write_csv())
    roles = GIVEN | SCORED | {"outcome": "repaid", "favorable": ["1"]}
    assert with_features(draw_sample(table, Roles(**roles))).features.width == 4
    for name in ("Zip Code", "p_black"):
        with pytest.raises(InputError, match=r"cannot be put back|no model may read it"):
            with_features(draw_sample(table, Roles(**roles, put_back=[name])))


def by_names(folder, names, codes, **more):
    columns = {"last": names, "zip": codes, "score": np.arange(len(names)) % 2}
    return draw_sample(table_of(folder, columns), Roles(**NAMED | SCORED | more), modelling=False)


def test_the_probabilities_are_those_of_another_implementation(tmp_path):
    names, codes = ["Washington", "Garcia", "Olson", "Nguyen"], ["60619", "78521", "55391", "95122"]
    theirs = SurgeoModel().get_probabilities(pd.Series(names), pd.Series(codes))
    ours = by_names(tmp_path, names, codes).chances
    assert ours[:, :2] == pytest.approx(theirs[["white", "black"]].to_numpy(), abs=1e-4)


def test_names_and_codes_are_taken_as_they_are_typed(tmp_path):
    typed = {
        "OBRIEN": ["o'brien", "O’Brien Jr.", "O Brien, III", " O'BRIEN  Sr"],
        "MUNOZ": ["Muñoz", "MUÑOZ-Qqqx", "Qqqx-muñoz", "Muñoz, María"],
        "DELACRUZ": ["de la Cruz", "De-La-Cruz II"],
        "SORENSEN": ["Sørensen"],
    }
    codes = ["02138", "2138", "02138-1234", "021381234", "21381234", "2138.0", "02138 1234"]
    pairs = [(clean, name, code) for clean, names in typed.items() for name in names for code in codes]
    clean, names, written = zip(*pairs, strict=True)
    found, expected = by_names(tmp_path, names, written), by_names(tmp_path, clean, ["02138"] * len(pairs))
    assert found.summary.matches.both == len(pairs)
    assert found.chances == pytest.approx(expected.chances)


def test_what_one_table_lacks_is_estimated_from_the_other_and_counted(tmp_path):
    sample = by_names(tmp_path, ["Olson", "Olson", "Qqqx", "Qqqx", ""], ["601", "99999", "60619", "", "x"])
    matches = sample.summary.matches
    assert (matches.both, matches.surname_only, matches.zip_only, matches.neither) == (1, 1, 1, 2)
    assert "Census 2010" in matches.vintage
    assert (sample.chances[1, 0], sample.chances[2, 1]) == pytest.approx((0.95, 0.97), abs=0.02)
    assert sample.summary.step_one.used.total == 3


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"protected": ["purple"]}, 'must be white, black, .* not "purple"'),
        ({"protected": ["white"]}, "named as both groups"),
        ({"surname": "zip", "zip": "last"}, 'No value of "zip" is a surname'),
        ({"group": "last"}, "in exactly one way"),
    ],
)
def test_roles_that_give_no_estimate_are_refused(tmp_path, more, message):
    with pytest.raises(InputError, match=message):
        by_names(tmp_path, ["Olson", "Lee"], ["55391", "95122"], **more)
