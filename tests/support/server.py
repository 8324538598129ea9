"""Real `stepthree serve` and `stepthree worker` processes."""

import json
import os
import re
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psutil

from tests.support.api import ADMIN, PASSWORD, Api
from tests.support.waiting import PATIENCE, wait_for

__all__ = ["Command", "Server", "environment", "is_running", "run", "wait_for"]

STEPTHREE = str(Path(sys.executable).with_name("stepthree"))
QUICK = {"heartbeat_seconds": 0.3, "reconcile_seconds": 1, "worker_niceness": 0}


def environment(settings):
    """This process's environment, with these settings in place of any of the developer's own."""
    inherited = {name: value for name, value in os.environ.items() if not name.startswith("STEPTHREE_")}
    paths = (inherited.get("PYTHONPATH"), str(Path(__file__).with_name("quick_hashes")))
    inherited["PYTHONPATH"] = os.pathsep.join(filter(None, paths))
    return inherited | {f"STEPTHREE_{name.upper()}": str(value) for name, value in settings.items()}


def run(*arguments, **settings):
    command = [STEPTHREE, *map(str, arguments)]
    return subprocess.run(
        command, env=environment(settings), capture_output=True, text=True, timeout=PATIENCE
    )


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(pid).status() != psutil.STATUS_ZOMBIE
    return False


class Command:
    """A command that runs until it is stopped. Keywords are settings: stale_seconds=5."""

    def __init__(self, name, data, *, workers=1, program=STEPTHREE, **settings):
        self.name, self.data = name, Path(data)
        self.arguments = [program, name, "--data", str(data), "--workers", str(workers)]
        self.settings = QUICK | settings
        self.process = None

    def __enter__(self):
        try:
            return self.start()
        except BaseException:
            self.stop()
            raise

    def __exit__(self, *_):
        self.stop()
        notable = [line for line in self.log_text.splitlines() if not re.search('"(debug|info)"', line)]
        print(*notable[-20:], sep="\n", file=sys.stderr)  # pytest shows it if the test failed

    def start(self):
        self.data.parent.mkdir(parents=True, exist_ok=True)
        stem = self.data.parent / f"{self.name}-{uuid4().hex[:6]}"
        self._out, self._err = stem.with_suffix(".out"), stem.with_suffix(".err")
        with self._out.open("w") as out, self._err.open("w") as err:
            self.process = subprocess.Popen(
                self.arguments,
                stdout=out,
                stderr=err,
                env=environment(self.settings),
                cwd=self.data.parent,
                process_group=0,
            )
        wait_for(lambda: "Ctrl-C" in self.output or self.process.poll() is not None, "the command to start")
        assert self.process.poll() is None, self.log_text
        return self

    def stop(self, how=signal.SIGTERM):
        """The signal goes to the process group, as a terminal's Ctrl-C does. Returns the exit status."""
        if os.name == "nt":
            self.process.terminate()
        elif self.process.poll() is None:
            with suppress(ProcessLookupError):
                os.killpg(self.process.pid, how)
        try:
            return self.process.wait(PATIENCE)
        finally:
            self.process.kill()

    @property
    def output(self):
        return self._out.read_text()

    @property
    def log_text(self):
        return self._err.read_text()

    def events(self, event):
        lines = [json.loads(line) for line in self.log_text.split("\n")[:-1] if line.startswith("{")]
        return [line for line in lines if line["event"] == event]

    @property
    def worker_pids(self):
        """Of every worker process that it has started, the latest last."""
        return [line["pid"] for line in self.events("worker started")]


class Server(Command):
    """`stepthree serve` on a free port."""

    def __init__(self, data, **options):
        super().__init__("serve", data, **{"port": 0} | options)
        self.url = self.setup_url = None
        self._admin = None

    def start(self):
        super().start()
        self.url = re.search(r"is at (http\S+),", self.output)[1]
        self.settings["port"] = int(self.url.rsplit(":", 1)[1])  # So a restart keeps its address.
        link = re.search(r"http\S+/setup#token=\S+", self.output)
        self.setup_url = link and link[0]
        return self

    def admin(self):
        """The first account, created through the printed link if there is none yet."""
        if self._admin is None:
            account = {"email": ADMIN, "password": PASSWORD}
            if self.setup_url:
                token = self.setup_url.split("=", 1)[1]
                self._admin = Api(self.url).enter("setup", token=token, name="Administrator", **account)
            else:
                self._admin = Api(self.url).enter("sign-in", **account)
        return self._admin
