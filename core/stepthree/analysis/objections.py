"""Faults of a table under which the confirming test could pass without an alternative behind it."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from stepthree.analysis.parts import part_of
from stepthree.inference.contrast import sharpness
from stepthree.inference.estimate import Estimate, Z, effective_number, mean_of
from stepthree.inference.sampling import Sampling
from stepthree.inference.scoring import entropy
from stepthree.records.arrays import TEST, UNUSED, Ints
from stepthree.records.errors import InputError
from stepthree.records.reasons import Reason
from stepthree.records.settings import Settings
from stepthree.records.thresholds import LEAST_GROUP, LEAST_TEST_ROWS
from stepthree.sample.rows import Sample


def list_objections(sample: Sample, settings: Settings) -> Iterator[Reason]:
    """Each rules a finding out. The analysis still runs, and measures what it can."""
    yield from sample.division.withholding
    for sentence in _copied_rows(sample, sample.division.outcome):
        yield Reason(code="repeated_rows", sentence=sentence)
    yield from _uneven_weights(sample)
    yield from _blunt_probabilities(sample, settings)
    if sample.selected is None:
        yield from _stated_point(sample, settings)
    elif not (sample.selected[sample.part != UNUSED] == 0).any():
        yield Reason(
            code="only_selected",
            sentence="Every row was selected. A file of the selected alone can show no disparity in "
            "selection, and no alternative: ask for the rejected applications too.",
        )
    else:
        for sentence in _gap_made_by_exclusions(sample, sample.selected):
            yield Reason(code="gap_from_exclusions", sentence=sentence)


def _uneven_weights(sample: Sample) -> Iterator[Reason]:
    """The least numbers of test rows apply to the effective ones."""
    if sample.weight is None and sample.chances is None:
        return
    rows = part_of(sample, sample.rows_in(TEST))
    sets = [
        (np.ones(len(rows)), LEAST_TEST_ROWS, ""),
        (rows.members.protected, LEAST_GROUP, " of the protected group"),
        (rows.members.reference, LEAST_GROUP, " of the reference group"),
    ]
    if (rows.outcome < 0).any():
        sets.append(((rows.outcome >= 0) * 1.0, LEAST_TEST_ROWS // 2, " that have an outcome"))
    for members, least, whose in sets:
        totals = np.bincount(rows.person, rows.mass * members).astype(float)
        if (effective := min(effective_number(totals), members.sum())) < least:
            sentence = (
                f"The test rows{whose} tell as much as {int(effective):,} people of equal weight would, and "
                f"a finding needs at least {least}."
            )
            yield Reason(code="too_few_rows", sentence=sentence)
            return


def _blunt_probabilities(sample: Sample, settings: Settings) -> Iterator[Reason]:
    """With sharpness s, a cautious reduction of over 2s² cannot be told from a reversal."""
    if sample.chances is None:
        return
    used = sample.part != UNUSED
    pool = None if sample.pools is None else sample.pools.codes[used]
    sharp = sharpness(sample.chances[used], pool, None if sample.weight is None else sample.weight[used])
    if (most := min(sharp, 2 * sharp**2)) <= max(settings.least_reduction, 0.02):
        yield Reason(
            code="blunt_probabilities",
            sentence=f"The probabilities say too little of who is in which group: their sharpness is "
            f"{sharp:.2f}, where known groups have 1. No reduction of over {most:.0%} could be told from a "
            "reversal. Obtain sharper estimates, or the groups themselves.",
        )


def _stated_point(sample: Sample, settings: Settings) -> Iterator[Reason]:
    stated, design = settings.contested, sample.summary.design
    if stated.loss is None:
        return
    rows = sample.part == TEST if design and design.test_periods else sample.part != UNUSED
    outcome = sample.division.outcome[rows]
    weight = None if sample.weight is None else sample.weight[rows]
    rate = mean_of(outcome == 1, weight).value
    if stated.loss >= (chance := entropy(stated.base_rate or rate)):
        raise InputError(
            f"The stated loss of {stated.loss:g} is no better than the {chance:.4f} of giving everyone the "
            "base rate. Is it in bits, or another measure than cross-entropy? Give it in nats "
            "(--contested-loss), or leave the stated point out."
        )
    if stated.rows is None:
        sentence = (
            "The stated loss and gap come without their number of rows, so their sampling error is unknown."
        )
        yield Reason(code="no_stated_rows", sentence=sentence)
    if stated.base_rate is None:
        yield Reason(
            code="no_base_rate",
            sentence="The stated loss may come from other people or another period, and it can be compared "
            "with these rows only if their base rates agree. Ask for the share of favorable outcomes in the "
            "rows that it was measured on (--contested-base-rate).",
        )
    else:
        ours = Sampling(outcome, sample.person[rows], None, weight).error(mean_of(outcome == 1, weight))
        if abs(stated.base_rate - rate) > Z * np.hypot(
            ours, np.sqrt(rate * (1 - rate) / (stated.rows or np.inf))
        ):
            yield Reason(
                code="other_base_rate",
                sentence=f"The stated point has a base rate of {stated.base_rate:.1%}, and these rows have "
                f"{rate:.1%}. That is further apart than chance allows, so its loss cannot be compared with "
                "theirs. Ask for the contested model's score on these rows.",
            )


def _copied_rows(sample: Sample, outcome: Ints) -> Iterator[str]:
    """Different people can look alike, but then their outcomes often differ. Those of copies never do."""
    used = (sample.part != UNUSED) & (outcome >= 0)
    rarer = outcome == int(outcome[used].mean() < 0.5)
    known = {"look": sample.features.hash_rows(), "group": sample.likeliest_group, "score": sample.score}
    rows = pl.DataFrame(known | {"person": sample.person, "rarer": rarer}).filter(used)
    alike = (
        rows.group_by(*known)
        .agg(rows=pl.len(), people=pl.col("person").n_unique(), rarer=pl.col("rarer").sum())
        .filter(pl.col("people") > 1, pl.col("rarer") > 0)
    )
    # Sets are compared with others of their size, since large sets of look-alikes can hide small ones.
    copied = (
        alike.with_columns(same=pl.col("rarer") == pl.col("rows"))
        .filter(pl.len().over("people") >= 20, pl.col("same").mean().over("people") >= 0.9, "same")
        .get_column("rows")
        .sum()
    )
    if (share := int(copied) / int(rows["rarer"].sum())) >= 0.02:
        yield (
            f"Rows seem to be repeated: {share:.0%} of those with the rarer outcome equal another person's "
            "row in every column used, the outcome included. A model would be tested on rows that it was "
            "trained on. Name an id column that they share, or ask for a file that has one."
        )


def _gap_made_by_exclusions(sample: Sample, selected: Ints) -> Iterator[str]:
    decided = np.flatnonzero(selected >= 0)
    used = sample.part[decided] != UNUSED
    if used.all():
        return
    rows, chosen = replace(part_of(sample, decided), blocks=None), selected[decided] * 1.0
    whole = rows.contrast.gap(chosen)
    value, own = rows[used].contrast.influence(chosen[used])
    influence = np.zeros(len(used))
    influence[used] = own / rows.mean(used).value
    excess = (Estimate(float(value), influence) - whole) * float(np.sign(value))
    if excess.value > max(Z * rows.sampling.error(excess), 0.1 * abs(float(value))):
        yield (
            f"The gap in selection rates is {value * 100:.1f} percentage points in the rows that models can "
            f"be compared on, but {whole.value * 100:.1f} in all rows. Missing outcomes or scores widen it, "
            "so narrowing it there could put one group behind in the whole table. Obtain the missing values."
        )


def refuse_backward_decision(sample: Sample) -> None:
    """Decisions that go against the outcome beyond chance: a correlation three standard errors below zero."""
    if sample.selected is None or sample.outcome is None:
        return
    rows = (sample.part != UNUSED) & (sample.part != TEST)
    selected, outcome = sample.selected[rows] == 1, sample.division.outcome[rows]
    if (outcome < 0).any():
        return
    if np.ptp(sample.selected[rows]) and np.corrcoef(selected, outcome)[0, 1] * len(outcome) ** 0.5 < -3:
        raise InputError(
            f"The decision runs the wrong way: the outcome is favorable for {outcome[selected].mean():.0%} "
            f"of those selected, and for {outcome[~selected].mean():.0%} of the others. Check which values "
            "mean selected, and which are favorable."
        )


def decisions_follow_score(sample: Sample) -> bool:
    """Whether one cutoff on the score, in each pool, gives the decisions, up to ties."""
    if sample.score is None or sample.selected is None:
        return False
    used = sample.part != UNUSED
    pool = np.zeros(len(used), dtype=np.int64) if sample.pools is None else sample.pools.codes
    highest = np.full(pool.max() + 1, -np.inf)
    rejected, accepted = (used & (sample.selected == side) for side in (0, 1))
    np.maximum.at(highest, pool[rejected], sample.score[rejected])
    return bool((sample.score[accepted] >= highest[pool[accepted]]).all())
