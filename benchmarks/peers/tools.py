"""The candidates that each peer offers. All are given the contested score, and none reads the group."""

from collections.abc import Callable, Iterator
from functools import partial

import lightgbm
import numpy as np
from fairlearn.reductions import DemographicParity, ExponentiatedGradient, GridSearch
from oxonfair import DataDict, FairPredictor, group_metrics
from scipy.special import expit
from sklearn.base import BaseEstimator, ClassifierMixin

from stepthree.alternatives.boosting import learn, predict
from stepthree.alternatives.choice import Search
from stepthree.inference.part import Part
from stepthree.records.arrays import OTHER, Floats

Scorer = Callable[[Part], Floats]
_GRID_LIMIT = 1.5


class FromContested(ClassifierMixin, BaseEstimator):
    """Boosted trees that start from the last input, so that Fairlearn need not learn the score anew."""

    def fit(self, x: Floats, y: Floats, sample_weight: Floats | None = None) -> "FromContested":
        options = {"objective": "binary", "num_leaves": 8, "learning_rate": 0.1, "min_data_in_leaf": 40}
        data = lightgbm.Dataset(x, np.asarray(y), weight=sample_weight, init_score=x[:, -1])
        self.booster_ = lightgbm.train(options | {"num_threads": 1, "verbose": -1}, data, 30)
        return self

    def decision_function(self, x: Floats) -> Floats:
        return x[:, -1] + predict(self.booster_, x)

    def predict(self, x: Floats) -> Floats:
        return (self.decision_function(x) > 0).astype(int)


def _inputs(search: Search, rows: Part) -> Floats:
    """The features, and the contested log odds less those at its cutoff, since both peers cut at a half."""
    calibrated, seen = search.criteria.calibrations[0], search.seen
    cutoff = (
        calibrated(seen.score[seen.selected == 1].min()) + calibrated(seen.score[seen.selected == 0].max())
    ) / 2
    return np.column_stack([rows.features, calibrated(rows.score) - cutoff])


def _mixture(search: Search, models: list[tuple[float, object]], rows: Part) -> Floats:
    """Fairlearn returns a constant model where every label is the same."""
    inputs = _inputs(search, rows)
    own = [(weight, model) for weight, model in models if isinstance(model, FromContested)]
    return sum((weight * model.decision_function(inputs) for weight, model in own), np.zeros(len(rows)))


def _fitted(
    reduction: GridSearch | ExponentiatedGradient, search: Search
) -> GridSearch | ExponentiatedGradient:
    rows = search.training[search.training.group != OTHER]
    reduction.fit(_inputs(search, rows), rows.outcome, sensitive_features=rows.group)
    return reduction


def grid_search(search: Search) -> Iterator[Scorer]:
    sweep = GridSearch(FromContested(), DemographicParity(), grid_size=41, grid_limit=_GRID_LIMIT)
    for model in _fitted(sweep, search).predictors_:
        yield partial(_mixture, search, [(1.0, model)])


def exponentiated_gradient(search: Search) -> Iterator[Scorer]:
    """It returns a lottery between models, which is no candidate, so their weighted mean score stands in."""
    rows = search.training[search.training.group != OTHER]
    gap = abs(rows.contrast.gap(rows.selected).value) * max(rows.group.mean(), 1 - rows.group.mean())
    for kept in (0.85, 0.75, 0.6, 0.3):
        bound = DemographicParity(difference_bound=kept * gap)
        fitted = _fitted(ExponentiatedGradient(FromContested(), bound, eps=0.5, max_iter=8), search)
        yield partial(
            _mixture, search, [(w, fitted.predictors_[i]) for i, w in fitted.weights_.items() if w > 0]
        )


def oxonfair(search: Search) -> Iterator[Scorer]:
    """Thresholds on the contested score for groups inferred by LightGBM, by each of its three searches."""
    *parts, seen = (rows[rows.group != OTHER] for rows in (search.training, search.validation, search.seen))
    groups = learn(tuple(_inputs(search, rows) for rows in parts), tuple(rows.group for rows in parts))
    encoded: dict[int, Floats] = {}

    def data(rows: Part) -> Floats:
        if id(rows) not in encoded:
            inputs = _inputs(search, rows)
            score, inferred = expit(inputs[:, -1]), expit(predict(groups, inputs))
            encoded[id(rows)] = np.column_stack([1 - score, score, 1 - inferred, inferred])
        return encoded[id(rows)]

    for mode in (True, False, "hybrid"):
        fair = FairPredictor(
            lambda x: x[:, :2].copy(),
            DataDict(seen.outcome, data(seen), seen.group),
            inferred_groups=lambda x: x[:, 2:],
            use_fast=mode,
        )
        try:
            fair.fit(group_metrics.accuracy, group_metrics.demographic_parity, 0.02)
        except ValueError:
            if mode is not True:
                raise
            continue  # Version 0.3's fast search fails where it is sure of nobody in one group.
        for offset in fair.frontier[1].T:

            def score(rows: Part, fair: FairPredictor = fair, offset: Floats = offset) -> Floats:
                fair.offset = offset.T
                return np.diff(fair.predict_proba(data(rows)))[:, 0]

            yield score


PEERS = {
    "OxonFair": oxonfair,
    "Fairlearn GridSearch": grid_search,
    "Fairlearn ExponentiatedGradient": exponentiated_gradient,
}
