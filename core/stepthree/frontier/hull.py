"""Empirical frontiers: lower convex hulls, and their exact and budget views."""

import numpy as np

from stepthree.records.arrays import Floats, Ints


def lower_hull(gap: Floats, loss: Floats) -> Ints:
    """The indices of the vertices of the lower convex hull of (gap, loss), by rising gap."""
    x, y = gap.tolist(), loss.tolist()
    vertices: list[int] = []
    for c in np.lexsort((loss, gap)).tolist():
        if vertices and x[vertices[-1]] == x[c]:
            continue
        while len(vertices) >= 2:
            a, b = vertices[-2:]
            if (x[b] - x[a]) * (y[c] - y[a]) > (y[b] - y[a]) * (x[c] - x[a]):
                break
            vertices.pop()
        vertices.append(c)
    return np.array(vertices, dtype=np.int64)


def exact_view(gap: Floats, loss: Floats, at: Floats) -> Floats:
    """The loss at each gap of `at` on the line through these vertices; NaN outside their range."""
    order = np.argsort(gap)
    return np.interp(at, gap[order], loss[order], left=np.nan, right=np.nan)


def budget_view(gap: Floats, loss: Floats, at: Floats) -> Floats:
    """The lowest loss at or under each gap of `at`; NaN under the smallest gap that was reached."""
    under = np.where(gap[None, :] <= at[:, None], loss[None, :], np.inf).min(axis=1)
    lowest = np.fmin(exact_view(gap, loss, at), under)
    return np.where(np.isfinite(lowest), lowest, np.nan)
