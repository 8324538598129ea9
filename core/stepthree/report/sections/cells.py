"""Cells that the tables of step one share."""

from stepthree.records.disparity import Disparity
from stepthree.report.naming import group_name, other_side
from stepthree.report.numbers import TOO_FEW, Number

DASH = Number("–")


def pair_names(comparison: Disparity) -> tuple[str, str]:
    return group_name(comparison.attribute, comparison.protected.label), other_side(
        comparison.attribute, comparison.reference.label
    )


def if_enough(too_few: bool, *figures: Number) -> tuple[Number, ...]:
    return (Number(TOO_FEW), *[DASH] * (len(figures) - 1)) if too_few else figures
