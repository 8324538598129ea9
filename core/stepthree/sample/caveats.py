"""What the data cannot show, as sentences for the page and the report."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from stepthree.records.arrays import Ints
from stepthree.records.roles import Roles
from stepthree.records.wording import counted
from stepthree.sample.rows import Sample


def with_caveats(sample: Sample) -> Sample:
    limits = (
        *sample.summary.limits,
        *_row_caveats(sample.roles, sample.person, sample.outcome, sample.selected),
    )
    return replace(sample, summary=sample.summary.model_copy(update={"limits": limits}))


def _row_caveats(roles: Roles, person: Ints, outcome: Ints | None, selected: Ints | None) -> Iterator[str]:
    yield "Rows are unweighted: each counts once, and no sample weights are applied."
    people = int(np.count_nonzero(np.bincount(person)))
    if roles.id is None:
        yield "No id column was named, so every row is treated as a different, independent person."
    elif people < len(person):
        yield (
            f"The {len(person):,} rows belong to {people:,} people. Intervals of the impact ratio allow for "
            "that. Counts are of rows, and step one's z and Fisher p assume independent rows, so they may "
            "overstate the evidence."
        )
    if outcome is not None and selected is not None:
        yield from _selective_outcomes(outcome[selected == 1], outcome[selected == 0])


def _selective_outcomes(accepted: Ints, rejected: Ints) -> Iterator[str]:
    consequence = (
        "Models are compared only on people whose outcome was observed, which says little about how those "
        "who were turned down would have done."
    )
    if not len(accepted):
        return
    if not len(rejected):
        yield f"Every row was selected, so the rejected are absent from these data. {consequence}"
    elif (rejected < 0).mean() >= (accepted < 0).mean() + 0.1:
        yield (
            f"Outcomes are missing for the rejected: blank in {int((rejected < 0).sum()):,} of "
            f"{counted(len(rejected))} not selected, against {int((accepted < 0).sum()):,} of "
            f"{len(accepted):,} selected. {consequence}"
        )
    elif len(known := rejected[rejected >= 0]) >= 30 and known.min() == known.max():
        yield (
            f"All {counted(len(known))} not selected have the same outcome. Outcomes may be missing for the "
            "rejected and filled in by rule, in which case no comparison of performance can be relied on."
        )
