"""The tables. Those that were kept out played no part in choosing the method's rules."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property, partial

import polars as pl

from benchmarks.common import DATA
from benchmarks.projection.simulated import CATEGORIES, Population
from benchmarks.real_tables import BANK, COMPAS, TAIWAN, compared
from stepthree import Roles

_LARGE = 120_000
_COMPAS_SCORES = ("decile_score", "score_text", "v_decile_score")
_COMPAS_LEAKS = ("is_recid", "is_violent_recid", "event")


@dataclass(frozen=True)
class Source:
    load: Callable[[], pl.DataFrame]
    roles: Roles
    sizes: tuple[int, ...] = (1000, 2000, 8000)
    lacking: tuple[str, ...] = ()
    """Columns that the large models read and the samples lack."""
    also_read: tuple[str, ...] = ()
    """Protected attributes that the large models read, and the product leaves out."""
    stated_of: Population | None = None
    """Where the projection should be refused: the people that the stated point is of."""

    @cached_property
    def frame(self) -> pl.DataFrame:
        return self.load()


def _adult() -> pl.DataFrame:
    test = pl.read_csv(DATA / "adult_scored.csv", infer_schema=False).drop("contested_score")
    names = [
        "age",
        "workclass",
        "fnlwgt",
        "education",
        "education_num",
        "marital_status",
        "occupation",
        "relationship",
        "race",
        "sex",
        "capital_gain",
        "capital_loss",
        "hours_per_week",
        "native_country",
        "income",
    ]
    training = pl.read_csv(DATA / "adult.data", has_header=False, new_columns=names, infer_schema=False)
    return pl.concat([training.drop_nulls().select(pl.col(test.columns).str.strip_chars()), test])


def _simulated(population: Population, *lacking: str) -> Source:
    kinds = [name for name in CATEGORIES if name not in lacking]
    roles = compared("group", "b", "a", "repaid", "1", not_a={"cluster": kinds})
    return Source(partial(population.draw, _LARGE), roles, lacking=lacking)


_ADULT = Source(
    _adult, compared("sex", "Female", "Male", "income", ">50K"), also_read=("age", "marital_status")
)
_COMPAS = Source(
    lambda: COMPAS.frame().drop(_COMPAS_SCORES + _COMPAS_LEAKS),
    compared("race", "African-American", "Caucasian", "two_year_recid", "0"),
    (1000, 2000),
    also_read=("age", "sex"),
)
TUNING = {
    "Adult, narrow": replace(_ADULT, also_read=()),
    "Adult": _ADULT,
    "COMPAS": _COMPAS,
    "plain": _simulated(Population(1)),
    "direct": _simulated(Population(2, signal=1.2, telling=0.8, direct=0.4, rate=0.8)),
    "strong": _simulated(Population(3, signal=3, telling=2, overlap=0.3, rate=0.3, share=0.5)),
    "lacking": _simulated(Population(4, overlap=0.6), "x0", "x1", "x6"),
}
REPORTED = {
    "Adult": _ADULT,
    "COMPAS": _COMPAS,
    "Bank": Source(
        BANK.frame,
        compared("marital", "married", "single", "y", "yes", exclude=("duration",)),
        also_read=("age",),
    ),
    "Taiwan": Source(TAIWAN.frame, TAIWAN.roles, also_read=("AGE", "MARRIAGE")),
    "Simulated": _simulated(Population(11, signal=2, telling=1.5, rate=0.6, share=0.4)),
    "Simulated, rare outcome": _simulated(Population(12, overlap=0.5, direct=0.2, rate=0.88, share=0.2)),
    "Simulated, columns lacking": _simulated(Population(13, overlap=0.5), "x3", "x7", "kind2"),
}


def _misleading(seed: int) -> dict[str, Source]:
    """Samples of other people than the stated point, at its base rate, and shapes that change with size."""

    def world(stated_of: Population, sampled: Population, *sizes: int) -> Source:
        return replace(_simulated(sampled), stated_of=stated_of, sizes=sizes or (2000, 8000))

    sharp = Population(seed, signal=0.8, telling=3, rate=0.5, share=0.5, sharp=100)
    return {
        "Other people, easier to predict": world(
            Population(seed, signal=3.5, telling=0.6, overlap=0.7),
            Population(seed, signal=1, telling=2, overlap=0.5),
        ),
        "Other people, with a wider gap": world(
            Population(seed, telling=1, overlap=0.9), Population(seed, telling=2.5, overlap=0.1)
        ),
        "Other people, with a narrower gap": world(
            Population(seed, telling=0.4, overlap=0.9), Population(seed, telling=2.5, overlap=0.4)
        ),
        "A shape that changes with size": world(sharp, sharp, 8000, 16_000),
        "A shape that changes only at large sizes": world(*[replace(sharp, crossed=True)] * 2, 8000, 16_000),
    }


REPORTED |= {
    f"{name}, put back": replace(source, roles=source.roles.model_copy(update={"put_back": source.also_read}))
    for name, source in REPORTED.items()
    if source.also_read
}
TUNING |= _misleading(6)
REPORTED |= _misleading(16)
