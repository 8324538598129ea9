"""The designs, and the table that each of a design's trials gets."""

import zlib
from dataclasses import dataclass
from functools import cache

import numpy as np

from benchmarks.validity.contested import Scenario, Scorer
from benchmarks.validity.shapes.base import STRENGTHS, Shape
from benchmarks.validity.shapes.columns import LateColumn, ProtectedColumn, StandIn
from benchmarks.validity.shapes.decisions import Pools, Stated, Unseen
from benchmarks.validity.shapes.luck import Clusters, Periods
from benchmarks.validity.shapes.rows import Independent, Repeats, RepeatsWithoutId
from benchmarks.validity.shapes.standing import Counts, Probabilities, SharpAsBisg, Weights
from benchmarks.validity.truth import Truth
from benchmarks.validity.worlds import REPORTED, TUNING, World, random_world

FRESH_ROWS = 30_000
_SEEDS = {True: 1, False: 5}
"""By whether the trials are for tuning. Change the other once a reported trial has steered the method."""
SMALLEST_SWEEP = {"time_budget": 0.01}
_QUICK = {"effort": "quick"}


@dataclass(frozen=True)
class Design:
    shape: type[Shape]
    named: bool
    per_round: int
    tables: str
    """Words that follow "Measured on"."""


DESIGNS = {
    "independent": Design(Independent, True, 8, "tables of independent rows"),
    "independent-power": Design(Shape, True, 2, "tables of 8,000 training and 8,000 independent test rows"),
    "time-named": Design(Periods, True, 3, "tables of several periods, with the date named"),
    "time-unnamed": Design(Periods, False, 3, "tables of several periods, with the date not named"),
    "clusters-named": Design(Clusters, True, 3, "tables of clusters, with the cluster named"),
    "clusters-unnamed": Design(Clusters, False, 3, "tables of clusters, with the cluster not named"),
    "repeats-named": Design(Repeats, True, 3, "tables in which people repeat, with the id named"),
    "repeats-unnamed": Design(Repeats, False, 3, "tables in which people repeat, with the id not named"),
    "repeats-no-id": Design(RepeatsWithoutId, False, 3, "tables in which people repeat and have no id"),
    "unseen-named": Design(Unseen, True, 4, "tables with outcomes for the selected only, and unseen odds"),
    "unseen-unnamed": Design(Unseen, False, 3, "tables with outcomes for the selected only"),
    "pools-named": Design(Pools, True, 3, "tables of pools, with the pool named"),
    "pools-unnamed": Design(Pools, False, 3, "tables of pools, with the pool not named"),
    "stated-named": Design(Stated, True, 3, "tables set beside a stated point with its base rate"),
    "stated-unnamed": Design(Stated, False, 1, "tables set beside a stated point without its base rate"),
    "late-named": Design(LateColumn, True, 1, "tables whose late column was excluded"),
    "late-unnamed": Design(LateColumn, False, 3, "tables with a late column, and no feature confirmed"),
    "stand-in-named": Design(StandIn, True, 1, "tables whose stand-in for the group was excluded"),
    "stand-in-unnamed": Design(StandIn, False, 3, "tables with a stand-in for the group"),
    "protected-named": Design(ProtectedColumn, True, 2, "tables with a second, named protected attribute"),
    "protected-unnamed": Design(ProtectedColumn, False, 2, "tables with a second protected attribute"),
    "counts-named": Design(Counts, True, 2, "tables of counts"),
    "weights-named": Design(Weights, True, 3, "samples with weights that follow the outcome and the group"),
    "estimated-named": Design(Probabilities, True, 3, "tables whose groups are given as probabilities"),
    "estimated-power": Design(
        SharpAsBisg, True, 1, "tables of 20,000 rows with probabilities of sharpness 0.5"
    ),
    "estimated-power-known": Design(SharpAsBisg, False, 1, "the same tables with the groups recorded"),
}


@dataclass(frozen=True)
class Case:
    shape: Shape
    scenario: Scenario
    rows: int
    effort: dict[str, object]
    test_rows: int = 0
    """The rows of a separate test table, if there is one."""


def draw_case(design: Design, index: int, tuning: bool) -> Case:
    """The named and the unnamed design of one shape get the same table at the same index."""
    kind = design.shape
    random = np.random.default_rng([_SEEDS[tuning], zlib.crc32(kind.__name__.encode()), index])
    if kind is Shape:
        worlds = _halvable_worlds(tuning)
        shape = Shape(worlds[index % len(worlds)], "plain", 0, random)
        return Case(shape, Shape.improvable[0], 11_429, _QUICK, test_rows=8000)
    clean = TUNING if tuning else REPORTED
    world = clean[index // 2 % len(clean)] if kind is Independent else random_world(random)
    shape = kind(
        world, kind.variants[index // 2 % len(kind.variants)], random.integers(len(STRENGTHS)), random
    )
    if kind is SharpAsBisg:
        return Case(shape, shape.pick(shape.improvable), 20_000, SMALLEST_SWEEP)
    if index % 2:
        return Case(shape, shape.pick(shape.improvable), 16_000, _QUICK)
    rows = shape.pick([2000, 5000, 10_000, 16_000, 24_000])
    return Case(shape, shape.pick(shape.optimal), rows, shape.pick([SMALLEST_SWEEP] * 7 + [_QUICK]))


@cache
def _halvable_worlds(tuning: bool) -> list[World]:
    """The clean worlds whose improvable model has a true δ of half its gap or more."""

    def halvable(world: World) -> bool:
        people, scenario = world.draw(FRESH_ROWS, np.random.default_rng(world.seed)), Shape.improvable[0]
        truth = Truth(people, Scorer(world, scenario, people, Shape.selected_share)(people), None)
        return truth.score_gap > 1e-6 and truth.delta(scenario.margin) >= truth.score_gap / 2

    return list(filter(halvable, TUNING if tuning else REPORTED))
