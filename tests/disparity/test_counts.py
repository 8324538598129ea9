"""A table of counts gives what the table with a row for each person gives."""

import numpy as np
import polars as pl
import pytest

from stepthree import InputError, Roles, ValuesQuestionError, measure_step_one, read_table
from stepthree.disparity.step_one import measure_disparity
from stepthree.sample import spreading
from stepthree.sample.draw import draw_sample
from tests.support.samples import read

SEXES = {"group": "sex", "protected": ["Female"], "reference": ["Male"]}
WIDE = SEXES | {"count": "applicants", "selected_count": "admitted", "pool": ["department"]}
LONG = SEXES | {"decision": "result", "selected": ["Admitted"]}
TABLE = """department,sex,applicants,admitted
A,Male,80,50
A,Female,20,15
B,Male,40,10
B,Female,60,12
"""


def figures(record, without=("count",)):
    """Flattened, so that numbers can be compared up to rounding."""
    if isinstance(record, dict):
        return [each for key, value in record.items() if key not in without for each in figures(value)]
    return [each for value in record for each in figures(value)] if isinstance(record, tuple) else [record]


@pytest.fixture(scope="module")
def people():
    random, rows = np.random.default_rng(0), 3000
    race = random.choice(["Black", "White", "Asian", "Other"], rows, p=[0.3, 0.6, 0.099, 0.001])
    score = random.integers(12, size=rows)
    return pl.DataFrame(
        {
            "race": race,
            "sex": random.choice(["F", "M"], rows),
            "job": random.choice(list("abcdefg"), rows, p=[0.4, 0.3, 0.1, 0.1, 0.05, 0.047, 0.003]),
            "site": random.choice(list("uvwxyz"), rows),
            "score": score,
            "hired": np.where(score + random.integers(3, size=rows) > 6 + 2 * (race == "Black"), "y", "n"),
            "stayed": (random.random(rows) < 0.3 + score / 25) * 1,
        }
    )


@pytest.mark.parametrize("modelling", [False, True])
@pytest.mark.parametrize(
    "more",
    [
        {"decision": "hired", "selected": ["y"], "pool": ["job"], "cluster": "site"},
        {"also": [{"column": "sex", "protected": ["F"], "reference": ["M"]}], "keep": {"site": ["u", "v"]}},
    ],
)
def test_every_figure_is_that_of_the_expanded_table(tmp_path, people, more, modelling):
    roles = {"group": "race", "protected": ["Black"], "reference": ["White"], "score": "score"} | more
    roles |= {"outcome": "stayed", "favorable": ["1"]}
    counts = people.group_by(people.columns).agg(n=pl.len()).sort(people.columns)
    whole, counted = (
        draw_sample(read(tmp_path, frame.write_csv()), Roles(**roles, **named), modelling=modelling)
        for frame, named in ((people, {}), (counts, {"count": "n"}))
    )
    expected = measure_disparity(whole)
    assert bool(expected.disparity.equal_scores) == ("decision" in more)
    assert figures(measure_disparity(counted).model_dump()) == pytest.approx(figures(expected.model_dump()))
    for part in ("step_one", "modelling", "split"):
        assert getattr(counted.summary, part) == getattr(whole.summary, part)


@pytest.mark.parametrize(
    ("file", "roles"),
    [("berkeley.csv", WIDE), ("berkeley_long.csv", LONG | {"count": "count", "pool": ["department"]})],
)
def test_berkeley_gives_the_published_figures(cases, file, roles):
    found = measure_step_one(read_table(cases / file), Roles(**roles)).disparity
    within, groups = found.within_pools, (found.protected, found.reference)
    assert [(group.selected, group.rows) for group in groups] == [(557, 1835), (1198, 2691)]
    measured = within.impact_ratio, within.odds_ratio, *within.odds_ratio_interval, within.z**2
    assert measured == pytest.approx((1.058307, 1.105343, 0.943103, 1.295492, 1.524607), abs=1e-6)
    assert within.homogeneity_p == pytest.approx(0.002071, abs=1e-6)


def test_a_row_may_stand_for_millions(tmp_path):
    text = 'department,sex,applicants,admitted\nA,Male,"300,000,000",150000000\nA,Female,200000000,80000000\n'
    found = measure_step_one(read(tmp_path, text), Roles(**WIDE)).disparity
    assert (found.protected.rows, found.impact_ratio, found.shortfall) == pytest.approx((2e8, 0.8, 2e7))


def test_past_the_limit_the_models_take_a_share_of_every_row(tmp_path, people, monkeypatch):
    monkeypatch.setattr(spreading, "MOST_SPREAD", 2000)
    counts = people.group_by("race", "score", "stayed").agg(n=pl.len() * 10**5)
    roles = {"group": "race", "protected": ["Black"], "reference": ["White"], "score": "score", "count": "n"}
    sample = draw_sample(
        read(tmp_path, counts.write_csv()), Roles(**roles, outcome="stayed", favorable=["1"])
    )
    ledger = sample.summary.modelling
    assert (ledger.read.total, len(sample.row)) == pytest.approx((3 * 10**8, 2000), rel=0.01)
    assert ledger.read.total == ledger.used.total + sum(each.rows.total for each in ledger.excluded)
    assert measure_disparity(sample).disparity.protected.rows == (people["race"] == "Black").sum() * 10**5


@pytest.mark.parametrize(
    ("cells", "fault"),
    [
        ("-20,15", '"applicants" is "-20", and no count is negative'),
        ("20.5,15", '"applicants" is "20.5", which is no whole number'),
        (",15", '"applicants" is blank'),
        ("20,*", r'"admitted" is "\*", which is no exact count'),
        ("20,<5", '"admitted" is "<5", which is no exact count'),
        ("20,21", '"admitted" is "21", which is more than that row\'s "applicants"'),
    ],
)
def test_a_bad_count_is_refused_with_its_row_unless_it_is_filtered_out(tmp_path, cells, fault):
    table = read(tmp_path, TABLE.replace("20,15", cells))
    with pytest.raises(InputError, match=f"In data row 2, {fault}"):
        measure_step_one(table, Roles(**WIDE))
    assert measure_step_one(table, Roles(**WIDE, keep={"department": ["B"]})).disparity.protected.rows == 60


@pytest.mark.parametrize(
    "totals",
    [
        "Total,Male,120,60\nTotal,Female,80,27\n",
        "All departments,Male,120,60\nAll departments,Female,80,27\n",
        ",Male,120,60\n,Female,80,27\n",
        "A,Both,100,65\nB,Both,100,22\nGrand Total,,200,87\n",
        "A,Total,100,65\nB,Total,100,22\nAll,Male,120,60\nAll,Female,80,27\nAll,Total,200,87\n",
    ],
)
def test_rows_of_totals_are_left_out(tmp_path, totals):
    header, rows = TABLE.split("\n", 1)
    plain, sample = (
        draw_sample(read(tmp_path, text), Roles(**WIDE), modelling=False)
        for text in (TABLE, f"{header}\n{totals}{rows}")
    )
    assert measure_disparity(sample) == measure_disparity(plain)
    assert any("Left out as totals" in line for line in sample.summary.statement)


@pytest.mark.parametrize(("year", "department"), [("Total", "A"), ("", "A"), ("2021", "All")])
def test_totals_are_found_among_years(tmp_path, year, department):
    cells = [(y, d, s) for y in (2021, 2022) for d in "AB" for s in ("Male", "Female")]
    lines = [f"{year},{department},{sex},20,8" for sex in ("Male", "Female")]
    lines += [f"{y},{d},{s},10,4" for y, d, s in cells]
    table = read(tmp_path, "\n".join(["year,department,sex,applicants,admitted", *lines]))
    assert measure_step_one(table, Roles(**WIDE)).disparity.protected.rows == 40


def test_what_only_looks_like_a_total_stays(tmp_path):
    text = f"All other,Male,7,1\nAll other,Female,9,1\nTotal Rewards,Female,80,1\n{TABLE}".split("\n")
    table = read(tmp_path, "\n".join([text[3], *text[:3], *text[4:]]))
    assert measure_step_one(table, Roles(**WIDE)).disparity.protected.rows == 169


def test_a_value_called_total_is_dropped_only_if_it_adds_up(tmp_path):
    def women(value, count, **more):
        table = read(tmp_path, f"{TABLE}{value},Male,{count},9\n{value},Female,{count},1\n")
        return measure_step_one(table, Roles(**WIDE, **more)).disparity.protected.rows

    assert women("Total", 10) == 90
    for value, count in (("Total", 300), ("Permanent total", 10)):
        with pytest.raises(InputError, match="named like a total"):
            women(value, count)
        assert women(value, count, keep={"department": ["A", "B", value]}) == 80 + count
        assert women(value, count, keep={"department": [f"!={value}"]}) == 80


@pytest.mark.parametrize("name", ["count", "Anzahl"])
def test_a_count_with_no_role_is_asked_about(tmp_path, cases, name):
    table = read(tmp_path, (cases / "berkeley_long.csv").read_text().replace("count", name))
    with pytest.raises(ValuesQuestionError, match=rf"0\.682.*1\.000.*--count {name}.*--not-a count:{name}"):
        measure_step_one(table, Roles(**LONG))
    assert measure_step_one(table, Roles(**LONG, not_a={"count": [name]})).disparity.impact_ratio == 1


@pytest.mark.parametrize(
    ("more", "message"),
    [
        ({"count": None}, "needs the count of everyone"),
        ({"id": "department"}, "has no one id"),
        ({"selected_count": "applicants"}, "Each needs its own column"),
        ({"group": None, "surname": "sex"}, "a row for each person"),
    ],
)
def test_roles_that_cannot_go_with_counts_are_refused(tmp_path, more, message):
    with pytest.raises(InputError, match=message):
        measure_step_one(read(tmp_path, TABLE), Roles(**WIDE | more))
