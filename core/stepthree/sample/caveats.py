"""What the data cannot show, as sentences for the page and the report."""

from collections.abc import Iterator
from dataclasses import replace

from stepthree.records.wording import counted, quoted
from stepthree.sample.people import People
from stepthree.sample.rows import Sample


def with_caveats(sample: Sample) -> Sample:
    limits = (*sample.summary.limits, *_about_people(sample.people), *_about_outcomes(sample))
    return replace(sample, summary=sample.summary.model_copy(update={"limits": limits}))


def _about_people(people: People) -> Iterator[str]:
    yield "Rows are unweighted: each counts once, and no sample weights are applied."
    if people.told_by == "rows":
        yield "No id column was named, and none was found, so every row is treated as a different person."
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
