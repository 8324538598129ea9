"""Case data stays out of the system's temporary folder, where it would outlive a killed command."""

import os
import signal
import subprocess
import sys

from tests.commands.test_analyze import ROLES
from tests.support.tables import small_table

KILLED_IN_TRAINING = """
import os, signal, sys
from stepthree.analysis import local
from stepthree_cli.main import main

train = local.train_locally
kill = lambda _: os.kill(os.getpid(), signal.SIGKILL)
local.train_locally = lambda rows, workers, _: train(rows, workers, kill)
main()
"""


def test_a_killed_analysis_leaves_no_file_and_no_worker(tmp_path):
    (tmp_path / "rows.csv").write_bytes(small_table())
    words = f"analyze rows.csv {ROLES} --time-budget 0.01 --workers 2 --out result".split()
    # The workers share the pipes, so this returns only once they have ended too.
    result = subprocess.run(
        [sys.executable, "-c", KILLED_IN_TRAINING, *words],
        cwd=tmp_path,
        # A socket's path may be only so long, and this one is short wherever the test runs.
        env=os.environ | {"TMPDIR": "/proc/self/cwd"},
        capture_output=True,
        timeout=120,
    )
    assert result.returncode == -signal.SIGKILL, result.stderr
    assert [path.name for path in tmp_path.rglob("*") if path.is_file()] == ["rows.csv"]
