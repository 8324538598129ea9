"""The projection benchmark's truth, and its path through the product."""

import numpy as np
import pytest

from benchmarks.projection.large import large_models
from benchmarks.projection.tables import TUNING
from benchmarks.projection.trial import run_sample
from stepthree.inference.tilt import expected_loss, true_frontier

NAME = "Other people, with a wider gap"


@pytest.fixture(scope="module")
def large(tmp_path_factory):
    return large_models(TUNING[NAME], tmp_path_factory.mktemp("large") / "unused.npz")


def test_the_true_delta_is_the_known_frontiers(large):
    _, chance, resemblance = TUNING[NAME].stated_of.draw_with_chances(100_000)
    delta, gap = large.delta(large.contested("trees", 1), 0.02)
    loss, of_chance = (expected_loss(chance, scores) for scores in (chance, chance.mean()))
    [there] = true_frontier(chance, resemblance, np.array([gap - delta]))
    assert there - loss == pytest.approx(0.02 * (of_chance - loss), rel=0.35)
    assert large.delta(large.contested("trees", 0.4), 0.02)[1] == pytest.approx(0.4 * gap, rel=0.02)


def test_a_bound_that_the_backtest_stops_counts_as_none(large):
    plain = next(run_sample(NAME, TUNING[NAME], large, 2000, 0, 1))
    assert plain["unchecked"] > plain["delta"]
    assert (plain["failed"], plain["bound"], plain["projected"]) == (["gap"], 0, False)
