"""The tables that are timed, and the options that analyze them."""

from pathlib import Path

import numpy as np
import polars as pl
from scipy.special import expit

from benchmarks.common import DATA
from stepthree import ContestedModel, Roles, Settings, read_table
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs

ADULT = DATA / "adult_scored.csv"
ADULT_ROLES = (
    "--outcome income --favorable >50K --group sex --protected Female --reference Male --exclude race "
    "--score contested_score --cutoff 0.5 --contested-parameters 9600 --contested-training-rows 32561"
)
ADULT_OPTIONS = f"{ADULT_ROLES} --features-known-at-decision"
SIMULATED_OPTIONS = (
    "--outcome y --favorable 1 --group a --protected 1 --reference 0 --score contested_score --cutoff 0.5 "
    "--contested-parameters 1e6 --contested-training-rows 1e7 --features-known-at-decision"
)
_TRAITS = 12


def prepare_file(path: Path, roles: Roles, effort: str) -> Prepared:
    contested = ContestedModel(parameters=1e6, training_rows=1e7)
    return prepare(Inputs(read_table(path)), Settings(roles=roles, contested=contested, effort=effort))


def write_wide(path: Path, rows: int, columns: int) -> Path:
    """Each column is a noisy view of a few traits: a number, an amount, a count, a flag or a category."""
    random = np.random.default_rng(0)
    protected = random.random(rows) < 0.35
    traits = random.normal(size=(rows, _TRAITS))
    traits[:, :2] -= 0.8 * protected[:, None]
    loadings = random.normal(size=(_TRAITS, columns)) * (random.random((_TRAITS, columns)) < 0.2)
    views = 0.6 * traits @ loadings + random.normal(size=(rows, columns))
    views /= views.std(axis=0)
    kinds = (
        lambda view: view.round(3),
        lambda view: np.exp(7 + view).round(2),
        lambda view: random.poisson(np.exp(view / 2)),
        lambda view: (view > 0.5).astype(int),
        lambda view: np.array(list("ABCDE"))[np.searchsorted([-1, -0.3, 0.3, 1], view)],
    )
    odds = traits[:, 1:5] @ [0.5, 0.9, 0.7, 0.5]
    cells = {f"x{place + 1}": kinds[place % len(kinds)](view) for place, view in enumerate(views.T)}
    cells |= {
        "a": protected.astype(int),
        "y": (random.random(rows) < expit(odds + 0.5)).astype(int),
        "contested_score": expit(odds + 0.5 * traits[:, 0] + random.normal(0.5, 0.5, rows)).round(4),
    }
    pl.DataFrame(cells).write_csv(path)
    return path
