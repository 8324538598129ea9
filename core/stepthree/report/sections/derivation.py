"""The appendix on the frontier through the contested point: its derivation, assumptions and checks."""

from collections.abc import Iterator

from stepthree.records.findings import Findings
from stepthree.records.shape import Anchored, BacktestCheck, Shape
from stepthree.report.blocks import Block, Bullets, Cell, Chart, Heading, Table
from stepthree.report.numbers import decimal, nats
from stepthree.report.sections.fit import the_fit

_DERIVATION = (
    "Take the contested model's scores as probabilities. A correction lowers each score a little, or raises "
    "it, in proportion to how likely that row's features make it that the person is in the group that is "
    "ahead. It does not read the group, and learns nothing new about the outcome. The corrected model is one "
    "that the defendant could have had, so the frontier lies on or under the path of such corrections.",
    "For a model that was never debiased, narrowing the score gap by a small amount x adds x²/2K to the "
    "loss. K, the flexibility, is large where features tell the groups apart among people whose outcome is "
    "in doubt. A model that was debiased has already given up some amount t of the gap G that it would "
    "have had, and each further step costs more: (t + x)²/2K − t²/2K in all. Setting that equal to the "
    "loss a that the margin allows gives δ = √(t² + 2Ka) − t. The band follows the exact path of the "
    "corrections, of which this is the approximation for small steps.",
    "K and G are measured with the sample's model: the networks that were trained on the most rows, "
    "blended with linear models. They are measured on rows that those models were not trained on; only the "
    "few weights of the blend come from the same rows. Both are then carried from that model's loss to the "
    "contested one. A surer model has fewer people in doubt, so K is lowered as the loss to the power 1.5, "
    "or to a higher power where it plainly fell faster from the smaller networks to the larger. What a "
    "better model learns may go with the group, so G is raised toward the gap in the outcomes themselves, "
    "the more so the more the contested model knows. Nobody's word is taken that the contested model was "
    "not debiased.",
    "The central curve is the fitted law's, bent to the carried K and slid so that it passes through the "
    "contested point at t. The lower bound is the least δ that results when K and t together are wrong by "
    "1.96 standard errors, the error of the contested figures included. It never exceeds the central "
    "estimate. Where the small networks themselves beat the contested model, their own band gives the bound "
    "if it is the larger. Each band is built to be wrong at most 2.5% of the time.",
)
_ASSUMPTIONS = (
    "These rows are a random sample of the people on whom the contested loss and score gap were measured.",
    "The contested scores are calibrated: of those given 70%, about 70% have the favorable outcome.",
    "The defendant could have added to its model a correction as large as the networks trained here.",
    "The features that the correction reads were known at the decision, and may be used.",
    "Where the contested model is surer than the sample's, it is not so chiefly about the very people whose "
    "features tell the groups apart.",
    "Without debiasing, the contested model would have had no wider a score gap than the carried G, within "
    "that figure's error.",
)
_CHECKS = {
    "flexibility": ("The flexibility of the networks with the most rows, predicted from the others", "least"),
    "gap": ("The stated gap, predicted by the wider of G and the gap in outcomes", "most"),
    "advantage": ("The stated advantage over chance, predicted by that of the sample's model", "most"),
}


def the_derivation(findings: Findings, shape: Shape, anchored: Anchored) -> Iterator[Block]:
    yield Heading("The derivation")
    yield from _DERIVATION
    rows = [
        ("Loss of the sample's model", nats(shape.loss)),
        ("The same, with the permitted features alone", nats(shape.permitted.loss)),
        ("K, as measured", decimal(shape.slope.flexibility)),
        ("The power of the loss by which K was carried", decimal(anchored.exponent, 2)),
        ("K, as carried", decimal(anchored.flexibility)),
        ("G, as measured", decimal(shape.natural_gap)),
        ("The gap in outcomes", decimal(shape.outcome_gap)),
        ("G, as carried", decimal(anchored.natural_gap)),
        ("t, the gap given up already", decimal(anchored.spent)),
        ("The standard error of t", decimal(anchored.spent_error)),
        ("δ through the contested point, central estimate", decimal(anchored.delta)),
        ("δ through the contested point, lower bound", decimal(anchored.delta_lower)),
    ]
    yield Table("shape", "The figures of the derivation", ("Figure", "Value"), rows)
    if shape.reads_barred:
        yield (
            "The contested gap is wider than the permitted features explain. The sample's model therefore "
            "also reads the columns that were left out as protected or under question, as the contested "
            "model seems to. A correction reads none of them, but it reads the contested score, and "
            "inherits whatever that score reflects. K is held to what undoing the contested model's "
            "further advantage would give, whichever columns that came from."
        )
    yield Heading("What the projection assumes")
    yield Bullets(_ASSUMPTIONS)
    measured = " The same frontier, measured on the contested scores, is beside it." * bool(anchored.measured)
    yield Chart(
        "behind",
        "The projected frontier beside the small models",
        "The small networks, the law that was fitted to them and their own band give the frontier's height "
        f"at their size. The projected frontier takes its height from the contested model.{measured}",
    )
    yield from the_fit(findings)
    if findings.backtest and findings.backtest.checks:
        yield Table(
            "shape-checks",
            "The backtest of the frontier's shape",
            ("Check", "Predicted", "Found", "Limit", "Result"),
            list(map(_check, findings.backtest.checks)),
            "If one fails, the projection is not supported. A gap may pass its limit where the contested "
            "model is plainly worse than the sample's. These checks cannot tell a debiased model from one "
            "of other people with a narrower gap.",
        )


def _check(check: BacktestCheck) -> tuple[Cell, ...]:
    what, side = _CHECKS[check.name]
    result = "Passed" if check.passed else "Failed"
    return (
        what,
        decimal(check.predicted),
        decimal(check.measured),
        f"At {side} {decimal(check.limit)}",
        result,
    )
