"""What the data cannot show, as sentences for the page and the report."""

from collections.abc import Iterator
from dataclasses import replace

from stepthree.records.roles import Roles
from stepthree.records.wording import counted, quoted
from stepthree.sample.people import People
from stepthree.sample.rows import Sample


def with_caveats(sample: Sample) -> Sample:
    limits = (
        *sample.summary.limits,
        *_about_weights(sample.roles),
        *_about_people(sample.people, sample.roles),
        *_about_outcomes(sample),
    )
    return replace(sample, summary=sample.summary.model_copy(update={"limits": limits}))


def _about_weights(roles: Roles) -> Iterator[str]:
    if roles.weight:
        yield (
            f"The weights ({quoted(roles.weight)}) are taken as given. Errors are those of rows drawn with "
            "replacement and with no strata, which usually overstates them for a stratified sample. Every "
            "rate is weighted, and a number of people selected is that rate of their group's rows."
        )
    elif not roles.count:
        yield "Rows are unweighted: each counts once, and no sample weights are applied."
    if roles.estimates_groups:
        yield (
            "Nobody's group is recorded. The weighted and the linear estimate bracket the disparity only if "
            "the probabilities are right on average for these people, and if being in the group and looking "
            "likely to be in it bear on the decision in the same direction. These rows can check neither."
        )


def _about_people(people: People, roles: Roles) -> Iterator[str]:
    if roles.count and people.told_by == "rows":
        yield "The counts are taken to be of different people, each of whom is counted once."
    elif people.told_by == "rows":
        yield "No id column was named, so every row is treated as a different person."
    elif people.repeat:
        how = {
            "found_id": f", going by {quoted(people.column or '')}",
            "near_copies": ", going by how alike they are",
        }
        yield (
            f"The {len(people.codes):,} rows belong to {people.count:,} people{how.get(people.told_by, '')}. "
            "Intervals of the impact ratio allow for that. Counts are of rows, and step one's z and Fisher p "
            "assume independent rows, so they may overstate the evidence."
        )


def _about_outcomes(sample: Sample) -> Iterator[str]:
    design, outcome = sample.summary.design, sample.outcome
    if design is None or outcome is None or design.outcomes == "seen":
        return
    accepted, rejected = (outcome[sample.selected == side] for side in (1, 0))
    if design.outcomes == "missing":
        fault = (
            f"Outcomes are missing for the rejected: blank in {int((rejected < 0).sum()):,} of "
            f"{counted(len(rejected))} not selected, against {int((accepted < 0).sum()):,} of "
            f"{len(accepted):,} selected."
        )
    else:
        fault = (
            f"The outcomes of the {counted(len(rejected))} not selected seem to be filled in by rule, so "
            "they "
            "count as unseen."
        )
    yield (
        f"{fault} Models are compared on the unfavorable rate among the selected, and no frontier is "
        "measured."
    )
