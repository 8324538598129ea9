"""The families of candidates, and the choice among them."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from stepthree import Settings
from stepthree.alternatives.choice import Search
from stepthree.alternatives.drivers import find_drivers
from stepthree.analysis import execution
from stepthree.inference.criteria import fix_criteria
from stepthree.inference.logistic import fit_linear
from stepthree.records.encoder import Encoder, Input
from stepthree.records.errors import CancelledError
from stepthree.records.models import Shortlist
from stepthree.records.units import SearchUnit
from tests.alternatives.test_conditions import ROLES, confirming, failed, rows

ENCODER = Encoder(
    inputs=[Input(feature=name, kind="curve", x=(-9, 9), y=(-9, 9)) for name in ("merit", "proxy", "noise")]
)


def search_family(search, family, should_stop, without=()):
    unit = SearchUnit(key="search", round=1, family=family, without=without)
    return execution.search_family(search, unit, should_stop)


def part(seed, count):
    """The features are the part of the truth that is unrelated to the group, the proxy, and noise."""
    drawn = rows(seed, count, bias=0.6)
    noise = np.random.default_rng([seed, 2]).standard_normal(count)
    features = np.column_stack([drawn.features @ [1, 0.4], drawn.features[:, 1], noise])
    return replace(drawn, features=features.astype(np.float32))


@pytest.fixture(scope="module")
def search():
    training, validation = part(0, 3000), part(1, 1500)
    criteria = fix_criteria(training + validation, Settings(roles=ROLES), "loss")
    return Search(training, validation, criteria, 8000, ENCODER)


@pytest.mark.parametrize("family", ["linear", "trees", "correction"])
def test_a_family_finds_the_alternative_that_exists(search, family):
    stored = search_family(search, family, lambda: False).model_dump_json()
    candidates, validation, test = (
        Shortlist.model_validate_json(stored).candidates,
        search.validation,
        part(2, 8000),
    )
    best = max(candidates, key=lambda c: search.merit(c.logits(validation.features, validation.score)))
    assert best.family == family
    assert failed(confirming(search.seen, test), best.logits(test.features, test.score)) == []


def test_the_feature_that_drives_the_gap_is_named_and_removed(search):
    first, *_ = find_drivers(search)
    assert (first.feature, first.share > 0.8) == ("proxy", True)
    reduced, test = search_family(search, "reduced", lambda: False).candidates[0], part(2, 500)
    logits = reduced.logits(test.features, None)
    assert logits.std() > 0.5
    assert reduced.logits(test.features * [1, -7, 1], None).tolist() == logits.tolist()


def test_a_constant_model_and_one_that_worsens_a_declared_group_are_no_candidates(search):
    validation = search.validation
    fairer = validation.features @ [1, -0.4, 0]
    low_merit = (validation.features[:, 0] < 0).astype(int)
    watched = replace(
        search,
        validation=replace(validation, others=low_merit[:, None]),
        criteria=replace(search.criteria, declared=(0,)),
    )
    assert search.merit(np.zeros(len(validation))) == watched.merit(fairer) == -np.inf
    assert search.merit(fairer) > -3


def test_exported_trees_give_the_scores_of_lightgbm(search):
    from stepthree.alternatives import boosting

    both = search.training, search.validation
    booster = boosting.learn(tuple(p.features for p in both), tuple(p.outcome for p in both))
    features = search.seen.features
    assert boosting.export(booster).apply(features.T) == pytest.approx(boosting.predict(booster, features))


def test_the_linear_model_minimizes_its_stated_objective(search):
    x, y = search.training.features.astype(float), search.training.outcome
    pull = 0.3 * (1 - 2.5 * search.training.group)

    def objective(c):
        logits = x @ c[:-1] + c[-1]
        return np.mean(np.logaddexp(0, logits) - y * logits + pull * expit(logits)) + 2 * c[:-1] @ c[
            :-1
        ] / len(y)

    assert fit_linear(x, y, pull=pull) == pytest.approx(minimize(objective, np.zeros(4)).x, abs=0.01)


def test_a_search_without_a_feature_gives_models_that_do_not_read_it(search):
    test = part(2, 500)
    for candidate in search_family(search, "correction", lambda: False, without=("proxy",)).candidates:
        altered = candidate.logits(test.features * [1, -7, 1], test.score)
        assert altered.tolist() == candidate.logits(test.features, test.score).tolist()


def test_a_search_can_be_cancelled(search):
    with pytest.raises(CancelledError):
        search_family(search, "linear", lambda: True)
