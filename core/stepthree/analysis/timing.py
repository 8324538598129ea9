"""How long an analysis will take. The coefficients were fitted to timings of simulated and public tables."""

import time
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from stepthree.records.review import Review
from stepthree.records.thresholds import MOST_UNSCREENED, SCREENED_INPUTS
from stepthree.records.units import Cell, Grid

_REFERENCE_FLOPS = 85e9
_CHECKS = 28
_WITHOUT_STAND_INS = 0.4
"""What the second search takes of the first's time."""


def unit_seconds(
    grid: Grid, inputs: int, validation: int, test: int, columns: int | None = None
) -> list[float]:
    """The time that each cell and search takes on one core of the reference machine.

    Inputs beyond the number of `columns` are indicators, which cost trees little.
    """
    search = _search_seconds(grid.training_rows + validation, inputs, inputs if columns is None else columns)
    return [
        *(_cell_seconds(grid, cell, inputs, validation, test) for cell in grid.cells),
        *(search * (_WITHOUT_STAND_INS if without else 1) for without in grid.searches),
    ]


def closing_seconds(grid: Grid, inputs: int, test: int) -> float:
    """The confirming test, the frontier and the report, which one core does alone."""
    contest = 0.6 + test * (5e-5 + 2.5e-7 * inputs) if grid.families else 0
    return 1.5 + contest + test * 1.5e-6 * len(grid.cells)


def estimate_seconds(review: Review, workers: int) -> float:
    """From the start of training to the report."""
    return (max(review.work / max(workers, 1), review.longest_unit) + review.closing) * _slowness()


def _cell_seconds(grid: Grid, cell: Cell, inputs: int, validation: int, test: int) -> float:
    # Networks with many inputs stop sooner, and their products run nearer to the processor's peak.
    weights = cell.parameters - 0.7 * max(inputs - 60, 0) * cell.width
    per_row = grid.seeds * (2 * weights + 40 * cell.width + 60 * grid.penalties) / _REFERENCE_FLOPS
    per_check = max(cell.rows, 2000) * (4 * per_row + 4e-7) + validation * per_row
    return 0.05 + _CHECKS * per_check + test * per_row


def _search_seconds(rows: int, inputs: int, columns: int) -> float:
    split_on, screening = min(inputs, columns + (inputs - columns) / 6), 0.0
    if inputs > MOST_UNSCREENED:
        split_on, screening = SCREENED_INPUTS, 2.5 + 8e-7 * rows * inputs
    return 0.45 + screening + rows * (4e-5 + 3.6e-6 * split_on)


@cache
def _slowness() -> float:
    matrix, fastest = np.ones((256, 256), dtype=np.float32), np.inf
    with threadpool_limits(1):
        for _ in range(20):
            start = time.perf_counter()
            matrix @ matrix
            fastest = min(fastest, time.perf_counter() - start)
    # About half of the work is matrix products; the rest varies far less between machines.
    return float(np.sqrt(_REFERENCE_FLOPS * fastest / (2 * 256**3)))
