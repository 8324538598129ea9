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
from stepthree.records.reasons import Reason
from stepthree.records.settings import PointsSettings

MOST_POINTS = 20_000
_RANGES = {"parameters": (1, 1e15), "rows": (1, 1e15), "gap": (0, 1), "loss": (0, 100)}
_REASON = (
    "The points were trained elsewhere. No model could be tested and their sampling error is unknown, "
    "so the projection is a point estimate on which no finding rests."
)
_NO_MARGIN = (
    "No base rate was given, so the margin could not be applied: the projection allows no added loss at all."
)


def fit_points(table: Table, settings: PointsSettings) -> Findings:
    if table.rows > MOST_POINTS:
        raise InputError(
            f"The table has {table.rows:,} points, and the limit is {MOST_POINTS:,}. Keep the best ones."
        )
    points = Points(*(_numbers(table, name) for name in _RANGES))
    stated, rate = settings.contested, settings.base_rate or settings.contested.base_rate
    chance = None if rate is None else float(-rate * np.log(rate) - (1 - rate) * np.log1p(-rate))
    _refuse_worse_than_chance(stated.loss, float(points.loss.min()), rate, chance)
    reasons = [Reason(code="trained_elsewhere", sentence=_REASON)]
    if rate is None and settings.margin:
        if settings.margin != PointsSettings().margin:
            raise InputError(
                f"The margin of {settings.margin * 100:g}% is a share of the contested model's lead over "
                "chance, which takes the base rate. Give the share of favorable outcomes (--base-rate), or "
                "a margin of 0."
            )
        reasons.append(Reason(code="no_base_rate", sentence=_NO_MARGIN))
    cells, vertices = sort_into_cells(points, points)
    fit = fit_law(points, vertices, settings.fit)
    contested = None
    if stated.loss is not None:
        contested = Contested(form="stated", rows=stated.rows, loss=stated.loss, gap=stated.gap)
    findings = Findings(
        version=version("stepthree"),
        method=METHOD,
        finding="not_shown",
        reason=" ".join(reason.sentence for reason in reasons),
        reasons=tuple(reasons),
        performance="loss",
        margin=0.0 if rate is None else settings.margin,
        contested=contested,
        contested_model=stated,
        chance_loss=chance,
        fit=fit,
        cells=cells,
        points_table=table.preview.source,
    )
    return findings.model_copy(update=projected_figures(findings, points, vertices))


def _refuse_worse_than_chance(
    stated: float | None, best: float, rate: float | None, chance: float | None
) -> None:
    """Guessing never costs more than ln 2. The points may be a little worse than it, since they are small."""
    if chance is not None and best > 1.5 * chance:
        loss = f"The best point's loss, {best:.4g},"
    elif stated is not None and stated >= (chance or np.log(2)):
        loss = f"The contested loss (--contested-loss), {stated:g},"
    else:
        return
    at = "any base rate" if rate is None else f"a base rate of {rate * 100:g}%"
    percent = f" Was {rate * 10_000:g}% meant?" if rate is not None and rate < 0.01 else ""
    raise InputError(
        f"{loss} is no better than chance, which loses at most {chance or np.log(2):.4f} at {at}. Check the "
        f"base rate (--base-rate).{percent} Check too that losses are mean cross-entropies in nats: one in "
        "bits must be multiplied by 0.6931."
    )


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
