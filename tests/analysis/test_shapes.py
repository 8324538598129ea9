"""The shapes that real tables have, on the shared tables whose truth is known."""

import numpy as np
import polars as pl
import pytest

from stepthree import Exhibit, Settings, analyze, read_table

LOANS = {
    "group": "race",
    "protected": ["Black"],
    "reference": ["White"],
    "outcome": "repaid",
    "favorable": ["1"],
}
SCORED = LOANS | {"score": "model_score", "cutoff": 0.7}
BOOKED = LOANS | {"score": "score", "cutoff": 640}
BY_SEX = {"group": "sex", "protected": ["F"], "reference": ["M"], "favorable": ["yes"], "score": "score"}
HIRING = {
    **{"group": "age", "protected": [">=40"], "reference": ["<40"], "score": "screen_score"},
    **{"decision": "advanced", "selected": ["yes"], "outcome": "passed_work_sample", "favorable": ["1"]},
}


@pytest.fixture(scope="module")
def case(cases):
    def analysis(file, roles, out=None, **changes):
        roles = {"features_known_at_decision": True} | roles
        return analyze(
            read_table(cases / file), Settings(roles=roles, **{"time_budget": 0.01} | changes), out=out
        )

    return analysis


def asked(findings):
    return [(question.kind, question.column) for question in findings.data.questions]


def codes(reasons):
    return [reason.code for reason in reasons]


def status(findings, code):
    return next(challenge.status for challenge in findings.challenges if challenge.code == code)


@pytest.mark.parametrize(
    ("file", "kind", "column", "challenge"),
    [
        ("vintages.csv.gz", "date", "application_date", "time"),
        ("branches.csv.gz", "cluster", "branch", "clusters"),
    ],
)
def test_luck_buys_nothing_whether_or_not_it_is_named(case, file, kind, column, challenge):
    unnamed, named = case(file, SCORED), case(file, SCORED | {kind: column})
    assert (asked(unnamed), asked(named)) == ([(kind, column)], [])
    assert (unnamed.data.design.found, named.data.design.named) == ((challenge,), (challenge,))
    for findings in (unnamed, named):
        assert (findings.finding, findings.alternative.credit < 1) == ("not_shown", True)
    assert (status(unnamed, challenge), status(named, challenge)) == ("cannot_be_checked", "held")


def test_a_finding_that_rests_on_an_answer_of_no_says_so(case):
    findings = case(
        "branches.csv.gz", SCORED | {"not_a": {"cluster": ["branch"]}}, time_budget=None, effort="quick"
    )
    assert (findings.finding, asked(findings)) == ("demonstrated", [])
    assert "rests_on_answer" in codes(findings.qualifiers)
    assert status(findings, "clusters") == "cannot_be_checked"
    assert findings.alternative.credit > 1


def test_repeat_applicants_give_no_false_finding(case):
    copies, panel = (
        case("reapplicants.csv.gz", SCORED),
        case("panel.csv.gz", BY_SEX | {"outcome": "stayed", "cutoff": 0.5}),
    )
    assert (copies.data.design.people, copies.alternative.credit < 1) == ("near_copies", True)
    assert copies.alternative.reduction < 0.25
    assert (panel.finding, asked(panel)) == ("not_shown", [("id", "employee_id")])


def test_an_unnamed_pool_withholds_the_finding_and_a_named_one_leaves_no_disparity(case, cases, tmp_path):
    unnamed, named = (
        case("requisitions.csv", HIRING),
        case("requisitions.csv", HIRING | {"pool": ["requisition"]}, tmp_path),
    )
    assert unnamed.alternative.passed
    assert (unnamed.finding, codes(unnamed.reasons)) == ("not_shown", ["open_question"])
    assert 'the same "requisition"?' in unnamed.reason
    assert (named.finding, asked(named), named.reasons[0].code) == ("not_shown", [], "no_disparity")
    assert abs(named.contested.decision_gap) < 0.03
    table = pl.read_csv(cases / "requisitions.csv")
    chosen = Exhibit.load(tmp_path / "alternative.json").score(read_table(cases / "requisitions.csv"))[
        "selected"
    ]
    rates = (
        table.with_columns(chosen)
        .group_by("requisition")
        .agg((pl.col("advanced") == "yes").mean(), pl.mean("selected"))
    )
    assert rates["selected"].to_numpy() == pytest.approx(rates["advanced"].to_numpy(), abs=0.1)


@pytest.mark.parametrize("odds", [None, 1])
def test_overrides_stand_for_nobody_else(case, cases, odds):
    findings = case("overrides.csv.gz", SCORED, unseen_odds=odds)
    assert findings.finding in ("not_shown", *["conditional"] * bool(odds))
    assert findings.unseen.worst_case_rate > findings.unseen.allowed_rate
    booked = pl.read_csv(cases / "overrides.csv.gz").filter(pl.col("model_score") >= 0.7)
    nearest = booked.filter(pl.col("model_score") <= pl.col("model_score").quantile(0.1))
    assert findings.unseen.nearest_rate == pytest.approx(1 - nearest["repaid"].cast(float).mean(), abs=0.02)


def test_booked_loans_give_a_break_even_and_under_declared_odds_a_conditional_finding(case, cases, tmp_path):
    plain = case("booked_loans.csv", BOOKED, performance="accuracy")
    assert (plain.finding, plain.performance, plain.cells) == ("not_shown", "unfavorable_rate", ())
    assert "break_even" in codes(plain.reasons)
    findings = case(
        "booked_loans.csv", BOOKED, tmp_path, unseen_odds=1.5, margin_points=1.5, time_budget=None
    )
    unseen = findings.unseen
    assert (findings.finding, findings.alternative.reduction > 0.2) == ("conditional", True)
    assert "at most 1.5 times the odds" in findings.reason
    assert unseen.added.rows == pytest.approx(unseen.dropped.rows)
    assert unseen.conditional_rate < unseen.allowed_rate < unseen.worst_case_rate
    at_break_even = unseen.break_even_rate * unseen.added.rows + unseen.both.unfavorable
    assert at_break_even / (unseen.both.rows + unseen.added.rows) == pytest.approx(unseen.allowed_rate)
    assert unseen.break_even_odds > 1.5
    # The file of true outcomes shows that the exported model does keep the margin.
    defaults = 1 - pl.read_csv(cases / "loans_truth.csv")["repaid"].to_numpy()
    chosen = Exhibit.load(tmp_path / "alternative.json").score(read_table(cases / "booked_loans.csv"))[
        "selected"
    ]
    booked = pl.read_csv(cases / "booked_loans.csv")["score"] >= 640
    assert defaults[chosen.to_numpy()].mean() < defaults[booked.to_numpy()].mean() + 0.015


def test_a_margin_that_the_worst_case_keeps_is_demonstrated(case):
    findings = case("booked_loans.csv", BOOKED, margin_points=5)
    assert (findings.finding, status(findings, "unseen_outcomes")) == ("demonstrated", "held")
    assert findings.unseen.worst_case_rate < findings.unseen.allowed_rate


@pytest.mark.parametrize(("base_rate", "code"), [(None, "no_base_rate"), (0.728, "other_base_rate")])
def test_a_stated_point_of_another_period_gives_no_finding(case, base_rate, code):
    stated = {"loss": 0.4809, "gap": 0.14, "rows": 50_000, "base_rate": base_rate}
    findings = case("other_period.csv.gz", LOANS, contested=stated)
    assert (findings.finding, codes(findings.reasons)) == ("not_shown", [code])


def test_a_bonus_for_an_address_is_labelled_and_so_is_the_group_that_pays(case):
    findings = case("neighborhoods.csv.gz", SCORED | {"exclude": ["sex"]})
    alternative, stand_in = findings.alternative, findings.alternative.stand_in
    assert codes(findings.qualifiers) == ["stand_in", "worsens_others"]
    assert (stand_in.feature, alternative.relies_on[0].feature) == ("neighborhood", "neighborhood")
    assert stand_in.without.reduction < alternative.reduction / 2
    assert [each.protected for each in alternative.comparisons if each.loses] == ["Hispanic"]
    assert status(findings, "stand_in") == status(findings, "other_groups") == "raised"


def test_no_model_decides_by_race_unless_that_is_put_back_and_then_it_says_so(case, cases, tmp_path):
    roles = BY_SEX | {"outcome": "repaid", "cutoff": 0}
    plain = case("other_attribute.csv.gz", roles, tmp_path)
    assert "race" not in Exhibit.load(tmp_path / "alternative.json").encoder.feature_of
    assert status(plain, "protected_features") == "held"
    assert "reads_protected" in codes(
        case("other_attribute.csv.gz", roles | {"put_back": ["race"]}).qualifiers
    )


def test_the_control_is_still_demonstrated_with_no_question_or_qualifier(case):
    findings = case("improvable.csv.gz", SCORED)
    assert (findings.finding, asked(findings), findings.qualifiers) == ("demonstrated", [], ())
    assert len(findings.challenges) == 10


def test_a_gap_that_turns_is_said_to_turn(case):
    findings = case(
        "two_cutoffs.csv.gz", LOANS | {"score": "score", "decision": "decision", "selected": ["approved"]}
    )
    assert findings.alternative.decision_gap < 0 < findings.contested.decision_gap
    assert "turns" in codes(findings.reasons)
    assert "narrows" not in codes(findings.reasons)


def test_no_rows_are_promised_for_a_candidate_that_changes_no_decision(case):
    findings = case("no_change.csv.gz", LOANS | {"score": "score", "cutoff": 660})
    assert (findings.finding, findings.rows_needed, findings.data.design.outcomes) == (
        "not_shown",
        None,
        "seen",
    )


def test_a_column_recorded_after_the_decision_is_named_and_buys_nothing_unconfirmed(run, biased):
    frame = biased(8000).with_columns(
        score=1 / (1 + (-pl.col("x1") - 0.8 * pl.col("x2") + 0.5 * pl.col("x3")).exp())
    )
    frame = frame.with_columns(
        minutes=(pl.col("repaid") == "yes") + np.random.default_rng(5).normal(size=8000)
    )
    confirmed, unconfirmed = (run(frame, {"features_known_at_decision": known}) for known in (True, False))
    assert unconfirmed.data.additions[0].feature == "minutes"
    assert confirmed.alternative.reduction > 0.5 > 2 * unconfirmed.alternative.reduction
    assert "no_credit" in [check.name for check in unconfirmed.alternative.checks]
    assert unconfirmed.alternative.credit < 1 < confirmed.alternative.credit


def test_a_stand_in_written_as_flags_is_labelled_too(cases, as_table):
    frame = pl.read_csv(cases / "neighborhoods.csv.gz").drop("sex").to_dummies("neighborhood")
    roles = SCORED | {"features_known_at_decision": True}
    findings = analyze(as_table(frame), Settings(roles=roles, time_budget=0.01))
    assert status(findings, "stand_in") == "raised"
    assert findings.alternative.stand_in.feature.startswith("neighborhood_")
