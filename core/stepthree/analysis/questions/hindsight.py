"""Columns whose values may have had luck, as years and branches do. A model would take it to last."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from stepthree.analysis.questions.forecast import Forecast
from stepthree.features import guards
from stepthree.features.choice import model_cells
from stepthree.features.guards import Targets
from stepthree.inference.luck import LevelEffect, level_offsets, measure_levels
from stepthree.reading.table import Column
from stepthree.records.arrays import Ints
from stepthree.records.design import Question
from stepthree.records.wording import counted, quoted
from stepthree.sample.names import denied, names_period, names_place
from stepthree.sample.people import lies_evenly
from stepthree.sample.periods import calendar_times, periods_of
from stepthree.sample.rows import Sample

_MANY_VALUES = 5
_SIGNIFICANT = 0.002
_MATERIAL = 0.002
"""As a share of the contested advantage: a tenth of the default margin."""
_MOST_QUESTIONS = 8


@dataclass(frozen=True)
class Suspect:
    column: str
    kind: Literal["date", "cluster"]
    levels: Ints
    is_amount: bool = False
    """Whether it may be an ordinary number, so that only jumps from one value to the next count."""


def list_suspects(sample: Sample) -> Iterator[Suspect]:
    """Excluding a column does not remove its luck from the rows, so an excluded one is a suspect too."""
    answered = denied(sample.sources, sample.roles, "date", "cluster")
    marked = {sample.sources.table.find(name) for name in sample.roles.categorical}
    skipped, test = {*answered, sample.people.column}, sample.sources.test
    targets = Targets.of(sample)
    profiles = {profile.name: profile for profile in sample.sources.table.preview.columns}
    for feature in sample.summary.features:
        name, is_used = feature.name, feature.status != "left_out"
        if name in skipped or feature.protected or (feature.code == "gives_away" and not is_used):
            continue
        is_plain = profiles[name].kind not in ("text", "embedding") and not profiles[name].doubt
        if is_plain and (test is None or test.find(name)):
            column = sample.column(name)
            readings = list(_readings(column, name in marked, is_used))
            # The guards have not tried what the user excluded, and a copy of the outcome is no branch.
            if readings and (feature.code or is_used or not _gives_away(column, targets)):
                yield from readings


def _gives_away(column: Column, targets: Targets) -> bool:
    return guards.suspicion(column.name, model_cells(column, None).gather(targets.rows), targets) is not None


def _readings(column: Column, is_category: bool, is_used: bool) -> Iterator[Suspect]:
    name, rows, distinct = column.name, len(column.cells), column.profile.distinct
    if (times := calendar_times(column)) is not None:
        # A date that most rows lack, such as that of a default, is not the date of the decision.
        if is_used or np.isnan(times).mean() < 0.2:
            yield from (
                Suspect(name, "date", periods_of(times, column.cells.dtype == pl.Datetime, n))
                for n in (4, 16, 48)
            )
        return
    is_number = column.profile.kind == "number" and not is_category
    numbers = column.numbers().to_numpy() if is_number else np.empty(0)
    repeats = 2 <= distinct <= rows / (10 if is_number else 3)
    kind: Literal["date", "cluster"] = "date" if names_period(name) else "cluster"
    if repeats:
        levels = (
            (column.numbers() if is_number else column.cells.cast(pl.String))
            .rank("dense")
            .fill_null(0)
            .to_numpy()
            .astype(np.int64)
        )
        shares = np.bincount(levels) / rows
        sizable = 1 / float(shares @ shares)
        values = np.unique(numbers[~np.isnan(numbers)])
        are_codes = is_number and (np.diff(values) == 1).all() and sizable >= max(3, 0.85 * distinct)
        are_years = is_number and len(values) > 1 and values[0] >= 1950 and values[-1] < 2100
        if (
            names_place(name)
            or (names_period(name) and distinct <= 60)
            or are_years
            or (not is_number and distinct >= _MANY_VALUES)
        ):
            yield Suspect(name, "date" if are_years else kind, levels)
        elif is_number and is_used and sizable >= 3 and (distinct <= 60 or lies_evenly(numbers, 0.1)):
            yield Suspect(name, kind, levels, is_amount=not (are_codes and distinct <= 12))
    if is_number and is_used and distinct > 60 and lies_evenly(numbers, 0.05):
        yield Suspect(name, "date", periods_of(numbers, False, 24), is_amount=True)


def find_luck(sample: Sample, suspects: list[Suspect], forecast: Forecast) -> Iterator[tuple[Question, Ints]]:
    """The strongest first, and each only for what the named blocks and the earlier ones leave unexplained."""
    rows, outcome = forecast.rows, forecast.outcome
    ways = [way[rows] for way in (*sample.division.blocks, *([sample.pools.codes] if sample.pools else []))]
    for _ in range(_MOST_QUESTIONS):
        logits = forecast.logits + level_offsets(ways, outcome, forecast.logits)
        effects = [
            (measure_levels(s.levels[rows], outcome, logits, beyond_trend=s.is_amount), s) for s in suspects
        ]
        clear = [
            (e, s)
            for e, s in effects
            if e.p_value < _SIGNIFICANT and e.gain >= _MATERIAL * forecast.advantage
        ]
        if not clear:
            return
        effect, suspect = max(clear, key=lambda pair: pair[0].gain)
        yield _question(suspect, effect, forecast), suspect.levels
        ways.append(suspect.levels[rows])
        suspects = [other for _, other in clear if other.column != suspect.column]


def _question(suspect: Suspect, effect: LevelEffect, forecast: Forecast) -> Question:
    name, is_date = quoted(suspect.column), suspect.kind == "date"
    count = counted(len(np.unique(suspect.levels)), "period" if is_date else "value")
    return Question(
        kind=suspect.kind,
        column=suspect.column,
        asks=f"Does {name} say when the decision was made?"
        if is_date
        else f"Is {name} a branch, manager or the like, whose good or bad results may not last?",
        evidence=f"Outcomes differ among {count} of {name} by more than the contested model "
        f"foresees: knowing each one's results would add {effect.gain / forecast.advantage:.0%} to its "
        "advantage over chance.",
        meanwhile="Until that is answered no model reads it, no credit is taken for those differences, and "
        "the errors allow for them.",
    )
