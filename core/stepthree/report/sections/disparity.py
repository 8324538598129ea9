"""Step one: the disparity in the contested decisions, and apart from it that in the recorded outcomes."""

from collections.abc import Iterator, Sequence

from stepthree.records.disparity import Disparity, GroupRate, WithinPools
from stepthree.records.findings import Findings
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.report.aspects import lacks_outcomes
from stepthree.report.blocks import Block, Cell, Chart, Heading, Table
from stepthree.report.naming import compared, group_name
from stepthree.report.numbers import TOO_FEW, Number, count, decimal, interval, out_of, p_value, percent
from stepthree.report.sections.cells import DASH, if_enough, pair_names
from stepthree.report.sections.pools import the_pools
from stepthree.report.sections.standing import the_estimates, the_weights
from stepthree.report.step_one import (
    best_p,
    describe_disparity,
    describe_equal_scores,
    is_selected_alone,
    is_under_four_fifths,
    limited_to,
)

_HIGHEST = (
    "The screen is against the group with the highest rate (29 CFR 1607.4(D)), among the named groups of "
    f"that attribute with {LEAST_GROUP} people or more. "
)
_FISHER = (
    "Fisher's p (two-sided) is the chance of so large a difference if the groups had the same odds of "
    "selection. Both treat rows as independent."
)
_NO_FISHER = "It does not allow for clusters. Fisher's test takes plain counts, and so does not apply."


def the_disparity(findings: Findings) -> Iterator[Block]:
    """The declared comparison. `every_group` has the tables."""
    if pair := findings.disparity or findings.outcome_disparity:
        yield f"This report compares {compared(pair)}."
    if (disparity := findings.disparity) is None:
        yield "The contested model's decisions are not in the data, so their disparity cannot be measured."
    else:
        yield from describe_disparity(disparity)
        if not (disparity.too_few or is_selected_alone(disparity)):
            yield _declared(disparity, limited_to(findings))
    limit, within = limited_to(findings), disparity and disparity.within_pools
    if within and within.impact_ratio is not None and not within.too_few:
        yield Chart(
            "pools",
            f"The impact ratio with all rows together, and within pools{limit}",
            "Left of the dashed line, the protected group is selected less often. Where a bar crosses that "
            "line, the difference could be chance.",
        )
    if pair and not (findings.alternative and findings.alternative.groups[0].before):
        yield Chart(
            "rates",
            f"Rates in the two groups{limit}",
            "Each bar is a share of the group's rows, with its counts."
            + " The bars take all pools together." * bool(within),
        )


def _declared(found: Disparity, limit: str) -> Table:
    rows: list[tuple[str, Disparity | WithinPools, float | None]] = [
        ("All rows together", found, found.fisher_p)
    ]
    if (within := found.within_pools) and within.pools and not within.too_few:
        rows.append(("Within pools", within, best_p(within)))
    return Table(
        "step-one",
        f"The disparity, and whether chance could explain it{limit}",
        ("Compared", "Impact ratio", "95% interval", "Standard errors apart", "p", "Shortfall"),
        [
            (
                name,
                decimal(figures.impact_ratio),
                interval(figures.impact_ratio_interval),
                decimal(figures.z and abs(figures.z), 1),
                DASH if p is None else p_value(p),
                count(figures.shortfall),
            )
            for name, figures, p in rows
        ],
        "A standard error is how far apart chance alone typically puts the rates. p is the chance of so "
        "large a difference if the groups were selected alike. The shortfall is how many more of the "
        f"protected group the reference group's rate would have selected.{_allowance(found)}"
        + " The standard errors and p do not."
        * bool(found.allows_for),
    )


def every_group(findings: Findings) -> Iterator[Block]:
    limit = limited_to(findings)
    if findings.disparity:
        comparisons = [findings.disparity, *findings.comparisons]
        yield from _decisions(comparisons, limit)
        yield from the_estimates(comparisons, limit)
        yield from the_weights(comparisons, limit)
        yield from the_pools(comparisons, limit)
    if outcomes := findings.outcome_disparity:
        yield Heading("Disparity in the recorded outcomes")
        yield (
            "What happened to people is a different thing from what the contested model decided. The "
            "outcomes are taken as recorded, and the records can carry biases of their own."
            + " They are known for the selected only, and so say nothing of each group as a whole."
            * lacks_outcomes(findings)
        )
        yield Table(
            "outcomes",
            f"Favorable outcomes, by group{limit}",
            ("Group", "Favorable", "Rate", "Ratio", "95% interval"),
            list(_rates([outcomes], screened=False)),
            _allowance(outcomes).strip(),
        )


def _decisions(comparisons: Sequence[Disparity], limit: str) -> Iterator[Block]:
    if len(comparisons) > 1:
        yield (
            "The comparison that was declared as the primary one heads each table. The other groups follow, "
            "with no allowance for their number: among many comparisons, some differ by chance."
        )
    for further in comparisons[1:]:
        if equal := describe_equal_scores(further):
            yield f"{' against '.join(pair_names(further))}. {equal}"
    has_highest, is_exact = any(c.highest for c in comparisons), _has_exact_test(comparisons[0])
    yield Table(
        "disparity",
        f"The contested model's selections, by group{limit}",
        (
            *("Group", "Selected", "Rate", "Impact ratio", "95% interval"),
            *["Against the highest rate"] * has_highest,
            "Four-fifths screen",
        ),
        list(_rates(comparisons, screened=True)),
        f"The impact ratio is against the nearest reference row above.{_allowance(comparisons[0])} "
        + _HIGHEST * has_highest
        + "Four-fifths (0.8) is a screening benchmark, never a verdict: a ratio under it can be chance, and "
        f"one over it can be a real disparity. Fewer than {LEAST_GROUP} people in either group are "
        f"{TOO_FEW}.",
    )
    yield Table(
        "disparity-tests",
        f"Whether chance could explain the differences{limit}",
        ("Group", "Against", "z", *["Fisher p"] * is_exact, "Shortfall"),
        [
            (
                *pair_names(c),
                *if_enough(c.too_few, decimal(c.z, 2), *[p_value(c.fisher_p)] * is_exact, count(c.shortfall)),
            )
            for c in comparisons
        ],
        f"z is the difference in rates, in standard errors. {_FISHER if is_exact else _NO_FISHER} The "
        "shortfall is how many more of the group the reference group's rate would have selected.",
    )
    if comparisons[0].protected.share_above_median is not None:
        yield Table(
            "disparity-scores",
            f"The contested model's scores, whatever the cutoff{limit}",
            (
                "Group",
                "Against",
                "Group better than the median",
                "Reference better than the median",
                "Standardized difference",
            ),
            [
                (
                    *pair_names(c),
                    *(percent(group.share_above_median) for group in (c.protected, c.reference)),
                    *if_enough(c.too_few, decimal(c.standardized_mean_difference)),
                )
                for c in comparisons
            ],
            "The median is that of all rows. The standardized difference is the distance between the two "
            "groups' average scores, in standard deviations; it is positive when the first group does worse.",
        )


def _has_exact_test(comparison: Disparity) -> bool:
    return not (comparison.weight or comparison.estimated)


def _allowance(comparison: Disparity) -> str:
    kind = " Rates are weighted, and each count is that rate of the rows." * bool(comparison.weight)
    kind += " Estimated groups have their weighted estimate, and sums of probabilities for counts." * bool(
        comparison.estimated
    )
    return (
        kind
        + {
            "clusters": " Intervals allow for the clusters, and are undefined where those are too few.",
            "people": " Intervals allow for people who have several rows.",
            None: "",
        }[comparison.allows_for]
    )


def _rates(comparisons: Sequence[Disparity], *, screened: bool) -> Iterator[tuple[Cell, ...]]:
    def counts(attribute: str, group: GroupRate, role: str = "") -> tuple[Cell, ...]:
        return (
            group_name(attribute, group.label) + role,
            out_of(group.selected, group.rows),
            percent(group.rate),
        )

    above, width = None, screened * (1 + any(c.highest for c in comparisons))
    for c in comparisons:
        if above != (above := (c.attribute, c.reference)):
            is_judged = c.highest is not None and c.reference.rows >= LEAST_GROUP
            screen = _screen(c, c.reference) if is_judged else (DASH, DASH)
            yield *counts(c.attribute, c.reference, " (reference)"), DASH, DASH, *screen[2 - width :]
        figures = (
            decimal(c.impact_ratio),
            interval(c.impact_ratio_interval),
            *_screen(c, c.protected)[2 - width :],
        )
        yield *counts(c.attribute, c.protected), *if_enough(c.too_few, *figures)


def _screen(comparison: Disparity, group: GroupRate) -> tuple[Number, Number]:
    """Findings of the first method name no highest rate: their screen was against the reference group."""
    against = comparison.highest or comparison.reference
    if group.rate is None or not against.rate or is_selected_alone(comparison):
        return DASH, DASH
    under = is_under_four_fifths(group, against)
    return decimal(group.rate / against.rate), Number("under 0.8" if under else "not under 0.8")
