"""Scores made elsewhere, which are put to the test in place of the search."""

import numpy as np

from stepthree.records.arrays import UNUSED, Floats
from stepthree.records.errors import InputError
from stepthree.records.wording import counted, quoted
from stepthree.sample.answers import read_score
from stepthree.sample.discretion import Discretion
from stepthree.sample.rows import Sample

MOST_OFFERED = 10


def read_offered(sample: Sample) -> Floats | None:
    """[rows, columns], as the file has them. Every row in use must have each score."""
    roles, sources = sample.roles, sample.sources
    if not roles.candidate_score:
        return None
    if roles.outcome is None:
        raise InputError("A candidate score is tested against the outcomes. Name the outcome column too.")
    if len(roles.candidate_score) > MOST_OFFERED:
        raise InputError(f"At most {MOST_OFFERED} candidate scores can be tested in one analysis.")
    named = (roles.group, roles.outcome, roles.score, roles.decision, roles.id)
    taken = {sources.table.find(name) or name for name in named if name}
    used, columns = sample.part != UNUSED, []
    for name in roles.candidate_score:
        column = sources.contested(name)[0]
        if column.name in taken:
            raise InputError(
                f"{quoted(column.name)} is named twice. A candidate score needs a column of its own."
            )
        taken.add(column.name)
        everyone = Discretion(np.arange(len(sample.kept)), 1)
        rising = roles.model_copy(update={"lower_is_favorable": False})
        columns.append(read_score(column, rising, sample.kept, everyone).values[sample.kept])
        if blank := int(np.isnan(columns[-1][used]).sum()):
            raise InputError(
                f"The candidate score {quoted(column.name)} is blank or no number in {counted(blank)} that "
                "the contested model decided. An alternative must decide for everyone: score those rows "
                "too, or filter the table."
            )
    return np.column_stack(columns)
