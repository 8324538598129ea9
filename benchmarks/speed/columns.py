"""A table of several hundred columns against Adult."""

import tempfile
from pathlib import Path

from benchmarks.common import table
from benchmarks.speed.processes import cost_of_analysis
from benchmarks.speed.tables import ADULT, ADULT_OPTIONS, SIMULATED_OPTIONS, write_wide

_ADULT_ROWS = 16_281


def measure(columns: int = 400) -> str:
    with tempfile.TemporaryDirectory() as folder:
        path = write_wide(Path(folder, "wide.csv"), _ADULT_ROWS, columns)
        adult = cost_of_analysis(ADULT, ADULT_OPTIONS).seconds
        wide = cost_of_analysis(path, SIMULATED_OPTIONS).seconds
    rows = [
        [name, f"{seconds:.1f}", f"{seconds / adult:.1f}×"]
        for name, seconds in ((f"`{ADULT.name}`", adult), (f"Simulated, {columns} features", wide))
    ]
    return (
        f"## More columns\n\nFrom process start to exit, at `standard` with all cores. Both tables have "
        f"{_ADULT_ROWS:,} rows.\n\n{table(['Table', 'Seconds', 'Against Adult'], rows)}"
    )
