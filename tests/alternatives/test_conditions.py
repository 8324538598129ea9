"""The confirming test, given candidates whose merit is known."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit, logit

from stepthree import ContestedModel, Roles, Settings
from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.inference.contrast import Contrast
from stepthree.inference.criteria import fix_criteria
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import declared_measure
from stepthree.inference.part import Part
from stepthree.inference.scoring import loss

ROLES = Roles(group="a", protected=["1"], reference=["0"], features_known_at_decision=True)
MEASURES = ["loss", "auc", "accuracy"]


def rows(seed, count=4000, bias=0.0, levels=None):
    """The features are the true log odds and a proxy of the group, which the score overweights by `bias`."""
    random = np.random.default_rng(seed)
    group = (random.random(count) < 0.4).astype(int)
    proxy = random.standard_normal(count) + 2 * group - 0.8
    truth = 1.3 * random.standard_normal(count) - 0.4 * proxy
    score = expit(truth - bias * proxy)
    if levels:
        score = (np.floor(score * levels) + 0.5) / levels
    outcome, place = (random.random(count) < expit(truth)).astype(int), np.arange(count)
    features, selected = np.column_stack([truth, proxy]), (score >= 0.5).astype(float)
    return Part(features, outcome, group, place, place, np.empty((count, 0), int), score, score, selected)


def confirming(seen, test, performance="loss", **settings):
    criteria = fix_criteria(seen, Settings(**{"roles": ROLES} | settings), performance)
    return ConfirmingTest(declared_measure(contested_on(test, criteria, testing=True)))


def failed(judge, logits):
    conditions = judge.conditions(logits)
    checks = judge.checks(conditions)
    names = [check.name for check in checks if not check.passed]
    return names or ([] if judge.passes(conditions) else ["least reduction"])


@pytest.mark.parametrize("performance", MEASURES)
def test_a_truly_better_model_passes_unless_its_reduction_is_too_small(performance):
    seen, test = rows(0, bias=0.6), rows(1, bias=0.6)
    assert failed(confirming(seen, test, performance), test.features[:, 0]) == []
    strict = confirming(seen, test, performance, least_reduction=0.9)
    assert failed(strict, test.features[:, 0]) == ["least reduction"]


@pytest.mark.parametrize("performance", MEASURES)
def test_a_fairer_model_passes_only_within_the_margin(performance):
    seen, test = rows(0), rows(1)
    fairer = test.features @ [1, 0.4]
    assert failed(confirming(seen, test, performance, margin=0.02), fairer) == ["performance"]
    assert failed(confirming(seen, test, performance, margin=0.4), fairer) == []


@pytest.mark.parametrize("performance", MEASURES)
def test_out_predicting_the_contested_model_pays_for_nothing_until_the_features_are_confirmed(performance):
    seen, test = rows(0, bias=0.6), rows(1, bias=0.6)
    unconfirmed = ROLES.model_copy(update={"features_known_at_decision": False})
    assert failed(confirming(seen, test, performance, roles=unconfirmed), test.features[:, 0]) == [
        "no_credit"
    ]
    generous = confirming(seen, test, performance, roles=unconfirmed, margin=0.4)
    assert failed(generous, test.features[:, 0]) == []


def test_a_margin_in_points_takes_the_place_of_the_share():
    seen, test = rows(0), rows(1)
    fairer = test.features @ [1, 0.4]
    assert failed(confirming(seen, test, "accuracy", margin=0.9, margin_points=0.1), fairer) == [
        "performance"
    ]
    assert failed(confirming(seen, test, "accuracy", margin=0, margin_points=6), fairer) == []


def test_moving_places_between_pools_narrows_no_gap_within_them():
    def pooled(seed):
        drawn = rows(seed)
        pool = (drawn.features[:, 1] + np.random.default_rng([seed, 3]).normal(size=len(drawn)) > 0) * 1
        return replace(drawn, pool=pool, selected=(logit(drawn.score) > 1.2 * pool - 0.6) * 1.0)

    seen, test = pooled(0), pooled(1)
    together = confirming(replace(seen, pool=None), replace(test, pool=None), "accuracy")
    assert failed(together, logit(test.score)) == []
    assert confirming(seen, test, "accuracy").conditions(logit(test.score)).reduction == pytest.approx(0)


def test_a_gap_reversed_and_widened_fails():
    test = rows(1)
    assert "reversal" in failed(confirming(rows(0), test), test.features @ [1, 0.95])
    assert "reversal" not in failed(confirming(rows(0), test), test.features @ [1, 0.5])


DISGUISES = {
    "unchanged": lambda logits, random: logits,
    "noise": lambda logits, random: logits + 1.5 * random.standard_normal(len(logits)),
    "shrunk": lambda logits, random: logit(0.25 + expit(logits) / 2),
    "ties reordered": lambda logits, random: logits + 1e-6 * random.random(len(logits)),
    "more people selected": lambda logits, random: logits + 0.5,
}


@pytest.mark.parametrize("performance", MEASURES)
@pytest.mark.parametrize("disguise", DISGUISES)
def test_the_contested_score_in_disguise_is_no_alternative_even_with_a_wide_margin(disguise, performance):
    seen, passes = rows(0, levels=10), 0
    for seed in range(1, 41):
        test = rows(seed, 2000, levels=10)
        logits = DISGUISES[disguise](logit(test.score), np.random.default_rng([seed, 1]))
        passes += not failed(confirming(seen, test, performance, margin=0.9), logits)
    assert passes <= (2 if disguise == "noise" else 0)


def test_shrinking_is_no_alternative_to_a_stated_point_either():
    seen, test = (replace(rows(s, 50_000), score=None, probability=None, selected=None) for s in (0, 1))
    scores = expit(seen.features[:, 0])
    gap = scores[seen.group == 0].mean() - scores[seen.group == 1].mean()
    stated = ContestedModel(loss=loss(logit(scores), seen.outcome).value, gap=gap, rows=50_000)
    judge = confirming(seen, test, margin=0.5, contested=stated)
    assert failed(judge, logit(0.25 + expit(test.features[:, 0]) / 2)) == ["disparity"]
    assert failed(judge, test.features @ [1, 0.3]) == []


@pytest.mark.parametrize("scale", [lambda p: p**3, lambda p: 0.45 + p / 10, lambda p: 300 + 550 * np.sqrt(p)])
def test_the_scale_of_a_score_is_not_charged_to_the_contested_model(scale):
    def rescaled(part):
        score = scale(part.score)
        return replace(part, score=score, probability=score if score.max() <= 1 else None)

    test = rows(1, 20_000)
    true_loss = loss(logit(test.score), test.outcome).value
    form = confirming(rescaled(rows(0)), rescaled(test)).form
    assert form.loss.value == pytest.approx(true_loss, abs=0.0005)


def test_putting_another_group_further_behind_is_noticed():
    test = rows(1)
    judge, other = confirming(rows(0), test), (test.features[:, 1] > 0.5).astype(int)
    wider, narrower = (
        judge.conditions(test.features @ [1, weight]).output.selection for weight in (-0.3, 0.3)
    )
    assert judge.worsens(wider, Contrast(other))
    assert not judge.worsens(narrower, Contrast(other))
    assert not judge.worsens(narrower, Contrast(1 - other))


def test_the_error_of_the_disparity_check_covers_what_chance_buys_against_a_weak_model():
    """Reassigning decisions at random is exactly the null, so the estimates spread about zero."""
    random, place, checks = np.random.default_rng(0), np.arange(3000), []
    for _ in range(300):
        group = (random.random(len(place)) < 0.4).astype(int)
        merit = random.standard_normal(len(place)) - group + 0.4
        outcome = (random.random(len(place)) < expit(0.6 * merit)).astype(int)
        others, selected = np.empty((len(place), 0), int), (merit > 0).astype(float)
        test = Part(merit[:, None], outcome, group, place, place, others, selected=selected)
        judge, moved = confirming(test, test, "accuracy"), np.flatnonzero(random.random(len(place)) < 0.15)
        merit[moved] = merit[random.permutation(moved)]
        checks.append(judge.checks(judge.conditions(merit))[1])
    spread = np.std([check.estimate for check in checks])
    assert np.mean([check.error for check in checks]) == pytest.approx(spread, rel=0.12)
