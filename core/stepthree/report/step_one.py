"""Step one in sentences, for the review, the result and the report."""

from collections.abc import Iterator
from functools import partial

from stepthree.records.disparity import Disparity, Estimated, GroupRate, WithinPools
from stepthree.records.findings import Findings
from stepthree.records.wording import counted, quoted
from stepthree.report.numbers import TOO_FEW, count, decimal, interval, out_of, p_value, percent

_SELECTED_ALONE = "A file of the selected alone can show no disparity in selection"
_POOLS_DIFFER = "The pools differ from each other beyond chance, so no one ratio describes them all."


def step_one_found(findings: Findings) -> list[str]:
    if findings.disparity:
        return describe_disparity(findings.disparity)
    if pair := findings.outcome_disparity:
        return [
            f"The protected group is {quoted(pair.protected.label)}, and the reference group is "
            f"{quoted(pair.reference.label)}. The contested model's decisions about them are not in the data."
        ]
    return []


def describe_disparity(disparity: Disparity) -> list[str]:
    """Paragraphs, with what matters most first."""
    paragraphs = [
        describe_equal_scores(disparity),
        " ".join(_rates(disparity)),
        " ".join(_estimates(disparity.estimated)) if disparity.estimated and not disparity.too_few else "",
        " ".join(_pools(disparity, disparity.within_pools)) if disparity.within_pools else "",
        _highest(disparity),
    ]
    return [paragraph for paragraph in paragraphs if paragraph]


def step_one_cautions(disparity: Disparity) -> Iterator[str]:
    """What a reader who has only the main figures must be told."""
    if is_selected_alone(disparity):
        yield f"{_SELECTED_ALONE}: that takes the records of those who were turned down."
    elif disparity.estimated and not disparity.too_few:
        yield (
            "Nobody's group is recorded. The weighted estimate usually understates a disparity, and the "
            "linear one overstates it a little. The counts here are the weighted estimate's."
        )
    if disparity.weight:
        yield _effective_rows(disparity, disparity.weight)
    bounds, p = disparity.impact_ratio_interval, disparity.fisher_p
    if not disparity.too_few and p is not None and bounds and _includes_one(bounds) != (p >= 0.05):
        yield " ".join(_chance(disparity, bounds, "Fisher's exact test", p))
    if (within := disparity.within_pools) and _pools_differ(within):
        yield _POOLS_DIFFER
    yield _highest(disparity)


def in_brief(findings: Findings) -> str:
    """What follows "This analysis measures disparity only" in a headline."""
    if (disparity := findings.disparity) is None:
        return ""
    lead = f": in the rows where {disparity.among}, " if disparity.among else ": "
    if is_selected_alone(disparity):
        return f"{lead}everyone in both groups was selected, and {_SELECTED_ALONE.lower()}"
    if disparity.too_few:
        return f"{lead}the rows are {TOO_FEW} whether the groups' rates differ"
    if disparity.equal_scores:
        lead += "equal scores got different decisions by group, and "
    fare = "score better than the median" if is_cut_at_median(findings) else "are selected"
    brief = (
        f"{lead}{percent(disparity.protected.rate)} of the protected group and "
        f"{percent(disparity.reference.rate)} of the reference group {fare}"
        + ", a difference that could be chance"
        * could_be_chance(disparity.impact_ratio_interval, disparity.fisher_p)
    )
    if disparity.estimated:
        brief += "; the groups are estimated, and these rates usually understate a gap"
    if (within := disparity.within_pools) and within.impact_ratio is not None and not within.too_few:
        brief += (
            f"; the impact ratio is {decimal(disparity.impact_ratio)} with all rows together, and "
            f"{decimal(within.impact_ratio)} within pools"
        )
        if could_be_chance(within.impact_ratio_interval, best_p(within)):
            brief += ", where the rates differ no more than chance allows"
    return brief


def limited_to(findings: Findings) -> str:
    """What follows the caption of any figure that the row filters limit."""
    pair = findings.disparity or findings.outcome_disparity
    return f", in the rows where {pair.among}" if pair and pair.among else ""


def unadjusted(findings: Findings) -> str:
    pooled = findings.disparity and findings.disparity.within_pools
    return (
        f"{'Apart from the pools, the' if pooled else 'The'} rates are not adjusted for other differences "
        "between the groups, such as in their qualifications."
    )


def is_cut_at_median(findings: Findings) -> bool:
    roles = findings.settings and findings.settings.roles
    return bool(roles and roles.score is not None and roles.cutoff is None and roles.decided_by is None)


def is_selected_alone(disparity: Disparity) -> bool:
    return disparity.protected.rate == disparity.reference.rate == 1


def is_under_four_fifths(group: GroupRate, against: GroupRate) -> bool:
    """In whole numbers, since a ratio of exactly four-fifths can round to just under 0.8."""
    if not all(map(_is_whole, (group, against))):
        return (group.rate or 0) < 0.8 * (against.rate or 0)
    return 5 * group.selected * against.rows < 4 * against.selected * group.rows


def _is_whole(group: GroupRate) -> bool:
    """Weights and probabilities give rates that the rounded counts only come near."""
    return abs((group.rate or 0) * group.rows - group.selected) < 1e-6


def counted_rows(disparity: Disparity, number: int) -> str:
    return (
        counted(number) if disparity.count is None else f"{number:,} {'person' if number == 1 else 'people'}"
    )


def _selections(disparity: Disparity, group: GroupRate) -> str:
    if disparity.estimated:
        return f"{percent(group.rate)} of the estimated {count(group.rows)} people"
    if disparity.weight:
        return f"a weighted {percent(group.rate)} of the {counted_rows(disparity, group.rows)}"
    unit = "people" if disparity.count else "rows"
    return f"{out_of(group.selected, group.rows)} {unit} ({percent(group.rate)})"


def _estimates(estimated: Estimated) -> Iterator[str]:
    yield (
        "Nobody's group is recorded. That ratio is the weighted estimate, which counts each person in each "
        "group by their probability, and usually understates a disparity."
    )
    if estimated.linear_ratio is None:
        yield "The linear estimate, which would bound it on the other side, gives no ratio for these rows."
        return
    bounds = estimated.linear_interval
    yield (
        f"The linear estimate, which usually overstates one a little, is {decimal(estimated.linear_ratio)}"
        f"{f' (95% interval {interval(bounds)})' if bounds else ''}. The true ratio is likely to lie between "
        "the two, or near the second."
    )


def _rates(disparity: Disparity) -> Iterator[str]:
    protected, reference = (
        f"{_selections(disparity, group)} of the {role} group, {quoted(group.label)}"
        for role, group in (("protected", disparity.protected), ("reference", disparity.reference))
    )
    yield f"{_opening(disparity, 'the')} contested model selects {protected}, and {reference}."
    if disparity.weight:
        yield _effective_rows(disparity, disparity.weight)
    bounds = disparity.impact_ratio_interval
    if is_selected_alone(disparity):
        yield f"{_SELECTED_ALONE}: that takes the records of those who were turned down."
    elif disparity.too_few:
        yield f"These are {TOO_FEW} whether the rates differ."
    elif disparity.impact_ratio is None:
        yield "The ratio of the two rates is undefined."
    else:
        yield (
            f"The first rate is {decimal(disparity.impact_ratio)} times the second"
            f"{_with_interval(disparity, bounds)}. This is the impact ratio; 1 would mean equal rates."
        )
        yield from _chance(disparity, bounds, "Fisher's exact test", disparity.fisher_p)


def _effective_rows(disparity: Disparity, weight: str) -> str:
    return (
        f"With the weights ({quoted(weight)}), the two groups' effective numbers of rows are "
        f"{count(disparity.protected.effective_rows)} and {count(disparity.reference.effective_rows)}."
    )


def _opening(disparity: Disparity, word: str) -> str:
    return f"In the rows where {disparity.among}, {word}" if disparity.among else word.capitalize()


def _with_interval(disparity: Disparity, bounds: tuple[float, float] | None) -> str:
    allowing = f", allowing for {counted(disparity.clusters, 'cluster')}" if disparity.clusters else ""
    return f" (95% interval {interval(bounds)}{allowing})" if bounds else ""


def _includes_one(bounds: tuple[float, float] | None) -> bool:
    return bounds is not None and bounds[0] <= 1 <= bounds[1]


def could_be_chance(bounds: tuple[float, float] | None, p: float | None) -> bool:
    return _includes_one(bounds) or (p is not None and p >= 0.05)


def _chance(
    disparity: Disparity, bounds: tuple[float, float] | None, test: str, p: float | None
) -> Iterator[str]:
    if p is None:
        if _includes_one(bounds):
            yield "The interval includes 1, so the difference could be chance."
        elif bounds is None and disparity.clusters:
            yield "There are too few clusters for an interval."
        return
    gives = f"{test} gives p {'' if p < 0.0001 else '= '}{p_value(p)}"
    if bounds is None:
        if disparity.clusters and disparity.protected.selected:
            yield "There are too few clusters for an interval."
        yield f"Taking the rows as independent, {gives}."
    elif _includes_one(bounds) and p >= 0.05:
        yield "The interval includes 1, so the difference could be chance."
    elif _includes_one(bounds):
        yield f"The interval and the test disagree: the interval includes 1, but {gives}."
        yield {
            "clusters": "Only the interval allows for the clusters, so the difference could be chance.",
            "people": "Only the interval allows for repeated people, so the difference could be chance.",
            None: "The interval is an approximation, and the evidence is near the usual line of 0.05.",
        }[disparity.allows_for]
    elif p >= 0.05:
        yield (
            f"The interval and the test disagree: the interval excludes 1, but {gives}. The interval is an "
            "approximation, so the difference could be chance."
        )


def best_p(within: WithinPools) -> float | None:
    return within.p if within.exact_p is None else within.exact_p


def _pools(disparity: Disparity, within: WithinPools) -> Iterator[str]:
    name, rows = " × ".join(map(quoted, within.columns)), partial(counted_rows, disparity)
    if not within.pools:
        yield f"No pool of {name} holds both groups and both decisions, so none allows a comparison."
        return
    yield f"People competed within pools, by {name}."
    opening = f"{_opening(disparity, 'within')} the {counted(within.pools, 'pool')} that can be compared,"
    if within.too_few:
        yield f"{opening} the people are {TOO_FEW} whether the rates differ."
    else:
        yield (
            f"{opening} the impact ratio is {decimal(within.impact_ratio)}"
            f"{_with_interval(disparity, within.impact_ratio_interval)}, against "
            f"{decimal(disparity.impact_ratio)} with all rows together."
        )
        if disparity.estimated and (linear := disparity.estimated.pooled_linear_ratio) is not None:
            yield f"Those are weighted estimates. The linear one within pools is {decimal(linear)}."
        test = "the Mantel-Haenszel test" if within.exact_p is None else "the exact test"
        yield from _chance(disparity, within.impact_ratio_interval, test, best_p(within))
        if _pools_differ(within):
            yield _POOLS_DIFFER
    if within.silent_rows:
        silent = counted(within.one_group_pools + within.one_decision_pools, "pool")
        yield f"Left out for having one group or one decision: {silent}, with {rows(within.silent_rows)}."
    if within.blank_rows:
        yield f"Left out for having no pool: {rows(within.blank_rows)}."
    if within.withheld_rows:
        yield f"Left out so that no figure gives one person away: {rows(within.withheld_rows)}."
    yield "Both ratios are shown, since how people came to be in their pools may itself be at issue."


def _pools_differ(within: WithinPools) -> bool:
    is_tested = not (within.sparse or within.too_few)
    return is_tested and within.homogeneity_p is not None and within.homogeneity_p < 0.05


def _highest(disparity: Disparity) -> str:
    highest, own = disparity.highest, disparity.protected
    if highest is None or disparity.too_few or highest.label in (own.label, disparity.reference.label):
        return ""
    return (
        f"{_opening(disparity, 'the')} group with the highest rate is {quoted(highest.label)}, at "
        f"{out_of(highest.selected, highest.rows)} ({percent(highest.rate)}). The four-fifths screen is "
        f"against that group: the protected group's rate is {decimal(disparity.ratio_to_highest)} times it, "
        f"which is {'under' if is_under_four_fifths(own, highest) else 'not under'} 0.8."
    )


def describe_equal_scores(disparity: Disparity) -> str:
    return " ".join(equal_score_sentences(disparity))


def equal_score_sentences(disparity: Disparity) -> list[str]:
    if (equal := disparity.equal_scores) is None:
        return []
    pool = " in the same pool" if disparity.within_pools else ""
    sentences = [f"{_opening(disparity, 'people')} with equal scores{pool} got different decisions by group."]
    if band := equal.band:
        low, high = band.written
        scores = f"of {low}" if low == high else f"from {low} to {high}"
        sentences.append(
            f"With a score {scores}, {out_of(band.protected.selected, band.protected.rows)} of the protected "
            f"group were selected, and {out_of(band.reference.selected, band.reference.rows)} of the "
            "reference group."
        )
    sentences.append(
        "At the reference group's rates for the same scores, about "
        f"{count(abs(equal.shortfall))} {'more' if equal.shortfall > 0 else 'fewer'} of the protected group "
        "would have been selected."
    )
    if equal.one_cutoff_ratio is not None:
        sentences.append(
            "With one cutoff for both groups, set to select as many of the reference group, the impact ratio "
            f"would be {decimal(equal.one_cutoff_ratio)}."
        )
    causes = "cutoffs that differ by group" + ("" if pool else " or by pool")
    sentences.append(f"The rows do not say why: {causes} would do this, and so could facts beyond the score.")
    return sentences
