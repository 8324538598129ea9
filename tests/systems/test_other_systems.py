"""What can be run here of Windows and macOS. docs/install.md says what cannot."""

import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.api import ok
from tests.support.server import Server, run, wait_for
from tests.support.tables import SMALLEST, small_table

ROLES = "--group group --protected b --reference a --outcome repaid --favorable yes --id id --exclude score"

UNGUARDED_SCRIPT = """
import json, os, platform, sys
from multiprocessing import util

import stepthree
from stepthree.analysis import local

spawn, paths = util.spawnv_passfds, []

def noting_the_path(program, arguments, descriptors):
    if "--multiprocessing-fork" in arguments:
        paths.append(os.environ.get("DYLD_LIBRARY_PATH"))
    return spawn(program, arguments, descriptors)

def on_a_mac(*arguments, train=local.train_locally):
    platform.system = lambda: "Darwin"
    try:
        return train(*arguments)
    finally:
        platform.system = lambda: "Linux"

util.spawnv_passfds, local.train_locally = noting_the_path, on_a_mac
settings = stepthree.Settings.model_validate_json(sys.argv[1])
findings = stepthree.analyze(stepthree.read_table("loans.csv"), settings)
left_behind = os.getenv("DYLD_LIBRARY_PATH")
print(json.dumps([findings.training.models, paths, "lightgbm" in sys.modules, left_behind]))
"""


@pytest.fixture
def like_windows(tmp_path, monkeypatch):
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).with_name("like_windows")), prepend=os.pathsep)
    monkeypatch.setenv("LIKE_WINDOWS_IN", str(tmp_path))
    monkeypatch.chdir(tmp_path)
    nice = subprocess.run([sys.executable, "-c", "from os import nice"], capture_output=True, text=True)
    assert "ImportError" in nice.stderr


def test_a_case_goes_from_upload_to_destruction_under_the_rules_of_windows(like_windows, tmp_path):
    with Server(tmp_path / "data") as server:
        api = server.admin()
        case = api.new_case("Doomed")
        dataset, _ = (api.add_table(case, small_table(400)) for _ in range(2))
        analysis = api.start(case, dataset, SMALLEST)
        assert api.findings(analysis)["training"]["models"] > 0
        for name in ("report.pdf", "report.pdf", "tables.xlsx"):
            assert api.get(f"/analyses/{analysis}/{name}").content.startswith((b"%PDF", b"PK"))
        wait_for(lambda: not any((server.data / "incoming").iterdir()), "the scratch files to go")

        (tmp_path / "backup").mkdir()
        backup = run("backup", tmp_path / "backup", "--data", server.data)
        assert backup.returncode == 0, backup.stderr
        ok(api.post(f"/cases/{case}/destroy", json={"name": "Doomed"}))
        wait_for(lambda: not any((server.data / "files").iterdir()), "the case's files to go")
        assert (len(server.worker_pids), server.stop()) == (1, 0)


def test_analyze_spawns_its_workers_where_nothing_forks(like_windows, tmp_path):
    (tmp_path / "loans.csv").write_bytes(small_table(400))
    options = f"{ROLES} --contested-parameters 5000 --time-budget 0.01 --workers 2"
    result = run("analyze", "loans.csv", *options.split(), "--out", tmp_path / "result")
    assert result.returncode == 0, result.stderr
    assert json.loads((tmp_path / "result/findings.json").read_text())["training"]["models"] > 0


def test_on_a_mac_lightgbm_loads_only_in_a_process_that_was_started_with_torchs_openmp(tmp_path):
    (tmp_path / "loans.csv").write_bytes(small_table(400))
    (tmp_path / "script.py").write_text(UNGUARDED_SCRIPT)
    command = [sys.executable, "script.py", json.dumps(SMALLEST)]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    models, [path], loaded_here, left_behind = json.loads(result.stdout)
    assert (models > 0, loaded_here, left_behind) == (True, False, None)
    assert any(Path(path).glob("libtorch_cpu.*"))
