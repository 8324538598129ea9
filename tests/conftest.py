import gc
import os
import subprocess
import sys
from pathlib import Path

import pytest
from hypothesis import settings

from tests.support.systems import NOT_HERE

# At its usual pace the collector searches the libraries' million objects again and again.
gc.set_threshold(100_000)

collect_ignore = [name for name in NOT_HERE if "::" not in name]

settings.register_profile("seeded", derandomize=True, max_examples=60, deadline=None, database=None)
settings.load_profile("seeded")


def _shared(name):
    folder = Path(__file__).resolve().parents[2] / "shared" / name
    if not folder.is_dir():
        pytest.skip(f"the tables of ../shared/{name} are absent")
    return folder


@pytest.fixture(scope="session")
def real_data():
    """The folder of public tables beside the checkout."""
    return _shared("data")


@pytest.fixture(scope="session")
def cases():
    """The folder of small, awkward tables beside the checkout, whose right answers are known."""
    return _shared("cases")


@pytest.fixture
def stepthree(monkeypatch, capsys):
    """Runs the command in this process, to spare each test the imports. Keywords are settings."""
    from stepthree_cli.main import main

    def run(*arguments, **settings):
        for name, value in settings.items():
            monkeypatch.setenv(f"STEPTHREE_{name.upper()}", str(value))
        monkeypatch.setattr(sys, "argv", ["stepthree", *map(str, arguments)])
        with pytest.raises(SystemExit) as ended:
            main()
        return subprocess.CompletedProcess(arguments, ended.value.code, *capsys.readouterr())

    return run


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """In a parallel run, one process takes a whole file, or the tests that share a database or a proxy."""
    for item in items:
        if item.nodeid.removeprefix("tests/").startswith(NOT_HERE):
            item.add_marker(pytest.mark.skip("it needs another system's tools"))
        database = item.callspec.params.get("database") if hasattr(item, "callspec") else None
        folder = item.path.parent.name
        own = folder if folder == "gateway" else f"{folder}-{item.path.stem}"
        item.add_marker(pytest.mark.xdist_group(database or own))


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport(item):
    """With STEPTHREE_NO_SKIPS set, a skip fails, unless the test needs a GPU."""
    report = yield
    if report.skipped and os.environ.get("STEPTHREE_NO_SKIPS") and not item.get_closest_marker("cuda"):
        report.outcome = "failed"
        report.longrepr = f"This test may not be skipped here: {report.longrepr[-1]}"
    return report
