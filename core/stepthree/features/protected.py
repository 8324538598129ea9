"""Columns that name a protected attribute, by their heading or by their values."""

import re

from stepthree.records.reading import ColumnProfile
from stepthree.sample.names import words

_NAMES = re.compile(
    r"\b(race|racial|ethnic(ity)?|hispanic|latino|minority|sex|gender|(fe)?male|wom[ae]n|religio(n|us)|creed"
    r"|faith|disab(ility|led)|handicap|marital|marri(ed|age)|pregnan(t|cy)|nationality|citizenship|ancestry|veteran"
    r"|dob|yob|born|birth(date|day|place)?|national origin|native country|country of origin"
    r"|sexual orientation|familial status)\b|^(is )?(black|white|asian)$"
)
_THINGS = re.compile(
    r"\b(account|acct|loan|credit|file|lines?|trade(line)?|card|vehicle|car|auto|property|building|house|home"
    r"|housing|business|company|firm|debt|policy|asset|equipment|device|email|domain|oldest|newest|history)\b"
)
"""These have an age too."""
_VALUES = [
    re.compile(rf"(?:non.?hispanic |not )?(?:{values})\b.*")
    for values in (
        "white|black|african.american|caucasian|asian|hispanic|latin[oax]|native american|american indian",
        "male|female|man|woman|men|women",
        "married|single|divorced|widowed|separated|never.married|unmarried",
        "christian|catholic|protestant|muslim|jewish|hindu|buddhist|sikh",
    )
]
_COLORS = {"red", "blue", "green", "silver", "gray", "grey"}


def names_protected(profile: ColumnProfile) -> bool:
    name = " ".join(words(profile.name))
    if _NAMES.search(name) or (re.search(r"\baged?\b", name) and not _THINGS.search(name)):
        return True
    if profile.kind != "category" and not profile.labels:
        return False
    rows = {common.value.lower(): common.rows for common in profile.common}
    if rows.keys() == {"m", "f"}:
        # These are also a misdemeanor and a felony.
        return not re.search(r"charge|degree|offen[sc]e|crim|convict", name)
    for pattern in _VALUES:
        held = [count for value, count in rows.items() if pattern.fullmatch(value)]
        if len(held) >= 2 and sum(held) >= 0.7 * sum(rows.values()) and not _COLORS & rows.keys():
            return True
    return False
