"""The law and its projection from points that were trained elsewhere."""

from importlib.metadata import version

import numpy as np

from stepthree.analysis.exploration import projected_figures
from stepthree.frontier.cells import sort_into_cells
from stepthree.frontier.fit import Points, fit_law
from stepthree.reading.table import Table
from stepthree.records.alternatives import Contested
from stepthree.records.arrays import Floats
from stepthree.records.errors import InputError
from stepthree.records.findings import METHOD, Findings
from stepthree.records.settings import PointsSettings

MOST_POINTS = 20_000
_RANGES = {"parameters": (1, 1e15), "rows": (1, 1e15), "gap": (0, 1), "loss": (0, 100)}
_REASON = (
    "The points were trained elsewhere. No model could be tested and their sampling error is unknown, "
    "so the projection is a point estimate on which no finding rests."
)


def fit_points(table: Table, settings: PointsSettings) -> Findings:
    if table.rows > MOST_POINTS:
        raise InputError(
            f"The table has {table.rows:,} points, and the limit is {MOST_POINTS:,}. Keep the best ones."
        )
    points = Points(*(_numbers(table, name) for name in _RANGES))
    cells, vertices = sort_into_cells(points, points)
    fit = fit_law(points, vertices, settings.fit)
    stated, rate = settings.contested, settings.base_rate
    contested = None
    if stated.loss is not None:
        contested = Contested(form="stated", rows=stated.rows, loss=stated.loss, gap=stated.gap)
    chance = None if rate is None else float(-rate * np.log(rate) - (1 - rate) * np.log1p(-rate))
    findings = Findings(
        version=version("stepthree"),
        method=METHOD,
        finding="not_shown",
        reason=_REASON,
        performance="loss",
        margin=0.0 if rate is None else settings.margin,
        contested=contested,
        contested_model=stated,
        chance_loss=chance,
        fit=fit,
        cells=cells,
    )
    return findings.model_copy(update=projected_figures(findings, points, vertices))


def _numbers(table: Table, name: str) -> Floats:
    column = table.column(name)
    column.require_certain()
    values, (low, high) = column.numbers().to_numpy(), _RANGES[name]
    if len(wrong := np.flatnonzero(~((values >= low) & (values <= high)))):
        cell = column.shown(column.cells[int(wrong[0]) : int(wrong[0]) + 1])[0]
        raise InputError(
            f"Each point needs a number from {low:g} to {high:g} under “{column.name}”, but data row "
            f"{wrong[0] + 1} has {'a blank' if cell is None else f'“{cell}”'}. Mend or remove that row."
        )
    return values
