"""The shape of a table's rows, as the user named it or the product found it. Part of the stored findings."""

from typing import Literal

from stepthree.records.base import Record

Shape = Literal["pools", "time", "clusters", "repeats", "unseen", "stated", "counts", "weights", "estimated"]


class Question(Record):
    """Answered by giving the column the role `kind`, or by naming it under `Roles.not_a`."""

    kind: Literal["id", "pool", "cluster", "date"]
    column: str
    asks: str
    """In words for someone who knows the case and no statistics."""
    evidence: str
    """What the rows show."""
    meanwhile: str
    """What the analysis does for as long as there is no answer."""
    withholds: bool = False
    """Whether no finding can be made until then. Otherwise any finding holds under either answer."""


class Addition(Record):
    """How much one feature tells of the outcome beyond the contested model, on the rows not tested."""

    feature: str
    share: float
    """The loss that it saves, as a share of the contested model's advantage over chance."""


class Design(Record):
    named: tuple[Shape, ...] = ()
    """The shapes that a role or setting declares."""
    found: tuple[Shape, ...] = ()
    """The shapes that the rows show and nothing declares."""
    people: Literal["rows", "id", "found_id", "near_copies"] = "rows"
    """What tells one person from another."""
    id: str | None = None
    pools: int | None = None
    test_clusters: int | None = None
    test_periods: int | None = None
    """None unless the test rows are later than the others."""
    outcomes: Literal["seen", "missing", "filled"] = "seen"
    """Whether the rejected have outcomes, lack them, or have ones that were filled in by rule."""
    effective_test_rows: float | None = None
    """With sampling weights: as many test rows of equal weight would tell as much."""
