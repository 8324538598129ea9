"""Step one's further tables, where rows are a weighted sample or groups are estimated."""

from collections.abc import Iterator, Sequence

from stepthree.records.disparity import Disparity
from stepthree.report.blocks import Block, Cell, Table
from stepthree.report.naming import group_name
from stepthree.report.numbers import count, decimal, interval, out_of, percent
from stepthree.report.sections.cells import if_enough, pair_names


def the_estimates(comparisons: Sequence[Disparity], limit: str) -> Iterator[Block]:
    """`limit` names the row filters."""
    rows: list[tuple[Cell, ...]] = [
        (
            *pair_names(c),
            *if_enough(
                c.too_few,
                decimal(e.weighted_ratio),
                interval(e.weighted_interval),
                decimal(e.linear_ratio),
                interval(e.linear_interval),
                decimal(e.sharpness, 2),
            ),
        )
        for c in comparisons
        if (e := c.estimated)
    ]
    if rows:
        yield Table(
            "disparity-estimates",
            f"Two estimates of the impact ratio{limit}",
            ("Group", "Against", "Weighted", "95% interval", "Linear", "95% interval", "Sharpness"),
            rows,
            "The weighted estimate counts each person in each group by their probability. The linear one "
            "fits the decision to the probabilities, and reads the line where a group is certain (Elzayn and "
            "others, arXiv:2310.01679). The intervals allow for chance, and not for errors in the "
            "probabilities. Sharpness is 1 where groups are known and 0 where the probabilities say nothing; "
            "the lower it is, the further apart the two estimates lie.",
        )


def the_weights(comparisons: Sequence[Disparity], limit: str) -> Iterator[Block]:
    groups = {(c.attribute, group.label): group for c in comparisons for group in (c.protected, c.reference)}
    if comparisons[0].weight:
        yield Table(
            "disparity-weights",
            f"The sample, with and without its weights{limit}",
            ("Group", "Selected in the sample", "Weighted rate", "Effective number of rows"),
            [
                (
                    group_name(attribute, label),
                    out_of(group.unweighted_selected, group.rows),
                    percent(group.rate),
                    count(group.effective_rows),
                )
                for (attribute, label), group in groups.items()
            ],
            "The effective number is Kish's: as many rows of equal weight would measure a rate as closely. "
            "The least numbers of people apply to it.",
        )
