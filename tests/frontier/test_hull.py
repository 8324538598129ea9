"""Hulls against Qhull, and the true frontier against a general optimizer."""

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.optimize import minimize, minimize_scalar
from scipy.spatial import ConvexHull

from stepthree import Simulation
from stepthree.frontier.hull import budget_view, exact_view, lower_hull
from stepthree.inference.tilt import expected_loss, gap_weight, tilt, true_frontier


@given(st.integers(0, 10_000), st.integers(3, 60))
def test_the_hull_is_the_lower_side_of_qhulls(seed, count):
    points = np.random.default_rng(seed).random((count, 2))
    hull = ConvexHull(points)
    assert set(lower_hull(*points.T)) == set(hull.simplices[hull.equations[:, 1] < 0].ravel())


def test_equal_gaps_and_points_in_a_line_add_no_vertex():
    assert lower_hull(np.array([0, 0, 1, 2, 2.0]), np.array([3, 2, 1, 0, 0.0])).tolist() == [1, 3]


def test_the_two_views():
    gap, loss, at = np.array([0.1, 0.2, 0.4]), np.array([0.6, 0.4, 0.5]), np.array([0, 0.15, 0.3, 0.5])
    assert exact_view(gap, loss, at) == pytest.approx([np.nan, 0.5, 0.45, np.nan], nan_ok=True)
    assert budget_view(gap, loss, at) == pytest.approx([np.nan, 0.5, 0.4, 0.4], nan_ok=True)


@given(st.floats(0.001, 0.999), st.floats(-30, 30))
def test_the_tilt_minimizes_the_penalized_loss(probability, pull):
    best = minimize_scalar(
        lambda score: expected_loss(probability, score) + pull * score,
        bounds=(1e-9, 1 - 1e-9),
        options={"xatol": 1e-9},
    )
    assert tilt(np.array([probability]), np.array([pull]))[0] == pytest.approx(best.x, abs=1e-6)


@pytest.mark.parametrize("gap", [0.0, 0.03, 0.25])
def test_the_true_frontier_is_the_constrained_optimum(gap):
    protected = np.linspace(0.05, 0.9, 12)
    probability = 0.8 - 0.5 * protected + 0.1 * np.sin(np.arange(12))
    best = minimize(
        lambda scores: expected_loss(probability, scores),
        probability,
        bounds=[(1e-6, 1 - 1e-6)] * 12,
        constraints={"type": "eq", "fun": lambda scores: np.mean(gap_weight(protected) * scores) - gap},
        tol=1e-12,
    )
    assert true_frontier(probability, protected, np.array([gap]))[0] == pytest.approx(best.fun, abs=1e-6)


def test_the_simulator_draws_from_the_population_whose_frontier_it_states():
    simulation = Simulation(0.4, 2)
    rows = simulation.draw(200_000)
    probability = simulation.truth(rows.features)[0]
    gap = probability[rows.group == 0].mean() - probability[rows.group == 1].mean()
    at_zero, at_best = simulation.frontier(np.array([0, gap]))
    assert rows.group.mean() == pytest.approx(0.4, abs=0.004)
    assert at_best == pytest.approx(expected_loss(rows.outcome, probability), abs=0.004)
    assert at_zero > at_best + 0.03
