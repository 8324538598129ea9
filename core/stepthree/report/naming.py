"""Groups and outcomes in the case's own words."""

import re

from stepthree.records.disparity import Disparity
from stepthree.records.findings import Findings
from stepthree.records.wording import listed, quoted
from stepthree.report.shortening import LONGEST_LABEL, shortened

CROSS = " × "
"""Joins the columns of an intersection or of crossed pools, and likewise their values."""
_SIGNS = {"≥": "at least", "≤": "at most", "<": "under", ">": "over"}
_CUT = re.compile(r"[≥≤<>] \S+( (and|or) [≥≤<>] \S+)*")
_LONGEST_NAME = 80


def capitalized(text: str) -> str:
    """The rest keeps its case."""
    return text[:1].upper() + text[1:]


def group_name(attribute: str, label: str) -> str:
    """For a table: "race: Black", "age ≥ 40", or two of those joined by "and"."""
    attributes, labels = attribute.split(CROSS), label.split(CROSS)
    if len(attributes) == len(labels) > 1:
        return " and ".join(map(group_name, attributes, labels))
    if not attribute:
        return label
    return f"{attribute} {label}" if _CUT.fullmatch(label) else f"{attribute}: {label}"


def other_side(attribute: str, label: str) -> str:
    """The group that one has just been named against. An intersection needs its columns again."""
    return group_name(attribute, label) if CROSS in attribute else label


def column_name(column: str) -> str:
    """Without quotation marks, for a sentence that reads as speech."""
    return quoted(column, _LONGEST_NAME)[1:-1]


def value_name(label: str) -> str:
    if _CUT.fullmatch(label):
        return re.sub("[≥≤<>]", lambda sign: _SIGNS[sign[0]], shortened(label, LONGEST_LABEL))
    return quoted(label, _LONGEST_NAME)


def whose(attribute: str, label: str) -> str:
    """What follows "people": 'whose age is at least 40'."""
    attributes, labels = attribute.split(CROSS), label.split(CROSS)
    pairs = zip(attributes, labels, strict=True) if len(attributes) == len(labels) else [(attribute, label)]
    return "whose " + " and ".join(f"{column_name(column)} is {value_name(value)}" for column, value in pairs)


def compared(pair: Disparity) -> str:
    """'people whose sex is "F", against those whose sex is "M"'."""
    protected, reference = (whose(pair.attribute, group.label) for group in (pair.protected, pair.reference))
    return f"people {protected} (the protected group), against those {reference} (the reference group)"


def unfavorable_outcome(findings: Findings) -> str:
    """'an unfavorable outcome (repaid is not "1")'."""
    roles = findings.settings and findings.settings.roles
    if not roles or roles.outcome is None:
        return "an unfavorable outcome"
    values = listed(map(quoted, roles.unfavorable or roles.favorable), "or", most=3)
    return (
        f"an unfavorable outcome ({column_name(roles.outcome)} is {'not ' * (not roles.unfavorable)}{values})"
    )
