"""The families of candidates, and their ladders."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.optimize import minimize
from scipy.special import expit

from stepthree import Settings
from stepthree.alternatives.choice import Search
from stepthree.alternatives.directions import find_directions
from stepthree.alternatives.drivers import find_drivers
from stepthree.analysis import execution
from stepthree.inference.criteria import fix_criteria
from stepthree.inference.logistic import fit_linear
from stepthree.records.encoder import Encoder, Input
from stepthree.records.errors import CancelledError
from stepthree.records.ladders import Shortlist
from stepthree.records.models import Focus
from stepthree.records.units import SearchUnit
from tests.alternatives.test_conditions import ROLES, confirming, failed, rows

ENCODER = Encoder(
    inputs=[Input(feature=name, kind="curve", x=(-9, 9), y=(-9, 9)) for name in ("merit", "proxy", "noise")]
)


def ladders_of(search, should_stop=lambda: False, without=()):
    found = execution.search_family(search, SearchUnit(key="search", round=1, without=without), should_stop)
    stored = Shortlist.model_validate_json(found.model_dump_json())
    return {ladder.restriction or ladder.steps[0].family: ladder for ladder in stored.ladders}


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


@pytest.fixture(scope="module")
def ladders(search):
    return ladders_of(search)


@pytest.mark.parametrize("family", ["reduced", "card", "linear", "trees", "network"])
def test_a_family_finds_the_alternative_that_exists(search, ladders, family):
    ladder, test = ladders[family], part(2, 8000)
    first = ladder.rung(ladder.entry)
    assert first.family == family
    assert failed(confirming(search.seen, test), first.logits(test.features, test.score)) == []


def test_the_model_that_is_exported_is_the_rung_that_was_tested(ladders):
    test = part(2, 300)
    for ladder in ladders.values():
        tested = ladder.scorer(test.features, test.score)
        for place in (0, ladder.entry, ladder.height - 1):
            assert ladder.rung(place).logits(test.features, test.score) == pytest.approx(
                tested(place), abs=1e-7
            )


def test_a_better_contested_score_never_hurts(ladders):
    test = part(2, 300)
    better = test.score + np.random.default_rng(0).exponential(0.05, 300)
    rungs = [
        ladder.rung(place)
        for ladder in ladders.values()
        for place in {0, ladder.height // 2, ladder.height - 1}
    ]
    rungs.append(ladders["trees"].rung(20).model_copy(update={"focus": Focus(center=0.3, width=0.2)}))
    for rung in rungs:
        assert (rung.logits(test.features, better) >= rung.logits(test.features, test.score)).all()


def test_no_input_of_the_aligned_ladder_counts_against_its_direction(search, ladders):
    signs, test = find_directions(search).signs, part(2, 300)
    assert signs[0] == 1
    assert signs[2] == 0

    def falls(ladder):
        rung = ladder.rung(ladder.height - 1)
        before = rung.logits(test.features, test.score)
        return any((rung.logits(test.features + step, test.score) < before).any() for step in np.diag(signs))

    assert falls(ladders["trees"])
    assert not falls(ladders["aligned"])


def test_the_feature_that_drives_the_gap_is_named_and_limited(search, ladders):
    first, *_ = find_drivers(search)
    assert (first.feature, first.share > 0.8) == ("proxy", True)
    assert '"proxy"' in ladders["reduced"].rung(0).description


def test_without_a_score_a_dropped_input_is_not_read(search):
    training, validation = (
        replace(p, score=None, probability=None) for p in (search.training, search.validation)
    )
    # A category has no cap.
    marked = Input(feature="proxy", kind="word", words=("yes",))
    encoder = Encoder(inputs=(ENCODER.inputs[0], marked, ENCODER.inputs[2]))
    criteria = fix_criteria(training + validation, Settings(roles=ROLES), "accuracy")
    ladders = ladders_of(Search(training, validation, criteria, 8000, encoder))
    assert set(ladders) == {"reduced", "card", "linear", "trees", "network", "aligned"}
    dropped = next(step for step in ladders["reduced"].steps if '"proxy" dropped' in step.description)
    features = part(2, 500).features
    assert dropped.logits(features, None).std() > 0.5
    assert dropped.logits(features * [1, -7, 1], None) == pytest.approx(
        dropped.logits(features, None), abs=1e-5
    )


def test_a_card_has_at_most_eight_lines_in_round_numbers(ladders):
    for step in ladders["card"].steps:
        assert 1 <= len(step.model.lines) <= 8
        for line in step.model.lines:
            assert line.condition.at_least == float(f"{line.condition.at_least:.2g}")
            assert line.points == round(line.points, 3)


def test_a_constant_model_and_one_that_worsens_a_declared_group_are_no_candidates(search):
    def watch(rows):
        return replace(rows, others=(rows.features[:, :1] < 0).astype(int))

    watched = replace(
        search,
        training=watch(search.training),
        validation=watch(search.validation),
        criteria=replace(search.criteria, declared=(0,)),
    )
    fairer = search.judged.features @ [1, -0.4, 0]
    assert search.prospect(np.zeros(len(fairer))).is_barred
    assert watched.prospect(fairer).is_barred
    assert search.prospect(fairer).merit > -3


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
    (ladder,) = ladders_of(search, without=("proxy",)).values()
    candidate = ladder.rung(ladder.height - 1)
    altered = candidate.logits(test.features * [1, -7, 1], test.score)
    assert altered.tolist() == candidate.logits(test.features, test.score).tolist()


def test_a_search_can_be_cancelled(search):
    with pytest.raises(CancelledError):
        ladders_of(search, lambda: True)
