"""Step one: the disparity in the contested decisions, and apart from it that in the recorded outcomes."""

from collections.abc import Iterator, Sequence

from stepthree.records.disparity import Disparity, GroupRate
from stepthree.records.findings import Findings
from stepthree.records.thresholds import LEAST_GROUP
from stepthree.report.blocks import Block, Cell, Chart, Heading, Table
from stepthree.report.numbers import TOO_FEW, Number, count, decimal, interval, out_of, p_value, percent
from stepthree.report.step_one import describe_disparity

_DASH = Number("–")


def the_disparity(findings: Findings) -> Iterator[Block]:
    if findings.disparity is None:
        yield "The contested model's decisions are not in the data, so their disparity cannot be measured."
    else:
        yield from _decisions([findings.disparity, *findings.comparisons])
    if outcomes := findings.outcome_disparity:
        yield Heading("Disparity in the recorded outcomes")
        yield (
            "What happened to people is a different thing from what the contested model decided. The "
            "outcomes are taken as recorded, and the records can carry biases of their own."
        )
        yield Table(
            "outcomes",
            "Favorable outcomes, by group",
            ("Group", "Favorable", "Rate", "Ratio", "95% interval"),
            [row[:-1] for row in _rates([outcomes])],
        )
    drawn_later = findings.alternative and findings.alternative.groups[0].before
    if (findings.disparity or outcomes) and not drawn_later:
        yield Chart(
            "rates", "Rates in the two groups", "Each bar is a share of the group's rows, with its counts."
        )


def _decisions(comparisons: Sequence[Disparity]) -> Iterator[Block]:
    yield from describe_disparity(comparisons[0])
    if len(comparisons) > 1:
        yield (
            "That comparison was declared as the primary one, and heads each table. The other groups follow, "
            "with no allowance for their number: among many comparisons, some differ by chance."
        )
    yield Table(
        "disparity",
        "The contested model's selections, by group",
        ("Group", "Selected", "Rate", "Impact ratio", "95% interval", "Four-fifths screen"),
        list(_rates(comparisons)),
        "Each group is compared with the nearest reference row above it. Four-fifths (0.8) is a screening "
        "benchmark, never a verdict: a ratio under it can be chance, and one over it can be a real "
        f"disparity. Fewer than {LEAST_GROUP} people in either group are {TOO_FEW}.",
    )
    yield Table(
        "disparity-tests",
        "Whether chance could explain the differences",
        ("Group", "Against", "z", "Fisher p", "Shortfall"),
        [
            (*_pair(c), *_if_enough(c, decimal(c.z, 2), p_value(c.fisher_p), count(c.shortfall)))
            for c in comparisons
        ],
        "z is the difference in rates, in standard errors. Fisher's p (two-sided) is the chance of so large "
        "a difference if the groups had the same odds of selection. Both treat rows as independent. The "
        "shortfall is how many more of the group the reference group's rate would have selected.",
    )
    if comparisons[0].protected.share_above_median is not None:
        yield Table(
            "disparity-scores",
            "The contested model's scores, whatever the cutoff",
            (
                "Group",
                "Against",
                "Group better than the median",
                "Reference better than the median",
                "Standardized difference",
            ),
            [
                (
                    *_pair(c),
                    *(percent(group.share_above_median) for group in (c.protected, c.reference)),
                    *_if_enough(c, decimal(c.standardized_mean_difference)),
                )
                for c in comparisons
            ],
            "The median is that of all rows. The standardized difference is the distance between the two "
            "groups' average scores, in standard deviations; it is positive when the first group does worse.",
        )


def _rates(comparisons: Sequence[Disparity]) -> Iterator[tuple[Cell, ...]]:
    def counts(attribute: str, group: GroupRate, role: str = "") -> tuple[Cell, ...]:
        return f"{attribute}: {group.label}{role}", out_of(group.selected, group.rows), percent(group.rate)

    above = None
    for c in comparisons:
        if above != (above := (c.attribute, c.reference)):
            yield *counts(c.attribute, c.reference, " (reference)"), _DASH, _DASH, _DASH
        figures = decimal(c.impact_ratio), interval(c.impact_ratio_interval), _screen(c)
        yield *counts(c.attribute, c.protected), *_if_enough(c, *figures)


def _screen(comparison: Disparity) -> Number:
    if comparison.impact_ratio is None:
        return _DASH
    own, other = comparison.protected, comparison.reference
    # In whole numbers, since a ratio of exactly four-fifths can round to just under 0.8.
    below = 5 * own.selected * other.rows < 4 * other.selected * own.rows
    return Number("under 0.8" if below else "not under 0.8")


def _pair(comparison: Disparity) -> tuple[str, str]:
    return f"{comparison.attribute}: {comparison.protected.label}", comparison.reference.label


def _if_enough(comparison: Disparity, *figures: Number) -> tuple[Number, ...]:
    return (Number(TOO_FEW), *[_DASH] * (len(figures) - 1)) if comparison.too_few else figures
