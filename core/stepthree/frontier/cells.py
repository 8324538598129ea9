"""Measured points sorted into cells, each with its empirical frontier."""

import numpy as np

from stepthree.frontier.fit import Points
from stepthree.frontier.hull import lower_hull
from stepthree.records.arrays import Ints
from stepthree.records.frontier import MeasuredCell, MeasuredPoint


def sort_into_cells(points: Points, picked_on: Points) -> tuple[tuple[MeasuredCell, ...], Ints]:
    """The cells, and which points are hull vertices. `picked_on` is the same models on validation rows."""

    def listed(places: Ints) -> tuple[MeasuredPoint, ...]:
        ordered = places[np.argsort(points.gap[places], kind="stable")]
        return tuple(MeasuredPoint(gap=points.gap[i], loss=points.loss[i]) for i in ordered)

    sizes, cell_of = np.unique(np.column_stack([points.parameters, points.rows]), axis=0, return_inverse=True)
    cells, vertices = [], []
    for cell, (parameters, rows) in enumerate(sizes):
        members = np.flatnonzero(cell_of == cell)
        hull = members[lower_hull(picked_on.gap[members], picked_on.loss[members])]
        cells.append(
            MeasuredCell(
                parameters=int(parameters), rows=int(rows), points=listed(members), hull=listed(hull)
            )
        )
        vertices.append(hull)
    return tuple(cells), np.concatenate(vertices)
