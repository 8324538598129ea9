"""How long an analysis will take. The coefficients were fitted to timings on simulated tables."""

import time
from functools import cache

import numpy as np
from threadpoolctl import threadpool_limits

from stepthree.records.units import Grid

_REFERENCE_FLOPS = 85e9
_FIXED_SECONDS = 1.6


def processor_seconds(
    grid: Grid, inputs: int, validation: int, test: int, columns: int | None = None
) -> float:
    """The time that the units take on one core of the reference machine.

    Inputs beyond the number of `columns` are indicators, which cost trees little.
    """
    seconds = 0.0
    for cell in grid.cells:
        flops = grid.seeds * (2 * cell.parameters + 40 * cell.width + 60 * grid.penalties)
        per_row, checks = flops / _REFERENCE_FLOPS, 28
        per_check = max(cell.rows, 2000) * (4 * per_row + 4e-7) + validation * per_row
        seconds += 0.05 + checks * per_check + test * per_row
    dense = inputs if columns is None else min(inputs, columns + (inputs - columns) / 6)
    return seconds + sum(2 if without else 4 for without in grid.searches) * (
        0.06 + (grid.training_rows + validation) * (2e-5 + 4e-6 * dense)
    )


def estimate_seconds(work: float, workers: int) -> float:
    """From the start of training to the report, for `work` seconds of the reference machine's one core."""
    conclusion = _FIXED_SECONDS + 0.06 * work
    return (work / min(max(workers, 1), 6) + conclusion) * _slowness()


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
