"""The time that an analysis takes against its own estimate."""

import tempfile
import time
from pathlib import Path

from benchmarks.common import DATA, table
from benchmarks.real_tables import ADULT_SCORED, COMPAS, TAIWAN, compared
from benchmarks.speed.tables import prepare_file, write_wide
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.timing import estimate_seconds
from stepthree.api import run_prepared
from stepthree.evidence.outputs import result_folder
from stepthree.reading.limits import MAX_COLUMNS

_WORKERS = 2
_WIDE_ROWS = 6_000


def _figures(prepared: Prepared) -> list[str]:
    with tempfile.TemporaryDirectory() as out:
        estimate, start = estimate_seconds(prepared.review, _WORKERS), time.perf_counter()
        run_prepared(prepared, result_folder(Path(out), overwrite=False), _WORKERS)
        seconds = time.perf_counter() - start
    return [f"{estimate:.1f}", f"{seconds:.1f}", f"{seconds / estimate:.2f}"]


def measure(columns: int = MAX_COLUMNS) -> str:
    # The service has its libraries loaded, and the command loads them while it prepares the table.
    _figures(prepare_file(DATA / COMPAS.file, COMPAS.roles, "quick"))
    with tempfile.TemporaryDirectory() as folder:
        wide = write_wide(Path(folder, f"{columns}_columns.csv"), _WIDE_ROWS, columns - 3)
        tables = {DATA / real.file: real.roles for real in (ADULT_SCORED, COMPAS, TAIWAN)}
        tables[wide] = compared("a", "1", "0", "y", "1", score="contested_score", cutoff=0.5)
        rows = [
            [f"`{path.name}`", *_figures(prepare_file(path, roles, "standard"))]
            for path, roles in tables.items()
        ]
    return (
        "## The time estimate\n\nFrom the start of training to the report, at `standard` with two workers. "
        f"The last table is simulated, and has {_WIDE_ROWS:,} rows. The model of cost was fitted to timings "
        "of Adult, COMPAS, Bank and other simulated tables.\n\n"
        + table(["Table", "Estimate, s", "Taken, s", "Ratio"], rows)
    )
