"""Refusals of roles that contradict each other, and of rows that cannot carry an analysis."""

import numpy as np

from stepthree.reading.table import Table
from stepthree.records.arrays import PROTECTED, REFERENCE, TEST, TRAINING, UNUSED, VALIDATION, Flags, Ints
from stepthree.records.declaration import columns_with_roles
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample.groups import Grouping
from stepthree.sample.sources import Sources

MIN_ROWS = 100
MIN_OF_EACH = 2
"""Rows of each outcome and group in each part: fewer give no variance."""

_STEP_ONE_ALONE = "or leave the outcome out to measure the disparity alone"
_NO_OUTCOME = (
    "A model trained on it would only learn to imitate the contested one. Choose a column that records what "
    f"happened afterwards, such as repayment or job performance, {_STEP_ONE_ALONE}."
)


def check_roles(roles: Roles, sources: Sources) -> None:
    _check_groups(roles)
    _check_counts(roles, sources)
    if roles.outcome is None and roles.score is None and roles.decided_by is None:
        raise InputError("There is nothing to measure. Name a score, a decision or an outcome column.")
    for given, what, column, needed in (
        (bool(roles.favorable), "A favorable value", roles.outcome, "outcome"),
        (bool(roles.selected), "A selected value", roles.decision, "decision"),
        (bool(roles.unfavorable), "An unfavorable value", roles.outcome, "outcome"),
        (bool(roles.not_selected), "A value for not selected", roles.decision, "decision"),
        (roles.cutoff is not None, "A cutoff", roles.score, "score"),
        (roles.lower_is_favorable, '"Lower is favorable"', roles.score, "score"),
    ):
        if given and column is None:
            raise InputError(f"{what} was given without the {needed} column. Name that column too.")
    if roles.cutoff is not None and roles.decided_by is not None:
        raise InputError("Both a cutoff and a decision column say who was selected. Give only one of them.")
    if sources.scores is not None:
        joined = [name for name in (roles.score, roles.decision, *roles.candidate_score) if name]
        if not joined:
            raise InputError(
                "A table of scores was given, but no score column. Name the column to take from it."
            )
        if not any(map(sources.scores.find, joined)):
            sources.scores.resolve(joined[0])
    if sources.test is not None and _origin(sources.test) == _origin(sources.table):
        raise InputError("The test table is the table itself. Give other rows as the test table, or none.")
    _check_distinct(roles, sources)
    for answered in (*roles.missing, *(name for names in roles.not_a.values() for name in names)):
        if sources.scores is None or sources.scores.find(answered) is None:
            sources.table.resolve(answered)
    named = (roles.group, roles.outcome, roles.score, roles.decision, roles.id, *roles.keep)
    for name in (*named, *(also.column for also in roles.also), *roles.text, *roles.categorical):
        for profile in sources.table.preview.columns:
            if profile.kind == "embedding" and name and sources.table.find(name) == profile.name:
                sources.table.column(name).require_plain()


def _check_groups(roles: Roles) -> None:
    probabilities = (roles.protected_probability, roles.reference_probability)
    if sum(map(bool, (roles.group, any(probabilities), roles.surname or roles.zip))) != 1:
        raise InputError(
            "Say who is in which group in exactly one way: by a column (--group), by probabilities "
            "(--protected-probability and --reference-probability), or by surname and ZIP code (--surname "
            "and --zip)."
        )
    if any(probabilities) and not all(probabilities):
        raise InputError(
            "Each of the two groups needs its column of probabilities, since a person may be in neither. "
            "Name both (--protected-probability and --reference-probability)."
        )


def _check_counts(roles: Roles, sources: Sources) -> None:
    if roles.selected_count and not roles.count:
        raise InputError("A count of the selected needs the count of everyone in the row (--count).")
    if roles.selected_count and roles.decision:
        raise InputError("Both a count of the selected and a decision column were given. Give only one.")
    if roles.count and (roles.id or sources.scores):
        raise InputError(
            "A row that counts several people has no one id, and no score can be joined to it. Name the "
            "count or the id, and not both."
        )
    if roles.count and roles.estimates_groups:
        raise InputError(
            "Groups can be estimated only for a table with a row for each person. Obtain that, or counts by "
            "group."
        )


def _origin(table: Table) -> tuple[str, str | None]:
    return table.preview.source.sha256, table.preview.source.sheet


def _check_distinct(roles: Roles, sources: Sources) -> None:
    def spelled(name: str | None) -> str | None:
        return name and (sources.table.find(name) or name)

    outcome, contested = spelled(roles.outcome), (spelled(roles.score), spelled(roles.decision))
    if outcome is not None and outcome in contested:
        raise InputError(
            f"{quoted(outcome)} is the contested model's output, so it is no outcome. {_NO_OUTCOME}"
        )
    for name in filter(None, (roles.group, *(comparison.column for comparison in roles.also))):
        if spelled(name) in (outcome, *contested, spelled(roles.id)):
            raise InputError(
                f"{quoted(name)} defines the groups, so it cannot also be the outcome, score, decision "
                "or id. Choose another column for one of the two."
            )
    taken = [(spelled(name), role) for name, role in columns_with_roles(roles)]
    numbers = (roles.count, roles.selected_count, roles.weight)
    for own in map(spelled, (*numbers, roles.protected_probability, roles.reference_probability)):
        if len(plays := [role for name, role in taken if name == own]) > 1:
            raise InputError(f"{quoted(own or '')} is named as {listed(plays)}. Each needs its own column.")
    for name in roles.pool:
        if spelled(name) in (spelled(roles.group), outcome, spelled(roles.decision)):
            raise InputError(
                f"{quoted(name)} cannot be a pool, since it is the group, the decision or the outcome: "
                "no pool would hold a comparison. Choose the column of what people competed for."
            )


def check_groups_remain(grouping: Grouping, used: Flags, needed: str) -> None:
    for code, side in ((PROTECTED, "protected"), (REFERENCE, "reference")):
        if not grouping.members(code)[used].any():
            raise InputError(
                f"The {side} group ({quoted(grouping.labels[code])}) is empty once rows without {needed} are "
                "left out. Obtain those values, or choose another group."
            )


def check_outcome(name: str, outcome: Ints, selected: Ints | None, used: Flags) -> None:
    favorable, rows = int((outcome[used] == 1).sum()), int(used.sum())
    if favorable in (0, rows):
        raise InputError(
            f"The outcome {quoted(name)} has one class: it is {'' if favorable else 'not '}favorable in all "
            f"{counted(rows)} used, so nothing can be learned. Check the favorable value and the "
            "row filters. A blank outcome is never counted as unfavorable."
        )
    if rows < MIN_ROWS:
        raise InputError(
            f"Too few rows: {rows:,} can be used, and training and testing a model takes at least "
            f"{MIN_ROWS}. Add rows or loosen the filters, {_STEP_ONE_ALONE}."
        )
    if selected is not None and np.array_equal(outcome[used], selected[used]):
        raise InputError(
            f"The outcome {quoted(name)} equals the contested decision in every row. {_NO_OUTCOME}"
        )


def check_parts(part: Ints, group: Ints, outcome: Ints) -> None:
    kinds = {
        "a favorable outcome": outcome == 1,
        "an unfavorable outcome": outcome == 0,
        "a member of the protected group": group == PROTECTED,
        "a member of the reference group": group == REFERENCE,
    }
    for code, name in ((TRAINING, "training"), (VALIDATION, "validation"), (TEST, "test")):
        for kind, rows in kinds.items():
            if (count := int((rows & (part == code)).sum())) < MIN_OF_EACH:
                raise InputError(
                    f"Too few rows with {kind}: the {name} part gets {count} of the "
                    f"{int((rows & (part != UNUSED)).sum()):,}, and needs at least {MIN_OF_EACH}. "
                    f"Add rows, pool values or check that the id names people, {_STEP_ONE_ALONE}."
                )
