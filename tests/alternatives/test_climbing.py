"""The ladders' test: its order, its levels and its error."""

import numpy as np
import pytest
from scipy.optimize import brentq
from scipy.special import expit

from stepthree.alternatives.climbing import Entrant, climb, find_ceiling
from stepthree.alternatives.volumes import describe_volumes, narrowness
from stepthree.records.models import Focus
from tests.alternatives.test_conditions import confirming, rows


def ladder(test, strengths, name="trees", **fixed):
    """Each rung takes this much more of the proxy out of the true log odds."""
    return Entrant(name, "trees", lambda rung: test.features @ [1, strengths[rung]], len(strengths), **fixed)


@pytest.fixture(scope="module")
def judge():
    return confirming(rows(0), rows(1, 20_000), "accuracy", margin=0.1)


def test_a_ladder_stops_at_its_first_failure_though_later_rungs_would_pass(judge):
    (whole,) = climb([ladder(judge.rows, [0.1, 0.15, 0.2])], judge)
    (broken,) = climb([ladder(judge.rows, [0.1, 2.0, 0.2])], judge)
    assert (list(whole.passed), whole.best, list(broken.passed)) == ([0, 1, 2], 2, [0])


def test_a_score_that_could_match_the_volume_only_by_lot_is_not_confirmed(judge):
    fine = ladder(judge.rows, [0.15]).logits(0)
    cutoff = np.quantile(fine, 1 - judge.rows.selected.mean())
    tied = np.where(np.abs(fine - cutoff) < 0.2, cutoff, fine)
    (coarse,) = climb([Entrant("card", "card", lambda _: tied, 1)], judge)
    assert (list(coarse.passed), coarse.is_confirmed) == ([0], False)


def test_nothing_else_is_tested_when_the_first_test_fails(judge):
    bold, safe = ladder(judge.rows, [2.0], chance=-0.1), ladder(judge.rows, [0.1], "card", chance=-0.2)
    assert [(each.was_tested, each.is_confirmed) for each in climb([bold, safe], judge)] == [
        (True, False),
        (False, False),
    ]


def test_a_bolder_rung_has_a_small_share_of_its_own(judge):
    (timid,) = climb([ladder(judge.rows, [0.0, 0.05, 0.1, 0.15], bold=2)], judge)
    assert timid.passed == pytest.approx({2: 0.003, 3: 0.003})
    assert timid.level == pytest.approx(0.025 - 0.003)


def test_the_ladders_share_one_level(judge):
    climbs = climb([ladder(judge.rows, [0.1, 0.15], str(n), chance=-n, merit=-n) for n in range(4)], judge)
    assert sum(each.level for each in climbs) == pytest.approx(0.025)
    assert climbs[0].passed == {0: 0.025, 1: climbs[0].level}
    assert all(set(each.passed.values()) == {each.level} for each in climbs[1:])


@pytest.fixture(scope="module")
def edge():
    """The strength whose true cost is a margin of 0.05, and the true reduction there."""
    world = rows(99, 400_000)
    chance, volume, weights = expit(world.features[:, 0]), world.selected.mean(), world.contrast.weights

    def select(strength):
        scores = world.features @ [1, strength]
        return scores > np.quantile(scores, 1 - volume)

    def accuracy(share):
        return np.mean(share * chance + (1 - share) * (1 - chance))

    allowed = 0.95 * accuracy(world.selected) + 0.05 * accuracy(volume)
    strength = brentq(lambda each: accuracy(select(each)) - allowed, 0.01, 1, xtol=1e-4)
    return strength, 1 - weights @ select(strength) / (weights @ world.selected)


def test_many_ladders_that_end_just_outside_the_margin_err_no_more_than_one_test(edge):
    """Six ladders' last rungs differ by noise, which only adds to their cost."""
    seen, (strength, reduction), false, alone, found, covered = rows(0), edge, [], [], [], []
    for seed in range(1, 101):
        test = rows(seed, 6000)
        judge, noise = (
            confirming(seen, test, "accuracy", margin=0.05),
            np.random.default_rng(seed).normal(0, 0.04, (6, 6000)),
        )
        steps = [test.features @ [1, share * strength] for share in (0.35, 0.6, 1)]
        entrants = [
            Entrant(str(n), "trees", [*steps[:2], steps[2] + noise[n]].__getitem__, 3, bold=2)
            for n in range(6)
        ]
        climbs = climb(entrants, judge)
        false.append(any(2 in each.passed for each in climbs))
        found.append(any(each.is_confirmed for each in climbs))
        alone.append(any(judge.passes(judge.conditions(each.logits(2))) for each in entrants))
        fine = ladder(test, np.linspace(0.5, 3.5, 7) * strength, is_open=True)
        covered.append(reduction <= find_ceiling([fine], judge).reduction)
    assert np.mean(false) <= 0.025 < np.mean(alone)
    assert np.mean(found) > 0.7
    assert np.mean(covered) >= 0.95


def test_with_many_rows_the_ceiling_is_not_far_above_the_truth(edge):
    judge = confirming(rows(0), rows(1, 60_000), "accuracy", margin=0.05)
    ceiling = find_ceiling([ladder(judge.rows, np.linspace(0.02, 0.6, 30), is_open=True)], judge)
    assert edge[1] < ceiling.reduction < edge[1] + 0.3


def test_a_gain_at_the_cutoff_alone_is_told_from_a_broad_one(judge):
    truth, proxy = judge.rows.features.T
    broad, narrow = truth + 0.15 * proxy, Focus(center=0, width=0.15).add(truth, 0.15 * proxy)
    wide, slim = (describe_volumes(judge, logits).holds for logits in (broad, narrow))
    assert wide[0] <= 0.1 < 0.25 <= slim[0] < slim[1] <= 0.75 < 0.9 <= wide[1]
    assert narrowness(judge.rows, narrow, 1) > narrowness(judge.rows, broad, 1) + 0.3


def test_the_ratios_at_another_volume_are_those_of_counting(judge):
    test, logits = judge.rows, judge.rows.features @ [1, 0.15]
    volume = next(each for each in describe_volumes(judge, logits).curve if each.share == 0.25)
    for scores, ratio in ((test.score, volume.contested_ratio), (logits, volume.ratio)):
        chosen = scores > np.quantile(scores, 0.75)
        assert ratio == pytest.approx(chosen[test.group == 1].mean() / chosen[test.group == 0].mean())
