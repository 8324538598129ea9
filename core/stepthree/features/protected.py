"""Columns that name a protected attribute, by their heading or by their values."""

import re

from stepthree.records.reading import ColumnProfile
from stepthree.sample.names import words

_NAMES = re.compile(
    r"\b((race|ethn|hisp|sex|gender|relig|disab|marit|pregnan|citizen|veteran|birth)[a-z]*|rac|racial"
    r"|latin[oax]|minority|non ?white|(fe)?male|wom[ae]n|creed|faith|handicap|marri(ed|age)|nationality"
    r"|ancestry|dob|yob|born|national origin|native country|country of origin|familial status)\b"
    r"|^(is )?(black|white|asian)( flag| ind| indicator)?$"
)
_AGE = re.compile(r"\bage(d|p|group|grp|cat|category|band|range|bin|yrs|years)?\b")
_THING = (
    "account|acct|loan|credit|file|lines?|trade|tradeline|card|vehicle|car|auto|property|building|house|home"
    "|housing|business|company|firm|debt|policy|asset|equipment|device|email|domain|oldest|newest|history"
)
_AGE_OF_THING = re.compile(rf"\b({_THING}) age\b|\bage (of )?({_THING})\b")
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
    is_age_limit = re.fullmatch(r"(is.?)?(over|under).?(40|5[05]|6[025])", profile.name.lower())
    if is_age_limit or _NAMES.search(name) or (_AGE.search(name) and not _AGE_OF_THING.search(name)):
        return True
    if profile.kind != "category" and not profile.labels:
        return False
    rows = {common.value.lower(): common.rows for common in profile.common}
    if rows.keys() == {"m", "f"}:
        # These are also a misdemeanor and a felony.
        return not re.search(r"charge|degree|offen[sc]e|crim|convict", name)
    if {"b", "w"} <= rows.keys() <= set("bwhaon"):
        return True
    for pattern in _VALUES:
        held = [count for value, count in rows.items() if pattern.fullmatch(value)]
        if len(held) >= 2 and sum(held) >= 0.7 * sum(rows.values()) and not _COLORS & rows.keys():
            return True
    return False
