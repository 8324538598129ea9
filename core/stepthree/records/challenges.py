"""The cross-examination table. Part of the stored findings."""

from typing import Literal

from stepthree.records.base import Record

ChallengeCode = Literal[
    "pools",
    "time",
    "clusters",
    "same_person",
    "unseen_outcomes",
    "stated_point",
    "timing",
    "stand_in",
    "protected_features",
    "other_groups",
    "weights",
    "estimated_groups",
]
Status = Literal["held", "raised", "does_not_apply", "cannot_be_checked"]
"""`held`: checked, and the result stands. `raised`: checked, and the rows bear the challenge out."""


class Challenge(Record):
    code: ChallengeCode
    status: Status
    asks: str
    """The challenge, as the other side would put it."""
    detail: str
    """What was done, and what it showed."""
    request: str | None = None
    """The discovery request that would settle it, where these rows do not."""
