"""No person's row is taken for a header, and no header for a person."""

import pytest

from stepthree.reading.files import read_table
from tests.support.samples import contents, read

NAMES = ["name", "oral", "written", "race"]
PEOPLE = [
    [f"{'ABCDE'[row % 5]}{'aeiou'[row // 5]}n", str(50 + row), str(90 - row), "BW"[row % 2]]
    for row in range(25)
]


def test_the_first_candidate_was_absent(cases):
    assert read_table(cases / "absent_first.csv").rows == 60


@pytest.mark.parametrize("header_row", [None, 1])
@pytest.mark.parametrize(
    "first",
    [
        [["Zed", "absent", "absent", "Hispanic"]],
        [["Zed", "no show", "withdrew", ""]],
        [["", "exempt", "waived", "Asian"]],
        [["Zed", "absent", "ill", "Asian"], ["Yun", "late", "excused", "Other"]],
    ],
)
def test_words_in_place_of_marks_are_a_row(tmp_path, first, header_row):
    assert contents(read(tmp_path, [NAMES, *first, *PEOPLE], header_row=header_row)) == [
        NAMES,
        *first,
        *PEOPLE,
    ]


def test_an_absent_first_candidate_is_no_header_in_a_file_that_has_none(tmp_path):
    rows = [[f"A{place:03}", *row[1:]] for place, row in enumerate([["", "absent", "absent", "H"], *PEOPLE])]
    assert contents(read(tmp_path, rows))[1:] == rows


@pytest.mark.parametrize(
    "header",
    [
        [NAMES, ["", "points", "points", ""]],
        [NAMES, ["Name of the candidate", "Oral mark", "Written mark", "What is your race?"]],
        [["name", "marks", "", "race"], ["", "oral", "written", ""]],
        [["X1", "X2", "X3", "Y"], NAMES],
        [["person", "marks", "marks", "group"], NAMES],
    ],
)
def test_a_header_of_two_rows(tmp_path, header):
    assert contents(read(tmp_path, [*header, *PEOPLE])) == [NAMES, *PEOPLE]


def test_every_row_below_a_named_header_is_data(tmp_path):
    assert read(tmp_path, [NAMES, ["", "points", "points", ""], *PEOPLE], header_row=1).rows == 26
