"""A little of everything that a job does, for `doctor` to run in a process like a worker's.

It prints each part's name before trying it, so that even a crash can be laid at one library's door.
"""

import importlib
import sys
from collections.abc import Callable
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import cast

import numpy as np

FEATURES = np.random.default_rng(0).normal(size=(200, 3)).astype("float32")
OUTCOME = FEATURES[:, 0] > 0


def _network() -> None:
    import torch

    from stepthree.training.sweep import best_device

    features, outcome = (torch.tensor(rows, device=best_device()).float() for rows in (FEATURES, OUTCOME))
    model = torch.nn.Linear(3, 1, device=best_device())
    for _ in range(50):
        model.zero_grad()
        torch.nn.functional.binary_cross_entropy_with_logits(model(features)[:, 0], outcome).backward()
        with torch.no_grad():
            for weights in model.parameters():
                weights.sub_(cast(torch.Tensor, weights.grad))
    _require_learnt((model(features)[:, 0] > 0).cpu().numpy())


def _trees() -> None:
    importlib.import_module("stepthree.analysis.execution")  # Loads LightGBM just as a worker does.
    import lightgbm

    options = {"objective": "binary", "num_threads": 1, "verbose": -1}
    booster = lightgbm.train(options, lightgbm.Dataset(FEATURES, OUTCOME), 10)
    _require_learnt(np.asarray(booster.predict(FEATURES)) > 0.5)


def _regression() -> None:
    from sklearn.linear_model import Ridge

    _require_learnt(Ridge().fit(FEATURES, OUTCOME).predict(FEATURES) > 0.5)


def _report() -> None:
    from stepthree import Roles, Settings, analyze, read_table

    rows = "".join(f"{'ab'[number % 2]},{score}\n" for number, score in enumerate(FEATURES[:, 0]))
    roles = Roles(group="group", protected=("a",), reference=("b",), score="score", cutoff=0)
    with TemporaryDirectory() as folder:
        (table := Path(folder, "made-up.csv")).write_text(f"group,score\n{rows}")
        analyze(read_table(table), Settings(roles=roles), out=folder)


def _require_learnt(predicted: np.ndarray) -> None:
    if np.mean(predicted == OUTCOME) < 0.85:
        raise ArithmeticError("the model trained, but did not learn an easy rule")


PARTS: dict[str, Callable[[], None]] = {
    "Training a network with torch": _network,
    "Training trees with LightGBM": _trees,
    "Fitting a regression with scikit-learn": _regression,
    "Reading a table and typesetting its report": _report,
}

if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(name, flush=True)
        PARTS[name]()
