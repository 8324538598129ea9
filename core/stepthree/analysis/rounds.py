"""What to train next. A round depends only on the settings and on earlier validation figures."""

from collections.abc import Iterator, Sequence

import numpy as np

from stepthree.records.review import Review
from stepthree.records.thresholds import PILOT_PENALTIES
from stepthree.records.units import Grid, NetworkUnit, SearchUnit, Unit, UnitResult
from stepthree.training.penalties import place_penalties

_PILOT_ROWS = 16_000
_SEEDS_PER_ANALYSIS = 1000


def plan_round(review: Review, finished: Sequence[UnitResult]) -> list[Unit]:
    """`finished` is every unit of the earlier rounds. An empty plan means that it is time to conclude."""
    return [] if review.grid is None else plan_units(review.grid, review.settings.seed, finished)


def plan_units(grid: Grid, seed: int, finished: Sequence[UnitResult]) -> list[Unit]:
    if not grid.cells:
        return [] if finished else [*_searches(grid, 0)]
    first_seed = seed * _SEEDS_PER_ANALYSIS
    widths = sorted({cell.width for cell in grid.cells})
    if not finished:
        cells = [cell for cell in grid.cells if cell.width == widths[1]]
        cell = min(cells, key=lambda cell: abs(np.log(cell.rows / _PILOT_ROWS)))
        pilot_seed = first_seed + _SEEDS_PER_ANALYSIS - 1
        return [
            NetworkUnit(
                kind="pilot", key="pilot", round=0, cell=cell, seeds=(pilot_seed,), penalties=PILOT_PENALTIES
            )
        ]
    if len(finished) > 1:
        return []
    penalties = place_penalties([point.validation_gap for point in finished[0].points], grid.penalties)
    # The longest units go first, so that the workers finish together.
    sweeps = [
        NetworkUnit(
            kind="sweep",
            key=f"sweep-{cell.width}-{cell.rows}",
            round=1,
            cell=cell,
            seeds=tuple(first_seed + widths.index(cell.width) * grid.seeds + n for n in range(grid.seeds)),
            penalties=penalties,
        )
        for cell in reversed(grid.cells)
    ]
    return [*_searches(grid, 1), *sweeps]


def _searches(grid: Grid, number: int) -> Iterator[SearchUnit]:
    for without in grid.searches:
        yield SearchUnit(
            key="search-without-stand-ins" if without else "search", round=number, without=without
        )
