"""The frontiers of Step Three's recipe against those of the published one.

The published recipe's models are kept for later runs. Its two larger widths take hours on a core, so only a
GPU compares those. Nothing is timed, so the machine need not be idle.
"""

import numpy as np
import torch

from benchmarks.common import table
from benchmarks.experiment import CPU, SETTINGS, WIDTHS, Experiment


def measure(device: torch.device = CPU) -> str:
    rows, gaps = [], np.arange(0, 1, 0.005)
    for experiment in (Experiment(setting, device) for setting in SETTINGS):
        for width in WIDTHS if device.type == "cuda" else WIDTHS[:2]:
            theirs = experiment.full_recipe(width).frontier(gaps)
            excess = experiment.our_recipe(width).frontier(gaps) - theirs
            parts = excess[: np.nanargmin(theirs) + 1], excess
            figures = [f"{summary(part):+.4f}" for part in parts for summary in (np.nanmax, np.nanmean)]
            covered = np.isfinite(excess).sum() / np.isfinite(theirs).sum()
            rows.append([experiment.name, width, *figures, f"{covered:.0%}"])
    header = ["Setting", "Width", "Falling side, worst", "mean", "All gaps, worst", "mean", "Gaps covered"]
    return (
        "## The frontier's loss\n\nStep Three's recipe trains 5 members of each width, and the published "
        "one 300 models. The table gives our loss less theirs, in nats on 50,000 fresh rows; negative is "
        "better. Our gaps are signed, as in an analysis. The falling side, up to the lowest loss, is the "
        "budget frontier.\n\n" + table(header, rows)
    )
