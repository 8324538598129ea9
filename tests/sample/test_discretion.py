"""No figure of step one is about fewer than five people, and none can be had by subtraction."""

import re

import numpy as np
import pytest

from stepthree.disparity.step_one import measure_disparity
from stepthree.records.roles import Roles
from stepthree.sample.draw import draw_sample
from tests.support.samples import table_of

ROLES = {
    "group": "race",
    "protected": ["Black"],
    "reference": ["White"],
    "decision": "hired",
    "selected": ["y"],
}
SEX = {"also": [{"column": "sex", "protected": ["F"], "reference": ["M"]}]}


def people(**others):
    race = [name for name, rows in ({"Black": 60, "White": 80} | others).items() for _ in range(rows)]
    cycles = {"hired": list("ynn"), "sex": list("FM")}
    return {"race": [name.strip("_") for name in race]} | {
        k: np.resize(v, len(race)).tolist() for k, v in cycles.items()
    }


def told(folder, columns, modelling=True, **changes):
    sample = draw_sample(table_of(folder, columns), Roles(**ROLES | changes), modelling=modelling)
    return sample.summary, measure_disparity(sample)


def listed(step_one):
    return {found.protected.label: found.protected.rows for found in step_one.comparisons}


@pytest.mark.parametrize(
    ("others", "shown"),
    [
        ({"Samoan": 1}, {}),
        ({"_": 2}, {}),
        ({"Asian": 30, "Samoan": 4}, {"Asian": 30}),
        ({"Asian": 5, "Samoan": 3, "Tongan": 2}, {"Asian": 5, "all other values": 5}),
        ({"Samoan": 2, "_": 9}, {}),
    ],
)
def test_nothing_that_is_told_depends_on_a_rare_persons_decision_alone(tmp_path, others, shown):
    columns = people(**others)
    summary, step_one = told(tmp_path, columns, **SEX)
    assert {
        label: rows for label, rows in listed(step_one).items() if "×" not in label and label != "F"
    } == shown
    assert "Samoan" not in summary.model_dump_json() + step_one.model_dump_json()
    counted = sum(int(rows) for rows in re.findall(r": (\d+) rows", summary.statement[-1]))
    assert counted - 140 - sum(shown.values()) not in (1, 2, 3, 4)
    ledger = summary.step_one
    assert ledger.used.total + sum(line.rows.total for line in ledger.excluded) == len(columns["race"])


def test_a_lone_persons_decision_changes_nothing_that_is_told(tmp_path):
    columns = people(Asian=30, Samoan=1)
    results = []
    for decision in "yn":
        columns["hired"][-1] = decision
        summary, step_one = told(tmp_path, columns, **SEX)
        results.append((summary.model_dump(exclude={"table"}), step_one))
    assert results[0] == results[1]


def test_the_five_are_people_with_a_decision_and_never_the_selected(tmp_path):
    columns = people(Asian=5, Samoan=8, Tongan=8)
    columns["hired"][140:] = ["n"] * 13 + ["y"] + [None] * 7
    columns["id"] = [*range(145), *[900, 901] * 4, *range(153, 161)]
    assert listed(told(tmp_path, columns, id="id")[1]) == {"Asian": 5}


def test_declared_groups_and_step_one_alone_are_exempt(tmp_path):
    columns = people(Samoan=2)
    further = [{"column": "race", "protected": ["Samoan"], "reference": ["White"]}]
    assert listed(told(tmp_path, columns, also=further)[1]) == {"Samoan": 2}
    assert listed(told(tmp_path, columns, modelling=False)[1]) == {"Samoan": 2}
    assert told(tmp_path, columns, protected=["Samoan"])[1].disparity.protected.rows == 2


def test_leaving_a_person_out_does_not_move_the_median(tmp_path):
    columns = people(Samoan=3) | {"score": [*range(140), 150, 151, 152]}
    changes = {"decision": None, "selected": (), "score": "score"}
    first, second = (
        told(tmp_path, columns, modelling, **changes)[1].disparity for modelling in (True, False)
    )
    assert first.reference.selected == second.reference.selected == 68


def test_no_intersection_is_listed_if_one_would_be_of_a_few(tmp_path):
    columns = people()
    assert len(listed(told(tmp_path, columns, **SEX)[1])) == 4
    columns["sex"][:60] = ["F"] + ["M"] * 59
    summary, step_one = told(tmp_path, columns, **SEX)
    assert list(listed(step_one)) == ["F"]
    assert "are not crossed" in summary.limits[0]


def test_in_a_further_comparison_a_rare_value_joins_the_smallest_group(tmp_path):
    columns = people()
    columns["sex"][:21] = ["X"] * 12 + ["Y"] * 8 + ["Z"]
    found = listed(told(tmp_path, columns, **SEX)[1])
    assert (found["X"], found["all other values"], "Y" in found) == (12, 9, False)


def test_stray_cells_are_not_quoted(tmp_path):
    columns = people() | {"score": [str(50 + row % 40) for row in range(140)]}
    columns["hired"][1], columns["score"][2] = "ask Ms Doe", "see J. Roe"
    summary, _ = told(tmp_path, columns, score="score", keep={"score": [">0", "51"]})
    assert not re.search("Doe|Roe", summary.model_dump_json())


@pytest.mark.parametrize("places", [[3], [3, 70], [3, 4, 70, 150]])
@pytest.mark.parametrize("value", [None, "X"])
def test_a_few_in_no_group_of_a_further_comparison_cannot_be_had_by_subtraction(tmp_path, places, value):
    columns = people(Asian=30)
    for place in places:
        columns["sex"][place] = value
    summary, step_one = told(tmp_path, columns, **SEX)
    rates = {side.label: side.rows for c in step_one.comparisons for side in (c.protected, c.reference)}
    assert (step_one.disparity.protected.rows, step_one.disparity.reference.rows) == (60, 80)
    left = [
        rows - rates[f"{race} × F"] - rates[f"{race} × M"] for race, rows in (("Black", 60), ("White", 80))
    ]
    assert {*left, 170 - rates["F"] - rates["M"] - sum(left)} <= {0, 5}
    assert left[0] == 5
    assert "drawn by lot" in summary.limits[0]
    [exact] = [c for c in told(tmp_path, columns, False, **SEX)[1].comparisons if c.protected.label == "F"]
    assert exact.protected.rows + exact.reference.rows == 170 - len(places)


def test_with_very_few_pools_no_figure_within_them_depends_on_the_decisions_of_a_few(tmp_path):
    columns = people() | {"job": ["C"] * 2 + ["A"] * 38 + ["B"] * 20 + ["A", "B", "C", "C"] * 20}
    within = told(tmp_path, columns, pool=["job"])[1].disparity.within_pools
    assert (within.pools, within.withheld_rows, within.by_pool) == (2, 5, ())
    columns["hired"][0] = "n"
    assert told(tmp_path, columns, pool=["job"])[1].disparity.within_pools == within
    assert told(tmp_path, columns, False, pool=["job"])[1].disparity.within_pools.pools == 3
