"""Large models, each applied to the rows that it was not trained on, and the frontier that they trace."""

import tempfile
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import lightgbm
import numpy as np
import torch
from scipy.special import expit

from benchmarks.projection.simulated import Population
from benchmarks.projection.tables import Source
from stepthree import ContestedModel, read_table
from stepthree.features.choice import with_features
from stepthree.features.encoding import encode, fit_encoder
from stepthree.frontier.hull import lower_hull
from stepthree.inference.logistic import fit_linear, linear_logits
from stepthree.inference.scoring import entropy, log_odds, row_losses
from stepthree.inference.tilt import gap_weight, tilt
from stepthree.records.arrays import OTHER, PROTECTED, REFERENCE, Floats, Ints
from stepthree.sample.draw import draw_sample
from stepthree.training.batches import DeviceRows
from stepthree.training.recipe import Member, Rows, sweep_recipe
from stepthree.training.sweep import run_sweep

KINDS = ("trees", "network", "logistic")
GAPS_KEPT = (1.0, 0.7, 0.4)
_FOLDS = 4
_STEPS = np.linspace(0, 1.8, 13)
"""Penalties, in units of the one that would close the trees' gap if their frontier were a parabola."""
_TREES = {"objective": "binary", "learning_rate": 0.08, "num_threads": 1, "verbose": -1, "lambda_l2": 5}


@dataclass(frozen=True)
class Large:
    logits: Floats
    """[kinds, penalties, rows]"""
    outcome: Ints
    group: Ints

    @property
    def kinds(self) -> tuple[str, ...]:
        return KINDS[: len(self.logits)]

    def contested(self, kind: str, kept: float) -> Floats:
        """The log odds of one kind of model, debiased until it keeps this share of its gap."""
        path = self.logits[KINDS.index(kind)]
        gaps = self._figures(path)[0]
        place = np.interp(-kept * gaps[0], -np.minimum.accumulate(gaps), np.arange(len(path)))
        low = min(int(place), len(path) - 2)
        return path[low] + (place - low) * (path[low + 1] - path[low])

    def stated(self, logits: Floats, rows: Ints) -> ContestedModel:
        scores, group = expit(logits[rows]), self.group[rows]
        return ContestedModel(
            loss=row_losses(logits[rows], self.outcome[rows]).mean(),
            gap=abs(scores[group == REFERENCE].mean() - scores[group == PROTECTED].mean()),
            rows=len(rows),
            base_rate=self.outcome[rows].mean(),
        )

    def delta(self, logits: Floats, margin: float) -> tuple[float, float]:
        """The true δ of this model, and its gap."""
        (gap, loss), (gaps, losses) = self._figures(logits), self._frontier
        allowed = loss + margin * (entropy(self.outcome.mean()) - loss)
        return float(gap - max(np.interp(allowed, losses[::-1], gaps[::-1]), 0)), float(gap)

    @cached_property
    def _frontier(self) -> tuple[Floats, Floats]:
        paths = np.concatenate([self.logits, (self.logits[:, 1:] + self.logits[:, :-1]) / 2], axis=1)
        gaps, losses = (values.ravel() for values in self._figures(paths))
        hull = lower_hull(gaps, losses)
        hull = hull[: losses[hull].argmin() + 1]
        return gaps[hull], losses[hull]

    def _figures(self, logits: Floats) -> tuple[Floats, Floats]:
        weights = _weights(self.group) / len(self.group)
        weights *= np.sign(weights @ expit(self.logits[0, 0]))
        return expit(logits) @ weights, row_losses(logits, self.outcome).mean(-1, dtype=float)


def large_models(source: Source, kept: Path) -> Large:
    if source.stated_of is not None:
        return _best_models(source.stated_of, 100_000)
    if not kept.exists():
        kept.parent.mkdir(parents=True, exist_ok=True)
        np.savez(unfinished := kept.with_suffix(".part.npz"), **vars(_train(source)))
        unfinished.rename(kept)
    return Large(**np.load(kept))


def _best_models(population: Population, rows: int) -> Large:
    """A population's true frontier, in place of the trees'. It must have no direct shift."""
    frame, chance, resemblance = population.draw_with_chances(rows)
    weight = gap_weight(resemblance)
    path = [log_odds(tilt(chance, penalty * weight)) for penalty in np.linspace(0, 1, 61) ** 2 * 3]
    group = np.where(frame["group"] == "b", PROTECTED, REFERENCE)
    return Large(np.array([path], dtype=np.float32), frame["repaid"].to_numpy(), group)


def _train(source: Source) -> Large:
    with tempfile.TemporaryDirectory() as folder:
        source.frame.write_csv(path := Path(folder, "table.csv"))
        roles = source.roles.model_copy(update={"put_back": source.also_read})
        sample = with_features(draw_sample(read_table(path), roles))
    features = encode(fit_encoder(sample.features), sample.features)
    rows = Rows(features, sample.outcome, sample.group)
    order = np.random.default_rng(0).permutation(len(rows))
    logits, penalties = np.empty((len(KINDS), len(_STEPS), len(rows)), np.float32), None
    for fold in range(_FOLDS):
        held, others = order[fold::_FOLDS], np.delete(order, np.s_[fold::_FOLDS])
        stopping, training = (_taken(rows, part) for part in np.split(others, [len(others) // 10]))
        probability, weight = _trees(training, stopping, features[held])
        if penalties is None:
            penalties = _STEPS * (weight @ probability) / (weight**2 @ (probability * (1 - probability)))
        logits[0][:, held] = [log_odds(tilt(probability, penalty * weight)) for penalty in penalties]
        logits[1][:, held] = _network(training, stopping, features[held], penalties)
        logits[2][:, held] = _logistic(training, features[held], penalties)
    return Large(logits, sample.outcome, sample.group)


def _taken(rows: Rows, places: Ints) -> Rows:
    return Rows(rows.features[places], rows.outcome[places], rows.group[places])


def _weights(group: Ints) -> Floats:
    return sum(
        sign * (group == code) / np.mean(group == code) for code, sign in ((REFERENCE, 1), (PROTECTED, -1))
    )


def _trees(training: Rows, stopping: Rows, features: Floats) -> tuple[Floats, Floats]:
    """Each row's chance of the favorable outcome, and its expected weight in the gap."""

    def learn(labels: Ints, to_stop: Ints) -> Floats:
        data, stop = lightgbm.Dataset(training.features, labels), lightgbm.early_stopping(20, verbose=False)
        checked = [data.create_valid(stopping.features, to_stop)]
        return lightgbm.train(_TREES, data, 500, checked, callbacks=[stop]).predict(features, num_threads=1)

    protected = learn(training.group == PROTECTED, stopping.group == PROTECTED)
    has_others = (training.group == OTHER).any()
    reference = (
        learn(training.group == REFERENCE, stopping.group == REFERENCE) if has_others else 1 - protected
    )
    shares = (np.mean(training.group == code) for code in (REFERENCE, PROTECTED))
    return learn(training.outcome, stopping.outcome), reference / next(shares) - protected / next(shares)


def _network(training: Rows, stopping: Rows, features: Floats, penalties: Floats) -> Floats:
    on_device = [DeviceRows.of(rows, torch.device("cpu")) for rows in (training, stopping, stopping)]
    sweep = run_sweep(*on_device, 128, [Member(0, tuple(penalties))], sweep_recipe(128, len(training)))
    return sweep.networks.logits(features)[0]


def _logistic(training: Rows, features: Floats, penalties: Floats) -> list[Floats]:
    weights, coefficients, path = _weights(training.group), None, []
    for penalty in penalties:
        coefficients = fit_linear(
            training.features, training.outcome, pull=penalty * weights, start=coefficients
        )
        path.append(linear_logits(coefficients, features))
    return path
