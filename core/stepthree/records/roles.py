"""What each column means in the case, in the user's own words."""

from typing import Annotated, Literal

from stepthree.records.declaration import Declared
from stepthree.records.entered import Entered

Denied = Literal["id", "pool", "cluster", "date", "count", "weight", "code"]
"""What the product may ask a column to be."""
Values = tuple[str, ...]
RACES = {
    "white": "White",
    "black": "Black",
    "hispanic": "Hispanic",
    "asian": "Asian or Pacific Islander",
    "native": "American Indian or Alaska Native",
    "multiple": "Two or more races",
}
"""What may be estimated from surnames and ZIP codes, and how a report names each."""


class Comparison(Entered):
    """Two groups of one column. Repeated values pool, and a numeric column may be cut: '>=40'."""

    column: str
    protected: Values
    reference: Values


class Roles(Entered):
    """The part that each column plays."""

    group: Annotated[str | None, Declared("group", plays="the protected attribute")] = None
    """Probabilities, or a surname and a ZIP code, may take its place."""
    protected: Annotated[Values, Declared("protected")] = ()
    reference: Annotated[Values, Declared("reference")] = ()
    protected_probability: Annotated[
        str | None, Declared("protected probability", plays="the probability of a group")
    ] = None
    """Each row's probability of being in the protected group, which `protected` may then name."""
    reference_probability: Annotated[
        str | None, Declared("reference probability", plays="the probability of a group")
    ] = None
    surname: Annotated[str | None, Declared("surname", plays="the surname")] = None
    """Race is estimated from it and `zip`. `protected` and `reference` are then races, such as "black"."""
    zip: Annotated[str | None, Declared("ZIP code", plays="the ZIP code")] = None
    also: Annotated[
        tuple[Comparison, ...], Declared("further comparisons", plays="a protected attribute")
    ] = ()
    outcome: Annotated[str | None, Declared("outcome", plays="the outcome")] = None
    favorable: Annotated[Values, Declared("favorable")] = ()
    unfavorable: Annotated[Values, Declared("unfavorable")] = ()
    """If given, an outcome that is in neither list is left out. "(blank)" names an empty cell."""
    score: Annotated[str | None, Declared("score", plays="the contested score")] = None
    lower_is_favorable: Annotated[bool, Declared("lower is favorable")] = False
    cutoff: Annotated[float | None, Declared("cutoff")] = None
    """Selected means score ≥ cutoff, or ≤ when lower is favorable; without one, better than the median."""
    decision: Annotated[str | None, Declared("decision", plays="the contested decision")] = None
    selected: Annotated[Values, Declared("selected")] = ()
    not_selected: Annotated[Values, Declared("not selected")] = ()
    """If given, a decision that is in neither list is left out. "(blank)" names an empty cell."""
    candidate_score: Annotated[Values, Declared("candidate scores", plays="a candidate's score")] = ()
    """Columns of scores made elsewhere, to be tested in place of the search."""
    features: Annotated[Values, Declared("only the features", written="names")] = ()
    """The columns that models may read; by default, all that have no other role."""
    exclude: Annotated[Values, Declared("excluded features", written="names")] = ()
    categorical: Annotated[Values, Declared("categorical", written="names")] = ()
    text: Annotated[Values, Declared("text", written="names")] = ()
    """Columns to read as free text. Any other that looks like free text is left out."""
    put_back: Annotated[Values, Declared("put back", written="names")] = ()
    """Features to use although a guard would leave them out. The report records each."""
    features_known_at_decision: Annotated[bool, Declared("features known at decision")] = False
    """The user's confirmation that every feature was known when the decision was made."""
    id: Annotated[str | None, Declared("id", plays="the id")] = None
    scores_id: Annotated[str | None, Declared("id in the table of scores")] = None
    """The id's column in the table of scores, if it has another name there."""
    count: Annotated[str | None, Declared("count", plays="the count of people")] = None
    """How many people each row stands for."""
    selected_count: Annotated[str | None, Declared("selected count", plays="the count of the selected")] = (
        None
    )
    """How many of them were selected, in place of `decision`."""
    weight: Annotated[str | None, Declared("sampling weight", plays="the sampling weight")] = None
    """For a sample: how much of the population each row stands for, on any scale."""
    pool: Annotated[Values, Declared("pools", plays="a pool")] = ()
    """People competed only with those who have the same values in these columns."""
    cluster: Annotated[str | None, Declared("cluster", plays="the cluster")] = None
    """The branch, manager or store whose people share their luck. Test rows come from unseen ones."""
    date: Annotated[str | None, Declared("date", plays="the date of the decision")] = None
    """When each decision was made. Test rows are the later ones."""
    keep: Annotated[dict[str, Values], Declared("row filters")] = {}
    """Row filters, by column: the values to keep. "(blank)" names an empty cell, and "!=V" leaves V out."""
    missing: Annotated[dict[str, Values], Declared("codes for missing")] = {}
    """For each named column, the values that stand for a blank."""
    not_a: Annotated[dict[Denied, Values], Declared("answered no", written="kinds")] = {}
    """For each kind of question, the columns for which the user's answer is no."""

    @property
    def decided_by(self) -> str | None:
        """The column that records the contested decisions."""
        return self.decision or self.selected_count

    @property
    def estimates_groups(self) -> bool:
        return any((self.protected_probability, self.reference_probability, self.surname, self.zip))
