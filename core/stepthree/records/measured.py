"""The error rates that were measured for this version of the method."""

from importlib.resources import files

from stepthree.records.design import Design
from stepthree.records.findings import METHOD
from stepthree.records.validity import MEASURED, ErrorRates, design_name

_INDEPENDENT = Design()


def measured_error_rates(design: Design = _INDEPENDENT) -> ErrorRates | None:
    """None unless this version of the method was measured on this design."""
    measured = MEASURED.validate_json(files("stepthree.records").joinpath("validity.json").read_bytes())
    wanted = design_name(design), METHOD
    return next((rates for rates in measured if (rates.design, rates.method_version) == wanted), None)
