"""Fitting the scaling law to measured points.

Given C3, C4 and C7 the law is linear in C1, C2, C5·C6 and C5·(1 − C6), and so are its constraints.
Those four are solved for exactly, which leaves a search in three dimensions at most.
"""

from dataclasses import dataclass
from itertools import product

import numpy as np
from scipy.optimize import least_squares, nnls

from stepthree.records.arrays import Floats, Ints
from stepthree.records.errors import InputError
from stepthree.records.frontier import Fit
from stepthree.records.law import ScalingLaw, shape_terms
from stepthree.records.settings import FitSettings

LEAST_POINTS = 7
_GREATEST_EXPONENT = 3.0
_EDGE = 1e-3
_LEAST_LOSS = 1e-3


@dataclass(frozen=True)
class Points:
    """One entry per trained model."""

    parameters: Floats
    rows: Floats
    gap: Floats
    loss: Floats

    def __len__(self) -> int:
        return len(self.loss)

    def __getitem__(self, chosen: Ints) -> "Points":
        return Points(self.parameters[chosen], self.rows[chosen], self.gap[chosen], self.loss[chosen])


def fit_law(points: Points, vertices: Ints, settings: FitSettings, least_exponent: float = 0.05) -> Fit:
    """Fit the hull vertices by least squares; with the method "under", staying under all the points.

    The loss is kept positive at every gap and size, which the published fit does not ensure.
    """
    if len(vertices) < LEAST_POINTS:
        raise InputError(
            f"The law has seven constants, so it needs at least {LEAST_POINTS} points on the cells' "
            f"frontiers, and there are {len(vertices)}. Train more models, at more penalties or sizes."
        )
    if points.gap.max() >= 1 - 3 * _EDGE:
        raise InputError("The law is undefined at a score gap of 1. Leave out the points with such a gap.")
    fitted, under = points[vertices], points if settings.method == "under" else None
    # An exponent whose size never varies cannot be estimated, so it takes the customary value.
    fixed = [
        given if given is not None or len(set(sizes)) > 1 else 0.5
        for given, sizes in ((settings.c3, fitted.parameters), (settings.c4, fitted.rows))
    ]
    free = np.array([value is None for value in (*fixed, None)])
    low = np.array([least_exponent, least_exponent, points.gap.max() + _EDGE])
    high = np.array([_GREATEST_EXPONENT, _GREATEST_EXPONENT, 1 - _EDGE])
    trials = [
        np.geomspace(max(least_exponent, 0.15), _GREATEST_EXPONENT, 9)[1::2] if value is None else (value,)
        for value in fixed
    ]
    starts = np.array(list(product(*trials, low[2] + (high[2] - low[2]) * np.array([0.1, 0.4, 0.7, 0.95]))))

    def law_at(searched: Floats) -> ScalingLaw:
        nonlinear = starts[0].copy()
        nonlinear[free] = searched
        return _solve_linear(fitted, under, *nonlinear)

    def residuals(searched: Floats) -> Floats:
        return law_at(searched).loss(fitted.gap, fitted.parameters, fitted.rows) - fitted.loss

    promising = sorted(starts[:, free], key=lambda start: float(np.sum(residuals(start) ** 2)))[:2]
    searches = [
        least_squares(
            residuals,
            start,
            bounds=(low[free], high[free]),
            diff_step=np.full(len(start), 1e-5),
            max_nfev=40,
            gtol=1e-12,
            ftol=1e-6,
        )
        for start in promising
    ]
    best = min(searches, key=lambda search: search.cost)
    law = law_at(best.x)
    return Fit(
        settings=settings,
        constants=law,
        points=len(fitted),
        rmse=float(np.sqrt(np.mean(best.fun**2))),
        warnings=_warnings(law, fitted),
        least_exponent=least_exponent,
    )


def _solve_linear(fitted: Points, under: Points | None, c3: float, c4: float, c7: float) -> ScalingLaw:
    def design(points: Points) -> Floats:
        size = points.parameters**-c3 + points.rows**-c4
        return np.column_stack([np.ones(len(points)), size, *shape_terms(points.gap, c7)])

    gaps = np.linspace(0, c7, 128, endpoint=False)
    limit = np.column_stack([np.ones_like(gaps), np.zeros_like(gaps), *shape_terms(gaps, c7)])
    bounds = [np.eye(4)[1:], np.array([[0.0, 0, -1, -1]]), limit]
    floors = [np.zeros(3), np.array([-1.0]), np.full(len(gaps), _LEAST_LOSS)]
    if under is not None:
        bounds.append(-design(under))
        floors.append(-under.loss)
    c1, c2, first, second = _bounded_least_squares(
        design(fitted), fitted.loss, np.vstack(bounds), np.concatenate(floors)
    )
    first, second = max(first, 0), max(second, 0)
    c5 = first + second
    return ScalingLaw(C1=c1, C2=max(c2, 0), C3=c3, C4=c4, C5=min(c5, 1), C6=first / c5 if c5 else 0.5, C7=c7)


def _bounded_least_squares(design: Floats, target: Floats, bounds: Floats, floors: Floats) -> Floats:
    """Minimize |design·x − target| subject to bounds·x ≥ floors, through the non-negative dual."""
    scale = np.linalg.norm(design, axis=0)
    # A trace of ridge on all but C1 settles a tie in favor of a flat curve that promises nothing.
    q, r = np.linalg.qr(np.vstack([design / scale, 1e-5 * np.eye(4)[1:]]))
    inverse = np.linalg.inv(r)
    free = q[: len(target)].T @ target
    turned = (bounds / scale @ inverse).T
    dual = np.vstack([turned, floors - free @ turned])
    dual /= np.linalg.norm(dual, axis=0)
    goal = np.eye(5)[4]
    residual = dual @ nnls(dual, goal)[0] - goal
    solution: Floats = inverse @ (free - residual[:4] / residual[4]) / scale
    return solution


def _warnings(law: ScalingLaw, fitted: Points) -> tuple[str, ...]:
    warnings = [
        f"The points have {'only one value' if count == 1 else 'only two values'} of {name}, so they say "
        f"little about how the loss changes with it."
        for name, count in (("N", len(set(fitted.parameters))), ("D", len(set(fitted.rows))))
        if count < 3
    ]
    if law.budget_loss(1, np.inf, np.inf) < 2 * _LEAST_LOSS:
        warnings.append(
            "Left free, the fit would fall below a loss of zero at large sizes. It was held above zero, "
            "and its values far from the measured sizes are not credible."
        )
    return tuple(warnings)
