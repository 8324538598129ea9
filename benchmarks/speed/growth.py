"""Time and peak memory at ten times the rows, the features and the models."""

import sys
import tempfile
from pathlib import Path

from benchmarks.common import table
from benchmarks.speed.processes import Cost, cost_of, cost_of_analysis

_OPTIONS = (
    "--outcome y --favorable 1 --group a --protected 1 --reference 0 --score contested_score --cutoff 0.5 "
    "--contested-parameters 1e6 --contested-training-rows 1e7 --workers 1 --features-known-at-decision"
)


def _analysis(rows: int, features: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        cost_of("-m", "stepthree_cli", "simulate", "--rows", rows, "--features", features, "--out", path)
        return cost_of_analysis(path, _OPTIONS)


def growth() -> str:
    pairs = {
        "Rows: 100,000 and 1,000,000, 50 columns": (_analysis(100_000, 47), _analysis(1_000_000, 47)),
        "Features: 20 and 200, 20,000 rows": (_analysis(20_000, 20), _analysis(20_000, 200)),
        "Models: 6 and 60 of width 80, published recipe": [cost_of("-m", __name__, n) for n in (6, 60)],
    }
    rows = [
        [name, *(f"{a:.1f} → {b:.1f} ({b / a:.1f}×)" for a, b in zip(*map(_figures, pair), strict=True))]
        for name, pair in pairs.items()
    ]
    return (
        "## Growth and peak memory\n\nOne process does all the work, on simulated tables at standard effort. "
        f"Start-up is included.\n\n{table(['Ten times the…', 'Seconds', 'Peak memory, GB'], rows)}"
    )


def _figures(cost: Cost) -> tuple[float, float]:
    return cost.seconds, cost.gigabytes


def _train(models: int) -> None:
    import torch

    from benchmarks.experiment import MEMBERS, SETTINGS, Experiment
    from stepthree.training.recipe import Recipe
    from stepthree.training.sweep import run_sweep

    run_sweep(*Experiment(SETTINGS[0], torch.device("cpu")).parts, 80, MEMBERS[:models], Recipe())


if __name__ == "__main__":
    _train(int(sys.argv[1]))
