"""Codes for missing, and values that mean no decision: each is asked about, and no ordinary one is."""

import json
import pickle
import shlex

import numpy as np
import pytest

from stepthree.reading.files import read_table
from stepthree.records.errors import InputError
from stepthree.records.values import ValuesQuestionError
from stepthree.sample.codes import suspected_codes
from stepthree.sample.draw import draw_sample
from stepthree.sample.matching import value_counts
from tests.support.samples import loans, roles, sample_of, table_of

RACE = "--group race --protected Black --reference White"
AGE = "--group age --protected >=62 --reference <62 --decision action --selected approved"
STATUS = f"{RACE} --decision status --selected Hired"
HMDA = (
    "--group derived_race --protected 'Black or African American' --reference White --decision action_taken"
)
RNG = np.random.default_rng(0)


def counts(result):
    assert result.returncode == 0, result.stderr
    found = json.loads(result.stdout)["disparity"]
    return [found[side][key] for side in ("protected", "reference") for key in ("selected", "rows")]


@pytest.mark.parametrize(
    ("file", "options", "answer", "right"),
    [
        ("age_code.csv", AGE, "--missing age=8888,-1", [12, 30, 40, 50]),
        ("age_code.csv", AGE, "--not-a code:age", [37, 55, 40, 70]),
        (
            "missing_codes.csv",
            f"{RACE} --score score --cutoff 640",
            "--missing score=8888",
            [27, 71, 119, 204],
        ),
        ("withdrawn.csv", STATUS, "--not-selected Rejected", [67, 133, 105, 200]),
        ("withdrawn.csv", STATUS, "--not-selected Rejected --not-selected Withdrawn", [67, 200, 105, 200]),
        (
            "marks.csv",
            f"{RACE} --decision approved --selected X",
            "--not-selected '(blank)'",
            [30, 78, 126, 222],
        ),
        (
            "../data/hmda_export.csv",
            f"{HMDA} --selected 1 --selected 2 --selected 8",
            "--not-selected 3",
            [50, 68, 307, 416],
        ),
    ],
)
def test_the_question_names_the_option_that_gives_the_right_counts(
    cases, stepthree, file, options, answer, right
):
    asked = stepthree("disparity", cases / file, *shlex.split(options))
    assert (asked.returncode, asked.stdout) == (2, "")
    assert answer in asked.stderr
    assert counts(stepthree("disparity", cases / file, *shlex.split(f"{options} {answer}"))) == right


def test_hmdas_codes_are_asked_about_under_a_cut_too(real_data, stepthree):
    result = stepthree("disparity", real_data / "hmda_export.csv", *shlex.split(HMDA), "--selected", "<=2")
    assert "4 is withdrawn and 5 is closed as incomplete. 8 is an approval" in result.stderr


def test_a_filter_answers_either_question(cases, stepthree):
    for file, options, right in (
        ("withdrawn.csv", f"{STATUS} --keep status=Hired,Rejected", [67, 133, 105, 200]),
        ("age_code.csv", f"{AGE} --keep 'age=>0 and <120'", [12, 30, 40, 50]),
    ):
        assert counts(stepthree("disparity", cases / file, *shlex.split(options))) == right


def test_naming_the_withdrawn_alone_does_not_drop_the_rejected(cases, stepthree):
    result = stepthree("disparity", cases / "withdrawn.csv", *STATUS.split(), "--not-selected", "Withdrawn")
    assert result.returncode == 2
    assert "--not-selected Withdrawn --not-selected Rejected" in result.stderr


def suspects(folder, body, *piles):
    cells = [str(value) for value in (*body, *piles)]
    column = table_of(folder, {"x": cells, "y": ["a"] * len(cells)}).column("x")
    return {value for value, _ in value_counts(column, suspected_codes(column))}


AGES, SCORES = RNG.integers(18, 86, 500), RNG.normal(680, 60, 500).clip(300, 850).round().astype(int)


@pytest.mark.parametrize(
    ("body", "codes"),
    [
        (AGES, [8888] * 20 + [9999] * 3),
        (AGES, [-999]),
        (AGES, [999]),
        (AGES, [-1]),
        (AGES, [99] * 10),
        (SCORES, [999] * 12),
        (SCORES, [9001] * 5 + [9003] * 5),
        (SCORES, [-7, -8, -9] * 4),
        (RNG.random(500).round(3), [-1] * 9),
        (RNG.normal(size=500).round(2), [-99] * 9 + [999999.4] * 4),
        (RNG.integers(0, 101, 500), [-1] * 60),
        (RNG.integers(1, 6, 500), [9] * 15),
        (RNG.lognormal(11, 0.5, 500).round(), [9999999] * 2),
        (np.datetime64("1960-03-01") + RNG.integers(0, 15_000, 500), ["1900-01-01"] * 6),
    ],
)
def test_codes_are_suspected(tmp_path, body, codes):
    assert suspects(tmp_path, body, *codes) == set(map(str, codes))


@pytest.mark.parametrize(
    ("body", "pile"),
    [
        (RNG.integers(18, 66, 500), [90] * 40),
        (RNG.integers(40, 70, 500), [0] * 30 + [100] * 30),
        (SCORES, [0] * 30),
        (RNG.integers(1, 100, 500), [99] * 80),
        (RNG.normal(900, 80, 500).clip(0, 999).round(), []),
        (RNG.lognormal(11, 0.6, 2000).clip(0, 99999).round(), []),
        (RNG.lognormal(11, 1.2, 2000).clip(0, 999999).round(), []),
        (RNG.integers(-1, 2, 500), []),
        (RNG.integers(-3, 20, 500), []),
        (RNG.choice([-2, -1, 1, 2], 500), []),
        (RNG.normal(size=500).clip(-1, 9).round(2), []),
        (RNG.choice([10, 25, 50, 75, 99], 500), []),
        (RNG.integers(50, 80, 30), [99]),
    ],
)
def test_caps_and_ends_of_scales_are_not(tmp_path, body, pile):
    assert suspects(tmp_path, body, *pile) == set()


def test_of_the_real_tables_numbers_only_two_placeholders_are_suspected(real_data):
    found = set()
    for file in (
        "compas.csv",
        "adult_scored.csv",
        "bank-full.csv",
        "german.data",
        "ricci.csv",
        "employees.sav",
        "hsb2.sas7bdat",
        "resume_callbacks.dta",
    ):
        table = read_table(real_data / file)
        for profile in table.preview.columns:
            if profile.kind in ("number", "date"):
                column = table.column(profile.name)
                found |= {(profile.name, value) for value, _ in value_counts(column, suspected_codes(column))}
    assert found == {("capital_gain", "99999"), ("pdays", "-1")}


def test_a_code_is_asked_about_only_where_it_bears_on_step_one(tmp_path):
    columns = loans() | {"age": np.resize([*range(20, 70), 999], 2000)}
    table = table_of(tmp_path, columns)
    draw_sample(table, roles(keep={"age": ["<65"]}))
    draw_sample(table, roles(group="age", protected=[">=40 and <100"], reference=["<40"]))
    draw_sample(table, roles(group="age", protected=[">=40", "999"], reference=["<40"]))
    for changes in (
        {"keep": {"age": [">=21"]}},
        {"also": [{"column": "age", "protected": [">=40"], "reference": ["<40"]}]},
    ):
        with pytest.raises(ValuesQuestionError) as asked:
            draw_sample(table, roles(**changes))
        question = pickle.loads(pickle.dumps(asked.value)).question
        assert (question.kind, question.column, question.values) == ("code", "age", ("999",))


def test_a_declared_code_is_blank_in_a_feature_too(tmp_path):
    columns = loans()
    columns["x"][:70] = -999
    sample = sample_of(tmp_path, columns, missing={"X": ["-999.0", "8888"]})
    assert sample.features["x"].null_count() == 70
    assert sample.summary.statement[0].endswith("stands for a blank: 70 cells.")


@pytest.mark.parametrize("changes", [{"not_a": {"pool": ["brunch"]}}, {"missing": {"brunch": ["9"]}}])
def test_an_answer_about_a_column_that_does_not_exist_is_refused(tmp_path, changes):
    with pytest.raises(InputError, match='no column "brunch"'):
        sample_of(tmp_path, loans(), **changes)


def read_as(folder, kind, values, **changes):
    table = table_of(
        folder, {"race": np.repeat(["Black", "White"], 60), "v": np.resize(values, 120).tolist()}
    )
    role = (
        {"decision": "v", "selected": values[:1]}
        if kind == "decision"
        else {"outcome": "v", "favorable": values[:1]}
    )
    bare = {"outcome": None, "favorable": (), "score": None, "cutoff": None}
    return draw_sample(table, roles(**bare | role | changes), modelling=False)


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("decision", ["Hired", "Rejected", "PENDING_REVIEW"]),
        ("decision", ["Hired", "Not qualified", "Candidate withdrew"]),
        ("decision", ["Approved", "Declined", "Offer declined"]),
        ("decision", ["Pass", "Fail", "No-show"]),
        ("decision", ["Approved", "Denied", "InProgress"]),
        ("decision", ["Hired", "Rejected", "No longer interested"]),
        ("decision", ["Hired", "Rejected", "Self-selected out"]),
        ("decision", ["Hired", "Rejected", "Unable to contact"]),
        ("decision", ["Hired", "Rejected", "W/D"]),
        ("decision", ["Funded", "Denied", "Submitted"]),
        ("decision", ["Originated", "Denied", "Approved but not accepted"]),
        ("decision", ["1", "0", "9"]),
        ("outcome", ["Fully Paid", "Charged Off", "Current"]),
        ("outcome", ["good", "bad", "too early to tell"]),
    ],
)
def test_a_value_that_may_be_no_answer_is_asked_about_and_can_be_left_out(tmp_path, kind, values):
    with pytest.raises(ValuesQuestionError) as asked:
        read_as(tmp_path, kind, values)
    question = asked.value.question
    assert (question.kind, question.values, question.others) == (kind, (values[2],), (values[1],))
    sample = read_as(
        tmp_path, kind, values, **{"not_selected" if kind == "decision" else "unfavorable": question.others}
    )
    assert (sample.selected if kind == "decision" else sample.outcome)[:3].tolist() == [1, 0, -1]


@pytest.mark.parametrize(
    ("kind", "values"),
    [
        ("decision", ["Approved", "Declined", "Denied - independent review"]),
        ("decision", ["Hired", "Not hired", "Failed interview"]),
        ("decision", ["1", "2", "3", "4", "5"]),
        ("outcome", ["Graduated", "Withdrew"]),
        ("outcome", ["Active", "Cancelled"]),
    ],
)
def test_plain_refusals_are_not(tmp_path, kind, values):
    sample = read_as(tmp_path, kind, values)
    assert (sample.selected if kind == "decision" else sample.outcome).min() == 0


def test_a_blank_can_be_either_side_of_an_outcome_but_no_value_both(tmp_path):
    assert read_as(tmp_path, "outcome", ["x", ""], unfavorable=["(blank)"]).outcome[:2].tolist() == [1, 0]
    assert read_as(tmp_path, "outcome", ["x", ""], favorable=["(blank)"]).outcome[:2].tolist() == [0, 1]
    with pytest.raises(InputError, match="named both"):
        read_as(tmp_path, "outcome", ["x", "y"], unfavorable=["X"])
