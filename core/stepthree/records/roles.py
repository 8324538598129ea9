"""What each column means in the case, in the user's own words."""

from stepthree.records.base import Record


class Comparison(Record):
    """Two groups of one column. Repeated values pool, and a numeric column may be cut: '>=40'."""

    column: str
    protected: tuple[str, ...]
    reference: tuple[str, ...]


class Roles(Record):
    """The part that each column plays."""

    group: str
    protected: tuple[str, ...]
    reference: tuple[str, ...]
    also: tuple[Comparison, ...] = ()
    outcome: str | None = None
    favorable: tuple[str, ...] = ()
    score: str | None = None
    lower_is_favorable: bool = False
    cutoff: float | None = None
    """Selected means score ≥ cutoff, or ≤ when lower is favorable; without one, better than the median."""
    decision: str | None = None
    selected: tuple[str, ...] = ()
    features: tuple[str, ...] = ()
    """The columns that models may read; by default, all that have no other role."""
    exclude: tuple[str, ...] = ()
    categorical: tuple[str, ...] = ()
    text: tuple[str, ...] = ()
    """Columns to read as free text. Any other that looks like free text is left out."""
    put_back: tuple[str, ...] = ()
    """Features to use although a guard would leave them out. The report records each."""
    features_known_at_decision: bool = False
    """The user's confirmation that every feature was known when the decision was made."""
    id: str | None = None
    keep: dict[str, tuple[str, ...]] = {}
    """Row filters: only rows with one of these values in each named column are used."""
