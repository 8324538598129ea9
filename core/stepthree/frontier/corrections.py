"""Corrections of one model's scores, which move each against its row's expected weight in the gap."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit

from stepthree.inference import scoring
from stepthree.inference.estimate import Estimate
from stepthree.inference.logistic import fit_logistic
from stepthree.inference.part import Part
from stepthree.inference.tilt import tilt
from stepthree.records.arrays import Floats
from stepthree.records.shape import Correction, Slope

_STRENGTHS = np.append(0, np.geomspace(0.02, 4, 20))


def blend(logits: Sequence[Floats], rows: Part) -> Floats:
    """The calibrated sum of a few models' log odds."""
    design = np.column_stack([np.ones(len(rows)), *logits])
    return design @ fit_logistic(design, rows.outcome, rows.weight)


@dataclass(frozen=True)
class Corrector:
    """Corrections of `logits` that read them and the `hints`, and learn nothing of the outcome."""

    rows: Part
    logits: Floats
    hints: Sequence[Floats]

    @cached_property
    def scores(self) -> Floats:
        return expit(self.logits).clip(scoring.CERTAINTY, 1 - scoring.CERTAINTY)

    @cached_property
    def weights(self) -> Floats:
        """Each row's expected weight in the gap, by a regression that leaves that row out."""
        own, scores = self.rows.score_contrast.leaning, self.scores
        design = np.column_stack([np.ones(len(own)), *self.hints, scoring.log_odds(scores), scores])
        weighted = design * (scores * (1 - scores) * self.rows.mass)[:, None]
        solver = weighted @ np.linalg.pinv(design.T @ weighted, 1e-9)
        fitted, leverage = design @ (own @ solver), (design * solver).sum(1).clip(max=0.5)
        expected: Floats = (fitted - leverage * (own - fitted) / (1 - leverage)).clip(own.min(), own.max())
        return expected

    def natural_gap(self) -> Estimate:
        """Signed. It is right if either the scores or the expected weights are."""
        residual = self.rows.outcome - self.scores
        return self.rows.score_contrast.gap(self.scores) + self.rows.mean(self.weights * residual)

    def flexibility(self, scores: Floats) -> Estimate:
        """K for a model with these scores, to first order in the error of the expected weights."""
        return self.rows.mean(self.weights**2 * scores * (1 - scores))

    def slope(self, direction: int) -> Slope:
        moved = self.weights * self.scores * (1 - self.scores)
        fall, cost = self.rows.score_contrast.gap(moved), self.flexibility(self.scores)
        if fall.value <= 0:
            return Slope(fall=(0,), cost=(0,), flexibility=0, relative_error=0)
        weights, mass = direction * self.rows.score_contrast.weights, self.rows.mass
        good, bad = mass * self.scores, mass * (1 - self.scores)
        totals = [(-f @ weights, -good @ np.log(f) - bad @ np.log1p(-f)) for f in self._path(direction)]
        falls, losses = np.array(totals).T / len(weights)
        falls = np.maximum.accumulate(falls)
        return Slope(
            fall=tuple(falls - falls[0]),
            cost=tuple(losses - losses[0]),
            flexibility=fall.value**2 / cost.value,
            relative_error=self.rows.sampling.error(fall * (1 / fall.value) - cost * (0.5 / cost.value)),
        )

    def corrections(self) -> tuple[Correction, ...]:
        """What they really do on these rows, up to the first that closes the gap."""
        rows, found = self.rows, []
        gap, loss = rows.score_contrast.gap(self.scores), scoring.loss(self.logits, rows.outcome, rows.weight)
        direction = 1 if gap.value >= 0 else -1
        for scores in self._path(direction):
            own_gap = rows.score_contrast.gap(scores)
            own_loss = scoring.loss(scoring.log_odds(scores), rows.outcome, rows.weight)
            found.append(
                Correction(
                    gap=direction * own_gap.value,
                    loss=own_loss.value,
                    gap_error=rows.sampling.error(own_gap - gap),
                    loss_error=rows.sampling.error(own_loss - loss, self.scores),
                )
            )
            if found[-1].gap <= 0:
                break
        return tuple(found)

    def _path(self, direction: int) -> Iterator[Floats]:
        """The corrected scores, at rising strengths."""
        pull = direction * self.weights / max(float(self.weights.std()), 1e-3)
        for strength in _STRENGTHS:
            yield tilt(self.scores, strength * pull).clip(scoring.CERTAINTY, 1 - scoring.CERTAINTY)
