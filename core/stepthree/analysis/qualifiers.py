"""What must be said in the same breath as a finding."""

from collections.abc import Iterable, Iterator, Mapping

from stepthree.records.alternatives import Alternative, ComparisonImpact, Scrutiny, StandIn
from stepthree.records.data import Feature
from stepthree.records.findings import Findings
from stepthree.records.reasons import Reason
from stepthree.records.roles import Denied, Roles
from stepthree.records.thresholds import LEAST_BLOCKS
from stepthree.records.wording import counted, listed, quoted

_TELLING_AUC = 0.9
_DENIALS: dict[Denied, str] = {
    "id": "does not identify people",
    "pool": "marks no pools within which people competed",
    "cluster": "holds lasting kinds, and no places or people whose luck passes",
    "date": "does not say when the decision was made",
    "code": "holds no codes for a missing value",
    "count": "is no count of people",
    "weight": "is no sampling weight",
}


def list_qualifiers(findings: Findings, alternative: Alternative | None, direction: int) -> Iterator[Reason]:
    """`alternative` is None for a projected finding."""
    if direction < 0:
        sentence = "The group that is behind is the reference group, not the protected one."
        yield Reason(code="reference_behind", sentence=sentence)
    if alternative and (bonus := describe_bonus(alternative)):
        yield Reason(code="stand_in", sentence=bonus)
    if findings.settings and findings.settings.roles.estimates_groups:
        yield Reason(
            code="estimated_groups",
            sentence="Group membership is estimated, and the reduction is the cautious one of two "
            "estimates. The "
            "finding assumes that, among people with the same probabilities, the change does not favor the "
            "reference group.",
        )
    if alternative and alternative.scrutiny:
        yield Reason(
            code="made_elsewhere",
            sentence="The scores were made elsewhere. This analysis cannot know what their model read or "
            "which rows it was fitted on, and the finding holds only if it saw none of the test rows' "
            "outcomes.",
        )
        if leaning := describe_leaning(alternative.scrutiny):
            yield Reason(code="leans_to_group", sentence=leaning)
    if (
        findings.data
        and not (alternative and alternative.scrutiny)
        and (read := protected_in_use(findings.data.features))
    ):
        reads = "model reads" if alternative else "projected models read"
        names = "names" if len(read) == 1 else "each name"
        yield Reason(
            code="reads_protected",
            sentence=f"The {reads} {listed(map(quoted, read))}, which {names} a protected attribute. "
            "The user put that back.",
        )
    if alternative and (harmed := harmed_groups(alternative)):
        sentence = (
            f"Others pay for it. These fare significantly worse on the test rows: {name_groups(harmed)}."
        )
        yield Reason(code="worsens_others", sentence=sentence)
    if findings.settings and (answers := denials(findings.settings.roles)):
        yield Reason(code="rests_on_answer", sentence=f"It rests on the user's word that {listed(answers)}.")
    design = findings.data and findings.data.design
    if design and design.test_periods is not None and design.test_periods < LEAST_BLOCKS:
        yield Reason(
            code="few_periods",
            sentence=f"The test rows come from {counted(design.test_periods, 'period')}, too few to measure "
            "how results vary from one period to the next.",
        )
    if findings.contested and findings.contested.form == "stated":
        yield Reason(
            code="stated_point",
            sentence="The stated loss is taken as given. If it comes from poorly calibrated scores, "
            "recalibrating them would lower it, and the finding might not hold against that.",
        )


def describe_leaning(scrutiny: Scrutiny) -> str | None:
    if not scrutiny.leans_to_group:
        return None
    return (
        f"The part of {quoted(scrutiny.column)} that the features do not explain goes with the group beyond "
        f"chance, at a correlation of {abs(scrutiny.group_correlation):.2f}, as it would if its model read "
        "the protected attribute or a stand-in for it."
    )


def denials(roles: Roles, *kinds: Denied) -> list[str]:
    """The user's answers of no, as clauses: of these kinds, or of all."""
    return [
        f"{quoted(column)} {_DENIALS[kind]}"
        for kind, columns in roles.not_a.items()
        for column in columns
        if not kinds or kind in kinds
    ]


def protected_in_use(features: tuple[Feature, ...]) -> list[str]:
    return [feature.name for feature in features if feature.protected and feature.status != "left_out"]


def harmed_groups(alternative: Alternative) -> list[ComparisonImpact]:
    return harmed_among(alternative.comparisons, alternative.groups[1].attribute)


def name_groups(comparisons: Iterable[ComparisonImpact]) -> str:
    """Each with its column, by which a report finds its label."""
    return listed(f"{quoted(each.protected)} ({each.attribute})" for each in comparisons)


def harmed_among(comparisons: Iterable[ComparisonImpact], primary: str) -> list[ComparisonImpact]:
    """An intersection counts only if it was behind: those of the reference group lose by design."""
    return [c for c in comparisons if c.worsened or (c.loses and c.attribute == primary)]


def describe_bonus(alternative: Alternative) -> str | None:
    """If the change amounts to a bonus for a stand-in of the group."""
    if alternative.stand_in:
        return _describe_stand_in(alternative.stand_in)
    if alternative.change_auc is None or abs(alternative.change_auc - 0.5) < _TELLING_AUC - 0.5:
        return None
    auc = max(alternative.change_auc, 1 - alternative.change_auc)
    return (
        "The change amounts to a bonus for a stand-in of the group that is spread over several columns: it "
        f"tells the groups apart with an AUC of {auc:.2f}."
    )


def projected_bonus(findings: Findings, stand_ins: Mapping[str, float]) -> Iterator[Reason]:
    """If half of the projected reduction or more rests on the columns that could stand in for the group."""
    shape, anchored = findings.shape, findings.projection.anchored if findings.projection else None
    if shape is None or shape.plain_slope is None or anchored is None:
        return
    without = anchored.plain_delta_lower or 0
    # A quarter of the flexibility buys half the reduction.
    if without <= anchored.delta_lower / 2 or shape.plain_slope.flexibility <= shape.slope.flexibility / 4:
        yield Reason(
            code="stand_in",
            sentence="The projected change amounts to a bonus for a stand-in of the group. The groups can be "
            f"told apart with {max(stand_ins.values()):.0%} balanced accuracy from "
            f"{listed(map(quoted, stand_ins), most=3)}, and without that the bound on δ is {without:.3f}.",
        )


def _describe_stand_in(stand_in: StandIn) -> str:
    columns, without = listed(map(quoted, (stand_in.feature, *stand_in.others)), most=3), stand_in.without
    undone = "all" if stand_in.undone >= 0.995 else f"{stand_in.undone:.0%}"
    them = "them" if stand_in.others else "it"
    sentence = (
        "The change amounts to a bonus for a stand-in of the group. The groups can be told apart with "
        f"{stand_in.balanced_accuracy:.0%} balanced accuracy from {columns}, and shuffling {them} undoes "
        f"{undone} of the reduction. Without {them}, "
    )
    if without is None:
        return f"{sentence}no candidate could be made."
    change = (
        f"narrows the gap by {without.reduction:.0%}"
        if (without.reduction or 0) > 0
        else "does not narrow the gap"
    )
    return (
        f"{sentence}the best candidate {change}, and {'passes' if without.passed else 'does not pass'} the "
        "test."
    )
