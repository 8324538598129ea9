"""Projections under other choices than the declared ones, from the findings alone."""

from stepthree.frontier.fit import Points, fit_law
from stepthree.frontier.projection import Frontier, Target
from stepthree.records.arrays import Ints
from stepthree.records.errors import InputError
from stepthree.records.exploration import Exploration, WhatIf
from stepthree.records.findings import METHOD, Findings
from stepthree.records.frontier import Fit
from stepthree.records.settings import FitSettings

_FORMS = {
    "Least squares, exponents free": FitSettings(),
    "Least squares, exponents 0.5": FitSettings(c3=0.5, c4=0.5),
    "Under every point, exponents 0.5": FitSettings(method="under", c3=0.5, c4=0.5),
}


def explore(findings: Findings, what_if: WhatIf) -> Exploration:
    """Retrains and refits nothing. The band keeps the standard errors of the declared margin."""
    if findings.fit is None:
        raise InputError("This analysis fitted no frontier, so there is nothing to project.")
    frontier, target = _aim(findings, findings.fit, what_if)
    tested, projection = findings.alternative, frontier.project(target)
    if findings.method < METHOD:
        # Nothing is computed by an earlier method again, so the stored law answers alone.
        unbounded = dict.fromkeys(
            ("upper", "upper_paired", "measured", "delta_lower", "delta_central", "delta_upper")
        )
        reason = "This analysis was made by an earlier method, so the stored law answers, with no bound."
        projection = projection.model_copy(update=unbounded | {"supported": False, "reason": reason})
    within = None
    if tested is not None and findings.margin_points is not None and what_if.margin is None:
        within = all(check.passed for check in tested.checks if check.name in ("performance", "no_credit"))
    elif tested is not None:
        within = tested.least_margin is not None and target.margin >= tested.least_margin
    return Exploration(
        margin=target.margin,
        projection=projection,
        performance_within_margin=within,
    )


def projected_figures(findings: Findings, points: Points, vertices: Ints) -> dict[str, object]:
    """The `resources`, `projection` and `sensitivity` that follow from the fit and the contested point."""
    fit = findings.fit
    if fit is None:
        return {}
    frontier, target = _aim(findings, fit, WhatIf())
    figures: dict[str, object] = {"resources": frontier.resources(target)}
    is_sized = findings.contested_model.is_sized
    if is_sized or findings.shape is not None:
        figures["projection"] = frontier.project(target)
        if target.loss is not None:
            forms = {label: form for label, form in _FORMS.items() if form != fit.settings}
            laws = {
                label: fit_law(points, vertices, form, fit.least_exponent).constants
                for label, form in forms.items()
            }
            variations = frontier.variations(target, laws)
            figures["sensitivity"] = tuple(v for v in variations if is_sized or v.varied in ("margin", "fit"))
    return figures


def _aim(findings: Findings, fit: Fit, what_if: WhatIf) -> tuple[Frontier, Target]:
    """A size that is not given stays at the largest one trained, so that the projection runs in the other."""
    settings, questions = findings.settings, findings.data.questions if findings.data else ()
    is_confirmed = settings is not None and settings.roles.features_known_at_decision
    spends_credit = is_confirmed and all(question.kind == "id" for question in questions)
    frontier = Frontier(
        fit.constants, findings.cells, findings.curves, findings.backtest, findings.shape, spends_credit
    )
    size, point = findings.contested_model, findings.contested
    margin = findings.margin if what_if.margin is None else what_if.margin
    return frontier, Target(
        parameters=what_if.parameters or size.parameters or frontier.largest[0],
        rows=what_if.training_rows or size.training_rows or frontier.largest[1],
        loss=point.loss if point else None,
        gap=point.gap if point else None,
        chance_loss=findings.chance_loss,
        margin=0.0 if findings.chance_loss is None else margin,
    )
