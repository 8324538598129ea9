"""The best of each family of candidates, side by side."""

from collections.abc import Iterator

from stepthree.records.alternatives import Best, Family, Restriction, Scrutiny
from stepthree.records.findings import Findings
from stepthree.records.wording import listed, quoted
from stepthree.report.aspects import assumption, by_estimate, gap_name, names_a_model, within_pools
from stepthree.report.blocks import Block, Cell, Table
from stepthree.report.certainty import IF_HONEST
from stepthree.report.numbers import Number, decimal, percent
from stepthree.report.terms import FAMILIES

_RESTRICTIONS: dict[Restriction | None, str] = {
    None: "",
    "aligned": ", no input against its direction",
    "plain": ", no stand-in for the group",
}


def family_name(family: Family, restriction: Restriction | None) -> str:
    return FAMILIES[family] + _RESTRICTIONS[restriction]


def _name(best: Best) -> str:
    return quoted(best.scrutiny.column) if best.scrutiny else family_name(best.family, best.restriction)


def side_by_side(findings: Findings) -> Iterator[Block]:
    if len(findings.candidates) < 2 or (contested := findings.contested) is None:
        return
    decided = contested.decision_gap is not None
    is_search = findings.candidates[0].family != "offered"

    def row(best: Best) -> tuple[Cell, ...]:
        figures = [decimal(best.gap), decimal(best.loss, 4)]
        if decided:
            figures = [decimal(best.impact_ratio), decimal(best.price.more if best.price else None, 1)]
        status = "passed" if best.passed else "did not pass" if best.was_tested else "not reached"
        marks = [status, *["named"] * (best.is_named and best.passed), *["simplest"] * best.is_simplest]
        return _name(best), percent(best.reduction), *figures, ", ".join(marks)

    own = (
        [decimal(contested.impact_ratio), Number("–")]
        if decided
        else [decimal(contested.gap), decimal(contested.loss, 4)]
    )
    more = f"More unfavorable outcomes in 1,000 selections{assumption(findings)}"
    columns = (f"Impact ratio{within_pools(findings)}", more) if decided else ("Score gap", "Loss")
    yield Table(
        "families",
        "The best of each family, from the easiest to adopt" if is_search else "Each score, on the test rows",
        ("Model", f"Reduction in the {gap_name(findings)}", *columns, "Confirming test"),
        [("Contested model", Number("–"), *own, "–"), *map(row, findings.candidates)],
        "The chance that any row here passes wrongly is at most 2.5% for all of them together."
        + IF_HONEST * (not is_search)
        + " A row that did not pass may still be within the margin. Each figure is that of the strongest "
        "model that passed, so on other people it may be a little less good."
        + " Groups are estimated: each reduction is the cautious estimate, and each ratio the weighted one."
        * bool(by_estimate(findings))
        + ' The one "named" has the largest reduction, with a preference for one that holds at other '
        "cutoffs and counts no input against its direction."
        * (is_search and names_a_model(findings))
        + ' The "simplest" is the easiest to adopt of those that passed with two thirds of the largest '
        "reduction." * any(best.is_simplest for best in findings.candidates),
    )
    remarks: dict[str, list[str]] = {}
    for best in findings.candidates:
        if best.passed and not (best.is_named or best.card):
            described = [best.description] * (best.family == "reduced" or best.is_simplest)
            remarks.setdefault(" ".join([*described, *cautions_on(best)]), []).append(_name(best))
    yield from (f"{'; '.join(names)}. {said}" for said, names in remarks.items() if said)


def cautions_on(best: Best) -> Iterator[str]:
    if best.rests_on_stand_in:
        yield "Most of the reduction rests on a stand-in for the group."
    if best.harms:
        yield f"These fare significantly worse: {listed(best.harms)}."
    if best.against:
        yield (
            f"For at least some people it counts {listed(map(quoted, best.against))} against the "
            f"direction in which {'that predicts' if len(best.against) == 1 else 'they predict'} the outcome."
        )


def made_elsewhere(findings: Findings) -> Iterator[Block]:
    scrutinies = [best.scrutiny for best in findings.candidates if best.scrutiny]
    if not scrutinies:
        return
    yield (
        "No search was made. The user supplied the scores, and they were put to the test that our own "
        "candidates take. Step Three cannot know what their model read, a protected attribute included, or "
        "which rows it was fitted on. The finding holds only if neither the model nor the choice of it "
        "depended on the test rows. Ask for its code and its training rows."
    )
    yield Table(
        "scrutiny",
        "Signs that a score is no honest forecast",
        (
            "Column",
            "Favorable",
            "Explained by the features",
            "Seems to have seen the outcomes",
            "Seems to read the group",
        ),
        [_scrutiny(each) for each in scrutinies],
        "Each score was imitated from the features and the contested score. A model that was fitted on the "
        "test rows leans toward their outcomes in the part that is left: z is how much more strongly that "
        "part foretells them. r is its correlation with the group. A simple model can be fitted on the test "
        "rows and leave no such sign, so “no” proves nothing.",
    )


def _scrutiny(each: Scrutiny) -> tuple[Cell, ...]:
    return (
        each.column,
        "lower" if each.lower_is_favorable else "higher",
        percent(each.explained),
        f"{'yes' if each.saw_outcomes else 'no'} (z = {decimal(each.outcome_z, 1)})",
        f"{'yes' if each.reads_group else 'no'} (r = {decimal(each.group_correlation, 2)})",
    )
