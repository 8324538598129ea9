"""Time and peak memory at ten times the rows."""

import tempfile
from pathlib import Path

from benchmarks.common import table
from benchmarks.speed.processes import Cost, cost_of, cost_of_analysis
from benchmarks.speed.tables import SIMULATED_OPTIONS

_FEATURES = 20


def _analysis(rows: int) -> Cost:
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder, "rows.csv")
        cost_of("-m", "stepthree_cli", "simulate", "--rows", rows, "--features", _FEATURES, "--out", path)
        return cost_of_analysis(path, f"{SIMULATED_OPTIONS} --effort quick --workers 1")


def measure(fewer: int = 300_000) -> str:
    costs = {rows: _analysis(rows) for rows in (fewer, 10 * fewer)}
    lines = [[f"{rows:,}", f"{cost.seconds:.0f}", f"{cost.gigabytes:.1f}"] for rows, cost in costs.items()]
    small, large = costs.values()
    growth = ["10×", f"{large.seconds / small.seconds:.1f}×", f"{large.gigabytes / small.gigabytes:.1f}×"]
    return (
        f"## More rows\n\nOne process does a whole `quick` analysis of a simulated table with {_FEATURES} "
        "features, and tests 70% of its rows. Start-up is included.\n\n"
        + table(["Rows", "Seconds", "Peak memory, GB"], [*lines, growth])
    )
