"""Everything that is declared before an analysis runs."""

from typing import Annotated, Literal, Self

from pydantic import Field, model_validator

from stepthree.records.declaration import Declared
from stepthree.records.entered import Entered
from stepthree.records.roles import Roles

Performance = Literal["loss", "auc", "accuracy"]
MeasureName = Literal["loss", "auc", "accuracy", "unfavorable_rate"]
"""The last cannot be chosen: it is the measure wherever outcomes are known for the selected only."""
MEASURES: dict[MeasureName, str] = {
    "loss": "loss",
    "auc": "AUC",
    "accuracy": "accuracy",
    "unfavorable_rate": "unfavorable rate among the selected",
}
Effort = Literal["quick", "standard", "thorough"]
FitMethod = Literal["least-squares", "under"]

_MARGIN = Declared("margin", written="share", always_shown=True)


class ContestedModel(Entered):
    """What is known of the contested model besides its scores or decisions."""

    parameters: Annotated[int | None, Declared("N⁺", flag="contested-parameters")] = Field(
        None, ge=1, le=10**15
    )
    """N⁺, its number of parameters."""
    training_rows: Annotated[int | None, Declared("D⁺", flag="contested-training-rows")] = Field(
        None, ge=1, le=10**15
    )
    """D⁺, the number of rows that it was trained on."""
    loss: Annotated[float | None, Declared("stated loss", flag="contested-loss")] = Field(None, gt=0, le=100)
    """Its stated mean cross-entropy in nats, where no score per row is known."""
    gap: Annotated[float | None, Declared("stated gap", flag="contested-gap")] = Field(None, ge=0, le=1)
    """Its stated score gap."""
    rows: Annotated[int | None, Declared("stated rows", flag="contested-rows")] = Field(None, ge=1, le=10**15)
    """The number of rows that the stated loss and gap were measured on."""
    base_rate: Annotated[
        float | None, Declared("stated base rate", flag="contested-base-rate", written="share")
    ] = Field(None, gt=0, lt=1)
    """The share of favorable outcomes in those rows."""

    @property
    def is_sized(self) -> bool:
        return self.parameters is not None or self.training_rows is not None

    @model_validator(mode="after")
    def _stated_together(self) -> Self:
        if (self.loss is None) != (self.gap is None):
            raise ValueError("a stated point needs both the contested loss and the contested gap")
        if self.rows is not None and self.loss is None:
            raise ValueError("the contested rows describe a stated point: give its loss and gap too")
        if self.base_rate is not None and self.loss is None:
            raise ValueError("the contested base rate describes a stated point: give its loss and gap too")
        return self


class FitSettings(Entered):
    """How the scaling law is fitted."""

    method: Annotated[FitMethod, Declared("fit", flag="fit")] = "least-squares"
    c3: Annotated[float | None, Declared("C3")] = Field(None, gt=0, le=3)
    """The exponent of N; free when None."""
    c4: Annotated[float | None, Declared("C4")] = Field(None, gt=0, le=3)
    """The exponent of D; free when None."""


class Settings(Entered):
    """The roles of the columns and the options of one analysis."""

    roles: Roles
    contested: ContestedModel = ContestedModel()
    performance: Annotated[Performance | None, Declared("measure")] = None
    """The measure. By default loss, or accuracy where a decision column or a margin in points is given."""
    margin: Annotated[float, _MARGIN] = Field(0.02, ge=0, lt=1)
    """The share of the contested model's advantage over chance that an alternative may give up."""
    margin_points: Annotated[float | None, Declared("margin in points")] = Field(None, ge=0, lt=100)
    """The margin in percentage points of the measure. Takes the place of `margin`."""
    unseen_odds: Annotated[float | None, Declared("unseen odds")] = Field(None, ge=1, le=1000)
    """G: rows whose outcome is unseen have at most G times the odds of an unfavorable one of the selected
    who are nearest to the cutoff. It allows the finding `conditional`."""
    least_reduction: Annotated[float, Declared("least reduction", written="share", always_shown=True)] = (
        Field(0.1, ge=0, le=1)
    )
    """The least share of the gap that is worth reporting as a reduction."""
    effort: Annotated[Effort, Declared("effort", always_shown=True)] = "standard"
    time_budget: Annotated[float | None, Declared("time budget in seconds")] = Field(None, gt=0, le=10**6)
    """Seconds of training on one processor core. Takes the place of `effort`."""
    seed: Annotated[int, Declared("seed", always_shown=True)] = Field(0, ge=0, lt=2**31)
    fit: FitSettings = FitSettings()
    text_encoding: Annotated[Literal["words", "sentences"], Declared("text encoding", flag="")] = "words"
    """How text columns are read: by their weighted words, or by a frozen sentence encoder."""


class PointsSettings(Entered):
    """The options of a fit to a table with the columns parameters, rows, gap and loss."""

    contested: ContestedModel = ContestedModel()
    fit: FitSettings = FitSettings()
    base_rate: Annotated[float | None, Declared("base rate", written="share")] = Field(None, gt=0, lt=1)
    """The share of favorable outcomes. The margin is measured from its loss, so without it there is none."""
    margin: Annotated[float, _MARGIN] = Field(0.02, ge=0, lt=1)
