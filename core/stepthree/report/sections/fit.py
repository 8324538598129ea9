"""What the projection is made from: the trained models, the law's constants and the backtest."""

from collections.abc import Iterator

from stepthree.records.findings import Findings
from stepthree.records.frontier import Backtest, Fit
from stepthree.records.wording import listed
from stepthree.report.blocks import Block, Bullets, Chart, Formula, Heading, Table
from stepthree.report.numbers import Number, count, decimal, nats

_MOST_CELLS = 40


def the_fit(findings: Findings) -> Iterator[Block]:
    yield from _cells(findings)
    if findings.fit:
        yield from _constants(findings.fit)
    yield Heading("The backtest")
    if findings.backtest:
        yield from _backtest(findings.backtest)
    else:
        lacking = "three or more values of D" if findings.curves else "models that were trained here"
        yield (
            f"No backtest was run, since it needs {lacking}. Nor was it tested whether the cells' curves are "
            "parallel, as the law assumes."
        )


def _cells(findings: Findings) -> Iterator[Block]:
    yield Heading("The models behind the frontier")
    if training := findings.training:
        pilot = training.models - sum(len(cell.points) for cell in findings.cells)
        yield (
            f"{count(training.models)} networks were trained from scratch (device: "
            f"{listed(training.devices)}). "
            + (
                f"Of these, {count(pilot)} only served to choose the penalties, and are in no cell. "
                * (pilot > 0)
            )
            + " ".join(training.notes)
        )
    else:
        yield "The models were trained elsewhere. N, D, the gap and the loss are taken as they were supplied."
    yield Chart(
        "cells",
        "The measured frontiers",
        "Each line is one cell: the lowest loss at each gap, for one size of model and one number of "
        "training rows. Lines of one style differ in size. In print, up to five values of D are drawn, with "
        "up to four sizes each."
        + (
            " A line's networks were picked on validation rows and measured on test rows, so it can zigzag."
            if findings.training
            else ""
        ),
    )
    shown = sorted(findings.cells, key=lambda cell: (cell.rows, cell.parameters))[-_MOST_CELLS:]
    rows = []
    for cell in shown:
        best = min(cell.hull, key=lambda point: point.loss)
        sizes = cell.rows, cell.parameters, len(cell.points), len(cell.hull)
        rows.append((*map(count, sizes), nats(best.loss), decimal(best.gap)))
    left_off = len(findings.cells) - len(shown)
    yield Table(
        "cells",
        "The cells",
        ("Training rows, D", "Parameters, N", "Models", "On the frontier", "Lowest loss", "Its score gap"),
        rows,
        f"{count(left_off)} smaller cells are listed in findings.json only." if left_off else "",
    )


def _constants(fit: Fit) -> Iterator[Block]:
    yield Heading("The fitted law")
    yield (
        'The law is that of Cen, Goyal, Javed, Karthik, Liang and Ho, "Audits Under Resource, Data, and '
        'Access Constraints: Scaling Laws for Less Discriminatory Alternatives" (arXiv:2509.05627). For a '
        "model of N parameters trained on D rows, the lowest loss at score gap Δ is:"
    )
    yield Formula()
    method = "by least squares" if fit.settings.method == "least-squares" else "to stay under every point"
    fixed = [name for name, value in (("C3", fit.settings.c3), ("C4", fit.settings.c4)) if value is not None]
    yield Table(
        "constants",
        "The seven constants",
        [name for name, _ in fit.constants],
        [[Number(f"{value:.5g}".replace("-", "−"), value) for _, value in fit.constants]],
        f"Fitted {method} on {count(fit.points)} points, with a root mean square error of {nats(fit.rmse)} "
        "nats. "
        + (f"The user fixed {listed(fixed)}. " if fixed else "")
        + (f"A free exponent lies between {fit.least_exponent:.2g} and 3. " if len(fixed) < 2 else "")
        + "A close fit to small models is no assurance about large ones.",
    )
    if fit.warnings:
        yield Bullets(fit.warnings)


def _backtest(backtest: Backtest) -> Iterator[Block]:
    side = "too hopeful" if backtest.error > 0 else "on the cautious side"
    result = "passed" if backtest.error <= backtest.tolerance else "failed"
    yield (
        f"The networks trained on {count(backtest.predicted_rows)} rows were set aside, and their loss was "
        f"predicted from those trained on up to {count(backtest.fitted_rows)}. On average the prediction was "
        f"{side} by {nats(abs(backtest.error))} nats. The backtest allows it to be too hopeful by up to "
        f"{nats(backtest.tolerance)}, and so that check {result}."
    )
    yield Chart(
        "backtest",
        "The backtest: predicted and measured loss",
        "A prediction under the measured line is too hopeful, and would overstate what an alternative can "
        "do.",
    )
    least, most = map(nats, backtest.shift_range)
    verdict = (
        "That is within sampling error of parallel."
        if backtest.parallel
        else "The curves are therefore not parallel, and the fitted law is less reliable for it."
    )
    yield (
        "The law assumes that more rows lower the frontier by the same amount at every gap. From the fewest "
        f"rows to the most, it fell by between {least} and {most} nats, depending on the gap. {verdict}"
    )
