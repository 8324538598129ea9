"""Two workers against one."""

import time
from statistics import median

from benchmarks.common import DATA, table
from benchmarks.real_tables import ADULT_SCORED
from benchmarks.speed.tables import prepare_file
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared


def _seconds(prepared: Prepared, workers: int) -> float:
    start = time.perf_counter()
    train_locally(prepared, workers)
    return time.perf_counter() - start


def measure(turns: int = 3) -> str:
    rows = []
    for effort, repeats in (("standard", turns), ("thorough", 1)):
        prepared = prepare_file(DATA / ADULT_SCORED.file, ADULT_SCORED.roles, effort)
        if not rows:  # So that neither side is charged for importing torch.
            _seconds(prepared, 1), _seconds(prepared, 2)
        rounds = [(_seconds(prepared, 1), _seconds(prepared, 2)) for _ in range(repeats)]
        one, two = map(median, zip(*rounds, strict=True))
        rows.append([f"`{effort}`", f"{one:.1f}", f"{two:.1f}", f"{one / two:.2f}×"])
    header = ["Effort", "One worker, s", "Two workers, s", "Speed-up"]
    return (
        f"## Two workers\n\nAll rounds of training on `{ADULT_SCORED.file}`, with the workers' start.\n\n"
        + table(header, rows)
    )
