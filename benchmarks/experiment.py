"""The experiment of Cen et al. (arXiv:2509.05627), by its own recipe and by Step Three's.

Needs only torch, numpy and scipy.
"""

from dataclasses import dataclass

import numpy as np
import torch

from benchmarks.common import WORK
from stepthree.analysis.simulation import Simulation
from stepthree.frontier.hull import exact_view, lower_hull
from stepthree.records.arrays import Floats
from stepthree.records.thresholds import PILOT_PENALTIES
from stepthree.training.batches import DeviceRows
from stepthree.training.evaluation import evaluate
from stepthree.training.penalties import place_penalties
from stepthree.training.recipe import Member, Recipe, sweep_recipe
from stepthree.training.stack import Weights
from stepthree.training.sweep import Sweep, run_sweep

CPU = torch.device("cpu")
WIDTHS = (80, 160, 320, 640)
PENALTIES = (*np.linspace(-3, 0, 60, endpoint=False).tolist(), *np.linspace(0, 5, 40).tolist())
MEMBERS = tuple(Member(seed, (penalty,)) for seed in range(3) for penalty in PENALTIES)
HEADS = 16
SETTINGS = (Simulation(0.2, 0.5), Simulation(0.4, 2))
TRAINING_ROWS, VALIDATION_ROWS, TEST_ROWS, FRESH_ROWS = 6500, 1500, 2000, 50_000


@dataclass(frozen=True)
class Measured:
    """One entry per model. The fresh rows show a model's quality with little of the test rows' luck."""

    validation_loss: Floats
    validation_gap: Floats
    loss: Floats
    gap: Floats
    fresh_loss: Floats
    fresh_gap: Floats

    def frontier(self, gaps: Floats) -> Floats:
        """The exact view on the fresh rows, through the vertices that the validation rows pick."""
        hull = lower_hull(self.validation_gap, self.validation_loss)
        return exact_view(self.fresh_gap[hull], self.fresh_loss[hull], gaps)


class Experiment:
    def __init__(self, simulation: Simulation, device: torch.device) -> None:
        self.simulation, self.device = simulation, device
        self.name = f"π = {simulation.protected_share}, ζ = {simulation.disadvantage}"
        sizes = (TRAINING_ROWS, VALIDATION_ROWS, TEST_ROWS, FRESH_ROWS)
        *self.parts, self.fresh = (DeviceRows.of(simulation.draw(n, i), device) for i, n in enumerate(sizes))

    def full_recipe(self, width: int) -> Measured:
        """All 300 models of one width. That takes up to an hour of one core, so it is kept once trained."""
        s = self.simulation
        path = WORK / "experiment" / f"{s.protected_share}-{s.disadvantage}-{s.seed}-{width}.npz"
        if not path.exists():
            path.parent.mkdir(parents=True, exist_ok=True)
            figures = self._figures(run_sweep(*self.parts, width, MEMBERS, Recipe()))
            np.savez(path, **vars(Measured(*map(np.abs, figures))))
        return Measured(**np.load(path))

    def our_recipe(self, width: int) -> Measured:
        """Over the same range of gaps. They stay signed, so a model that overshoots zero lies beyond it."""
        pilot = run_sweep(*self.parts, 32, [Member(9, PILOT_PENALTIES)], sweep_recipe(32, TRAINING_ROWS))
        narrowing = place_penalties(pilot.validation_gap[0].tolist(), HEADS)
        # An analysis stops at 1.5 times the unpenalized gap. The experiment widens it much further.
        edges = -np.geomspace(-narrowing[0], 3, 4)
        widening = [tuple(np.geomspace(*edges[i : i + 2], HEADS).tolist()) for i in range(3)]
        members = [
            Member(seed, penalties) for seed, penalties in enumerate([narrowing, narrowing, *widening])
        ]
        return Measured(
            *self._figures(run_sweep(*self.parts, width, members, sweep_recipe(width, TRAINING_ROWS)))
        )

    def _figures(self, sweep: Sweep) -> list[Floats]:
        layers = list(vars(sweep.networks).values())
        weights = Weights(
            len(layers[0]), layers[0].shape[2], layers[0].shape[1], layers[4].shape[1], self.device
        )
        for target, source in zip(weights.layers, layers, strict=True):
            target.copy_(torch.from_numpy(source))
        fresh = (values.cpu().numpy() for values in evaluate(weights, self.fresh))
        figures = (sweep.validation_loss, sweep.validation_gap, sweep.loss, sweep.gap, *fresh)
        return [values.ravel() for values in figures]
