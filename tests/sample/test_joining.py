"""Scores from a second file, as such files really come."""

import json

import pytest

from stepthree.features.choice import with_features
from stepthree.sample.draw import draw_sample
from stepthree.sample.sources import Sources
from tests.reading.test_formats import workbook
from tests.support.samples import as_text, loans, read, roles, table_of

PEOPLE = [["emp", "race"], *([f"{row:04}", "BW"[row % 2]] for row in range(1, 41))]
SCORES = [[row, row + 15 * (row % 2)] for row in range(40, 0, -1)]
ROLES = "--group race --protected B --reference W --score score --cutoff 31 --id emp".split()  # noqa: SIM905


def counts(run):
    assert run.returncode == 0, run.stderr
    first = json.loads(run.stdout)["disparity"]
    return [(first[side]["selected"], first[side]["rows"]) for side in ("protected", "reference")]


def test_an_id_of_another_name_that_has_lost_its_zeros(tmp_path, stepthree):
    (tmp_path / "a.csv").write_text(as_text(PEOPLE))
    (tmp_path / "b.csv").write_text(as_text([["Employee No", "score"], *SCORES]))
    command = ("disparity", tmp_path / "a.csv", "--scores", tmp_path / "b.csv", *ROLES)
    asked = stepthree(*command)
    assert (asked.returncode, '(--scores-id): "Employee No"' in asked.stderr) == (2, True)
    assert counts(stepthree(*command, "--scores-id", "employee no")) == [(5, 20), (12, 20)]


def test_ids_that_differ_only_in_zeros_are_not_confused(tmp_path):
    table = read(tmp_path, "id,x\n007,a\n07,b\n010,c\n")
    sources = Sources(table, None, read(tmp_path, "id,score\n7,1.5\n10,2.5\n"), "id")
    assert sources.contested("score")[0].cells.to_list() == [None, None, 2.5]


@pytest.mark.parametrize("more", [(), ("--scores-sheet", "Marks")])
def test_scores_on_another_sheet_of_the_same_workbook(tmp_path, stepthree, more):
    stale = [[*PEOPLE[0], "score"], *([*row, place] for place, row in enumerate(PEOPLE[1:]))]
    (path := tmp_path / "b.xlsx").write_bytes(
        workbook({"People": stale, "Empty": [], "Marks": [["emp", "score"], *SCORES]})
    )
    assert counts(stepthree("disparity", path, "--scores", path, *ROLES, *more)) == [(5, 20), (12, 20)]


def test_two_sheets_of_scores_are_asked_about(tmp_path, stepthree):
    marks = [["emp", "score"], *SCORES]
    (path := tmp_path / "b.xlsx").write_bytes(workbook({"People": PEOPLE, "2023": marks, "2024": marks}))
    asked = stepthree("disparity", path, "--scores", path, *ROLES)
    assert (asked.returncode, '"2023" or "2024" (--scores-sheet)' in asked.stderr) == (2, True)


def test_the_tables_own_column_of_the_scores_name_is_a_feature(tmp_path):
    columns = loans(600) | {"id": range(600)}
    scores = table_of(tmp_path, {"id": columns["id"], "score": columns["score"]})
    table = table_of(tmp_path, columns | {"score": loans(600, seed=1)["x"]})
    sample = with_features(draw_sample(table, roles(id="id"), scores=scores))
    assert sample.features.columns == ["x", "z", "score"]
