"""The contested model's score and decision for each row."""

from dataclasses import dataclass

import numpy as np

from stepthree.records.arrays import Flags, Floats
from stepthree.records.roles import Roles
from stepthree.records.wording import quoted
from stepthree.sample.answers import (
    SELECTED_ALONE,
    Answer,
    Score,
    read_answer,
    read_score,
    refuse_backward_score,
    select_by_score,
)
from stepthree.sample.discretion import Discretion
from stepthree.sample.sources import Sources
from stepthree.sample.undecided import DECISION


@dataclass(frozen=True)
class ContestedOutput:
    score: Score | None
    selected: Answer | None
    statement: list[str]
    blanks: dict[str, tuple[str, Flags]]
    """For "score" and "decision", where named: the ledger's words for a blank, and those rows."""


def read_contested(
    sources: Sources,
    roles: Roles,
    kept: Flags,
    ranked: Flags,
    discretion: Discretion,
    weight: Floats | None,
    selected: Answer | None,
) -> ContestedOutput:
    """The read-back counts the rows `kept`. A median is taken over those `ranked`.

    `selected` are the decisions that a count of the selected gives.
    """
    score = None
    statement: list[str | None] = []
    blanks = {}
    if roles.score is not None:
        column, join = sources.contested(roles.score)
        score = read_score(column, roles, kept, discretion)
        statement += [join, score.sentence]
        why = "blank, unmatched or not a number" if join else "blank or not a number"
        blanks["score"] = f"The score ({quoted(column.name)}) is {why}", np.isnan(score.values)
    if roles.decision is not None:
        column, join = sources.contested(roles.decision)
        selected = read_answer(column, DECISION, roles, kept, discretion)
        statement += [join, selected.sentence]
        if not (selected.values[kept] == 0).any():
            statement.append(f"Everyone was selected, and {SELECTED_ALONE}")
        why = f"unmatched or {selected.blank_means}" if join else selected.blank_means
        blanks["decision"] = f"The decision ({quoted(column.name)}) is {why}", selected.values < 0
        if score is not None:
            refuse_backward_score(score.values, selected.values, kept, "selected", roles.lower_is_favorable)
    elif selected is not None:
        statement.append(selected.sentence)
        blanks["decision"] = "The decision is not known", selected.values < 0
    elif score is not None:
        selected = select_by_score(score, roles, kept, ranked, discretion, weight)
        statement.append(selected.sentence)
    return ContestedOutput(score, selected, [line for line in statement if line], blanks)
