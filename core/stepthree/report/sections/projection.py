"""The frontier beside the contested model, in plain words. `delta` has the figures."""

from collections.abc import Iterator

from stepthree.records.findings import Findings
from stepthree.records.frontier import Projection
from stepthree.report.aspects import within_pools
from stepthree.report.blocks import Block, Chart
from stepthree.report.margins import SHORT_NAMES
from stepthree.report.numbers import count, decimal


def the_projection(findings: Findings) -> Iterator[Block]:
    frontier = (
        "The frontier is the best prediction that a model can reach at each gap between the two groups' "
        "average scores. Prediction is counted here by loss, where lower is better."
    )
    if (projection := findings.projection) is None:
        why = (
            "The contested model's size was not given, so there is no size to project it to."
            if findings.fit
            else "Too few points lie on it to fit a curve, so nothing is projected."
        )
        yield f"{frontier} It was measured for small models, which an appendix shows. {why}"
        return
    source = (
        "The contested model was itself reached with the defendant's data and means, so the frontier passes "
        "through it or under it. Small models trained on these rows give the curve's shape."
        if projection.anchored
        else "It was measured for small models, and carried by a formula to the contested model's size."
    )
    yield f"{frontier} {source}"
    yield " ".join(_standing(findings, projection))
    caption = f"The projected frontier{'' if projection.supported else ' (unsupported)'}"
    yield Chart("frontier", caption, " ".join(_how_to_read(findings, projection)))


def _standing(findings: Findings, projection: Projection) -> Iterator[str]:
    lower, contested = projection.delta_lower or 0, findings.contested
    if not projection.supported:
        yield "The projection is not supported, for a reason that its appendix gives."
    elif contested and lower > 0:
        yield (
            f"By its cautious edge, the contested score gap of {decimal(contested.gap)} could be at least "
            f"{decimal(lower)} smaller within the margin."
        )
        if contested.shrinking_delta is not None:
            yield (
                "Merely shrinking every score, which changes no decision, would remove "
                f"{decimal(contested.shrinking_delta)}."
            )
    if within_pools(findings):
        yield "The curve takes all pools together."
    if findings.finding == "projected":
        yield "The finding rests on that edge. It is an estimate about models that nobody trained."
        size = findings.contested_model
        sizes = ((size.parameters, "parameters"), (size.training_rows, "training rows"))
        if given := [f"{count(number)} {unit}" for number, unit in sizes if number]:
            yield f"The contested model's size was given as {' and '.join(given)}."
    elif findings.performance != "loss":
        measure = SHORT_NAMES[findings.performance]
        yield f"No finding rests on the curve, since it concerns loss and the declared measure is {measure}."
    else:
        yield "No finding rests on the curve."


def _how_to_read(findings: Findings, projection: Projection) -> Iterator[str]:
    yield "Lower and further left is better."
    if projection.allowed_loss is not None:
        yield "The thin line is the most loss that the margin allows."
        if findings.performance != "loss":
            yield "That is the margin's share applied to loss, and no model was tested against it."
    if projection.anchored:
        yield "Moving left along the curve narrows the gap, at a cost in loss."
        if projection.supported and (projection.delta_lower or 0) > 0:
            yield "δ is how far it narrows before the band's dotted, cautious edge meets the margin."
        if projection.supported and not projection.is_anchored:
            yield "The small models do better than the contested one, so the frontier passes under it."
    else:
        yield "Curves show the lowest loss at or under each gap."
        if projection.upper:
            yield "The one-sided 97.5% upper band puts the shaded region within reach."
        if projection.upper_paired:
            yield "The band is drawn relative to the contested point, and includes that point's own error."
        if findings.contested and findings.contested.loss_interval:
            yield "Bars are 95% intervals."
