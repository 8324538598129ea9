"""Which rows serve the models, and in which part. The test rows are to differ from the others as the people
whom the model would next have met differ from these."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import numpy as np
import polars as pl

from stepthree.records.arrays import PROTECTED, TEST, TRAINING, UNUSED, VALIDATION, Flags, Floats, Ints
from stepthree.records.data import Split
from stepthree.records.design import Design
from stepthree.records.errors import InputError
from stepthree.records.reasons import Reason
from stepthree.records.thresholds import LEAST_SHOWN, LEAST_TEST_CLUSTERS
from stepthree.records.wording import counted, quoted
from stepthree.sample import checks, split
from stepthree.sample.answers import refuse_backward_score
from stepthree.sample.identity import Identity, identify
from stepthree.sample.levels import Levels
from stepthree.sample.outcomes import whose_outcomes
from stepthree.sample.periods import periods_of, read_times
from stepthree.sample.rows import Division, Sample

_SMALL_POOL = 40
"""Pools of fewer rows go whole to one part, since half of such a pool is no longer the same contest."""
_SAME_PEOPLE = Reason(
    code="repeated_rows",
    sentence="The test table seems to hold the same people as the table, so models would be tested on those "
    "they were trained on. Give other people as the test table, or none.",
)


@dataclass(frozen=True)
class _Dealt:
    part: split.Parts
    method: str
    is_later: bool
    even: split.Parts | None = None
    """The parts in even shares, if `part` has others."""


def with_split(sample: Sample) -> Sample:
    roles, recorded = sample.roles, sample.outcome
    if recorded is None or roles.outcome is None:
        return sample
    outcomes = whose_outcomes(sample, recorded)
    outcome = np.where(sample.selected == 0, np.int8(-1), recorded) if outcomes == "filled" else recorded
    date = sample.column(roles.date) if roles.date else None
    times = read_times(date) if date else None
    reasons = list(_blanks(sample, times, outcomes == "seen"))
    used = sample.census.account(reasons)[1]
    checks.check_groups_remain(sample.groupings[0], used, "an outcome, score or decision")
    checks.check_outcome(roles.outcome, recorded, sample.selected, used & (recorded >= 0))
    checks.check_outcome(roles.outcome, outcome, None, used & (outcome >= 0))

    identity = identify(sample, outcome)
    person, order = identity.people.codes, split.draw_order(identity.person_keys, identity.row_keys)
    small_pools = sample.pools if sample.pools and _are_small(sample.pools, used) else None
    dealt = _deal(sample, identity, used, times, small_pools)
    strays = split.strays(dealt.part, person, order[used[order]], sample.sources.test is not None)
    all_stray = sample.sources.test is not None and strays[used & (dealt.part != TEST)].mean() > 0.8
    strays &= not all_stray
    reasons.append(("The person has other rows on the other side of the split", strays))
    few = _few_tested(sample, person, used & ~strays & (dealt.part == TEST))
    reasons.append(
        (f"Under {LEAST_SHOWN} tested people are in no listed group, and would be given away", few)
    )
    ledger, used = sample.census.account(reasons)
    part = np.where(used, dealt.part, UNUSED).astype(np.int8)
    if sample.score is not None:
        refuse_backward_score(sample.score, outcome, part != TEST, "favorable", roles.lower_is_favorable)
    checks.check_parts(part, sample.group, outcome)

    periods = None if date is None or times is None else periods_of(times, date.cells.dtype == pl.Datetime)
    clusters = sample.clusters.codes if sample.clusters else None
    design = Design(
        people=identity.people.told_by,
        id=identity.people.column,
        pools=sample.pools and len(np.unique(sample.pools.codes[used])),
        test_clusters=None if clusters is None else len(np.unique(clusters[part == TEST])),
        test_periods=len(np.unique(periods[part == TEST]))
        if periods is not None and dealt.is_later
        else None,
        outcomes=outcomes,
    )
    division = Division(
        order=order,
        outcome=outcome,
        inspected=part if dealt.even is None else np.where(used, dealt.even, UNUSED).astype(np.int8),
        blocks=tuple(
            way for way in (clusters, periods, small_pools.codes if small_pools else None) if way is not None
        ),
        withholding=(_SAME_PEOPLE,) if all_stray else tuple(_faults(sample, identity, used, part, dealt)),
    )
    counts = (sample.census.of(part == code) for code in (TRAINING, VALIDATION, TEST))
    before = sample.filtered
    described = {
        "modelling": ledger.model_copy(
            update={"read": before.read, "excluded": before.excluded + ledger.excluded}
        ),
        "split": Split(
            method=dealt.method, **dict(zip(("training", "validation", "test"), counts, strict=True))
        ),
        "design": design,
    }
    summary = sample.summary.model_copy(update=described)
    return replace(sample, summary=summary, part=part, people=identity.people, division=division)


def _blanks(sample: Sample, times: Floats | None, needs_outcome: bool) -> Iterator[tuple[str, Flags]]:
    roles = ("outcome", "score", "decision")[0 if needs_outcome else 1 :]
    yield from (sample.blanks[role] for role in roles if role in sample.blanks)
    for noun, levels in (("pool", sample.pools), ("cluster", sample.clusters)):
        if levels is not None:
            yield f"The {noun} ({levels.name}) is blank", levels.codes < 0
    if times is not None and sample.roles.date:
        yield f"The date ({quoted(sample.roles.date)}) is blank or no date", np.isnan(times)


def _are_small(pools: Levels, used: Flags) -> bool:
    codes = pools.codes[used]
    return bool(np.median(np.bincount(codes)[codes]) < _SMALL_POOL)


def _deal(
    sample: Sample, identity: Identity, used: Flags, times: Floats | None, small_pools: Levels | None
) -> _Dealt:
    in_test, method = None, ""
    if (test := sample.sources.test) is not None and sample.sources.in_test_table is not None:
        in_test = sample.sources.in_test_table[sample.kept]
        method = f"The test rows are those of {quoted(test.preview.source.name)}. "
        _check_test_table(sample, used & in_test, used & ~in_test, times)
    elif times is not None and (in_test := split.later_half(times, used)) is not None:
        method = (
            f"The test rows are the later ones by {quoted(sample.roles.date or '')}, as near to half as the "
            "dates allow. "
        )

    def parts(shares: split.Shares) -> str:
        if in_test is not None:
            return "training (70%) or validation (30%)"
        return "training ({}%), validation ({}%) or test ({}%)".format(*shares)

    is_later, other = times is not None and in_test is not None, "" if in_test is None else " other"
    for noun, levels in (("cluster", None if is_later else sample.clusters), ("pool", small_pools)):
        if levels and len(np.unique(levels.codes[used])) >= 2 * LEAST_TEST_CLUSTERS:
            method += (
                f"Each{other} {noun} ({levels.name}) went whole to {parts(split.EVEN)}, in the order of a "
                "fixed hash of its name."
            )
            return _Dealt(split.by_level(levels, used, in_test), method, is_later)
    people, key = identity.people, "its cells, whatever the order of the rows"
    if people.told_by == "near_copies":
        key = "its cells, with near-copies of each other kept together"
    elif people.column is not None and people.ids is not None:
        key = f"its id ({quoted(people.column)}), so that a person's rows stay together"
        if blank := people.ids.null_count():
            key += f", or of its cells for the {counted(blank)} with no id"
    shares = split.EVEN if sample.score is None else split.FOR_CORRECTIONS
    method += f"Each{other} row went to {parts(shares)} by a fixed hash of {key}."
    return _Dealt(
        split.by_key(identity.person_keys, in_test, shares),
        method,
        is_later,
        split.by_key(identity.person_keys, in_test),
    )


def _check_test_table(sample: Sample, tested: Flags, others: Flags, times: Floats | None) -> None:
    if times is not None:
        if times[tested].min(initial=np.inf) < times[others].max(initial=-np.inf):
            raise InputError(
                "With a date named, the test rows must be the later ones, but the test table begins before "
                "the "
                "table ends. Give later rows as the test table, or give no test table."
            )
    elif sample.clusters and np.isin(sample.clusters.codes[tested], sample.clusters.codes[others]).any():
        raise InputError(
            f"The table and the test table share values of {sample.clusters.name}, so models would be tested "
            "on "
            "clusters that they were trained on. Give other clusters as the test table, or give no test "
            "table."
        )


def _few_tested(sample: Sample, person: Ints, tested: Flags) -> Flags:
    """Test rows whose figures could be had by taking those of the sizable groups from everyone's."""
    few = np.zeros_like(tested)
    for grouping in sample.groupings[sample.chances is not None :]:
        unlisted = tested & (grouping.codes < 0)
        for code in range(PROTECTED + 1, len(grouping.labels)):
            if len(np.unique(person[members := tested & (grouping.codes == code)])) < LEAST_SHOWN:
                unlisted |= members
        few |= unlisted & (len(np.unique(person[unlisted])) < LEAST_SHOWN)
    return few


def _faults(sample: Sample, identity: Identity, used: Flags, part: Ints, dealt: _Dealt) -> Iterator[Reason]:
    if identity.unlinked_copies:
        yield Reason(
            code="repeated_rows",
            sentence="The same people seem to appear more than once: rows share their outcome with the row "
            "most like them far more often than chance allows, and they cannot be matched up for certain. "
            "Which column identifies a person? Name it (--id).",
        )
    if sample.roles.date and not dealt.is_later:
        sentence = (
            f"All rows have the same {quoted(sample.roles.date)}: too few periods for a test on later rows."
        )
        yield Reason(code="too_few_periods", sentence=sentence)
    if sample.clusters is not None:
        codes = sample.clusters.codes
        total, shares = len(np.unique(codes[used])), np.bincount(codes[part == TEST]) / (part == TEST).sum()
        least = LEAST_TEST_CLUSTERS * (1 if dealt.is_later else 2)
        if total < least or 1 / (shares @ shares) < LEAST_TEST_CLUSTERS - 2:
            uneven = "" if total < least else ", of which a few hold most of the test rows"
            yield Reason(
                code="too_few_clusters",
                sentence=f"{sample.clusters.name} gives {counted(total, 'cluster')}{uneven}. That is too few "
                f"clusters to measure how results vary between them: a finding needs {least} of comparable "
                "size.",
            )
