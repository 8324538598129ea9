"""Row filters that keep blanks, and that exclude values."""

import pytest

from stepthree.reading.files import read_table
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.sample.draw import draw_sample

STATUSES = ["Open"] * 40 + ["Closed"] * 30 + ["Withdrawn"] * 20 + [""] * 10
AGES = [str(20 + place % 50) if place < 94 else "" for place in range(100)]


def summary(keep, statuses=STATUSES):
    rows = (f"{'FM'[n % 2]},{n % 3 % 2},{statuses[n]},{AGES[n]},{n}" for n in range(100))
    table = read_table("\n".join(["sex,hired,status,age,x", *rows]).encode())
    roles = Roles(group="sex", protected=["F"], reference=["M"], decision="hired", selected=["1"], keep=keep)
    return draw_sample(table, roles, modelling=False).summary


@pytest.mark.parametrize(
    ("keep", "rows", "words"),
    [
        ({"status": ["Open", "(blank)"]}, 50, '"status" is "Open" or blank'),
        ({"status": ["!=Withdrawn"]}, 80, '"status" is not "Withdrawn"'),
        ({"status": ["!=withdrawn", "!=(blank)"]}, 70, '"status" is not "Withdrawn" or blank'),
        ({"age": ["!=>=60"]}, 86, '"age" is not ≥ 60'),
        ({"age": [">=30", "!=45"]}, 72, '"age" is not "45"'),
    ],
)
def test_a_filter_keeps_the_rows_that_it_says(keep, rows, words):
    found = summary(keep)
    assert found.step_one.used.total == rows
    assert sum(exclusion.rows.total for exclusion in found.step_one.excluded) == 100 - rows
    assert words in " ".join(found.statement)


def test_a_cell_that_begins_with_the_sign_is_still_a_value():
    assert summary({"status": ["!=x"]}, ["!=x"] * 60 + ["x"] * 30 + ["y"] * 10).step_one.used.total == 60


def test_a_misspelt_exclusion_is_refused():
    with pytest.raises(InputError, match='"Withdrwan" never occurs'):
        summary({"status": ["!=Withdrwan"]})
