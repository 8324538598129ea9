"""Roles applied to a table: the rows, groups and answers of one analysis."""

from dataclasses import dataclass
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stepthree.reading.table import Table
from stepthree.records.arrays import UNUSED, Flags
from stepthree.records.data import DataSummary
from stepthree.records.errors import InputError
from stepthree.records.roles import Comparison, Roles
from stepthree.records.wording import counted, quoted
from stepthree.sample import checks
from stepthree.sample.answers import (
    Answer,
    Score,
    read_answer,
    read_score,
    refuse_backward_score,
    refuse_blank_for_no,
    select_by_score,
)
from stepthree.sample.caveats import with_caveats
from stepthree.sample.division import with_split
from stepthree.sample.groups import BLANK, Grouping, find_groups
from stepthree.sample.ledger import account
from stepthree.sample.levels import read_levels
from stepthree.sample.matching import describe_values, match
from stepthree.sample.people import find_people
from stepthree.sample.rows import Sample
from stepthree.sample.sources import Sources

_Cell = TypeVar("_Cell", bound=np.generic)


@dataclass(frozen=True)
class _Contested:
    score: Score | None
    selected: Answer | None
    statement: list[str]
    no_score: list[tuple[str, Flags]]
    no_decision: list[tuple[str, Flags]]


def draw_sample(
    table: Table,
    roles: Roles,
    *,
    test: Table | None = None,
    scores: Table | None = None,
    modelling: bool = True,
) -> Sample:
    """Applies the roles, or raises InputError.

    Without `modelling` the sample serves step one alone: it has no split, and no size is too small.
    """
    sources = Sources(table, test, scores, roles.id, roles.scores_id, roles.missing)
    checks.check_roles(roles, sources)
    filters, kept, statement = _filter(sources, roles)
    groupings: list[Grouping] = []
    declared = Comparison(column=roles.group, protected=roles.protected, reference=roles.reference)
    for comparison in (declared, *roles.also):
        grouping, sentence = find_groups(sources.column(comparison.column), comparison, kept)
        statement.append(f"A further comparison. {sentence}" if groupings else sentence)
        groupings.append(grouping)
    group = groupings[0].group
    contested = _read_contested(sources, roles, kept)
    score, selected = contested.score, contested.selected
    statement += contested.statement
    people = find_people(sources, roles)

    step_one = outcome = None
    blanks = {"score": contested.no_score, "decision": contested.no_decision, "outcome": []}
    if selected is not None:
        no_group = (f"The group ({quoted(groupings[0].attribute)}) is blank", groupings[0].codes == BLANK)
        step_one, used = account(group, [*filters, no_group, *(contested.no_decision or contested.no_score)])
        checks.check_groups_remain(groupings[0], used, "a score or decision")
    if roles.outcome is not None:
        outcome = read_answer(sources.column(roles.outcome), roles.favorable, "favorable", kept)
        statement.append(outcome.sentence)
        blanks["outcome"] = [
            (f"The outcome ({quoted(roles.outcome)}) is {outcome.blank_means}", outcome.values < 0)
        ]

    def among_kept(values: NDArray[_Cell] | None) -> NDArray[_Cell] | None:
        return None if values is None else values[kept]

    outcomes = among_kept(outcome.values if outcome else None)
    decisions = among_kept(selected.values if selected else None)
    summary = DataSummary(
        table=table.preview.source,
        test_table=test.preview.source if test else None,
        score_table=scores.preview.source if scores else None,
        statement=tuple(statement),
        step_one=step_one,
        modelling=None,
        split=None,
        features=(),
        limits=(),
    )
    sample = Sample(
        roles=roles,
        sources=sources,
        kept=kept,
        summary=summary,
        row=sources.places[kept],
        group=group[kept],
        part=np.full(int(kept.sum()), UNUSED, dtype=np.int8),
        outcome=outcomes,
        score=among_kept(score.values if score else None),
        probability=among_kept(score.probability if score else None),
        selected=decisions,
        people=people.among(kept),
        pools=read_levels(sources, roles.pool, kept),
        clusters=read_levels(sources, (roles.cluster,) if roles.cluster else (), kept),
        groupings=tuple(grouping.among(kept) for grouping in groupings),
        filtered=account(group, filters)[0],
        blanks={role: (why, rows[kept]) for role, reasons in blanks.items() for why, rows in reasons},
    )
    if score is not None and outcome is not None and not modelling:
        refuse_backward_score(score.values, outcome.values, kept, "favorable", roles.lower_is_favorable)
    return with_caveats(with_split(sample) if modelling and outcome is not None else sample)


def _filter(sources: Sources, roles: Roles) -> tuple[list[tuple[str, Flags]], Flags, list[str]]:
    """The reasons for which rows are dropped outright, the rows kept, and the read-back."""
    reasons = [("The row has the wrong number of cells", sources.ragged)]
    kept = ~sources.ragged
    statement = []
    for name, values in roles.keep.items():
        column = sources.column(name)
        found = match(column, values, "filter value")
        reasons.append((f"Filtered out: {quoted(column.name)} is not {found.phrase}", ~found.rows))
        words = describe_values(column, found.unknown & kept) if found.is_cut else ""
        before, kept = int(kept.sum()), kept & found.rows
        statement.append(
            f"Only rows where {quoted(column.name)} is {found.phrase} are kept: "
            f"{int(kept.sum()):,} of {counted(before)}."
            + (f" Not numbers, and so left out: {words}." if words else "")
        )
    if not kept.any():
        raise InputError(f"No row passes all the row filters. {' '.join(statement)} Loosen the filters.")
    return reasons, kept, statement


def _read_contested(sources: Sources, roles: Roles, kept: Flags) -> _Contested:
    score = selected = None
    statement: list[str | None] = []
    no_score, no_decision = [], []
    if roles.score is not None:
        column, join = sources.contested(roles.score)
        score = read_score(column, roles.lower_is_favorable, kept)
        statement += [join, score.sentence]
        why = "blank, unmatched or not a number" if join else "blank or not a number"
        no_score.append((f"The score ({quoted(column.name)}) is {why}", np.isnan(score.values)))
    if roles.decision is not None:
        column, join = sources.contested(roles.decision)
        selected = read_answer(column, roles.selected, "selected", kept)
        refuse_blank_for_no(column, selected, kept)
        statement += [join, selected.sentence]
        why = f"unmatched or {selected.blank_means}" if join else selected.blank_means
        no_decision.append((f"The decision ({quoted(column.name)}) is {why}", selected.values < 0))
        if score is not None:
            refuse_backward_score(score.values, selected.values, kept, "selected", roles.lower_is_favorable)
    elif score is not None:
        selected = select_by_score(score, roles.cutoff, roles.lower_is_favorable, kept)
        statement.append(selected.sentence)
    return _Contested(score, selected, [line for line in statement if line], no_score, no_decision)
