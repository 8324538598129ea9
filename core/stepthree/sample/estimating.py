"""Groups that are known only as probabilities: given in two columns, or estimated from names and places."""

from dataclasses import dataclass

import numpy as np

from stepthree.records.arrays import PROTECTED, REFERENCE, Flags, Floats
from stepthree.records.data import NameMatches
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.thresholds import LEAST_GROUP, LEAST_SHARPNESS
from stepthree.records.wording import counted, quoted
from stepthree.sample import bisg
from stepthree.sample.cells import read_numbers, refuse_cells
from stepthree.sample.groups import BLANK, Grouping
from stepthree.sample.identity import lots
from stepthree.sample.sources import Sources

_ROUNDING = 0.011
"""Two probabilities that were each rounded to a percent may sum to this much over 1."""


@dataclass(frozen=True)
class EstimatedGroups:
    grouping: Grouping
    statement: list[str]
    matches: NameMatches | None = None


def estimate_groups(sources: Sources, roles: Roles, kept: Flags, least: int) -> EstimatedGroups:
    matches = None
    if roles.protected_probability and roles.reference_probability:
        names = roles.reference_probability, roles.protected_probability
        chances, sentence = _read_probabilities(sources, names, kept)
        given = (" or ".join(roles.reference), " or ".join(roles.protected))
        attribute, blank_means = "estimated group", "not known: a probability is blank"
        labels = [label or sources.table.resolve(name) for label, name in zip(given, names, strict=True)]
    else:
        races, matches = bisg.estimate_races(sources, roles, kept)
        labels, chances = _by_race(races, roles, kept)
        attribute, blank_means = "estimated race", "not known: the Census tables match nothing in the row"
        sentence = bisg.describe(sources, roles, matches)
    known = chances.sum(axis=1) > 0
    expected = chances[kept].sum(axis=0)
    for code, side in ((PROTECTED, "protected"), (REFERENCE, "reference")):
        if not expected[code]:
            raise InputError(f"No row kept has any chance of being in the {side} group. {sentence}")
    size = (
        f"No row is given a group: each counts in every group by its probability. That makes about "
        f"{expected[PROTECTED]:,.0f} people in the protected group ({labels[PROTECTED]}) and "
        f"{expected[REFERENCE]:,.0f} in the reference group ({labels[REFERENCE]})."
    )
    if unknown := int((kept & ~known).sum()):
        size += f" Nothing is known of the group in {counted(unknown)}."
    drawn = (chances.cumsum(axis=1) < lots(sources, roles)[:, None]).sum(axis=1)
    codes = np.where(drawn < len(labels), drawn, BLANK).astype(np.int8)
    grouping = Grouping(attribute, tuple(labels), codes, least, blank_means, chances=chances)
    return EstimatedGroups(grouping, [sentence, size], matches)


def _read_probabilities(sources: Sources, names: tuple[str, str], kept: Flags) -> tuple[Floats, str]:
    """The reference group's, the protected group's and the rest, with their read-back."""
    columns, numbers = zip(*(read_numbers(sources, name) for name in names), strict=True)
    # One slip among fractions is refused, and not taken to show that all are percentages.
    is_percent = [
        column.is_percent or (own[kept] > 1).mean() > 0.05
        for column, own in zip(columns, numbers, strict=True)
    ]
    if any(is_percent) and not any(column.is_percent for column in columns):
        is_percent = [True, True]
    shares = np.column_stack(numbers) / np.where(is_percent, 100, 1)
    for column, own, percent in zip(columns, shares.T, is_percent, strict=True):
        wrong = kept & column.cells.is_not_null().to_numpy() & ~((own >= 0) & (own <= 1 + 1e-9))
        fault = f", which is no probability from 0 to {'100%' if percent else 1}"
        refuse_cells(sources, column, wrong, fault, "Correct it, or name it as a blank (--missing).")
    total = shares.sum(axis=1)
    fault = f", which with that row's {quoted(columns[REFERENCE].name)} makes more than certainty"
    remedy = "Nobody can be in both groups. Check that the two columns are of groups that do not overlap."
    refuse_cells(sources, columns[PROTECTED], kept & (total > 1 + _ROUNDING), fault, remedy)
    chances = np.column_stack([shares / total.clip(min=1)[:, None], (1 - total).clip(min=0)])
    chances[np.isnan(total) | ~kept] = 0
    protected, reference = (
        quoted(columns[code].name) + (" (read as percentages)" if is_percent[code] else "")
        for code in (PROTECTED, REFERENCE)
    )
    sentence = (
        f"The probability of being in the protected group is {protected}, and that of being in the reference "
        f"group is {reference}."
    )
    return chances, sentence


def _tells(chance: Floats) -> bool:
    return bool(
        chance.sum() >= LEAST_GROUP and chance.var() > LEAST_SHARPNESS * chance.mean() * (1 - chance.mean())
    )


def _by_race(races: Floats, roles: Roles, kept: Flags) -> tuple[list[str], Floats]:
    """The reference group, the protected one and each other that can be told; and last the rest."""
    sides = [bisg.find_races(roles.reference, "reference"), bisg.find_races(roles.protected, "protected")]
    if both := set(sides[0]) & set(sides[1]):
        raise InputError(f"{bisg.LABELS[min(both)]} is named as both groups. Change one of the two.")
    others = [race for race in range(len(bisg.LABELS)) if race not in sides[0] + sides[1]]
    sides += [[race] for race in others if _tells(races[kept, race])]
    rest = [race for race in others if [race] not in sides]
    labels = [" or ".join(bisg.LABELS[race] for race in side) for side in sides]
    return labels, np.column_stack([races[:, side].sum(axis=1) for side in (*sides, rest)])
