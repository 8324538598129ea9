"""Timing whole processes."""

import os
import subprocess
import sys
import tempfile
import time
from dataclasses import dataclass
from importlib import import_module
from pathlib import Path


@dataclass(frozen=True)
class Cost:
    seconds: float
    gigabytes: float
    """The peak resident memory of the first process. With one worker, that process does all the work."""


def measure_part(name: str) -> str:
    return import_module(f"benchmarks.speed.{name}").measure()


def cost_of(*arguments: object, variables: dict[str, str] | None = None) -> Cost:
    command, environment = [sys.executable, *map(str, arguments)], os.environ | (variables or {})
    start = time.perf_counter()
    with subprocess.Popen(command, env=environment, stdout=subprocess.DEVNULL) as process:
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        raise RuntimeError(f"{arguments} failed")
    return Cost(time.perf_counter() - start, usage.ru_maxrss * 1024 / 1e9)


def cost_of_analysis(table: Path, options: str, variables: dict[str, str] | None = None) -> Cost:
    with tempfile.TemporaryDirectory() as out:
        words = "-m", "stepthree_cli", "analyze", table, *options.split(), "--out", out
        return cost_of(*words, variables=variables)
