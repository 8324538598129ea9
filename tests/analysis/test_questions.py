"""What the review asks, going by the rows and not by their names."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from stepthree import InputError, Settings, read_table
from stepthree.analysis.review import Inputs, review
from tests.support.samples import loans, roles, table_of

ROWS = 8000
CODINGS = {
    "words": lambda level: [f"k{n}" for n in level],
    "numbers": lambda level: level + 101,
    "a rate for each": lambda level: np.random.default_rng(3).random(40).round(3)[level],
    "days": lambda level: level * 50 + np.arange(len(level)) * 7 % 50,
    "quarters": lambda level: [f"{2010 + n // 4}Q{n % 4 + 1}" for n in level],
    "seconds since 1970": lambda level: 1_400_000_000 + level * 7_884_000 + np.arange(len(level)) * 911,
    "scattered codes": lambda level: np.sort(np.random.default_rng(3).lognormal(7, 1, 40).round())[level],
}


def as_flags(name, level):
    return {f"{name}_{value}": (level == value) * 1 for value in np.unique(level)}


def with_luck(levels, deviation, seed=0):
    random, columns = np.random.default_rng([seed, 9]), loans(ROWS, seed)
    level = random.integers(levels, size=ROWS)
    chance = expit(columns["x"] + columns["z"] + deviation * random.normal(size=levels)[level])
    return columns | {"repaid": (random.random(ROWS) < chance) * 1}, level


def reviewed(folder, columns, settings=(), **changes):
    return review(
        Inputs(table_of(folder, columns)),
        Settings(roles=roles(**{"features_known_at_decision": True} | changes), **dict(settings)),
    )


@pytest.mark.parametrize("coding", CODINGS)
def test_luck_is_found_under_any_name_and_coding_and_only_where_there_is_some(tmp_path, coding):
    for deviation, asked in ((0.5, ["v9"]), (0, [])):
        columns, level = with_luck(24, deviation)
        checked = reviewed(tmp_path, columns | {"v9": CODINGS[coding](level)})
        assert [question.column for question in checked.data.questions] == asked
        assert not checked.objections
        assert checked.grid.networks_compete != bool(asked)
        if asked:
            assert checked.data.features[-1].status == "left_out"


@pytest.mark.parametrize("form", ["decisions", "stated", "excluded"])
def test_luck_is_found_for_every_form_and_in_an_excluded_column(tmp_path, form):
    columns, level = with_luck(24, 0.5)
    columns |= {"v9": CODINGS["words"](level), "hired": columns["score"] > 0.5}
    unscored = {"score": None, "cutoff": None}
    changes = {
        "decisions": unscored | {"decision": "hired", "selected": ["true"], "exclude": ["score"]},
        "stated": unscored
        | {"exclude": ["score", "hired"], "settings": {"contested": {"loss": 0.6, "gap": 0.1}}},
        "excluded": {"exclude": ["v9"]},
    }
    assert [question.column for question in reviewed(tmp_path, columns, **changes[form]).data.questions] == [
        "v9"
    ]


def test_luck_is_found_in_four_branches_and_in_branches_written_as_flags(tmp_path):
    columns, level = with_luck(4, 0.6)
    [question] = reviewed(tmp_path, columns | {"v9": CODINGS["words"](level)}).data.questions
    assert (question.kind, question.column) == ("cluster", "v9")
    columns, level = with_luck(12, 0.5)
    data = reviewed(tmp_path, columns | as_flags("v9", level)).data
    assert [question.column for question in data.questions] == ["v9_0"]
    assert {feature.status for feature in data.features if feature.name.startswith("v9")} == {"left_out"}


def test_among_three_years_a_figure_for_each_year_is_left_out_with_the_year(tmp_path):
    columns, level = with_luck(3, 1)
    columns |= {"vintage": 2019 + level, "prime": np.array([3.25, 4.5, 3.75])[level]}
    for answer, left_out in (({}, ["prime"]), ({"date": ["vintage"]}, [])):
        features = reviewed(tmp_path, columns, not_a=answer).data.features
        assert [feature.name for feature in features if feature.code == "unanswered"] == left_out


def test_decisions_without_a_score_need_confirmed_features(tmp_path):
    columns = loans()
    columns["hired"] = columns["score"] > 0.5
    decided = {"cutoff": None, "decision": "hired", "selected": ["true"], "features_known_at_decision": False}
    assert not reviewed(tmp_path, columns, **decided).withholding
    [reason] = reviewed(tmp_path, columns, score=None, exclude=["score"], **decided).withholding
    assert reason.code == "unconfirmed_features"


def test_a_pool_written_as_flags_is_suspected(tmp_path):
    columns, pool = loans(ROWS), np.random.default_rng(2).integers(8, size=ROWS)
    columns |= as_flags("v3", pool) | {"hired": columns["score"] > 0.3 + 0.05 * pool}
    checked = reviewed(tmp_path, columns, cutoff=None, decision="hired", selected=["true"])
    assert [(question.kind, question.withholds) for question in checked.data.questions] == [("pool", True)]


def test_an_ordinary_number_that_the_contested_model_misses_is_no_question(tmp_path):
    columns, random = loans(ROWS), np.random.default_rng(1)
    tenure = random.integers(30, size=ROWS)
    chance = expit(columns["x"] + columns["z"] + np.sqrt(tenure) / 2 - 1.8)
    columns |= {"tenure": tenure, "repaid": (random.random(ROWS) < chance) * 1}
    columns["status"] = np.where(
        columns["repaid"] == 1, random.choice(list("abc"), ROWS), random.choice(list("def"), ROWS)
    )
    checked = reviewed(tmp_path, columns, exclude=["status"])
    assert (checked.data.questions, checked.data.additions[0].feature) == ((), "tenure")


def test_an_amount_that_most_rows_lack_is_no_cluster(tmp_path):
    columns, level = with_luck(60, 2)
    gains = np.where(level < 10, 1000 + 37 * level**2, 0)
    assert reviewed(tmp_path, columns | {"gain": gains}).data.questions == ()


@pytest.mark.parametrize(
    ("pools", "spread", "asked"), [(40, 0.1, ["v3"]), (1000, 0.1, ["v3"]), (2, 0.2, ["v3"]), (40, 0, [])]
)
def test_a_pool_is_suspected_only_where_its_values_have_cutoffs_of_their_own(tmp_path, pools, spread, asked):
    columns, random = loans(ROWS), np.random.default_rng(2)
    pool = random.integers(pools, size=ROWS)
    cutoff = 0.5 + spread * np.linspace(-1.5, 1.5, pools)[pool] + 0.04 * random.normal(size=ROWS)
    columns |= {"v3": pool, "hired": columns["score"] > cutoff}
    decided = {"cutoff": None, "decision": "hired", "selected": ["true"]}
    checked = reviewed(tmp_path, columns, **decided)
    assert [question.column for question in checked.data.questions] == asked
    assert len(checked.objections) == len(asked)
    for answer in ({"pool": ["v3"]}, {"not_a": {"pool": ["V3"]}}):
        assert not reviewed(tmp_path, columns, **decided, **answer).objections


@pytest.mark.parametrize(
    ("filled", "let_in", "outcomes"),
    [(None, 0, "missing"), (0, 0, "filled"), (1, 0, "filled"), (0, 0.2, "filled"), (0, 1, "seen")],
)
def test_outcomes_filled_in_for_the_rejected_are_unseen(tmp_path, filled, let_in, outcomes):
    columns = loans(ROWS)
    own = (columns["score"] >= 0.5) | (np.random.default_rng(4).random(ROWS) < let_in)
    checked = reviewed(
        tmp_path,
        columns
        | {
            "repaid": [y if seen else filled for y, seen in zip(columns["repaid"].tolist(), own, strict=True)]
        },
    )
    assert checked.data.design.outcomes == outcomes
    assert (checked.performance == "unfavorable_rate") == (outcomes != "seen")
    assert checked.data.modelling.used.total == ROWS


@pytest.mark.parametrize(("rule", "edge"), [("score", 0.3), ("z", -0.3)])
def test_outcomes_filled_in_by_a_rule_on_any_number_are_unseen(tmp_path, rule, edge):
    columns = loans(ROWS)
    columns["repaid"] = np.where(columns["score"] >= 0.5, columns["repaid"], columns[rule] > edge)
    assert reviewed(tmp_path, columns).data.design.outcomes == "filled"


def test_a_file_of_the_selected_alone_can_show_nothing(tmp_path):
    checked = reviewed(
        tmp_path, loans() | {"hired": ["yes"] * 2000}, cutoff=None, decision="hired", selected=["yes"]
    )
    assert [reason.code for reason in checked.withholding] == ["only_selected"]


def test_a_stated_point_needs_its_base_rate_and_confirmed_features(tmp_path):
    def withheld(known=True, **changes):
        stated = {"loss": 0.6, "gap": 0.1, "rows": 9000, "base_rate": 0.46} | changes
        checked = reviewed(
            tmp_path,
            loans(),
            {"contested": stated},
            score=None,
            cutoff=None,
            exclude=["score"],
            features_known_at_decision=known,
        )
        return [reason.code for reason in checked.withholding]

    assert (withheld(), withheld(False), withheld(base_rate=0.52)) == (
        [],
        ["unconfirmed_features"],
        ["other_base_rate"],
    )
    with pytest.raises(InputError, match=r"no better than the 0\.6899 of giving everyone the base rate"):
        withheld(loss=0.87)


@pytest.mark.parametrize(
    ("name", "values", "protected"),
    [
        ("ApplicantAge", range(20, 60), True),
        ("birth_year", range(1960, 2000), True),
        ("v2", ["Female", "Male"], True),
        ("v2", ["White", "Black", "Asian", "Other"], True),
        ("agegroup", range(6), True),
        ("age_at_loan", range(20, 60), True),
        ("over40", range(2), True),
        ("hisp_flag", range(2), True),
        ("v2", ["B", "W", "H"], True),
        ("account_age", range(40), False),
        ("average_wage", range(40), False),
        ("charge_degree", ["F", "M"], False),
        ("paint", ["white", "black", "black", "white", "red"], False),
    ],
)
def test_a_protected_attribute_is_known_by_its_name_or_its_values(tmp_path, name, values, protected):
    feature = reviewed(
        tmp_path, loans() | {name: np.random.default_rng(7).choice(values, 2000)}
    ).data.features[-1]
    assert (feature.protected, feature.status) == (protected, "left_out" if protected else "used")


def test_real_tables_meet_no_question_that_withholds_a_finding(real_data, tmp_path):
    bank = pl.read_csv(real_data / "bank-full.csv", separator=";")
    # A score made without `duration`, on other rows: each level's rate of success, summed as log odds.
    other, bank = bank[::2].with_columns(pl.col("y") == "yes"), bank[1::2]
    rates = [
        bank[name].replace_strict(*other.group_by(name).agg(pl.mean("y")).iter_columns())
        for name in ("poutcome", "contact", "housing", "job")
    ]
    bank.with_columns(score=sum((rate / (1 - rate)).log() for rate in rates)).write_csv(tmp_path / "bank.csv")
    tables = {
        tmp_path / "bank.csv": (
            "marital",
            "married",
            "single",
            "y",
            "yes",
            {"score": "score", "exclude": ["duration"]},
        ),
        real_data / "adult_scored.csv": (
            "sex",
            "Female",
            "Male",
            "income",
            ">50K",
            {"score": "contested_score", "cutoff": 0.5},
        ),
        real_data / "compas.csv": (
            "race",
            "African-American",
            "Caucasian",
            "two_year_recid",
            "0",
            {"score": "decile_score", "cutoff": 4, "lower_is_favorable": True},
        ),
    }
    left_out = []
    for path, (group, protected, reference, outcome, favorable, more) in tables.items():
        named = {
            "group": group,
            "protected": [protected],
            "reference": [reference],
            "outcome": outcome,
            "favorable": [favorable],
        }
        checked = review(
            Inputs(read_table(path)), Settings(roles=named | more | {"features_known_at_decision": True})
        )
        assert (checked.objections, checked.data.design.people) == ((), "rows")
        left_out.append([feature.name for feature in checked.data.features if feature.protected])
    assert left_out == [["age"], ["age", "marital_status", "race"], ["sex", "age", "age_cat"]]
