"""Roles applied to a table: the rows, groups and answers of one analysis."""

from dataclasses import dataclass, field
from typing import TypeVar

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.reading.table import Column, Table
from stepthree.records.arrays import TEST, TRAINING, UNUSED, VALIDATION, Flags, Ints
from stepthree.records.data import DataSummary, Split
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
from stepthree.sample.caveats import row_caveats
from stepthree.sample.groups import BLANK, Grouping, find_groups
from stepthree.sample.ledger import account, count_rows
from stepthree.sample.matching import describe_values, match
from stepthree.sample.sources import Sources
from stepthree.sample.split import divide

_Cell = TypeVar("_Cell", bound=np.generic)


@dataclass(frozen=True)
class Sample:
    """One entry per row that the filters keep."""

    roles: Roles
    sources: Sources
    kept: Flags
    """Which of the sources' rows these are."""
    summary: DataSummary
    row: NDArray[np.int64]
    """The row's place among the data rows of its own file, the table or the test table, from 1."""
    group: NDArray[np.int8]
    """PROTECTED, REFERENCE or OTHER."""
    part: NDArray[np.int8]
    """TRAINING, VALIDATION or TEST; UNUSED where the outcome, score or decision is blank."""
    outcome: NDArray[np.int8] | None
    """1 favorable, 0 not, -1 blank."""
    score: NDArray[np.float64] | None
    """Higher is favorable; NaN where blank."""
    probability: NDArray[np.float64] | None
    """The score as P(favorable), if all of it lies in [0, 1]."""
    selected: NDArray[np.int8] | None
    """1 selected, 0 not, -1 blank."""
    person: NDArray[np.int64]
    """Equal for rows with one id."""
    draw: NDArray[np.uint64]
    """Independent of the part. Sorting by it gives nested subsamples that keep a person's rows together."""
    groupings: tuple[Grouping, ...]
    """The declared comparison, then each further one."""
    features: pl.DataFrame = field(default_factory=pl.DataFrame)
    """Empty until `with_features` has chosen them."""

    def column(self, name: str) -> Column:
        column = self.sources.column(name)
        return column if self.kept.all() else Column(column.profile, column.cells.filter(self.kept))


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
    sources = Sources(table, test, scores, roles.id)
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
    division = divide(sources.ids, sources.rows, sources.in_test_table)

    step_one = outcome = None
    if selected is not None:
        no_group = (f"The group ({quoted(groupings[0].attribute)}) is blank", groupings[0].codes == BLANK)
        step_one, used = account(group, [*filters, no_group, *(contested.no_decision or contested.no_score)])
        checks.check_groups_remain(groupings[0], used, "a score or decision")
    if roles.outcome is not None:
        outcome = read_answer(sources.column(roles.outcome), roles.favorable, "favorable", kept)
        statement.append(outcome.sentence)
        if score is not None:
            rows = kept & (division.part != TEST)
            refuse_backward_score(score, outcome, rows, "favorable", roles.lower_is_favorable)

    part = np.full(sources.rows, UNUSED, dtype=np.int8)
    ledger = split = None
    if modelling and roles.outcome is not None and outcome is not None:
        no_outcome = (f"The outcome ({quoted(roles.outcome)}) is {outcome.blank_means}", outcome.values < 0)
        ledger, used = account(group, [*filters, no_outcome, *contested.no_score, *contested.no_decision])
        checks.check_groups_remain(groupings[0], used, "an outcome, score or decision")
        checks.check_outcome(roles.outcome, outcome.values, selected.values if selected else None, used)
        part[used] = division.part[used]
        checks.check_parts(part, group, outcome.values)
        split = _describe_split(sources, part, group)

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
        modelling=ledger,
        split=split,
        features=(),
        limits=tuple(row_caveats(roles, division.person[kept], outcomes, decisions)),
    )
    return Sample(
        roles=roles,
        sources=sources,
        kept=kept,
        summary=summary,
        row=sources.places[kept],
        group=group[kept],
        part=part[kept],
        outcome=outcomes,
        score=among_kept(score.values if score else None),
        probability=among_kept(score.probability if score else None),
        selected=decisions,
        person=division.person[kept],
        draw=division.draw[kept],
        groupings=tuple(grouping.among(kept) for grouping in groupings),
    )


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
            refuse_backward_score(score, selected, kept, "selected", roles.lower_is_favorable)
    elif score is not None:
        selected = select_by_score(score, roles.cutoff, roles.lower_is_favorable, kept)
        statement.append(selected.sentence)
    return _Contested(score, selected, [line for line in statement if line], no_score, no_decision)


def _describe_split(sources: Sources, part: Ints, group: Ints) -> Split:
    key = "its place among the data rows"
    if sources.id is not None and sources.ids is not None:
        key = f"its id ({quoted(sources.id)}), so that a person's rows stay together"
        if blank := sources.ids.null_count():
            key += f", or of its place for the {counted(blank)} with no id"
    method = f"Each row went to training (35%), validation (15%) or test (50%) by a fixed hash of {key}."
    if sources.test is not None:
        method = (
            f"The test rows are those of {quoted(sources.test.preview.source.name)}. Each other row went to "
            f"training (70%) or validation (30%) by a fixed hash of {key}."
        )
    training, validation, test = (count_rows(group[part == code]) for code in (TRAINING, VALIDATION, TEST))
    return Split(method=method, training=training, validation=validation, test=test)
