"""Which rows serve the models, and in which part."""

from dataclasses import replace

import numpy as np

from stepthree.records.arrays import TEST, TRAINING, UNUSED, VALIDATION, Ints
from stepthree.records.data import Split
from stepthree.records.wording import counted, quoted
from stepthree.sample import checks
from stepthree.sample.answers import refuse_backward_score
from stepthree.sample.ledger import account, count_rows
from stepthree.sample.rows import Sample
from stepthree.sample.sources import Sources
from stepthree.sample.split import divide


def with_split(sample: Sample) -> Sample:
    sources, roles, outcome = sample.sources, sample.roles, sample.outcome
    if outcome is None or roles.outcome is None:
        return sample
    division = divide(sources.ids, sources.rows, sources.in_test_table)
    part = division.part[sample.kept]
    if sample.score is not None:
        refuse_backward_score(sample.score, outcome, part != TEST, "favorable", roles.lower_is_favorable)
    blanks = [sample.blanks[role] for role in ("outcome", "score", "decision") if role in sample.blanks]
    ledger, used = account(sample.group, blanks)
    before = sample.filtered
    ledger = ledger.model_copy(update={"read": before.read, "excluded": before.excluded + ledger.excluded})
    checks.check_groups_remain(sample.groupings[0], used, "an outcome, score or decision")
    checks.check_outcome(roles.outcome, outcome, sample.selected, used)
    part = np.where(used, part, UNUSED).astype(np.int8)
    checks.check_parts(part, sample.group, outcome)
    split = _describe_split(sources, part, sample.group)
    summary = sample.summary.model_copy(update={"modelling": ledger, "split": split})
    return replace(sample, summary=summary, part=part, draw=division.draw[sample.kept])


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
