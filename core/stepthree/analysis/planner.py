"""From an effort or a time budget to the cells of the sweep."""

from dataclasses import dataclass

from stepthree.analysis.timing import unit_seconds
from stepthree.records.alternatives import Family
from stepthree.records.settings import Settings
from stepthree.records.units import Cell, Grid
from stepthree.training.recipe import count_parameters

MOST_VALIDATION_ROWS = 20_000
_LEAST_ROWS = 80
_LEAST_WIDTH = 4


@dataclass(frozen=True)
class _Rung:
    widths: tuple[int, ...]
    most_rows: int
    halvings: int
    seeds: int
    penalties: int = 12


_EFFORTS = {
    "quick": _Rung((16, 32, 64), 16_000, 3, 2),
    "standard": _Rung((16, 32, 64), 64_000, 4, 3),
    "thorough": _Rung((16, 32, 64, 128), 256_000, 5, 6, 16),
}
_LADDER = (
    _Rung((8, 16, 32), 2_000, 2, 1, 8),
    _Rung((8, 16, 32), 4_000, 3, 2),
    _EFFORTS["quick"],
    _Rung((16, 32, 64), 32_000, 4, 2),
    _EFFORTS["standard"],
    _Rung((16, 32, 64), 128_000, 4, 4),
    _EFFORTS["thorough"],
    _Rung((32, 64, 128, 256), 512_000, 6, 8, 16),
)


def plan_grid(
    settings: Settings, inputs: int, training: int, validation: int, test: int, columns: int | None = None
) -> Grid:
    """A time budget takes the largest rung that fits it, or else the smallest.

    The choice rests on a fixed model of cost, so that neither load nor the number of workers changes it.
    """
    if settings.time_budget is None:
        return _grid(_EFFORTS[settings.effort], settings, inputs, training)
    grids = [_grid(rung, settings, inputs, training) for rung in _LADDER]
    fitting = [
        g for g in grids if sum(unit_seconds(g, inputs, validation, test, columns)) <= settings.time_budget
    ]
    return fitting[-1] if fitting else grids[0]


def _grid(rung: _Rung, settings: Settings, inputs: int, training: int) -> Grid:
    # Only cells no larger than the contested model bear on it, so a small one gets narrower networks.
    widths, limit = rung.widths, settings.contested.parameters
    while limit is not None and count_parameters(inputs, widths[1]) > limit and widths[0] > _LEAST_WIDTH:
        widths = tuple(width // 2 for width in widths)
    top = min(training, rung.most_rows)
    rows = [
        top >> halving for halving in range(rung.halvings + 1) if not halving or top >> halving >= _LEAST_ROWS
    ]
    return Grid(
        cells=tuple(
            Cell(width=width, parameters=count_parameters(inputs, width), rows=count)
            for count in reversed(rows)
            for width in widths
        ),
        seeds=rung.seeds,
        penalties=rung.penalties,
        families=_families(settings),
        training_rows=top,
    )


def _families(settings: Settings) -> tuple[Family, ...]:
    roles = settings.roles
    if roles.score is None and roles.decided_by is None and settings.contested.loss is None:
        return ()
    return ("offered",) if roles.candidate_score else ("reduced", "card", "linear", "trees", "network")
