"""A whole analysis against Fairlearn, OxonFair and the first release."""

import compileall
import io
import os
import subprocess
import tarfile
import tempfile
from functools import partial
from importlib.metadata import version
from pathlib import Path
from statistics import median

from benchmarks.common import ROOT, table
from benchmarks.speed.processes import cost_of, cost_of_analysis
from benchmarks.speed.tables import ADULT, ADULT_OPTIONS, ADULT_ROLES

FIRST_RELEASE = "3c94c47"
_PACKAGES = ("backend", "cli", "core", "frontend", "migrations", "worker")
_SETTINGS = f"""
- Step Three's time counts its imports, the review, the search, the confirming test, the frontier, and every
  file that `analyze` writes, the PDF and the bundle among them. A peer's counts its imports, its search, and
  scoring the other rows with each candidate. No peer tests anything or writes a file.
- Fairlearn {version("fairlearn")} runs `GridSearch` for demographic parity at 41 points, over LightGBM
  {version("lightgbm")}. Its default trees (100 of 31 leaves) are fitted on 50% of the rows, and its small
  trees (100 of 16 leaves) on 40%. LightGBM's threads slow it many times over if anything else runs, so one
  thread is timed too.
- OxonFair {version("oxonfair")} gets the small trees for the outcome and for the inferred group, fitted on
  40% of the rows. Its default search trades accuracy for demographic parity on another 10%.
"""


def _first_release(folder: Path) -> dict[str, str]:
    """The variables under which Python runs that release's source, with today's libraries."""
    command = ["git", "archive", FIRST_RELEASE, *_PACKAGES]
    archive = subprocess.run(command, cwd=ROOT, capture_output=True, check=True).stdout
    with tarfile.open(fileobj=io.BytesIO(archive)) as files:
        files.extractall(folder, filter="data")
    compileall.compile_dir(folder, quiet=1)
    return {"PYTHONPATH": os.pathsep.join(str(folder / package) for package in _PACKAGES)}


def measure(turns: int = 3) -> str:
    peer = partial(cost_of, "-m", "benchmarks.speed.peer_process")
    with tempfile.TemporaryDirectory() as folder:
        processes = {
            "Fairlearn, default trees": partial(peer, "fairlearn", ADULT),
            "Fairlearn, small trees": partial(peer, "fairlearn-small", ADULT),
            "Fairlearn, small trees, one thread": partial(peer, "fairlearn-one-thread", ADULT),
            "OxonFair": partial(peer, "oxonfair", ADULT),
            f"Step Three 0.1.0 (`{FIRST_RELEASE}`), `quick`": partial(
                cost_of_analysis, ADULT, f"{ADULT_ROLES} --effort quick", _first_release(Path(folder))
            ),
            "Step Three, `quick`": partial(cost_of_analysis, ADULT, f"{ADULT_OPTIONS} --effort quick"),
        }
        rounds = [[process().seconds for process in processes.values()] for _ in range(turns)]
    seconds = [median(own) for own in zip(*rounds, strict=True)]
    rows = [
        [name, f"{own:.1f}", f"{seconds[-1] / own:.2f}×"]
        for name, own in zip(processes, seconds, strict=True)
    ]
    return (
        f"## Beside other tools\n\nOn `{ADULT.name}`, from process start to exit, with all cores: the median "
        f"of {turns} turns.\n\n{table(['Process', 'Seconds', 'Step Three takes'], rows)}{_SETTINGS}"
    )
