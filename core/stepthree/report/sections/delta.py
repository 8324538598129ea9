"""The frontier with every figure: δ, its derivation, its sensitivity and the resources needed."""

from collections.abc import Iterator

from stepthree.records.alternatives import Contested
from stepthree.records.findings import Findings
from stepthree.records.frontier import Projection, Resources
from stepthree.records.shape import Anchored
from stepthree.records.thresholds import FARTHEST_REACH
from stepthree.report.blocks import Block, Chart, Heading, Table
from stepthree.report.margins import CHARGE
from stepthree.report.numbers import Number, count, decimal, nats, rough, setting, times
from stepthree.report.sections.derivation import the_derivation
from stepthree.report.sections.fit import the_fit

_NONE = "not reached"
_DELTA_NOTE = (
    '"Not reached" means that the curve never gets as low as the loss allowed. A negative δ means that it '
    "does so only at a gap wider than the contested model's."
)


def the_frontier_in_full(findings: Findings) -> Iterator[Block]:
    projection, contested = findings.projection, findings.contested
    if projection:
        yield "The projection is supported. " * projection.supported + projection.reason
        yield " ".join(_reach(findings, projection))
    yield from (
        reason.sentence
        for reason in findings.reasons
        if reason.code == "not_projected" and not (projection and reason.sentence == projection.reason)
    )
    if projection and projection.anchored and contested and findings.shape:
        yield from _through_the_point(findings, projection, projection.anchored, contested)
        yield from the_derivation(findings, findings.shape, projection.anchored)
    else:
        yield from _by_the_law(findings, projection) if projection else ()
        yield from the_fit(findings)
    if findings.sensitivity:
        yield Heading("Sensitivity")
        yield _sensitivity(findings)
    if findings.resources:
        yield from _resources(findings, findings.resources)


def _starting_point(
    findings: Findings, projection: Projection, contested: Contested
) -> list[tuple[str, Number]]:
    return [
        ("Contested score gap", decimal(contested.gap)),
        ("Contested loss", nats(contested.loss)),
        (
            f"Loss allowed, at {setting(findings.margin)} of its advantage over chance",
            nats(projection.allowed_loss),
        ),
    ]


def _through_the_point(
    findings: Findings, projection: Projection, anchored: Anchored, contested: Contested
) -> Iterator[Block]:
    rows = _starting_point(findings, projection, contested)
    if findings.shape and findings.shape.base_rate_charge:
        rows.append((f"Less {CHARGE}", nats(findings.shape.base_rate_charge)))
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


def _by_the_law(findings: Findings, projection: Projection) -> Iterator[Block]:
    if projection.allowed_loss is None or (contested := findings.contested) is None:
        yield "The contested model's loss and score gap are not known, so there is no δ."
        return
    rows = [
        *_starting_point(findings, projection, contested),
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
            decimal(each.delta_central if is_anchored else each.delta, missing="–"),
            decimal(each.delta_lower, missing="–"),
        )
        for each in findings.sensitivity
    ]
    caption, note = (
        "δ under other choices, one at a time",
        "Only the declared choices count toward the finding. This table does not say what would have been "
        "found under the others. A margin here is a share of the contested model's advantage in loss. A dash "
        "stands where the curve never gets as low as the loss allowed, or where there is no curve.",
    )
    if findings.curves is None:
        return Table("sensitivity", caption, header[:2], [row[:2] for row in rows], note)
    note += " A size under every cell's has no band."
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
