"""Starting and stopping, and what the server is closed to."""

import shlex
import signal
import socket
import subprocess
import sys
from pathlib import Path

import httpx
import pytest
from pydantic import ValidationError

from stepthree_backend.accounts.schemas import Setup
from stepthree_backend.accounts.service import complete_setup, issue_setup_link
from stepthree_backend.config import Config
from stepthree_backend.errors import NotFoundError
from stepthree_migrations.schema import migrate
from tests.support.api import ADMIN, PASSWORD
from tests.support.deployments import opened
from tests.support.server import Server, is_running, wait_for
from tests.support.services import find_program

ROOT = Path(__file__).resolve().parents[2]


def test_make_run_opens_the_browser_needs_no_other_service_and_ctrl_c_leaves_no_process(
    tmp_path, monkeypatch
):
    """With this environment taken as set up. tests/systems/test_launcher.py covers the setting up."""
    (tmp_path / "set_up.py").write_text(
        f"import sys; sys.path.insert(0, {str(ROOT)!r}); import run\n"
        "run.Environment.ensure = lambda self, extras: None\n"
        "run.Environment.__init__ = lambda self, root: setattr(self, 'python', sys.executable)\n"
        "run.main(sys.argv[2:])"
    )
    monkeypatch.setenv("BROWSER", f"""sh -c 'echo "$0" > {tmp_path}/opened' %s""")
    server = Server(tmp_path / "data")
    variables = (
        f"PYTHON={sys.executable} {tmp_path}/set_up.py",
        f"OPTIONS={shlex.join(server.arguments[2:])}",
    )
    server.arguments = [find_program("make"), "-C", ROOT, "run", *variables]
    with server:
        [worker] = wait_for(lambda: server.worker_pids)
        assert server.setup_url.startswith("http://127.0.0.1:")
        opened_link = wait_for(lambda: (tmp_path / "opened").exists() and (tmp_path / "opened").read_text())
        assert opened_link.strip() == server.setup_url
        assert httpx.get(f"{server.url}/api/v1/cases", trust_env=False).status_code == 401
        assert server.admin().read("/me")["is_admin"]
        web = server.events("worker started")[0]["process"]
        server.stop(signal.SIGINT)
    assert (is_running(web), is_running(worker), "Traceback" in server.log_text) == (False, False, False)
    assert (server.data.stat().st_mode & 0o077) == 0


def test_each_start_replaces_the_setup_link_until_there_is_an_account(tmp_path):
    with opened(tmp_path, {}) as deployment:
        migrate(deployment.engine)
        first, latest = (
            Setup(token=issue_setup_link(deployment).token, email=ADMIN, name="A", password=PASSWORD)
            for _ in range(2)
        )
        with pytest.raises(NotFoundError):
            complete_setup(deployment, first)
        assert complete_setup(deployment, latest).user.is_admin
        assert issue_setup_link(deployment) is None


def test_other_machines_are_let_in_only_with_a_list_of_names():
    assert Config().host == "127.0.0.1"
    with pytest.raises(ValidationError, match="--allow-host"):
        Config(host="0.0.0.0")
    for name in ("*", "https://cases.example.com", "cases.example.com:8000"):
        with pytest.raises(ValidationError, match="plain name"):
            Config(host="0.0.0.0", allowed_hosts=name)
    assert (
        Config(host="0.0.0.0", allowed_hosts="Cases.example.com, b").base_url
        == "http://cases.example.com:8000"
    )


def test_a_port_in_use_gets_a_message(stepthree, tmp_path):
    with socket.create_server(("127.0.0.1", 0)) as taken:
        result = stepthree("serve", "--data", tmp_path, "--port", taken.getsockname()[1])
    assert (result.returncode, "--port" in result.stderr, "Traceback" in result.stderr) == (2, True, False)


@pytest.mark.parametrize(
    ("settings", "message"),
    [
        ({}, "holds no deployment"),
        ({"database_url": "postgresql://user:hunter2@localhost/db"}, "STEPTHREE_REDIS_URL"),
        ({"stale_seconds": "soon"}, "STEPTHREE_STALE_SECONDS"),
        ({"database_url": "mysql://user:hunter2@localhost/db"}, "STEPTHREE_DATABASE_URL"),
    ],
)
def test_a_worker_says_what_is_wrong_with_its_settings(stepthree, tmp_path, settings, message):
    result = stepthree("worker", "--data", tmp_path / "mistyped", **settings)
    assert (result.returncode, message in result.stderr, "hunter2" in result.stderr) == (2, True, False)
    assert not (tmp_path / "mistyped").exists()


def test_a_worker_loads_no_library_for_tables_reports_or_the_web_until_a_job_needs_it():
    code = "import sys, stepthree_worker.process, stepthree_worker.supervisor; print(*sys.modules)"
    modules = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True, check=True).stdout
    assert {"polars", "typst", "matplotlib", "fastapi", "torch"}.intersection(modules.split()) == set()
