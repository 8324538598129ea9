"""Measures the frontier's shape: how fast loss rises as the gap is narrowed, and from what gap.

The *sample's model* stands for the contested one. It is the networks that were trained on the most rows,
blended with linear models. How those networks answer to the penalty shows which rows a correction moves.
"""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy.optimize import brentq
from scipy.special import expit

from stepthree.frontier.corrections import Corrector, blend
from stepthree.frontier.curves import Response
from stepthree.inference import scoring
from stepthree.inference.estimate import Estimate, Z
from stepthree.inference.forms import Form
from stepthree.inference.forms.form import share_shrunk
from stepthree.inference.logistic import level_shift
from stepthree.inference.part import Part
from stepthree.records.arrays import Flags, Floats
from stepthree.records.shape import Permitted, Shape, ShapeCell
from stepthree.records.thresholds import MOST_LINE_ROWS
from stepthree.training.networks import TrainedCell


@dataclass(frozen=True)
class _Model:
    """The sample's model on the test rows, and then on any others, where it is linear."""

    parts: tuple[Corrector, ...]

    @classmethod
    def fit(cls, rows: Sequence[Part], networks: Response, *, wider: bool) -> "_Model":
        parts = []
        for part, known in zip(rows, (networks, None), strict=False):
            lines, hints = [part.line("outcome")], [part.line("weight")]
            if known:
                lines, hints = [*lines, known.logits], [*hints, known.lowered]
            if wider:
                lines, hints = [*lines, part.line("wider")], [*hints, blend(lines, part)]
            parts.append(Corrector(part, blend(lines, part), hints))
        return cls(tuple(parts))

    @property
    def logits(self) -> Floats:
        return np.concatenate([part.logits for part in self.parts])

    def natural_gap(self) -> Estimate:
        gaps = [part.natural_gap() for part in self.parts]
        value = np.average(
            [gap.value for gap in gaps], weights=[part.rows.total_weight for part in self.parts]
        )
        return Estimate(float(value), np.hstack([gap.influence for gap in gaps]))


class Shaper:
    """`responses` has each cell's on the test rows.

    `others` are further rows to measure on, for a contested model whose scores are not known.
    """

    def __init__(
        self, cells: Sequence[TrainedCell], responses: Sequence[Response], form: Form, others: Part | None
    ) -> None:
        if form.loss is None or form.score_gap is None:
            raise ValueError("The contested point is not known.")
        self._cells, self._responses, self._form = cells, responses, form
        self._loss, self._gap = form.loss, form.score_gap
        size = form.criteria.settings.contested.parameters or np.inf
        limit, most = max(size, min(cell.parameters for cell in cells)), max(cell.rows for cell in cells)
        largest = [n for n, cell in enumerate(cells) if cell.rows == most and cell.parameters <= limit]
        self._largest = [cells[n] for n in largest]
        self._networks = Response.mean([responses[n] for n in largest])
        parts = [form.rows] if others is None else [form.rows, others]
        self._rows = form.rows if others is None else form.rows + others
        self._narrow = self._wide = _Model.fit(parts, self._networks, wider=False)
        if form.rows.wider_line is not None:
            self._wide = _Model.fit(parts, self._networks, wider=True)
        self._natural = max((m.natural_gap() for m in (self._narrow, self._wide)), key=lambda g: abs(g.value))
        rate = form.criteria.settings.contested.base_rate if others is not None else None
        self._chance = form.chance_loss.value if rate is None else scoring.entropy(rate)
        self._direction = 1 if self._natural.value >= 0 else -1

    def shape(self, is_stand_in: Flags) -> Shape:
        """`is_stand_in` marks the inputs that could stand in for the group."""
        rows, outcome, error = self._rows, self._rows.outcome, self._rows.sampling.error
        gap, advantage = self._contested_gap(), self._advantage(self._wide)
        natural, in_outcomes = (
            each * self._direction for each in (self._natural, rows.score_contrast.gap(outcome.astype(float)))
        )
        reads_barred = self._reads_barred(gap)
        model = self._wide if reads_barred else self._narrow
        corrector, plain_slope = model.parts[0], None
        if is_stand_in.any():
            hints = [corrector.rows.line("plain_weight"), self._held_still(is_stand_in).lowered]
            plain_slope = replace(corrector, hints=hints).slope(self._direction)
        permitted = self._narrow.parts[0].slope(self._direction)
        known = self._form.output.logits
        own = None if known is None else Corrector(rows, known, [*corrector.hints[:2], self._narrow.logits])
        contested_advantage = (self._form.chance_loss if own else Estimate(self._chance)) - self._loss
        return Shape(
            slope=corrector.slope(self._direction) if reads_barred else permitted,
            plain_slope=plain_slope,
            permitted=Permitted(
                loss=self._chance - self._advantage(self._narrow).value,
                natural_gap=self._direction * self._narrow.natural_gap().value,
                flexibility=permitted.flexibility,
            ),
            loss=self._chance - advantage.value,
            loss_error=error(advantage - contested_advantage),
            natural_gap=natural.value,
            natural_gap_error=error(natural - gap),
            outcome_gap=in_outcomes.value,
            outcome_gap_error=error(in_outcomes - gap),
            contested_gap_error=error(gap),
            contested_loss_error=error(contested_advantage),
            base_rate_charge=self._form.base_rate_charge,
            chance_loss=self._chance,
            reads_barred=reads_barred,
            cells=tuple(map(self._cell, self._cells, self._responses)),
            corrections=own.corrections() if own else (),
        )

    def shrinking_delta(self) -> float:
        """What shrinking buys within the margin, for the sample's model made as sure as the contested one."""
        logits, mass = self._wide.logits[:MOST_LINE_ROWS], self._rows.mass[:MOST_LINE_ROWS]
        rate = self._rows.mean(self._rows.outcome).value
        advantage = self._chance - self._loss.value

        def sharpened(factor: float) -> Floats:
            return factor * logits + level_shift(factor * logits, rate, mass)

        def excess(factor: float) -> float:
            own = sharpened(factor)
            return scoring.entropy(rate) - scoring.loss(own, expit(own), mass).value - advantage

        cost = self._form.criteria.settings.margin * advantage
        if not excess(0.1) < 0 < excess(3):
            return self._form.shrinking_share(cost) * self._gap.value
        scores = expit(sharpened(brentq(excess, 0.1, 3, xtol=1e-5)))
        return share_shrunk(scores, scores, cost, mass) * self._gap.value

    def _held_still(self, inputs: Flags) -> Response:
        features = self._form.rows.features
        features = np.where(inputs, features.mean(0), features)
        return Response.mean(
            [Response.of(cell.penalties, cell.networks.logits(features).mean(0)) for cell in self._largest]
        )

    def _advantage(self, model: _Model) -> Estimate:
        outcome, weight = self._rows.outcome, self._rows.weight
        return scoring.chance_loss(outcome, weight) - scoring.loss(model.logits, outcome, weight)

    def _contested_gap(self) -> Estimate:
        """A stated gap varies as the sample model's would, if its scores were spread as widely."""
        stated = self._form.criteria.settings.contested.rows
        if self._form.output.logits is not None or stated is None:
            return self._gap
        own = self._rows.score_contrast.gap(expit(self._wide.logits))
        spread = max((self._chance - self._loss.value) / max(self._advantage(self._wide).value, 1e-6), 1)
        error = float(np.sqrt(np.mean(self._rows.mass * own.influence**2) * spread / stated))
        return Estimate(self._gap.value, outside=min(error, self._gap.outside_error))

    def _reads_barred(self, gap: Estimate) -> bool:
        """A correction may count on what the contested score tells of them only if its gap says so."""
        narrow, wide = (model.natural_gap() * self._direction for model in (self._narrow, self._wide))
        beyond, error = gap - narrow, self._rows.sampling.error
        return (wide - narrow).value > Z * error(wide - narrow) and beyond.value > max(
            Z * error(beyond), (wide - narrow).value / 2
        )

    def _cell(self, cell: TrainedCell, response: Response) -> ShapeCell:
        corrector = self._narrow.parts[0]
        own = blend([response.logits], corrector.rows)
        return ShapeCell(
            parameters=cell.parameters,
            rows=cell.rows,
            loss=scoring.loss(own, corrector.rows.outcome, corrector.rows.weight).value,
            flexibility=corrector.flexibility(expit(own)).value,
        )
