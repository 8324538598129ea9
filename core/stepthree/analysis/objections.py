"""Faults of a table under which the confirming test could pass without an alternative behind it."""

from collections.abc import Iterator

import numpy as np
import polars as pl

from stepthree.inference.contrast import Contrast
from stepthree.inference.estimate import Estimate, Z
from stepthree.inference.sampling import Sampling
from stepthree.records.arrays import TEST, UNUSED, Ints
from stepthree.records.errors import InputError
from stepthree.sample.rows import Sample


def list_objections(sample: Sample) -> Iterator[str]:
    """Each rules a finding out. The analysis still runs, and measures what it can."""
    if sample.outcome is None:
        return
    yield from _copied_rows(sample, sample.outcome)
    if sample.selected is not None:
        yield from _gap_made_by_exclusions(sample, sample.selected)


def _copied_rows(sample: Sample, outcome: Ints) -> Iterator[str]:
    """Different people can look alike, but then their outcomes often differ. Those of copies never do."""
    used = sample.part != UNUSED
    rarer = outcome == int(outcome[used].mean() < 0.5)
    known = {"look": sample.features.hash_rows(), "group": sample.group, "score": sample.score}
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
            "trained on. Remove the copies, or name an id column that they share."
        )


def _gap_made_by_exclusions(sample: Sample, selected: Ints) -> Iterator[str]:
    decided = selected >= 0
    group, chosen, used = sample.group[decided], selected[decided], sample.part[decided] != UNUSED
    if used.all():
        return
    whole = Contrast(group).gap(chosen.astype(float))
    value, own = Contrast(group[used]).influence(chosen[used].astype(float))
    influence = np.zeros(len(used))
    influence[used] = own / used.mean()
    excess = (Estimate(float(value), influence) - whole) * float(np.sign(value))
    if excess.value > max(
        Z * Sampling(chosen, sample.person[decided]).error(excess), 0.1 * abs(float(value))
    ):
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
    selected, outcome = sample.selected[rows] == 1, sample.outcome[rows]
    if np.ptp(sample.selected[rows]) and np.corrcoef(selected, outcome)[0, 1] * len(outcome) ** 0.5 < -3:
        raise InputError(
            f"The decision runs the wrong way: the outcome is favorable for {outcome[selected].mean():.0%} "
            f"of those selected, and for {outcome[~selected].mean():.0%} of the others. Check which values "
            "mean selected, and which are favorable."
        )


def decisions_follow_score(sample: Sample) -> bool:
    """Whether one cutoff on the score gives the decisions, up to ties."""
    if sample.score is None or sample.selected is None:
        return False
    accepted, rejected = (
        sample.score[(sample.selected == side) & (sample.part != UNUSED)] for side in (1, 0)
    )
    return bool(accepted.min(initial=np.inf) >= rejected.max(initial=-np.inf))
