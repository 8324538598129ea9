"""The projected frontier, the contested point on it, and δ."""

from collections.abc import Iterator

from stepthree.records.alternatives import Contested
from stepthree.records.findings import Findings
from stepthree.records.frontier import Projection, Resources
from stepthree.records.settings import MEASURES
from stepthree.records.shape import Anchored
from stepthree.records.thresholds import FARTHEST_REACH
from stepthree.report.blocks import Block, Chart, Heading, Table
from stepthree.report.numbers import count, decimal, nats, rough, setting, times
from stepthree.report.sections.fit import the_fit
from stepthree.report.terms import tested_model

_NONE = "none"
_DELTA_NOTE = (
    '"None" means that the curve never gets as low as the loss allowed. A negative δ means that it does so '
    "only at a gap wider than the contested model's."
)


def the_projection(findings: Findings) -> Iterator[Block]:
    if findings.projection and findings.projection.anchored and findings.contested:
        yield from _through_the_point(
            findings, findings.projection, findings.projection.anchored, findings.contested
        )
        yield from _variations(findings)
        return
    yield (
        "The frontier is the lowest loss that a model can reach at each score gap. It is measured here for "
        "small models. A scaling law, a formula for how it falls as models and training sets grow, can then "
        "carry it to the contested model's size."
    )
    if findings.projection:
        yield from _projected(findings, findings.projection)
    elif findings.fit:
        yield "Neither N⁺ nor D⁺ was given, so there is no size to project to."
    else:
        yield "Too few points lie on the measured frontiers to fit the law, so nothing is projected."
    yield from the_fit(findings)
    yield from _variations(findings)


def _through_the_point(
    findings: Findings, projection: Projection, anchored: Anchored, contested: Contested
) -> Iterator[Block]:
    yield (
        "The frontier is the lowest loss that a model can reach at each score gap. The contested model was "
        "itself reached with the defendant's data and means, so the frontier at its size passes through it "
        "or under it. Small models trained on these rows give the curve's shape. The appendix on how the "
        "frontier was projected has the derivation, the assumptions and the backtest."
    )
    status = "The projection is supported. " * projection.supported
    yield f"{status}{projection.reason} {_weight(findings)}"
    yield " ".join(_reach(findings, projection))
    under = ""
    if projection.supported and not projection.is_anchored:
        under = (
            " The small models themselves do better than the contested one, so the frontier passes under it."
        )
    yield Chart(
        "frontier",
        f"The projected frontier{'' if projection.supported else ' (unsupported)'}",
        "Lower and further left is better. Moving left along the curve narrows the gap, at a cost in loss. "
        "The lower bound on δ is read where the band's cautious edge, which is dotted, meets the "
        f"margin.{under}",
    )
    rows = [
        ("Contested score gap", decimal(contested.gap)),
        ("Contested loss", nats(contested.loss)),
        (f"Loss allowed by the {setting(findings.margin)} margin", nats(projection.allowed_loss)),
    ]
    if projection.supported:
        rows += [
            ("δ, 97.5% lower bound", decimal(projection.delta_lower)),
            ("δ, central estimate", decimal(projection.delta_central)),
            ("δ, hopeful end", decimal(projection.delta_upper)),
        ]
    rows.append(("What merely shrinking the scores would remove", decimal(contested.shrinking_delta)))
    yield Table(
        "delta",
        "δ: how much smaller the score gap could be",
        ("Figure", "Value"),
        rows,
        "Shrinking all scores toward the base rate narrows the score gap and selects the same people, so "
        "at most the part of δ beyond it can bear on anyone. Even that may leave every decision as it was.",
    )
    if anchored.measured_interval:
        low, high = map(decimal, anchored.measured_interval)
        verdict = (
            "The two agree within chance."
            if anchored.agrees
            else "The two disagree by more than chance, so the projection can be no finding."
        )
        yield (
            "Since the contested scores are known, the frontier through them was also measured, by "
            f"corrections of growing strength. That gives a δ of {decimal(anchored.measured_delta)} (95% "
            f"interval {low} to {high}), where the band through the contested point runs from "
            f"{decimal(anchored.delta_lower)} to {decimal(anchored.delta_upper)}. {verdict}"
        )


def _variations(findings: Findings) -> Iterator[Block]:
    if findings.sensitivity:
        yield Heading("Sensitivity")
        yield _sensitivity(findings)
    if findings.resources:
        yield from _resources(findings, findings.resources)


def _projected(findings: Findings, projection: Projection) -> Iterator[Block]:
    status = (
        f"The projection is supported. {projection.reason}" if projection.supported else projection.reason
    )
    yield f"{status} {_weight(findings)}"
    yield " ".join(_reach(findings, projection))
    banded = (
        "The one-sided 97.5% upper band puts the shaded region within reach. " if projection.upper else ""
    )
    if projection.upper_paired:
        banded += "The band is drawn relative to the contested point, and includes that point's own error. "
    contested = findings.contested
    bars = " Bars are 95% intervals." if contested and contested.loss_interval else ""
    if findings.alternative and findings.alternative.decision_gap is not None:
        name = tested_model(findings)
        bars += f" The {name} was tested on the gap in decisions, which this chart does not show."
    yield Chart(
        "frontier",
        f"The projected frontier{'' if projection.supported else ' (unsupported)'}",
        f"{banded}Curves show the lowest loss at or under each gap; lower and further left is better.{bars}",
    )
    if projection.allowed_loss is None or contested is None:
        yield "The contested model's loss and score gap are not known, so it cannot be placed on this chart."
        return
    rows = [
        ("Contested score gap", decimal(contested.gap)),
        ("Contested loss", nats(contested.loss)),
        (f"Loss allowed by the {setting(findings.margin)} margin", nats(projection.allowed_loss)),
        ("δ within the margin, by the fitted law", decimal(projection.delta, missing=_NONE)),
        ("δ at equal loss, by the fitted law", decimal(projection.delta_equal_loss, missing=_NONE)),
    ]
    if projection.upper is not None:
        rows += [
            ("δ within the margin, 97.5% lower bound", decimal(projection.delta_lower, missing=_NONE)),
            ("δ within the margin, hopeful end", decimal(projection.delta_upper, missing=_NONE)),
        ]
    if contested.shrinking_delta is not None:
        rows.append(("What merely shrinking the scores would remove", decimal(contested.shrinking_delta)))
    yield Table("delta", "δ: how much smaller the score gap could be", ("Figure", "Value"), rows, _DELTA_NOTE)


def _weight(findings: Findings) -> str:
    if findings.finding == "projected":
        return "The finding rests on its band. It is an estimate about models that nobody trained."
    if findings.performance != "loss":
        measure = MEASURES[findings.performance]
        return f"No finding rests on it, since it concerns loss and the declared measure is {measure}."
    return "No finding rests on it."


def _reach(findings: Findings, projection: Projection) -> Iterator[str]:
    given = findings.contested_model
    sizes = (
        ("N⁺", "parameters", given.parameters, projection.parameters, projection.parameters_reach),
        ("D⁺", "training rows", given.training_rows, projection.rows, projection.rows_reach),
    )
    for symbol, unit, declared, size, reach in sizes:
        if declared is None:
            yield (f"{symbol} was not given, so it is taken to be the most {unit} used here, {count(size)}.")
        else:
            yield f"{symbol} is {count(size)} {unit}, {times(reach)} the most used here."
    if projection.is_anchored:
        yield (
            "The band takes no credit for that size, and needs only that it is no less than the smallest "
            "networks', since the defendant had these rows too."
        )
    elif projection.upper is not None:
        yield (
            f"The band takes credit for at most {FARTHEST_REACH} times the rows trained on, and none for "
            "more parameters."
        )
    yield "N⁺ means little if the contested model is not a neural network."


def _sensitivity(findings: Findings) -> Table:
    is_anchored = findings.shape is not None
    header = ("Choice", "δ, central estimate" if is_anchored else "δ, fitted law", "δ, lower bound")
    rows = [
        (
            each.label,
            decimal(each.delta_central if is_anchored else each.delta, missing=_NONE),
            decimal(each.delta_lower, missing=_NONE),
        )
        for each in findings.sensitivity
    ]
    caption, note = (
        "δ under other choices, one at a time",
        "Only the declared choices count toward the finding. This table does not say what would have been "
        f"found under the others. {_DELTA_NOTE}",
    )
    if findings.curves is None:
        return Table("sensitivity", caption, header[:2], [row[:2] for row in rows], note)
    note += " A size under every cell's has no band, and so no bound."
    if not is_anchored:
        note += (
            " The band does not use the seven constants, so the form of the fit leaves the bound as it is."
        )
    return Table("sensitivity", caption, header, rows, note)


def _resources(findings: Findings, resources: Resources) -> Iterator[Block]:
    supported = findings.projection is not None and findings.projection.supported
    yield Heading("The resources that would have been needed")
    yield (
        "Turned around, the law estimates how large a model and a training set must be to match the "
        "contested loss, with no margin, at no wider a score gap. Beyond those sizes it puts the frontier "
        "under the contested point. No finding rests on these estimates"
        + ("." if supported else ", and no supported projection stands behind them.")
    )
    if resources.status == "unreachable":
        yield (
            "By the fitted law, no size within reach is enough: without any limit on parameters and rows, "
            f"the loss at that gap would be {nats(resources.asymptote)}."
        )
    else:
        yield Chart(
            "resources",
            "Sizes at which the fitted law reaches the contested point",
            "Sizes on the line reach it, and those above and to the right pass it. Each step on an axis is "
            "tenfold. Away from the cells trained, the line is an extrapolation.",
        )
    at = "N⁺" if findings.contested_model.parameters else "the largest size trained"
    rows = [
        ("Loss at the contested gap with no limit on size, by the fitted law", nats(resources.asymptote)),
        (f"Training rows needed at {at}, by the fitted law", rough(resources.rows, "no number is enough")),
    ]
    note = ""
    if resources.rows_interval:
        hopeful, cautious = (count(bound, "never reached") for bound in resources.rows_interval)
        rows += [
            ("The same, by the band's hopeful edge", hopeful),
            ("The same, by its cautious edge", cautious),
        ]
        note = (
            "This band starts from the networks that were trained, not from the seven constants, and is read "
            "at steps no smaller than the smallest cell. The law's figure can therefore fall outside it."
        )
    yield Table(
        "resources", "Training rows needed to reach the contested point", ("Figure", "Value"), rows, note
    )
