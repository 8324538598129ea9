"""Projections under other choices than the declared ones."""

from pydantic import Field

from stepthree.records.base import Record
from stepthree.records.frontier import Projection


class WhatIf(Record):
    """Choices to try. Those left out stay as they were declared."""

    parameters: int | None = Field(None, ge=1, le=10**15)
    training_rows: int | None = Field(None, ge=1, le=10**15)
    margin: float | None = Field(None, ge=0, lt=1)


class Exploration(Record):
    """Exploratory: chosen after the results were known, so no error rate applies and no finding follows."""

    margin: float
    projection: Projection
    performance_within_margin: bool | None
    """Whether the tested candidate would have passed the performance check at this margin."""
