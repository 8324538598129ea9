"""PostgreSQL and Redis of a test's own, from PATH, on free loopback ports."""

import os
import shutil
import socket
import subprocess
import tempfile
from contextlib import suppress
from pathlib import Path
from uuid import uuid4

import psycopg
import pytest
import redis

from tests.support.waiting import PATIENCE, wait_for


def find_program(name):
    path = shutil.which(name)
    if path is None:
        pytest.skip(f"{name} is not on PATH")
    return Path(path)


def free_port():
    with socket.socket() as probe:
        probe.bind(("127.0.0.1", 0))
        return probe.getsockname()[1]


class Postgres:
    def __init__(self):
        self.initdb, self.pg_ctl, self.port = find_program("initdb"), find_program("pg_ctl"), free_port()

    def __enter__(self):
        # PostgreSQL refuses to run as root, and no other user may enter pytest's own temporary folders.
        self.folder = Path(tempfile.mkdtemp(prefix="stepthree-postgres-"))
        self.account = {}
        if hasattr(os, "geteuid") and os.geteuid() == 0:
            import pwd

            nobody = pwd.getpwnam("nobody")
            self.account = {"user": nobody.pw_uid, "group": nobody.pw_gid, "extra_groups": []}
            os.chown(self.folder, nobody.pw_uid, nobody.pw_gid)
        self._run(
            self.initdb, "--no-sync", "--auth=trust", "--username=test", "--encoding=UTF8", "--locale=C"
        )
        self.start()
        return self

    def __exit__(self, *_):
        with suppress(subprocess.CalledProcessError):
            self.stop()
        shutil.rmtree(self.folder)

    def start(self):
        options = f"-p {self.port} -h 127.0.0.1 -k {self.folder} -c fsync=off -c timezone=America/Chicago"
        self._run(self.pg_ctl, "start", "--wait", f"--timeout={PATIENCE}", "--log=log", "-o", options)

    def stop(self):
        """As a crash would: no checkpoint, and every connection cut."""
        self._run(self.pg_ctl, "stop", "--wait", "--mode=immediate")

    def new_database(self):
        name, server = f"test_{uuid4().hex}", f"postgresql://test@127.0.0.1:{self.port}"
        with psycopg.connect(f"{server}/postgres", autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return f"{server}/{name}"

    def _run(self, *command):
        arguments = [*command, "-D", self.folder / "data"]
        subprocess.run(arguments, cwd=self.folder, check=True, stdout=subprocess.DEVNULL, **self.account)


class Redis:
    """By default it keeps nothing on disk, so a restart loses every message."""

    def __init__(self, *options):
        self.program, self.port, self.options = find_program("redis-server"), free_port(), options
        self.password = uuid4().hex
        self.url = f"redis://:{self.password}@127.0.0.1:{self.port}/0"
        self.client = redis.Redis.from_url(self.url)

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()

    def start(self):
        options = [
            "--port",
            str(self.port),
            "--bind",
            "127.0.0.1",
            "--save",
            "",
            "--requirepass",
            self.password,
        ]
        self.process = subprocess.Popen([self.program, *options, *self.options], stdout=subprocess.DEVNULL)
        wait_for(self._answers, "Redis to start")

    def stop(self):
        self.process.kill()
        self.process.wait()

    def _answers(self):
        assert self.process.poll() is None, "Redis could not start"
        with suppress(redis.ConnectionError):
            return self.client.ping()
        return False
