"""The public tables with their roles, and stand-in contested models for those that have none."""

import tempfile
from dataclasses import dataclass
from functools import cache
from pathlib import Path

import numpy as np
import polars as pl

from benchmarks.common import DATA
from stepthree import Roles, Settings, read_table
from stepthree.analysis.prepared import Prepared, prepare
from stepthree.analysis.review import Inputs
from stepthree.features.choice import with_features
from stepthree.features.encoding import encode, fit_encoder
from stepthree.sample.draw import draw_sample


@dataclass(frozen=True)
class RealTable:
    file: str
    roles: Roles

    @cache  # noqa: B019 - there are few of them, and they live as long as the process
    def frame(self) -> pl.DataFrame:
        table = read_table(DATA / self.file)
        return pl.DataFrame({name: table.column(name).cells for name in table.names})

    def putting_back(self, *names: str) -> "RealTable":
        return RealTable(self.file, self.roles.model_copy(update={"put_back": names}))

    def __hash__(self) -> int:
        return hash(self.file)


def compared(
    group: str, protected: str, reference: str, outcome: str, favorable: str, **more: object
) -> Roles:
    named = {"protected": (protected,), "reference": (reference,), "favorable": (favorable,)}
    confirmed = {"features_known_at_decision": True}
    return Roles.model_validate({"group": group, "outcome": outcome} | named | confirmed | more)


ADULT_SCORED = RealTable(
    "adult_scored.csv",
    compared(
        "sex", "Female", "Male", "income", ">50K", exclude=("race",), score="contested_score", cutoff=0.5
    ),
)
COMPAS = RealTable(
    "compas.csv",
    compared(
        "race",
        "African-American",
        "Caucasian",
        "two_year_recid",
        "0",
        score="decile_score",
        lower_is_favorable=True,
        cutoff=4,
    ),
)
BANK = RealTable("bank-full.csv", compared("age", ">=40", "<40", "y", "yes", exclude=("duration",)))
TAIWAN = RealTable("taiwan_default.xlsx", compared("SEX", "1", "2", "default payment next month", "0"))


def prepare_frame(frame: pl.DataFrame, settings: Settings) -> Prepared:
    with tempfile.TemporaryDirectory() as folder:
        frame.write_parquet(path := Path(folder, "table.parquet"))
        return prepare(Inputs(read_table(path)), settings)


@cache
def with_contested(real: RealTable) -> tuple[pl.DataFrame, Roles]:
    """A table with no score gives half of its rows to train LightGBM, which selects at the base rate."""
    import lightgbm

    if real.roles.score is not None:
        return real.frame(), real.roles
    sample = with_features(draw_sample(read_table(DATA / real.file), real.roles))
    theirs = np.random.default_rng(0).random(len(sample.group)) < 0.5
    features = encode(fit_encoder(sample.features.filter(theirs)), sample.features)
    options = {"objective": "binary", "learning_rate": 0.04, "num_threads": 1, "verbose": -1}
    model = lightgbm.train(options, lightgbm.Dataset(features[theirs], sample.outcome[theirs]), 150)
    scores = model.predict(features[~theirs], num_threads=1)
    cutoff = float(np.quantile(scores, 1 - sample.outcome.mean()))
    roles = real.roles.model_copy(update={"score": "contested_score", "cutoff": cutoff})
    return real.frame().filter(~theirs).with_columns(contested_score=scores), roles
