"""The error rates that the validity benchmark measured, for each design of table."""

from pydantic import TypeAdapter

from stepthree.records.base import Record
from stepthree.records.design import Design


class Rate(Record):
    value: float
    interval: tuple[float, float]
    """Two-sided, 95%."""
    trials: int


class ErrorRates(Record):
    """Measured on simulated tables whose truth is known. They are no guarantee for any one real table.

    A rate is None where no trial of the design could measure it.
    """

    method_version: int
    design: str | None = None
    """The benchmark's name for the design. None by method 1, which was measured on independent rows alone."""
    tables: str | None = None
    """The design in words that follow "Measured on", such as "tables of independent rows"."""
    worlds: int
    false_findings: Rate
    """Trials that ended in a finding that is false of fresh rows, or hollow."""
    just_outside: Rate | None = None
    """Of candidates that the truth places just outside one condition, those that met it."""
    power: Rate | None = None
    """Trials in which a model passed, of those in which some model truly halves the gap within the margin."""
    needless_questions: Rate | None = None
    """Trials in which a question about a harmless column withheld any finding."""
    worst_world: float | None = None
    """The highest rate of false findings in any one world. By method 1 only."""
    worst_scenario: float | None = None
    """The same for any one kind of contested model. By method 1 only."""
    bound_holds: Rate | None = None
    """Of trials with a supported projection, those in which its bound on δ is no more than the true δ."""
    band_covers_truth: Rate | None = None
    """By method 1 only."""
    band_covers_trained: Rate | None = None
    """Trials in which the band lay on or above networks trained on eight times the rows. Likewise."""
    plain_false_findings: Rate | None = None
    """Trials in which the published procedure, used as it stands, claims an alternative where none exists."""


MEASURED = TypeAdapter(list[ErrorRates])
"""The content of validity.json."""


def design_name(design: Design) -> str | None:
    """None for several shapes at once, which the benchmark does not measure."""
    shapes = {*design.named, *design.found}
    if len(shapes) != 1:
        return None if shapes else "independent"
    (shape,) = shapes
    if shape in design.named:
        return f"{shape}-named"
    return "repeats-no-id" if shape == "repeats" and design.people != "found_id" else f"{shape}-unnamed"
