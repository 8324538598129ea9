"""Step Three as a library. The names in `__all__` are public, and every module is private.

They are imported on first use, so that the trainer runs where only torch and numpy are installed,
and the web process never loads torch.
"""

from importlib import import_module
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from stepthree.analysis.simulation import Simulation
    from stepthree.api import analyze, fit_points, measure_step_one
    from stepthree.evidence.exhibit import Exhibit
    from stepthree.reading.files import read_table
    from stepthree.records.errors import InputError
    from stepthree.records.filing import Filing
    from stepthree.records.findings import Findings
    from stepthree.records.law import ScalingLaw
    from stepthree.records.reading import ReadOptions
    from stepthree.records.roles import Comparison, Roles
    from stepthree.records.settings import ContestedModel, FitSettings, PointsSettings, Settings
    from stepthree.records.values import ValuesQuestionError

__all__ = [
    "Comparison",
    "ContestedModel",
    "Exhibit",
    "Filing",
    "Findings",
    "FitSettings",
    "InputError",
    "PointsSettings",
    "ReadOptions",
    "Roles",
    "ScalingLaw",
    "Settings",
    "Simulation",
    "ValuesQuestionError",
    "analyze",
    "fit_points",
    "measure_step_one",
    "read_table",
]

_HOMES = {
    "analysis.simulation": ("Simulation",),
    "api": ("analyze", "fit_points", "measure_step_one"),
    "evidence.exhibit": ("Exhibit",),
    "reading.files": ("read_table",),
    "records.errors": ("InputError",),
    "records.values": ("ValuesQuestionError",),
    "records.filing": ("Filing",),
    "records.findings": ("Findings",),
    "records.law": ("ScalingLaw",),
    "records.reading": ("ReadOptions",),
    "records.roles": ("Comparison", "Roles"),
    "records.settings": ("ContestedModel", "FitSettings", "PointsSettings", "Settings"),
}


def __getattr__(name: str) -> object:
    for home, names in _HOMES.items():
        if name in names:
            return getattr(import_module(f"{__name__}.{home}"), name)
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
