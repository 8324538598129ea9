"""Installed outside the checkout, from a wheel and from a git URL."""

import json
import signal
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from types import SimpleNamespace

import httpx
import pytest

from tests.support.server import Server, is_running
from tests.support.services import find_program
from tests.support.tables import STEP_ONE, small_table

ROOT = Path(__file__).resolve().parents[2]
LAYERS = ("backend", "cli", "core", "frontend", "migrations", "worker")
from_the_wheel = pytest.mark.parametrize("installed", ["wheel"], indirect=True)
"""From git, pip builds that same wheel."""


def output_of(*command, cwd=ROOT):
    result = subprocess.run(command, cwd=cwd, capture_output=True, text=True)
    assert result.returncode == 0, result.stderr
    return result.stdout


@pytest.fixture(scope="module", params=["wheel", "git"])
def installed(request, tmp_path_factory):
    """An environment that borrows the dependencies, and holds its own copy of the project."""
    folder, git = tmp_path_factory.mktemp(request.param), find_program("git")
    if not (ROOT / ".git").exists():
        pytest.skip("this is no git checkout")
    venv.create(folder / "env")
    [packages] = folder.glob("env/lib/*/site-packages")
    (packages / "dependencies.pth").write_text(sysconfig.get_path("purelib"))
    if request.param == "wheel":
        output_of(sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", folder)
        [source] = folder.glob("*.whl")
    else:
        source = f"git+{ROOT.as_uri()}"
    files = output_of(git, "ls-tree", "-r", "--name-only", "HEAD", *LAYERS).splitlines()
    offline = ("--no-index", "--no-deps", "--no-build-isolation", "--no-compile", "--ignore-installed")
    output_of(folder / "env/bin/python", "-m", "pip", "install", *offline, source, cwd=folder)
    files = [name.split("/", 1)[1] for name in files if (ROOT / name).exists()]
    return SimpleNamespace(bin=folder / "env/bin", packages=packages, files=files)


def test_the_copy_is_whole_and_is_the_one_that_is_imported(installed, tmp_path):
    assert {".html", ".css", ".js", ".typ", ".mako"} <= {Path(name).suffix for name in installed.files}
    assert [name for name in installed.files if not (installed.packages / name).is_file()] == []
    names = sorted({name.split("/")[0] for name in installed.files})
    code = f"for name in {names}: print(*__import__(name).__path__)"
    places = output_of(installed.bin / "python", "-c", code, cwd=tmp_path).splitlines()
    assert places == [str(installed.packages / name) for name in names]


@from_the_wheel
def test_analyze_trains_and_writes_its_files(installed, tmp_path):
    (tmp_path / "loans.csv").write_bytes(small_table(400))
    roles = (
        "--group group --protected b --reference a --outcome repaid --favorable yes --id id --exclude score"
    )
    options = "--contested-parameters 5000 --time-budget 0.01 --workers 1 --out result"
    output_of(
        installed.bin / "stepthree", "analyze", "loans.csv", *f"{roles} {options}".split(), cwd=tmp_path
    )
    assert json.loads((tmp_path / "result/findings.json").read_text())["training"]["models"] > 0
    assert (tmp_path / "result/report.pdf").read_bytes().startswith(b"%PDF")


@from_the_wheel
def test_serve_makes_pages_and_a_report_and_only_its_worker_loads_torch(installed, tmp_path):
    with Server(tmp_path / "data", program=installed.bin / "stepthree") as server:
        api = server.admin()
        case = api.new_case()
        analysis = api.start(case, api.add_table(case, small_table(200)), STEP_ONE)
        assert api.findings(analysis)["disparity"]
        assert api.get(f"/analyses/{analysis}/report.pdf").content.startswith(b"%PDF")
        for path, text in (("/login", "<form"), ("/static/base.css", "{")):
            assert text in httpx.get(server.url + path, trust_env=False).raise_for_status().text

        [worker] = server.worker_pids
        loaded = [Path(f"/proc/{pid}/maps").read_text() for pid in (worker, server.process.pid)]
        assert ["libtorch" in libraries for libraries in loaded] == [True, False]
        assert (server.stop(signal.SIGINT), is_running(worker)) == (0, False)
