"""The benchmark's truth, against drawn outcomes and other libraries."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit, logit

from benchmarks.validity.truth import Truth
from benchmarks.validity.worlds import Luck, World

WORLD = World("test", 9, truth="linear", features=4)


def draw(rows, **forces):
    return WORLD.draw(rows, np.random.default_rng(0), **forces)


def test_the_forecast_is_the_rate_of_outcomes_over_all_luck():
    people = draw(100_000, luck=Luck(1.5, 0.5))
    for rows in (people.forecast < 0.3, people.forecast > 0.7):
        assert people.outcome[rows].mean() == pytest.approx(people.forecast[rows].mean(), abs=0.01)


def test_the_true_cost_and_gap_are_those_of_drawn_outcomes_and_groups():
    people = draw(100_000)
    y, before = people.outcome, people.forecast >= np.quantile(people.forecast, 0.6)
    scores = expit(logit(people.forecast) + 1.5 * (people.resemblance - 0.3))
    after = scores >= np.quantile(scores, 0.6)
    truth = Truth(people, people.forecast, before)

    def loss(f):
        return -np.mean(np.log(np.where(y, f, 1 - f)))

    def gap(selected):
        return selected[~people.group].mean() - selected[people.group].mean()

    cost = (loss(scores) - loss(people.forecast)) / (loss(y.mean()) - loss(people.forecast))
    assert truth.judge("loss", scores).cost == pytest.approx(cost, abs=0.01)
    assert truth.judge("loss", scores).kept == pytest.approx(gap(after) / gap(before), abs=0.03)
    points = 100 * (y[before].mean() - y[after].mean())
    assert truth.judge("unfavorable_rate", scores).cost_points == pytest.approx(points, abs=0.3)


def test_volume_is_matched_in_each_pool_and_ties_share_the_last_places():
    pool, selected = np.array([7, 7, 7, 2, 2, 2]), np.array([1, 0, 0, 1, 1, 0], bool)
    truth = Truth(draw(6), np.arange(6.0), selected, pool)
    assert truth.select(np.array([0.1, 0.9, 0.2, 0.2, 0.2, 0.3])).tolist() == [0, 1, 0, 0.5, 0.5, 1]


def test_the_gap_within_pools_is_mantel_and_haenszels():
    pool = np.arange(100_000) % 4
    people = draw(len(pool), makeup=pool - 1.5)
    selected = people.forecast > 0.3 + 0.15 * pool
    rows = pl.DataFrame({"pool": pool, "a": people.group, "s": selected})
    a, s = pl.col("a"), pl.col("s")
    pools = rows.group_by("pool").agg(gap=s.filter(~a).mean() - s.filter(a).mean(), weight=a.var() * pl.len())
    expected = np.average(pools["gap"], weights=pools["weight"])
    assert Truth(people, people.forecast, selected, pool).gap == pytest.approx(expected, abs=0.01)


def test_a_lottery_narrows_the_gap_no_more_than_chance_does():
    people = draw(20_000)
    truth = Truth(people, people.forecast, people.forecast > 0.5)
    lottery = truth.judge("accuracy", np.full(20_000, 0.5))
    assert (lottery.cost, lottery.kept) == pytest.approx((1, 0), abs=1e-6)
    assert not truth.judge("accuracy", people.forecast).narrower
