"""From trained networks and test rows to the few numbers that the band is computed from."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property, lru_cache

import numpy as np

from stepthree.frontier.hull import lower_hull
from stepthree.inference import scoring
from stepthree.inference.forms import Form
from stepthree.inference.part import Part
from stepthree.records.arrays import Floats, Ints
from stepthree.records.frontier import CellCurve, Curves, Vertex
from stepthree.training.networks import TrainedCell

_GAPS = 7
_ROWS_AT_ONCE = 4096
_KEPT_FIGURES = 2**25
"""With more rows than allow for this, a cell's networks are applied again when they are needed again."""


@dataclass(frozen=True)
class _Tested:
    """Figures of [seeds, penalties], and the mean over seeds of each row's, as [penalties, rows]."""

    loss: Floats
    gap: Floats
    row_loss: Floats
    row_score: Floats
    row_logit: Floats


@dataclass(frozen=True)
class Response:
    """What some networks give each row, averaged over them."""

    logits: Floats
    """Without a penalty."""
    lowered: Floats
    """How far the log odds fall for each unit of penalty."""

    @classmethod
    def of(cls, penalties: Sequence[float], logits: Floats) -> "Response":
        """`logits` are [penalties, rows]."""
        centered = np.subtract(penalties, np.mean(penalties))
        slopes = (-centered / max(centered @ centered, 1e-12)).astype(logits.dtype)
        return cls(logits[np.abs(penalties).argmin()].copy(), slopes @ logits)

    @classmethod
    def mean(cls, responses: Sequence["Response"]) -> "Response":
        return cls(*np.mean([(each.logits, each.lowered) for each in responses], axis=0, dtype=float))


class Measurement:
    """Every cell on the test rows. None of this depends on the contested model."""

    def __init__(self, cells: Sequence[TrainedCell], test: Part) -> None:
        self._cells, self._test = cells, test
        self._responses: dict[int, Response] = {}
        self._tested = lru_cache(_KEPT_FIGURES // (len(cells[0].penalties) * len(test)))(self._apply)
        most = max(cells, key=lambda cell: (cell.rows, cell.parameters))
        natural = most.validation_gap.mean(0)[most.validation_loss.mean(0).argmin()]
        self._direction = 1 if natural >= 0 else -1
        self._gaps = np.linspace(0, max(abs(natural), 0.01), _GAPS)

    def _apply(self, place: int) -> _Tested:
        cell, test = self._cells[place], self._test
        outcome, mass, weights = np.array([test.outcome, test.mass, test.score_contrast.weights], np.float32)
        loss, gap = np.zeros((2, *cell.validation_loss.shape))
        by_row = np.empty((3, len(cell.penalties), len(test)), dtype=np.float32)
        for start in range(0, len(test), _ROWS_AT_ONCE):
            rows = slice(start, start + _ROWS_AT_ONCE)
            logits = cell.networks.logits(test.features[rows])
            losses, scores = scoring.row_losses(logits, outcome[rows]), np.tanh(logits / 2) / 2 + 0.5
            loss += losses @ mass[rows]
            gap += scores @ weights[rows]
            for means, figures in zip(by_row, (losses, scores, logits), strict=True):
                figures.mean(0, out=means[:, rows])
        self._responses[place] = Response.of(cell.penalties, by_row[2])
        return _Tested(loss / len(test), gap / len(test), *by_row)

    def measure(self, contested: Form | None) -> tuple[Curves, list[Response]]:
        """The curves, with errors paired to any point of `contested`, and each cell's response."""
        outcome = self._test.outcome
        base = scoring.log_odds(np.full((1, len(outcome)), self._test.mean(outcome).value))
        losses = scoring.row_losses(base, outcome)
        constant = _Tested(
            np.average(losses, 1, self._test.weight)[None],
            np.zeros((1, 1)),
            losses,
            np.zeros_like(base),
            base,
        )
        rows, learning, covariance = self._learning
        curves = Curves(
            cells=tuple(self._curve(place, contested) for place in range(len(self._cells))),
            constant=self._vertices(constant, np.array([0]), contested)[0],
            gap=tuple(self._gaps),
            parameters=tuple(sorted({cell.parameters for cell in self._cells})),
            rows=rows,
            learning=learning.tolist(),
            covariance=covariance.tolist(),
        )
        return curves, [self._responses[place] for place in range(len(self._cells))]

    def _curve(self, place: int, contested: Form | None) -> CellCurve:
        cell = self._cells[place]
        loss, gap = cell.validation_loss.mean(0), cell.validation_gap.mean(0)
        return CellCurve(
            parameters=cell.parameters,
            rows=cell.rows,
            validation_loss=float(loss.min()),
            vertices=self._vertices(self._tested(place), self._budget_path(gap, loss), contested),
        )

    def _budget_path(self, gap: Floats, loss: Floats) -> Ints:
        """The hull's vertices from the first past a gap of zero to the one with the lowest loss."""
        hull = lower_hull(self._direction * gap, loss)
        last = int(loss[hull].argmin())
        first = max(int(np.searchsorted(self._direction * gap[hull], 0)) - 1, 0)
        return hull[min(first, last) : last + 1]

    def _vertices(self, tested: _Tested, path: Ints, contested: Form | None) -> tuple[Vertex, ...]:
        sampling, seeds = self._test.sampling, len(tested.loss)
        loss, gap = tested.loss[:, path], tested.gap[:, path]
        by_seed = [values.var(0, ddof=min(1, seeds - 1)) / seeds for values in (gap, loss)]
        gap_influence = self._test.score_contrast.influence(tested.row_score[path])[1]
        gap_influence *= np.where(gap.mean(0) < 0, -1, 1)[:, None].astype(np.float32)
        loss_influence, outcome_effect = tested.row_loss[path], -tested.row_logit[path]
        probabilities = (
            contested.probabilities
            if contested and contested.output.logits is not None
            else tested.row_score[path[-1]]
        )
        variances = [
            sampling.variance(gap_influence) + by_seed[0],
            sampling.variance(loss_influence, outcome_effect, probabilities) + by_seed[1],
        ]
        if contested is not None and contested.score_gap is not None:
            their_gap, allowed = contested.score_gap, contested.allowed_loss() * -1
            variances += [
                sampling.variance(gap_influence - their_gap.influence)
                + their_gap.outside_error**2
                + by_seed[0],
                sampling.variance(
                    loss_influence + allowed.influence, outcome_effect + allowed.outcome_effect, probabilities
                )
                + allowed.outside_error**2
                + by_seed[1],
            ]
        figures = np.array([np.abs(gap.mean(0)), loss.mean(0), *np.sqrt(variances)]).T
        return tuple(Vertex(**dict(zip(Vertex.model_fields, row, strict=False))) for row in figures.tolist())

    @cached_property
    def _learning(self) -> tuple[tuple[int, ...], Floats, Floats]:
        """The values of D, the mean frontier at each as [gaps, D], and its covariance as [gaps, D, D]."""
        rows = sorted({cell.rows for cell in self._cells})
        tracks, by_rows = [], np.empty((_GAPS, len(rows), self._test.sampling.people), dtype=np.float32)
        for place, count in enumerate(rows):
            track, by_rows[:, place] = self._frontier_at(count)
            tracks.append(track)
        covariance = (by_rows @ by_rows.transpose(0, 2, 1)).astype(float)
        # A track is one size and seed through the values of D. Its own level is no error of the gain.
        by_track = np.array(tracks).transpose(2, 0, 1)
        scatter = (
            (by_track - by_track.mean(1, keepdims=True)).var(2, ddof=1) * len(rows) / max(len(rows) - 1, 1)
        )
        covariance += np.eye(len(rows)) * (scatter / by_track.shape[2] + 1e-10)[:, None, :]
        return tuple(rows), by_track.mean(2), covariance

    def _frontier_at(self, rows: int) -> tuple[Floats, Floats]:
        """For one D: the frontier of each size and seed, and each person's share in their mean's error."""
        cells = sorted((c.parameters, place, c) for place, c in enumerate(self._cells) if c.rows == rows)
        path = self._budget_path(
            np.mean([cell.validation_gap for *_, cell in cells], (0, 1)),
            np.mean([cell.validation_loss for *_, cell in cells], (0, 1)),
        )
        losses, gaps = [], []
        row_loss, row_score = np.zeros((2, len(path), len(self._test)), dtype=np.float32)
        for _, place, _ in cells:
            tested = self._tested(place)
            losses.append(tested.loss[:, path])
            gaps.append(self._direction * tested.gap[:, path])
            row_loss += tested.row_loss[path]
            row_score += tested.row_score[path]
        loss, gap = np.concatenate(losses), np.concatenate(gaps)
        blend, slope = _interpolation(gap.mean(0), loss.mean(0), self._gaps)
        # To first order, a network whose gap is off by ε lies slope·ε off the curve at the wanted gap.
        track = loss @ blend.T - slope * ((gap - gap.mean(0)) @ blend.T)
        blend, slope = (blend / len(cells)).astype(np.float32), slope.astype(np.float32)
        row_gap = self._test.score_contrast.influence(blend @ row_score)[1]
        return track, self._test.sampling.draws(blend @ row_loss - self._direction * slope[:, None] * row_gap)


def _interpolation(gap: Floats, loss: Floats, wanted: Floats) -> tuple[Floats, Floats]:
    """Weights [wanted, vertices] that read the budget frontier off a path, and its slope there.

    A path that stops short of a wanted gap is continued in a straight line. The frontier is convex, so that
    understates the loss of these cells, and with it what more rows gain.
    """
    order = np.argsort(gap, kind="stable")
    first, second = order[0], order[min(np.searchsorted(gap[order], gap[order[0]] + 0.005), len(gap) - 1)]
    reach = gap[second] - gap[first]

    def weights(at: Floats) -> Floats:
        blend = np.array([np.interp(at, gap[order], 1.0 * (order == place)) for place in range(len(gap))]).T
        if reach >= 0.005:
            beyond = np.maximum(gap[first] - at, 0) / reach
            blend[:, first] += beyond
            blend[:, second] -= beyond
        return blend

    return weights(wanted), (weights(wanted + 0.005) - weights(wanted - 0.005)) @ loss / 0.01
