"""The error rates that the validity benchmark measured for this version of the method."""

from importlib.resources import files

from stepthree.records.base import Record

METHOD_VERSION = 1
"""Raise this with any change to what is found, and run `benchmarks/validity` again."""


class Rate(Record):
    value: float
    interval: tuple[float, float]
    """Two-sided, 95%, clustered by world."""
    trials: int


class ErrorRates(Record):
    """Measured on simulated worlds with a known frontier. They are no guarantee for any one real table."""

    method_version: int
    worlds: int
    false_findings: Rate
    """Trials that ended in a false demonstration or a false projection."""
    worst_world: float
    """The highest such rate in any one world."""
    worst_scenario: float
    """The highest such rate for any one kind of contested model, over all worlds."""
    band_covers_truth: Rate
    band_covers_trained: Rate
    """Trials in which the band lay on or above networks really trained on eight times the rows."""
    plain_false_findings: Rate
    """Trials in which the published procedure, used as it stands, claims an alternative where none exists."""


def measured_error_rates() -> ErrorRates | None:
    """None unless the benchmark's output is for this version of the method."""
    output = files("stepthree.records").joinpath("validity.json")
    rates = ErrorRates.model_validate_json(output.read_bytes()) if output.is_file() else None
    return rates if rates and rates.method_version == METHOD_VERSION else None
