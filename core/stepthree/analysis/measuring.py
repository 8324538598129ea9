"""From the trained networks to the frontier's part of the findings."""

from collections.abc import Sequence
from dataclasses import replace

import numpy as np

from stepthree.analysis.prepared import Prepared
from stepthree.analysis.trained import Trained
from stepthree.frontier.backtest import with_shape_checks
from stepthree.frontier.cells import sort_into_cells
from stepthree.frontier.curves import Measurement, Response
from stepthree.frontier.fit import LEAST_POINTS, Points, fit_law
from stepthree.frontier.learning import EXPONENTS, run_backtest
from stepthree.frontier.shape import Shaper
from stepthree.inference.forms import Form, contested_on
from stepthree.inference.part import Part
from stepthree.records.arrays import Ints
from stepthree.records.findings import Findings
from stepthree.records.frontier import MeasuredCell
from stepthree.records.units import Point
from stepthree.training.networks import TrainedCell


class Sweep:
    """The networks on the test rows and the law fitted to them, which serve for any contested model."""

    def __init__(self, prepared: Prepared, trained: Trained) -> None:
        self._cells = list(trained.candidates.cells.values())
        self._measurement = Measurement(self._cells, prepared.parts["test"])
        self.points, self._measured, self.vertices = measured_points(trained.points)
        self._fit = None
        if len(self.vertices) >= LEAST_POINTS:
            self._fit = fit_law(self.points, self.vertices, prepared.review.settings.fit, EXPONENTS[0])

    def beside(self, findings: Findings, prepared: Prepared, form: Form) -> Findings:
        """The findings with all that a projection is computed from."""
        curves, responses = self._measurement.measure(form)
        contested, shape = findings.contested, None
        backtest = run_backtest(curves)
        if contested is not None and contested.loss is not None and contested.gap is not None:
            shaper = _shaper(prepared, self._cells, responses, form)
            shape = shaper.shape(prepared.is_stand_in)
            backtest = backtest and with_shape_checks(backtest, shape, contested.loss, contested.gap)
            if not shape.corrections:
                contested = contested.model_copy(update={"shrinking_delta": shaper.shrinking_delta()})
        figures = {"contested": contested, "chance_loss": form.chance_loss.value, "cells": self._measured}
        measured = {"fit": self._fit, "curves": curves, "shape": shape, "backtest": backtest}
        return findings.model_copy(update=figures | measured)


def measured_points(points: Sequence[Point]) -> tuple[Points, tuple[MeasuredCell, ...], Ints]:
    """The points on the test rows, their cells, and which are hull vertices on the validation rows."""
    table = np.array(
        [(p.parameters, p.rows, p.gap, p.loss, abs(p.validation_gap), p.validation_loss) for p in points]
    )
    tested = Points(*table.T[:4])
    return tested, *sort_into_cells(tested, Points(*table.T[[0, 1, 4, 5]]))


def _shaper(prepared: Prepared, cells: list[TrainedCell], responses: list[Response], form: Form) -> Shaper:
    """Beside a stated point all rows serve, and only the blocks that the user named widen the errors.

    There every category that predicts the outcome is asked about. But the anchored frontier takes no credit
    for predicting it, so no such column's luck can pay for a smaller gap.
    """
    if form.output.logits is not None:
        return Shaper(cells, responses, form, None)
    asked = sum(question.kind in ("date", "cluster") for question in prepared.review.data.questions)

    def unasked(part: Part) -> Part:
        named = 0 if part.blocks is None else part.blocks.shape[1] - asked
        return replace(part, blocks=part.blocks[:, :named] if part.blocks is not None and named else None)

    stated = contested_on(unasked(form.rows), form.criteria, testing=True)
    return Shaper(cells, responses, stated, unasked(prepared.search.seen))
