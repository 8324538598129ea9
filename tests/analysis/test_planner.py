"""From an effort or a time budget to cells."""

import pytest

from stepthree import Settings
from stepthree.analysis.planner import plan_grid
from stepthree.analysis.timing import unit_seconds
from tests.support.tables import QUICK


def planned(training=500_000, **settings):
    return plan_grid(Settings(roles=QUICK["roles"], **settings), 50, training, 20_000, 200_000)


def seconds(grid):
    return sum(unit_seconds(grid, 50, 20_000, 200_000))


@pytest.mark.parametrize("effort", ["quick", "standard", "thorough"])
@pytest.mark.parametrize("training", [350, 5000, 2_000_000])
def test_every_effort_has_the_three_sizes_and_three_row_counts_that_a_projection_needs(effort, training):
    cells = planned(training, effort=effort).cells
    assert min(len({cell.parameters for cell in cells}), len({cell.rows for cell in cells})) >= 3
    assert max(cell.rows for cell in cells) <= training


def test_a_time_budget_is_kept_and_more_time_buys_more():
    budgets = (30, 100, 1000, 100_000)
    costs = [seconds(planned(time_budget=budget)) for budget in budgets]
    assert all(cost <= budget for cost, budget in zip(costs, budgets, strict=True))
    assert costs == sorted(set(costs))


def test_a_small_contested_model_gets_networks_no_larger_than_itself():
    sizes = sorted({cell.parameters for cell in planned(contested={"parameters": 600}).cells})
    assert sizes[1] <= 600
