"""A form reads back as the settings that it was made from, so a copy differs only where it was changed."""

from operator import add, attrgetter
from typing import get_args
from uuid import uuid4

import pytest
from hypothesis import given
from hypothesis import strategies as st

from stepthree.records.errors import InputError
from stepthree.records.roles import RACES, Comparison, Denied, Roles
from stepthree.records.settings import ContestedModel, FitSettings, PointsSettings, Settings
from stepthree_backend.analyses.schemas import Proposal
from stepthree_frontend.declaration import fields_of, read_points_settings, read_settings
from stepthree_frontend.forms import Fields

words = st.text(st.characters(exclude_categories=("C", "Z")), min_size=1, max_size=6)
values = st.lists(words, min_size=1, max_size=3, unique=True).map(tuple)
kept = values.filter(lambda named: not any(value.startswith("!=") for value in named))
excluded = values.map(lambda named: tuple(f"!={value}" for value in named))
filters = kept | excluded | st.builds(add, kept, excluded)
shares = st.floats(0, 1, exclude_max=True)
sizes = st.none() | st.integers(1, 10**15)
contested = st.builds(ContestedModel, parameters=sizes, training_rows=sizes) | st.builds(
    ContestedModel,
    loss=st.floats(0.01, 5),
    gap=shares,
    rows=sizes,
    base_rate=st.none() | st.floats(0.001, 0.99),
)
fits = st.builds(
    FitSettings, method=st.sampled_from(["under", "least-squares"]), c3=st.none() | st.floats(0.1, 3)
)
roles = st.builds(
    Roles,
    **dict.fromkeys(("group", "outcome", "score", "decision"), words),
    **dict.fromkeys(
        ("id", "scores_id", "cluster", "date", "count", "selected_count", "weight"), st.none() | words
    ),
    **dict.fromkeys(("pool", "candidate_score", "unfavorable", "not_selected"), values | st.just(())),
    **dict.fromkeys(("protected", "reference", "favorable", "selected"), values),
    **dict.fromkeys(("features", "exclude", "categorical", "text", "put_back"), values | st.just(())),
    also=st.lists(st.builds(Comparison, column=words, protected=values, reference=values), max_size=2).map(
        tuple
    ),
    keep=st.dictionaries(words, filters, max_size=2),
    missing=st.dictionaries(words, values, max_size=2),
    not_a=st.dictionaries(st.sampled_from(get_args(Denied)), values),
    lower_is_favorable=st.booleans(),
    cutoff=st.none() | st.floats(allow_nan=False, allow_infinity=False),
)
races = st.sampled_from(list(RACES)).map(lambda race: (race,))
estimated = st.fixed_dictionaries(
    {"protected_probability": words, "reference_probability": words}
) | st.fixed_dictionaries(
    {"surname": words, "zip": st.none() | words, "protected": races, "reference": races}
)
roles |= st.builds(lambda own, groups: own.model_copy(update={"group": None, **groups}), roles, estimated)


@given(
    st.builds(
        Settings,
        roles=roles,
        contested=contested,
        performance=st.sampled_from([None, "loss", "auc", "accuracy"]),
        margin=shares,
        margin_points=st.none() | st.floats(0, 99),
        unseen_odds=st.none() | st.floats(1, 1000),
        least_reduction=shares,
        effort=st.sampled_from(["quick", "standard", "thorough"]),
        time_budget=st.none() | st.floats(0.1, 1000),
        seed=st.integers(0, 2**31 - 1),
        fit=fits,
        text_encoding=st.sampled_from(["words", "sentences"]),
    )
)
def test_settings_survive_the_form(settings):
    assert read_settings(fields_of(Proposal(dataset_id=uuid4(), settings=settings))) == settings


@given(
    st.builds(
        PointsSettings,
        contested=contested,
        fit=fits,
        base_rate=st.none() | st.floats(0.01, 0.99),
        margin=shares,
    )
)
def test_the_settings_of_points_survive_the_form(settings):
    assert read_points_settings(fields_of(settings)) == settings


@pytest.mark.parametrize("name", ["base_rate", "contested.base_rate", "margin"])
def test_a_fraction_in_a_percent_field_is_asked_about(name):
    def read(typed):
        settings = read_points_settings(
            Fields([("contested.loss", "0.5"), ("contested.gap", "0.1"), (name, typed)])
        )
        return attrgetter(name)(settings)

    with pytest.raises(InputError, match=r"Does 0.3 mean 30%\? Then type 30\."):
        read("0.3")
    assert (read("30"), read("0.3%")) == (0.3, 0.003)


@pytest.mark.parametrize(
    ("typed", "value"), [("12,000", 12000), (" 1 200.5 ", 1200.5), ("-.5", -0.5), ("1e6", 1e6)]
)
def test_numbers_as_people_type_them(typed, value):
    assert Fields([("n", typed)]).number("n", "N") == value


@pytest.mark.parametrize("typed", ["0,5", "0,500", "1.234,5", "12,00", "nan", "inf", "1e999", "ten"])
def test_a_doubtful_number_is_refused(typed):
    with pytest.raises(InputError, match="The cutoff is not a number"):
        Fields([("n", typed)]).number("n", "The cutoff")
