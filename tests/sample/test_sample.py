"""Roles, the account of rows, and the refusals of bad input."""

import numpy as np
import pytest

from stepthree.features.choice import with_features
from stepthree.records.arrays import OTHER, PROTECTED, REFERENCE, TEST, UNUSED
from stepthree.records.errors import InputError
from stepthree.records.roles import Comparison
from stepthree.sample.draw import draw_sample
from tests.support.samples import loans, read, roles, sample_of, table_of

DECIDED = {
    "outcome": None,
    "favorable": (),
    "score": None,
    "cutoff": None,
    "decision": "hired",
    "selected": ["yes"],
}
SCORED = {"outcome": None, "favorable": ()}


def reasons(ledger):
    return {
        entry.reason: (entry.rows.protected, entry.rows.reference, entry.rows.other)
        for entry in ledger.excluded
    }


def test_every_row_is_accounted_for_and_a_blank_is_never_a_no(tmp_path):
    text = """race,hired,site
Black,yes,A
black,no,A
Black,,A
White,Unknown,A
White,YES,A
,yes,A
Asian,no,A
White,no,B
White,no
Black,no,
"""
    sample = draw_sample(
        read(tmp_path, text, skip_ragged=True), roles(**DECIDED, keep={"site": ["a", ""]}), modelling=False
    )
    ledger = sample.summary.step_one
    assert (ledger.read.total, ledger.used.total) == (10, 5)
    assert reasons(ledger) == {
        "The row has the wrong number of cells": (0, 0, 1),
        'Filtered out: "site" is not "A" or blank': (0, 1, 0),
        'The group ("race") is blank': (0, 0, 1),
        'The decision ("hired") is blank or unknown': (1, 1, 0),
    }
    assert sample.selected.tolist() == [1, 0, -1, -1, 1, 1, 0, 0]
    assert sample.group.tolist() == [PROTECTED] * 3 + [REFERENCE] * 2 + [OTHER] * 2 + [PROTECTED]
    assert (sample.summary.modelling, sample.features.width) == (None, 0)


def test_blank_outcomes_and_scores_leave_the_models_but_a_blank_feature_drops_no_row(tmp_path):
    columns = loans()
    columns["repaid"] = [None] * 10 + columns["repaid"][10:].tolist()
    columns["score"][5:20] = np.nan
    columns["x"][100:400] = np.nan
    sample = sample_of(tmp_path, columns)
    ledger = sample.summary.modelling
    assert [entry.rows.total for entry in ledger.excluded] == [10, 10]
    assert np.flatnonzero(sample.part == UNUSED).tolist() == list(range(20))
    assert (ledger.used.total, sample.summary.step_one.used.total) == (1980, 1985)
    assert sample.outcome[:10].tolist() == [-1] * 10
    split = sample.summary.split
    assert split.training.total + split.validation.total + split.test.total == 1980


def test_cuts_are_read_back_with_their_inequality_and_counts(tmp_path):
    table = table_of(tmp_path, {"age": ["39", "40", "64", "65", "20", "old"], "hired": ["yes", "no"] * 3})
    sample = draw_sample(
        table, roles(**DECIDED, group="age", protected=[">=40 and <65"], reference=["<40"]), modelling=False
    )
    assert sample.summary.statement[0] == (
        'The protected group is the 2 rows where "age" is ≥ 40 and < 65, and the reference group is the '
        '2 rows where it is < 40. In neither group: "65" (1). It is not known in 1 row, '
        'including those with "old" (1).'
    )
    assert sample.group.tolist() == [0, 1, 1, -1, 0, -1]


def test_values_pool_and_match_in_any_spelling(tmp_path):
    table = table_of(
        tmp_path, {"code": ["5", "5.0", "6", "7", "07"], "hired": ["yes", "no", "yes", "no", "no"]}
    )
    sample = draw_sample(table, roles(**DECIDED, group="CODE", protected=["5.00", "6"], reference=["7"]))
    assert sample.group.tolist() == [1, 1, 1, 0, 0]


def test_a_value_that_looks_like_a_cut_or_a_blank_is_taken_at_its_word(tmp_path):
    table = table_of(tmp_path, {"race": [">74", "80", "NA", "NA"], "hired": ["yes", "no", "yes", "no"]})
    sample = draw_sample(table, roles(**DECIDED, protected=[">74"], reference=["NA"]), modelling=False)
    assert sample.group.tolist() == [1, -1, 0, 0]


def test_a_filter_may_cut_dates(tmp_path):
    columns = {"race": ["Black", "White"] * 2, "hired": ["yes"] * 4}
    table = table_of(tmp_path, columns | {"on": ["2024-01-01", "2024-01-31 09:00", "2024-02-01", None]})
    assert len(draw_sample(table, roles(**DECIDED, keep={"on": ["<=2024-01-31"]})).group) == 2


@pytest.mark.parametrize(
    ("changes", "selected"),
    [
        ({"cutoff": 0.3}, [0, 0, 1, 1, 1, -1]),
        ({"cutoff": 0.3, "lower_is_favorable": True}, [1, 1, 1, 1, 0, -1]),
        ({"cutoff": None}, [0, 0, 0, 0, 1, -1]),
        ({"cutoff": None, "lower_is_favorable": True}, [1, 1, 0, 0, 0, -1]),
    ],
)
def test_who_is_selected_by_a_score(tmp_path, changes, selected):
    table = table_of(
        tmp_path, {"race": ["Black", "White"] * 3, "score": ["0.1", "0.2", "0.3", "0.3", "0.9", "Exempt"]}
    )
    sample = draw_sample(table, roles(**SCORED, **changes))
    assert sample.selected.tolist() == selected
    assert sample.probability[0] == (0.9 if changes.get("lower_is_favorable") else 0.1)


def test_a_score_beyond_one_is_no_probability(tmp_path):
    columns = loans()
    assert sample_of(tmp_path, columns | {"score": columns["score"] * 10}, cutoff=5).probability is None


def test_scores_join_on_the_id_and_never_by_position(tmp_path):
    table = table_of(tmp_path, {"id": ["a", "b", "c", "d", "E", None], "race": ["Black", "White"] * 3})
    given = {
        "id": ["d", "b", "b", "a", "c", "c", "e", None],
        "score": [0.9, 0.2, 0.2, 0.1, 0.3, 0.4, 0.5, 0.6],
    }
    sample = draw_sample(table, roles(**SCORED, id="id"), scores=table_of(tmp_path, given))
    np.testing.assert_array_equal(sample.score, [0.1, 0.2, np.nan, 0.9, np.nan, np.nan])
    assert (
        "4 rows matched and 2 did not. 1 row would match but for letter case or leading zeros. That file has "
        "1 id not in the table, 1 row with no id and 2 repeated ids, of which 1 had conflicting values"
    ) in sample.summary.statement[1]
    with pytest.raises(InputError, match="never by position"):
        draw_sample(table, roles(**SCORED), scores=table_of(tmp_path, given))
    with pytest.raises(InputError, match=r'No "id" .* matches'):
        draw_sample(
            table, roles(**SCORED, id="id"), scores=table_of(tmp_path, {"id": [1, 2], "score": [3, 4]})
        )


def test_a_test_table_in_other_spellings_changes_nothing_that_is_trained(tmp_path):
    def with_job(columns, spellings):
        return columns | {"job": np.resize(spellings, len(columns["x"]))}

    table = table_of(tmp_path, with_job(loans(), ["Clerk", "Cook"]))
    odd = with_job(loans(600, seed=1), ["CLERK.", "cook", "Pilot"])
    odd |= {"race": np.char.lower(odd["race"]), "x": ["Exempt", *map(str, odd["x"][1:])]}
    plain = with_features(
        draw_sample(table, roles(), test=table_of(tmp_path, with_job(loans(600, seed=2), ["Cook"])))
    )
    sample = with_features(draw_sample(table, roles(), test=table_of(tmp_path, dict(reversed(odd.items())))))
    assert sample.features["job"][2000:2003].to_list() == ["Clerk", "Cook", "Pilot"]
    assert sample.summary.split.test.other == 0
    assert np.flatnonzero(sample.part == TEST).tolist() == list(range(2000, 2600))
    assert sample.summary.features == plain.summary.features
    assert sample.features["x"].struct.field("number")[:2000].equals(plain.features["x"][:2000])


def test_a_test_table_may_share_neither_people_nor_rows_with_the_table(tmp_path):
    table = table_of(tmp_path, loans() | {"id": range(2000)})
    with pytest.raises(InputError, match='share 2 ids, such as "1998"'):
        draw_sample(table, roles(id="id"), test=table_of(tmp_path, loans(600) | {"id": range(1998, 2598)}))
    with pytest.raises(InputError, match="is the table itself"):
        draw_sample(table, roles(), test=table_of(tmp_path, loans() | {"id": range(2000)}))


def test_the_limits_say_what_was_assumed(tmp_path):
    limits = " ".join(sample_of(tmp_path, loans() | {"Sex": ["F", "M"] * 1000}).summary.limits)
    for words in ("unweighted", "No id column"):
        assert words in limits
    assert "rejected" not in limits
    sample = sample_of(
        tmp_path, loans() | {"id": np.arange(2000) // 2}, id="id", features_known_at_decision=True
    )
    limits = " ".join(sample.summary.limits)
    assert "2,000 rows belong to 1,000 people" in limits


@pytest.mark.parametrize(
    ("filler", "words"), [(np.nan, "are missing for the rejected"), (0, "filled in by rule")]
)
def test_outcomes_missing_for_the_rejected_are_stated(tmp_path, filler, words):
    columns = loans()
    columns["repaid"] = np.where(columns["score"] >= 0.5, columns["repaid"], filler)
    assert words in " ".join(sample_of(tmp_path, columns).summary.limits)


LOANS = loans()
RARE = np.isin(np.arange(2000), [3, 50, 70]).astype(int)


@pytest.mark.parametrize(
    ("columns", "changes", "message"),
    [
        ({}, {"group": "rase"}, 'no column "rase". Did you mean "race"'),
        ({}, {"exclude": ["w"]}, 'no column "w"'),
        ({}, {"protected": ["Blak"]}, r'"Blak" never occurs in the column "race". Its values are "White" \('),
        ({}, {"favorable": ["yes"]}, 'favorable value "yes" never occurs'),
        ({}, {"favorable": []}, "Say which values"),
        ({}, {"protected": []}, "needs both"),
        ({}, {"protected": [">=40"]}, "needs numbers"),
        ({}, {"group": "x", "protected": [">=40"], "reference": ["<40"]}, 'No row has "x" ≥ 40.* run from'),
        ({}, {"group": "x", "protected": [">=0"], "reference": ["<1"]}, "overlap"),
        ({}, {"keep": {"race": ["White"]}}, "protected group .* is empty after the row filters"),
        ({}, {"keep": {"repaid": ["0"], "score": [">0.99"]}}, "No row passes"),
        (
            {"score": np.where(LOANS["race"] == "Black", np.nan, LOANS["score"])},
            {},
            "empty once rows without",
        ),
        ({}, {"keep": {"repaid": ["1"]}}, "one class: it is favorable in all"),
        ({"repaid": np.where(LOANS["repaid"], 1, np.nan)}, {}, "one class"),
        ({}, {"keep": {"z": [">1.8"]}}, r"Too few rows: \d+ can be used"),
        ({"repaid": RARE}, {}, "Too few rows with a favorable outcome"),
        ({}, {"lower_is_favorable": True}, "runs the wrong way.*Say that higher scores are favorable"),
        ({}, {"favorable": ["0"]}, "runs the wrong way.*Say that lower"),
        ({"d": LOANS["score"] < 0.4}, {"cutoff": None, "decision": "d", "selected": ["true"]}, "wrong way"),
        ({}, {"cutoff": 50}, "selects nobody.* from about 0.0"),
        ({}, {"score": "race", "group": "x", "protected": [">0"], "reference": ["<0"]}, "must hold numbers"),
        ({"score": [1] * 2000}, {}, "ranks nobody"),
        (
            {"score": ["1,234", "2,345"] * 1000, "x": [1, 2] * 1000, "z": [1] * 2000},
            {},
            "Set the decimal mark",
        ),
        ({}, {"cutoff": None, "decision": "repaid", "selected": ["1"]}, "no outcome"),
        ({"repaid": (LOANS["score"] >= 0.5).astype(int)}, {}, "equals the contested decision"),
        (
            {"repaid": ["Yes", "No", "Y", "N"] * 500},
            {"favorable": ["Yes"]},
            '"Yes" counts as favorable but "Y"',
        ),
        (
            {"p": LOANS["score"]},
            {"group": "p", "protected": [">0.5"], "reference": ["<=0.5"]},
            "probabilities",
        ),
        ({}, {"score": None}, "cutoff was given without the score"),
        ({}, {"decision": "x", "selected": [">0"]}, "Both a cutoff and a decision"),
        ({}, SCORED | {"score": None, "cutoff": None}, "nothing to measure"),
        ({}, {"outcome": "race"}, "defines the groups"),
        ({}, {"features": ["x", "race"]}, "protected attribute, so no model may read it"),
        ({}, {"put_back": ["repaid"]}, "the outcome, so no model may read it"),
        ({}, {"exclude": ["x"], "put_back": ["x"]}, "both excluded and put back"),
        ({}, {"exclude": ["x", "z"]}, "No feature is left"),
        ({}, {"also": [Comparison(column="x", protected=["F"], reference=["M"])]}, '"F" never occurs'),
    ],
)
def test_bad_input_gets_its_cause_and_remedy(tmp_path, columns, changes, message):
    with pytest.raises(InputError, match=message):
        sample_of(tmp_path, LOANS | columns, **changes)


def test_step_one_alone_refuses_no_table_for_its_size(tmp_path):
    sample = draw_sample(table_of(tmp_path, loans(12)), roles(), modelling=False)
    assert (len(sample.outcome), sample.summary.features, sample.summary.split) == (12, (), None)
