"""The comparison where outcomes are known for the selected only. Part of the stored findings."""

from stepthree.records.base import Record


class SwapSet(Record):
    """One cell of the swap-set table, on the test rows. Ties at the boundary make counts fractional."""

    rows: float
    protected: float
    reference: float
    seen: float
    """The rows whose outcome is known."""
    unfavorable: float
    """Those of `seen` with an unfavorable outcome."""


class Unseen(Record):
    """Every rate is a share of unfavorable outcomes."""

    both: SwapSet
    """Selected by the contested model and by the candidate."""
    dropped: SwapSet
    """Selected by the contested model alone."""
    added: SwapSet
    """Selected by the candidate alone."""
    neither: SwapSet
    newly_selected: float
    contested_rate: float
    """Among those whom the contested model selects."""
    allowed_rate: float
    """The same plus the margin."""
    worst_case_rate: float
    """Among those whom the candidate selects, if every unseen outcome goes against it."""
    nearest_rate: float
    """Among the tenth of the selected who are closest to the cutoff."""
    break_even_rate: float | None
    """The rate among the newly selected at which the margin is just met. At 1 or more, any rate meets it."""
    break_even_odds: float | None
    """The G at which the performance check would just pass, its sampling error allowed for."""
    odds: float | None = None
    """G, as declared."""
    assumed_rate: float | None = None
    """The rate that G gives the newly selected."""
    conditional_rate: float | None = None
    """Among those whom the candidate selects, under G."""
