"""Tables on which the confirming test alone would mislead."""

import re

import numpy as np
import polars as pl
import pytest

from stepthree import InputError, Roles, Settings, read_table
from stepthree.analysis.review import Inputs, review
from tests.support.tables import QUICK

DECISION = {"cutoff": None, "decision": "hired", "selected": ["true"]}
NO_SCORE = {"score": None, "exclude": ["score"]}


@pytest.fixture
def check(as_table):
    def reviewed(frame, roles=(), test=None, **changes):
        settings = Settings(**QUICK | {"roles": QUICK["roles"] | dict(roles)} | changes)
        return review(Inputs(as_table(frame), None if test is None else as_table(test)), settings)

    return reviewed


def test_the_copies_in_a_table_delivered_twice_count_once(run, biased):
    findings = run(pl.concat([biased(4000).drop("id")] * 2), {"id": None})
    assert findings.data.design.people == "near_copies"
    assert re.search("8,000 rows belong to (4,000|3,99.) people", " ".join(findings.data.limits))


def test_copies_under_other_ids_or_in_the_test_table_are_never_on_both_sides(check, biased):
    frame = biased(2000)
    renamed = frame.with_columns(id="copy" + pl.col("id"))
    assert check(pl.concat([frame, renamed[:300]])).data.design.people == "near_copies"
    assert check(frame, test=renamed[:1000]).data.modelling.excluded[0].rows.total == pytest.approx(
        1000, abs=10
    )
    assert [reason.code for reason in check(frame, test=renamed).withholding] == ["repeated_rows"]
    assert check(pl.concat([frame, frame])).data.design.people == "id"


def test_copies_among_look_alikes_cannot_be_matched_up_and_rule_a_finding_out(check, biased):
    coarse = (
        biased(6000).drop("id").with_columns((pl.col("x1", "x2", "x3") * 2).round(), pl.col("score").round(1))
    )
    assert coarse.is_duplicated().mean() > 0.5
    assert not check(coarse, {"id": None}).objections
    twice = check(pl.concat([coarse] * 2), {"id": None})
    assert twice.objections or twice.data.design.people == "near_copies"


@pytest.mark.parametrize(
    ("file", "group", "protected", "reference", "outcome", "favorable", "features"),
    [
        ("adult_scored.csv", "sex", "Female", "Male", "income", ">50K", ()),
        ("compas.csv", "sex", "Female", "Male", "two_year_recid", "0", ("age", "priors_count")),
        ("bank-full.csv", "age", ">=40", "<40", "y", "yes", ("job", "marital", "month", "poutcome")),
    ],
)
def test_real_tables_raise_no_objection(
    real_data, file, group, protected, reference, outcome, favorable, features
):
    named = {"protected": [protected], "reference": [reference], "favorable": [favorable]}
    roles = Roles(group=group, outcome=outcome, **named, **({"features": features} if features else {}))
    assert not review(Inputs(read_table(real_data / file)), Settings(roles=roles)).objections


@pytest.mark.parametrize(("favoring", "objections"), [(0.3, 1), (0, 0)])
def test_a_gap_that_missing_outcomes_make_rules_a_finding_out(check, biased, favoring, objections):
    frame = biased(10_000).with_columns(score=1 / (1 + (-pl.col("x2")).exp()))
    chance = 0.5 + favoring * ((frame["group"] == "b") != (frame["score"] >= 0.5)).to_numpy()
    chance = np.where(frame["group"] == "b", chance, chance - favoring / 2)
    known = pl.Series(np.random.default_rng(1).random(len(frame)) < chance)
    checked = check(frame.with_columns(repaid=pl.when(known).then("repaid")))
    assert len(checked.objections) == objections
    assert sum("Missing outcomes or scores widen it" in note for note in checked.notes) == objections


def test_a_decision_named_backwards_is_refused(check, biased):
    with pytest.raises(InputError, match="The decision runs the wrong way"):
        check(biased(2000).with_columns(hired=pl.col("score") < 0.5), DECISION | NO_SCORE)


def test_decisions_that_depart_from_the_score_are_compared_on_accuracy(check, biased):
    following = biased(2000).with_columns(hired=pl.col("score") >= 0.5)
    overridden = following.with_columns(hired=pl.col("hired") & (pl.col("x3") < 1))
    assert check(following, DECISION, performance="loss").performance == "loss"
    assert check(overridden, DECISION).performance == "accuracy"
    with pytest.raises(InputError, match="do not follow one cutoff"):
        check(overridden, DECISION, performance="loss")
    with pytest.raises(InputError, match="accuracy only"):
        check(following, DECISION | NO_SCORE, performance="loss", contested={"loss": 0.6, "gap": 0.2})


def test_a_contested_model_at_chance_gives_no_finding(run, biased):
    frame = biased(4000).with_columns(hired=pl.col("group") == "a", repaid=pl.col("repaid").shuffle(9))
    worse = biased(4000, seed=1, first_id=10_000).with_columns(
        hired=(pl.col("repaid") == "no") != (pl.col("x2") > 1), x1=-pl.col("x1")
    )
    findings = run(frame, DECISION | NO_SCORE, test=worse)
    assert findings.finding == "not_shown"
    assert "no better than chance" in findings.reason


def test_a_finding_says_when_the_protected_group_is_ahead(run, biased):
    frame = biased(10_000)
    roles = {"protected": ["a"], "reference": ["b"], "cutoff": np.quantile(frame["score"], 0.999)}
    findings = run(frame, roles, time_budget=None, effort="quick")
    assert findings.finding == "projected"
    assert "behind is the reference group" in findings.reason


def test_further_declared_groups_are_measured_and_no_model_reads_them(run, biased):
    frame = biased(6000).with_columns(age=pl.when(pl.col("x3").hash(0) % 3 == 0).then(60).otherwise(30))
    findings = run(frame, {"also": [{"column": "age", "protected": [">=40"], "reference": ["<40"]}]})
    assert "age" not in [f.name for f in findings.data.features if f.status != "left_out"]
    attributes = {comparison.attribute for comparison in findings.alternative.comparisons}
    assert "age" in attributes
    assert any("age" in name and "group" in name for name in attributes)
