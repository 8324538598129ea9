"""Everything that is declared before an analysis runs."""

from typing import Literal, Self

from pydantic import Field, model_validator

from stepthree.records.base import Record
from stepthree.records.roles import Roles

Performance = Literal["loss", "auc", "accuracy"]
Effort = Literal["quick", "standard", "thorough"]
FitMethod = Literal["least-squares", "under"]


class ContestedModel(Record):
    """What is known of the contested model besides its scores or decisions."""

    parameters: int | None = Field(None, ge=1, le=10**15)
    """N⁺, its number of parameters."""
    training_rows: int | None = Field(None, ge=1, le=10**15)
    """D⁺, the number of rows that it was trained on."""
    loss: float | None = Field(None, gt=0, le=100)
    """Its stated mean cross-entropy in nats, where no score per row is known."""
    gap: float | None = Field(None, ge=0, le=1)
    """Its stated score gap."""
    rows: int | None = Field(None, ge=1, le=10**15)
    """The number of rows that the stated loss and gap were measured on."""

    @model_validator(mode="after")
    def _stated_together(self) -> Self:
        if (self.loss is None) != (self.gap is None):
            raise ValueError("a stated point needs both the contested loss and the contested gap")
        if self.rows is not None and self.loss is None:
            raise ValueError("the contested rows describe a stated point: give its loss and gap too")
        return self


class FitSettings(Record):
    """How the scaling law is fitted."""

    method: FitMethod = "least-squares"
    c3: float | None = Field(None, gt=0, le=3)
    """The exponent of N; free when None."""
    c4: float | None = Field(None, gt=0, le=3)
    """The exponent of D; free when None."""


class Settings(Record):
    """The roles of the columns and the options of one analysis."""

    roles: Roles
    contested: ContestedModel = ContestedModel()
    performance: Performance | None = None
    """The measure. By default loss, or accuracy where a decision column is named."""
    margin: float = Field(0.02, ge=0, lt=1)
    """The share of the contested model's advantage over chance that an alternative may give up."""
    least_reduction: float = Field(0.1, ge=0, le=1)
    """The least share of the gap that is worth reporting as a reduction."""
    effort: Effort = "standard"
    time_budget: float | None = Field(None, gt=0, le=10**6)
    """Seconds of training on one processor core. Takes the place of `effort`."""
    seed: int = Field(0, ge=0, lt=2**31)
    fit: FitSettings = FitSettings()
    text_encoding: Literal["words", "sentences"] = "words"
    """How text columns are read: by their weighted words, or by a frozen sentence encoder."""


class PointsSettings(Record):
    """The options of a fit to a table with the columns parameters, rows, gap and loss."""

    contested: ContestedModel = ContestedModel()
    fit: FitSettings = FitSettings()
    base_rate: float | None = Field(None, gt=0, lt=1)
    """The share of favorable outcomes. The margin is measured from its loss, so without it there is none."""
    margin: float = Field(0.02, ge=0, lt=1)
