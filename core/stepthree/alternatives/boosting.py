"""Boosted trees from LightGBM, turned into plain numbers."""

from functools import cached_property
from typing import Any

import lightgbm
import numpy as np

from stepthree.alternatives.screening import screen
from stepthree.records.arrays import Floats, Ints
from stepthree.records.models import Tree, Trees

_COMMON = {
    "num_threads": 1,
    "deterministic": True,
    "force_col_wise": True,
    "verbose": -1,
    "use_missing": False,
}
_LEARNER = {
    "objective": "cross_entropy",
    "num_leaves": 8,
    "learning_rate": 0.1,
    "min_data_in_leaf": 15,
    "lambda_l2": 5,
}
_STUDENT = {"objective": "l2", "num_leaves": 16, "learning_rate": 0.25, "min_data_in_leaf": 5, "max_bin": 127}
_STUDENT_TREES = 60


def learn(
    features: tuple[Floats, Floats],
    labels: tuple[Ints | Floats, Ints | Floats],
    offsets: tuple[Floats, Floats] | None = None,
    weights: tuple[Floats, Floats] | None = None,
) -> lightgbm.Booster:
    """Fit log odds on the first of each pair, stopping early on the second. A label may be a probability."""
    training = lightgbm.Dataset(
        features[0],
        labels[0],
        weight=weights and weights[0],
        init_score=offsets and offsets[0],
        params=_COMMON,
    )
    validation = training.create_valid(
        features[1], labels[1], weight=weights and weights[1], init_score=offsets and offsets[1]
    )
    return lightgbm.train(
        _COMMON | _LEARNER,
        training,
        500,
        [validation],
        callbacks=[lightgbm.early_stopping(15, verbose=False)],
    )


def predict(booster: lightgbm.Booster, features: Floats) -> Floats:
    return np.asarray(booster.predict(features, raw_score=True, num_threads=1))


class Student:
    """Imitates a teacher's scores on these rows. The features are binned once for all teachers."""

    def __init__(self, features: Floats) -> None:
        params = _COMMON | _STUDENT
        self._data = lightgbm.Dataset(features, np.zeros(len(features)), params=params).construct()

    def imitate(self, target: Floats, weights: Floats, directions: Ints | None = None) -> Trees:
        """The result never falls as an input of direction 1 rises, or as one of −1 falls."""
        if np.ptp(target) < 1e-6 and abs(target[0]) < 1e-6:
            return Trees(trees=())
        self._data.set_label(target).set_weight(weights)
        bound = {} if directions is None else {"monotone_constraints": directions.tolist()}
        return export(lightgbm.train(_COMMON | _STUDENT | bound, self._data, _STUDENT_TREES))


class ScreenedStudent:
    """The same, but of a very wide table it reads only the inputs that bear most on each target."""

    def __init__(self, features: Floats) -> None:
        self._features = features

    @cached_property
    def _whole(self) -> Student:
        return Student(self._features)

    def imitate(self, target: Floats, weights: Floats, directions: Ints | None = None) -> Trees:
        if (places := screen(self._features, target, weights)) is None:
            return self._whole.imitate(target, weights, directions)
        own = None if directions is None else directions[places]
        trees = Student(self._features[:, places]).imitate(target, weights, own).trees
        return Trees(
            trees=tuple(
                tree.model_copy(update={"inputs": tuple(places[list(tree.inputs)].tolist())})
                for tree in trees
            )
        )


def export(booster: lightgbm.Booster) -> Trees:
    dumped = booster.dump_model()["tree_info"]
    return Trees(trees=tuple(_tree(tree["tree_structure"], tree["num_leaves"]) for tree in dumped))


def _tree(root: dict[str, Any], size: int) -> Tree:
    used, left, right = np.zeros((3, size - 1), dtype=int)
    exact, leaves = np.zeros(size - 1), np.zeros(size)

    def enter(node: dict[str, Any]) -> int:
        if "leaf_value" in node:
            leaf: int = node.get("leaf_index", 0)
            leaves[leaf] = node["leaf_value"]
            return ~leaf
        place: int = node["split_index"]
        used[place], exact[place] = node["split_feature"], node["threshold"]
        left[place], right[place] = enter(node["left_child"]), enter(node["right_child"])
        return place

    enter(root)
    # Inputs are float32, so the nearest float32 at or under a threshold sends every row the same way.
    nearest = exact.astype(np.float32)
    thresholds = np.where(nearest > exact, np.nextafter(nearest, np.float32(-np.inf)), nearest)
    return Tree(
        inputs=used.tolist(),
        thresholds=thresholds.tolist(),
        left=left.tolist(),
        right=right.tolist(),
        leaves=leaves.tolist(),
    )
