"""The same person twice, with no id named."""

import numpy as np
import pytest

from stepthree.records.arrays import TEST
from tests.support.samples import sample_of


def applications(people=1500, each=4, jitter=0.03, changing=0, features=5, seed=0):
    """`changing` columns are drawn afresh for every row. Returns the columns, and each row's person."""
    random = np.random.default_rng(seed)
    person = random.permutation(np.repeat(np.arange(people), each))
    protected, x = random.random(people) < 0.4, random.normal(size=(people, features))
    x[:, 0] -= 0.5 * protected
    repaid = random.random(people) < 1 / (1 + np.exp(-x[:, 0] - x[:, 1]))
    x = x[person] + jitter * random.normal(size=(len(person), features))
    columns = {f"x{place}": values.round(4) for place, values in enumerate(x.T)}
    columns |= {f"asked{place}": random.normal(size=len(person)).round(4) for place in range(changing)}
    score = (1 / (1 + np.exp(-x[:, 0] - x[:, 1]))).round(4)
    race = np.where(protected, "Black", "White")[person]
    return columns | {"race": race, "score": score, "repaid": repaid[person] * 1}, person


def on_both_sides(sample, person):
    tested = sample.part == TEST
    return len(set(person[tested]) & set(person[~tested])) / len(set(person))


@pytest.mark.parametrize(
    ("name", "spell"),
    [("member_id", "E{:05}".format), ("v7", "k{:x}".format), ("ref", lambda n: 1000 + 7 * n)],
)
def test_an_identifier_that_repeats_is_taken_as_the_id_unless_the_user_says_no(tmp_path, name, spell):
    columns, person = applications(jitter=3)
    columns[name] = list(map(spell, person))
    sample = sample_of(tmp_path, columns, exclude=[name])
    assert (sample.people.told_by, sample.people.column) == ("found_id", name)
    assert on_both_sides(sample, person) == 0
    assert sample_of(tmp_path, columns, not_a={"id": [name]}).people.told_by == "rows"


def test_a_person_is_found_behind_an_id_that_numbers_applications(tmp_path):
    columns, person = applications()
    columns |= {"application": [f"A{row}" for row in range(len(person))], "who_id": person}
    assert on_both_sides(sample_of(tmp_path, columns, id="application"), person) == 0


@pytest.mark.parametrize("named", [None, "application_id"])
def test_a_row_number_that_occurs_twice_does_not_hide_near_copies(tmp_path, named):
    columns, person = applications()
    columns["application_id"] = [f"A{row % (len(person) - 1)}" for row in range(len(person))]
    sample = sample_of(tmp_path, columns, id=named)
    assert sample.people.told_by == "near_copies"
    assert on_both_sides(sample, person) < 0.05


def test_an_identifier_whose_rows_agree_in_nothing_is_no_person(tmp_path):
    columns, _ = applications(4000, each=1)
    columns["employer_id"] = [f"E{row % 400:05}" for row in range(4000)]
    assert sample_of(tmp_path, columns).people.told_by == "rows"


@pytest.mark.parametrize(
    "shape",
    [
        {},
        {"each": 2},
        {"jitter": 0},
        {"changing": 2},
        {"jitter": 0, "changing": 5},
        {"features": 25, "jitter": 0.1},
    ],
)
def test_near_copies_stay_in_one_part(tmp_path, shape):
    columns, person = applications(**shape)
    sample = sample_of(tmp_path, columns)
    assert sample.people.told_by == "near_copies"
    assert on_both_sides(sample, person) < 0.05
    assert sample.people.count == pytest.approx(1500, rel=0.15)
    assert not sample.division.withholding


def test_copies_too_rough_to_match_up_rule_a_finding_out(tmp_path):
    columns, person = applications(jitter=0.15)
    sample = sample_of(tmp_path, columns)
    assert on_both_sides(sample, person) > 0.2
    assert [reason.code for reason in sample.division.withholding] == ["repeated_rows"]


def test_a_column_that_copies_the_outcome_makes_no_copies_of_people(tmp_path):
    columns, _ = applications(4000, each=1, features=3)
    columns |= {"copy": columns["repaid"], "approved": columns["score"] > 0.5}
    assert sample_of(tmp_path, columns).people.told_by == "rows"


@pytest.mark.parametrize(("features", "digits"), [(2, 4), (5, 4), (25, 4), (3, 0), (6, 0)])
def test_people_who_only_look_alike_are_not_linked(tmp_path, features, digits):
    columns, _ = applications(6000, each=1, features=features)
    columns |= {name: values.round(digits) for name, values in columns.items() if name.startswith("x")}
    sample = sample_of(tmp_path, columns | {"score": columns["score"].round(digits + 1)})
    assert (sample.people.told_by, sample.division.withholding) == ("rows", ())
