"""Simulated tables: the published population, with a contested model that is known to be improvable."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit, logit

from stepthree.analysis.simulation import Simulation
from stepthree.records.roles import Roles
from stepthree.records.settings import ContestedModel, Settings

_CONTESTED_BIAS = 0.6
_CONTESTED_NOISE = 0.5


def simulated_table(simulation: Simulation, rows: int, sample: int = 0) -> pl.DataFrame:
    """Features x1…xn, group `a`, outcome `y`, and a `contested_score`.

    That score is the true log odds with noise added, and lowered further for the protected group.
    """
    drawn = simulation.draw(rows, sample)
    probability, protected = simulation.truth(drawn.features)
    noise = np.random.default_rng([simulation.seed, 3, sample]).standard_normal(rows)
    score = expit(
        logit(probability) - _CONTESTED_BIAS * (protected - protected.mean()) + _CONTESTED_NOISE * noise
    )
    features = {f"x{place}": column for place, column in enumerate(drawn.features.T, start=1)}
    return pl.DataFrame({**features, "a": drawn.group, "y": drawn.outcome, "contested_score": score})


def write_example(path: Path) -> Settings:
    """Write the table of the example case, and return its settings."""
    table = simulated_table(Simulation(protected_share=0.4, disadvantage=0.5), 16_000).select(
        pl.exclude("a", "y"),
        group=pl.col("a").replace_strict({1: "Group B", 0: "Group A"}),
        repaid=pl.col("y").replace_strict({1: "yes", 0: "no"}),
    )
    table.write_csv(path, float_precision=5)
    roles = Roles(
        group="group",
        protected=("Group B",),
        reference=("Group A",),
        outcome="repaid",
        favorable=("yes",),
        score="contested_score",
        cutoff=0.5,
        features_known_at_decision=True,
    )
    return Settings(
        roles=roles, contested=ContestedModel(parameters=100_000, training_rows=50_000), effort="quick"
    )
