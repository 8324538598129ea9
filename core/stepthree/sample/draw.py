"""Roles applied to a table: the rows, groups and answers of one analysis."""

from collections.abc import Iterator
from dataclasses import replace
from typing import TypeVar

import numpy as np
from numpy.typing import NDArray

from stepthree.reading.table import Column, Table
from stepthree.records.arrays import UNUSED, Flags
from stepthree.records.data import DataSummary
from stepthree.records.roles import Comparison, Roles
from stepthree.records.thresholds import LEAST_SHOWN
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample import checks
from stepthree.sample.answers import Answer, read_answer, refuse_backward_score
from stepthree.sample.caveats import with_caveats
from stepthree.sample.comparing import group_rows
from stepthree.sample.contested import ContestedOutput, read_contested
from stepthree.sample.discretion import Discretion
from stepthree.sample.division import with_split
from stepthree.sample.estimating import EstimatedGroups, estimate_groups
from stepthree.sample.groups import Sides, describe_groups, find_sides
from stepthree.sample.ledger import Census
from stepthree.sample.levels import Levels, read_levels
from stepthree.sample.missing import describe_codes
from stepthree.sample.readings import ask_about_multipliers
from stepthree.sample.rows import Sample
from stepthree.sample.sources import Sources
from stepthree.sample.spreading import spread
from stepthree.sample.standing import find_standing
from stepthree.sample.undecided import OUTCOME

_Cell = TypeVar("_Cell", bound=np.generic)


def draw_sample(
    table: Table,
    roles: Roles,
    *,
    test: Table | None = None,
    scores: Table | None = None,
    modelling: bool = True,
) -> Sample:
    """Applies the roles, or raises InputError.

    Without `modelling` the sample serves step one alone: it has no split, no size is too small, and no
    value too rare to show.
    """
    sources = Sources(table, test, scores, roles.id, roles.scores_id, roles.missing)
    checks.check_roles(roles, sources)
    standing = find_standing(sources, roles, LEAST_SHOWN if modelling else 1)
    sources, kept, dropped, discretion = (
        standing.sources,
        standing.kept,
        standing.dropped,
        standing.discretion,
    )
    comparisons, estimated = list(roles.also), None
    if roles.group:
        comparisons.insert(
            0, Comparison(column=roles.group, protected=roles.protected, reference=roles.reference)
        )
    else:
        estimated = estimate_groups(sources, roles, kept, discretion.least)
    sides = [find_sides(sources.column(each.column), each, roles, kept) for each in comparisons]

    def contested_among(rows: Flags) -> ContestedOutput:
        weight, counted = standing.weight, standing.selected
        return read_contested(sources, roles, rows, standing.kept, discretion, weight, counted)

    contested = contested_among(kept)
    measured = kept if contested.selected is None else kept & (contested.selected.values >= 0)
    groupings = group_rows(sides, measured, discretion, estimated.grouping if estimated else None)
    primary, group = groupings.all[0], groupings.all[0].group
    census = Census(group, discretion.count, primary.chances)
    no_group = f"The group ({quoted(primary.attribute)}) is {primary.blank_means}"
    if groupings.withheld.any():
        kept, dropped = kept & ~groupings.withheld, [*dropped, (no_group, groupings.withheld)]
        contested = contested_among(kept)
    score, selected, blanks = contested.score, contested.selected, dict(contested.blanks)
    statement = [
        *describe_codes([given for given in (table, test, scores) if given], roles.missing),
        *standing.statement,
        *_describe_comparisons(estimated, sides, standing.kept, groupings.withheld, discretion),
        *contested.statement,
    ]

    step_one = outcome = None
    if selected is not None:
        undecided = blanks.get("decision") or blanks["score"]
        step_one, used = census.account([*dropped, (no_group, primary.unknown), undecided])
        checks.check_groups_remain(primary, used, "a score or decision")
    if roles.outcome is not None:
        compared = kept if estimated else sides[0].rows
        outcome = _read_outcome(sources.column(roles.outcome), roles, kept, compared, discretion)
        statement.append(outcome.sentence)
        blanks["outcome"] = (
            f"The outcome ({quoted(roles.outcome)}) is {outcome.blank_means}",
            outcome.values < 0,
        )
    pools = read_levels(sources, roles.pool, kept)
    clusters = read_levels(sources, (roles.cluster,) if roles.cluster else (), kept)
    statement += _describe_levels(pools, clusters)
    if roles.candidate_score:
        offered = listed(map(quoted, roles.candidate_score))
        statement.append(f"In place of a search, the scores made elsewhere in {offered} are tested.")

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
        limits=tuple(groupings.caveats()),
        among=standing.among,
        counts_people=bool(roles.count),
        matches=estimated and estimated.matches,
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
        people=standing.people.among(kept),
        pools=pools,
        clusters=clusters,
        groupings=tuple(grouping.among(kept) for grouping in groupings.all),
        filtered=census.account(dropped)[0],
        blanks={role: (why, rows[kept]) for role, (why, rows) in blanks.items()},
        count=among_kept(discretion.count),
        weight=among_kept(standing.weight),
    )
    ask_about_multipliers(sample)
    if score is not None and outcome is not None and not modelling:
        refuse_backward_score(score.values, outcome.values, kept, "favorable", roles.lower_is_favorable)
    if modelling and outcome is not None:
        sample = with_split(sample if sample.count is None else spread(sample, sample.count))
    return with_caveats(sample)


def _describe_comparisons(
    estimated: EstimatedGroups | None,
    comparisons: list[Sides],
    kept: Flags,
    withheld: Flags,
    discretion: Discretion,
) -> Iterator[str]:
    yield from estimated.statement if estimated else [describe_groups(comparisons[0], kept, discretion)]
    if withheld.any():
        yield (
            f"Left out of every figure, so that none gives one person away: {discretion.counted(withheld)} "
            f"in no group of {discretion.least} people or more."
        )
    for further in comparisons[0 if estimated else 1 :]:
        yield f"A further comparison. {describe_groups(further, kept & ~withheld, discretion)}"


def _read_outcome(
    column: Column, roles: Roles, kept: Flags, compared: Flags, discretion: Discretion
) -> Answer:
    outcome = read_answer(column, OUTCOME, roles, kept, discretion)
    if not discretion.is_few(kept & ~compared & (outcome.values >= 0)):
        return outcome
    # The totals, less the two groups' figures, would be the outcomes of a few people.
    sentence = read_answer(column, OUTCOME, roles, kept & compared, discretion).sentence
    return replace(outcome, sentence=f"{sentence} These counts are of the two groups alone.")


def _describe_levels(pools: Levels | None, clusters: Levels | None) -> Iterator[str]:
    for levels, noun, lead in (
        (pools, "pool", "People competed only with those who have the same"),
        (clusters, "cluster", "People share their luck with those who have the same"),
    ):
        if levels is not None:
            blank = int((levels.codes < 0).sum())
            yield f"{lead} {levels.name}: {counted(len(levels.labels), noun)}." + (
                f" It is blank in {counted(blank)}." if blank else ""
            )
