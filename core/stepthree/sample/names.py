"""What a column's name suggests. A name only ever adds to what the rows show."""

import re

from stepthree.records.roles import Denied, Roles
from stepthree.sample.sources import Sources

_PLACES = re.compile(
    "branch|store|office|site|location|plant|facility|region|district|territory|market|dealer|broker|manager"
    "|supervisor|officer|underwriter|recruiter|interviewer|rater|agent|team|unit|center|centre|department"
    "|shop|outlet|agency|campus|hub|depot|clinic"
)
_POOLS = re.compile("requisition|req|posting|vacancy|opening|job|product|program|pool")
_PERIODS = re.compile(
    "date|dt|timestamp|ts|year|yr|fy|quarter|qtr|month|mth|week|wk|day|period|vintage|cohort|wave|cycle|season"
)
_SUFFIXES = ("id", "no", "nr", "num", "number", "code", "name")


def words(name: str) -> list[str]:
    return [word.lower() for word in re.findall(r"[A-Z]?[a-z]+|[A-Z]+(?![a-z])", name)]


def names_place(name: str) -> bool:
    return bool(_PLACES.fullmatch(_noun(name)))


def names_pool(name: str) -> bool:
    return bool(_POOLS.fullmatch(_noun(name)))


def names_period(name: str) -> bool:
    return any(map(_PERIODS.fullmatch, [_noun(name), *words(name)[:1]])) and "per" not in words(name)


def denied(sources: Sources, roles: Roles, *kinds: Denied) -> set[str]:
    """The columns that the user said are not of one of these kinds."""
    return {sources.table.find(name) or name for kind in kinds for name in roles.not_a.get(kind, ())}


def _noun(name: str) -> str:
    """What `branch_id` and `home_branch` name is a branch. What `branch_size` names is not."""
    return next((word for word in reversed(words(name)) if word not in _SUFFIXES), "")
