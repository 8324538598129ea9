"""Columns that look like counts or sampling weights, and have no role."""

import math
import re
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Literal

import numpy as np
import polars as pl

from stepthree.records.arrays import Floats
from stepthree.records.declaration import columns_with_roles
from stepthree.records.reading import ColumnProfile
from stepthree.sample.names import denied, words
from stepthree.sample.rows import Sample

_PEOPLE = (
    "applicants?|applications?|people|persons?|individuals?|candidates?|employees?|workers?|students?"
    "|borrowers?|cases?|records?|rows?|obs|observations?|head|cell"
)
_COUNT = re.compile(rf"counts?|cnt|n|freq(uency)?|headcount|fweight|applicants|({_PEOPLE}) (count|n)|n obs")
_MAY_COUNT = re.compile(rf"((n|no|num|number|total|count)( of)? )?({_PEOPLE})( total)?|number|num|total")
"""Also a household's size or a row's number, so these count only in a table of cells."""
_WEIGHT = re.compile(
    r"((sampl(e|ing)|samp|survey|svy|design|case|row|record|person|final|base|pop(ulation)?|analysis|stratum"
    r"|expansion|inverse probability|selection|post ?strat[a-z]*|p|obs|raking|panel) ?)?"
    r"(weights?|wts?|wgts?|wght)( final)?"
    r"|fnlwgt|perwt|hhwt|pwgtp|wgtp|wtfinl|asecwt|wtssall|ipw|iptw|w|(expansion|raising) factor"
)
_PLAIN_WEIGHT = re.compile("weights?|wts?|wgts?|wght|w")
_MOST_STRATA = 12
_ROWS_TRIED = 20_000


@dataclass(frozen=True)
class Multiplier:
    column: str
    kind: Literal["count", "weight"]
    values: Floats
    """For each of the sample's rows; 0 where it is no number."""
    is_plain: bool
    """Whether it is named as a count in a table of cells, which no table of people is."""
    in_cells: bool
    """Whether the other columns only list their combinations, each once."""


def find_multipliers(sample: Sample) -> Iterator[Multiplier]:
    sources, roles = sample.sources, sample.roles
    taken = {sources.table.find(name) for name, _ in columns_with_roles(roles)}
    taken |= denied(sources, roles, "count", "weight")
    for profile in sources.table.preview.columns:
        name = " ".join(words(profile.name))
        is_named = any(pattern.fullmatch(name) for pattern in (_COUNT, _MAY_COUNT, _WEIGHT))
        if profile.name in taken or profile.kind not in ("number", "category", "identifier"):
            continue
        if profile.doubt or (sources.test and not sources.test.find(profile.name)):
            continue
        cells = _cells_filled(sample, profile) if roles.count is None else 0
        is_by_stratum = profile.distinct <= _MOST_STRATA and (profile.minimum or 0) > 0
        if not (is_named or (profile.kind == "number" and (cells or is_by_stratum))):
            continue
        values = sample.column(profile.name).numbers().to_numpy()
        if (values >= 0).mean() < 0.5 or (values < 0).mean() > 0.05 or np.isin(values, (0, 1)).all():
            continue
        values = np.where(values >= 0, values, 0)
        is_whole = roles.count is None and not (values % 1).any()
        if is_whole and cells >= 0.1 and (_COUNT.fullmatch(name) or _MAY_COUNT.fullmatch(name)):
            yield Multiplier(profile.name, "count", values, is_plain=True, in_cells=True)
        elif is_whole and (_COUNT.fullmatch(name) or cells >= 0.8):
            yield Multiplier(profile.name, "count", values, is_plain=False, in_cells=cells > 0)
        elif not roles.weight and (
            looks_like_weight(profile.name, values) or _follows_strata(sample, values)
        ):
            yield Multiplier(profile.name, "weight", values, is_plain=False, in_cells=False)


def looks_like_weight(name: str, values: Floats) -> bool:
    """By its name. One that only says "weight" may be a person's, in kilograms or pounds."""
    name, known = " ".join(words(name)), values[~np.isnan(values)]
    if not _WEIGHT.fullmatch(name) or (known > 0).sum() < 0.9 * len(values) or known.min() < 0:
        return False
    low, high = np.quantile(known[known > 0], [0.02, 0.98])
    is_body = low >= 20 and high <= min(700, 6 * low) and len(np.unique(known)) > _MOST_STRATA
    return not (is_body and _PLAIN_WEIGHT.fullmatch(name))


def _cells_filled(sample: Sample, count: ColumnProfile) -> float:
    """The share of the other columns' combinations that have a row, if none has two and both decisions do."""
    table = sample.sources.table
    most = table.rows / 2
    labels = [c for c in table.preview.columns if c is not count and c.distinct <= most]
    if len(labels) < max(2, len(table.preview.columns) - 3):
        return 0
    combinations = math.prod(max(profile.distinct, 1) for profile in labels)
    if not 0.1 <= table.rows / combinations <= 2:
        return 0
    frame = pl.DataFrame({str(place): table.column(c.name).cells for place, c in enumerate(labels)})
    return 0 if frame.is_duplicated().any() else table.rows / combinations


def _follows_strata(sample: Sample, values: Floats) -> bool:
    """Whether the group and the decision or outcome settle it together, and neither does alone."""
    some = slice(None, None, max(1, len(values) // _ROWS_TRIED))
    answers = [answer[some] for answer in (sample.selected, sample.outcome) if answer is not None]
    values, group = values[some], sample.groupings[0].codes[some]
    if not values.all() or len(np.unique(values)) > _MOST_STRATA or len(values) < 100:
        return False

    def is_settled(*by: np.ndarray) -> bool:
        frame = pl.DataFrame([*by, values], orient="col")
        return frame.n_unique() == frame.n_unique(frame.columns[:-1])

    return is_settled(group, *answers) and not is_settled(group) and not is_settled(*answers)
