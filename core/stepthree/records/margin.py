"""The margin in the user's terms. Part of the review and of the stored findings."""

from stepthree.records.base import Record
from stepthree.records.settings import MeasureName


class MarginScale(Record):
    """What turns any margin into the units of one measure, and into people."""

    measure: MeasureName
    advantage: float | None
    """The contested model's, over chance. None where it is not known before the run."""
    charge: float = 0
    """What is taken off the allowance, since the rows of a stated point are harder than these."""
    accuracy_advantage: float | None = None
    """That of its decisions, for a measure that is not one of decisions."""
    volume: float | None = None
    """The share that it selects. None where its decisions, or their outcomes, are not known."""
    unfavorable_rate: float = 0


class MarginMeaning(Record):
    measure: MeasureName
    allowance: float
    """What an alternative may give up, in the measure's own units."""
    more_per_thousand: float | None = None
    """Further unfavorable outcomes in 1,000 selections. Loss and AUC set no such limit, so for them it is
    what the same share of the contested decisions' advantage over a lottery comes to."""
    contested_per_thousand: float | None = None
    """Unfavorable outcomes in 1,000 of the contested model's selections."""

    @property
    def sentence(self) -> str:
        points = f"{100 * self.allowance:.2g}"
        points += " percentage point" if points == "1" else " percentage points"
        units = {
            "loss": f"{self.allowance:.2g} of loss",
            "auc": f"{self.allowance:.2g} of AUC",
            "accuracy": f"{points} of accuracy",
            "unfavorable_rate": f"{points} of the unfavorable rate",
        }[self.measure]
        if self.more_per_thousand is None or self.contested_per_thousand is None:
            return f"The margin lets another model give up {units}."
        more = f"{self.more_per_thousand:,.{0 if self.more_per_thousand >= 10 else 1}f}".removesuffix(".0")
        people = (
            f"{more} more unfavorable outcomes in 1,000 selections, on top of the contested model's "
            f"{self.contested_per_thousand:,.0f}"
        )
        if self.measure in ("accuracy", "unfavorable_rate"):
            return f"The margin allows at most {people}. That is {units}."
        return (
            f"The margin lets another model give up {units}. In people, a like margin on the decisions would "
            f"be {people}. That is a guide, and is not what is tested."
        )
