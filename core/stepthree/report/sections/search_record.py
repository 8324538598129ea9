"""The other side's question: what was searched, how much it could give, and whether to search on."""

from collections.abc import Iterator

from stepthree.records.alternatives import SearchSummary
from stepthree.records.findings import Findings
from stepthree.report.aspects import gap_name, lacks_outcomes
from stepthree.report.blocks import Block, Heading, Table
from stepthree.report.margins import declared_margin
from stepthree.report.numbers import Number, count, percent
from stepthree.report.sections.families import family_name


def search_record(findings: Findings, search: SearchSummary) -> Iterator[Block]:
    yield (
        "Whoever must show that they looked for an alternative can use this record. It speaks of these "
        "families of models, fitted to these rows and features. Other models, more rows or other features "
        "may do better, so nothing here shows that an alternative does not exist."
    )
    yield Table(
        "tries",
        "Every ladder of candidates that was built",
        ("Family", "Its most promising model", "Candidates", "Reduction foretold within the margin", "Kept"),
        [
            (
                family_name(each.family, each.restriction),
                each.description,
                count(each.rungs),
                percent(each.reach, places=0),
                Number("yes" if each.kept else "no"),
            )
            for each in search.tries
        ],
        "A ladder is a list of ever stronger models of one kind. These figures come from the rows that were "
        "not tested, and make no allowance for chance.",
    )
    yield Table(
        "ladders",
        "How the 2.5% chance of error was spent",
        ("Ladder", "Rungs that met the conditions", "Level of the test"),
        [
            (
                family_name(best.family, best.restriction),
                count(best.rungs_passed),
                percent(best.level, places=3) if best.was_tested else Number("not reached"),
            )
            for best in findings.candidates
        ],
        "The rung that was likeliest to pass was tested first. Only if it passed was its level "
        "divided among the ladders, in shares that were fixed beforehand. Each was then climbed until a rung "
        "failed. Up to 0.3% was kept for one more climb of the most promising ladder, from a bolder rung.",
    )
    yield Heading("The most that these families can give")
    yield " ".join(_ceiling(findings, search))
    if search.more_search:
        yield Heading("Whether more search would add anything")
        yield _more_search(search)


def _ceiling(findings: Findings, search: SearchSummary) -> Iterator[str]:
    gap, margin = gap_name(findings), f"within the margin of {declared_margin(findings)}"
    if findings.settings and findings.settings.roles.estimates_groups:
        yield "Group membership is estimated, which bounds a reduction from below but not from above."
        return
    if (ceiling := search.ceiling) is None:
        yield f"The test rows show no {gap} beyond chance, so no bound can be put on a reduction in it."
        return
    if ceiling.reduction >= 1:
        yield f"The test rows do not rule out that one of these ladders closes the whole {gap} {margin}."
    elif ceiling.family is None:
        yield f"With 95% confidence, no model on these ladders narrows the {gap} and stays {margin}."
    else:
        yield (
            f"With 95% confidence, no model on these ladders narrows the {gap} by more than "
            f"{percent(ceiling.reduction, places=0)} and stays {margin}. The bound counts every model that "
            "the test rows cannot show to be outside the margin, at the most that it may narrow the gap."
        )
    if lacks_outcomes(findings):
        yield "It takes the people whose outcome nobody saw to be like the selected nearest to the cutoff."
    if findings.settings and not findings.settings.roles.features_known_at_decision:
        yield (
            "The features were not confirmed as known at the decision, so the ladders were built without "
            "learning from the outcomes, and ladders that do may give more."
        )


def _more_search(search: SearchSummary) -> str:
    best, second = sorted((each.reach for each in search.tries), reverse=True)[:2]
    verdict = "is unlikely to add much" if search.more_search == "unlikely_to_add" else "may well add to it"
    return (
        f"The best ladder was foretold to remove {percent(best, places=0)} of the gap, and the next best "
        f"{percent(second, places=0)}. Scores that estimate group membership outright, which every family "
        f"imitates and none may use, were foretold to remove {percent(search.teachers_reach, places=0)}. So "
        f"more search of the same rows and features {verdict}. That is a judgment by a fixed rule, and no "
        "test: it says “may” where the best ladder leads the next, or trails those scores, by five points, "
        "and leaves over five points of the gap."
    )
