"""What this machine has room for, and what a process that trains on it needs. Free of torch."""

import ctypes
import os
import platform
import subprocess
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from importlib.util import find_spec
from pathlib import Path, PurePosixPath

WORKER_BYTES = 300 * 10**6
"""What a worker takes before it holds any rows."""
_LIST_GPUS = "import torch\nfor i in range(torch.cuda.device_count()): print(torch.cuda.get_device_name(i))"


@dataclass(frozen=True)
class Device:
    name: str
    visible: str
    """The value of CUDA_VISIBLE_DEVICES that shows a process this device alone."""


CPU = Device("cpu", "")


def find_gpus() -> list[Device]:
    try:
        ctypes.CDLL("nvcuda.dll" if sys.platform == "win32" else "libcuda.so.1")
    except OSError:
        return []
    answer = subprocess.run(
        [sys.executable, "-P", "-c", _LIST_GPUS], capture_output=True, text=True, check=False
    )
    names = answer.stdout.splitlines() if answer.returncode == 0 else []
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    ids = allowed.split(",") if allowed else map(str, range(len(names)))
    return [Device(name, visible.strip()) for name, visible in zip(names, ids, strict=False)]


def assign_devices(processes: int | None, gpus: list[Device], most: int) -> list[Device]:
    """One process for each GPU, and the rest on the cores. By default there are `most` in all."""
    processes = most if processes is None else processes
    return [*gpus, *[CPU] * processes][:processes]


def room_for_workers() -> int:
    """One for each core within a container's quota. Half of the memory is left for rows and all else."""
    import joblib

    return max(1, min(joblib.cpu_count(), usable_memory() // 2 // WORKER_BYTES))


def usable_memory(root: Path = Path("/")) -> int:
    import psutil

    return min([psutil.virtual_memory().total, *_memory_quotas(root)])


def trainer_variables() -> dict[str, str]:
    """What must be in a process's environment from its start, if it is to load both torch and LightGBM.

    On a Mac, LightGBM looks for Homebrew's OpenMP. That is missing, or else is a second runtime beside
    torch's, and two crash. The loader tries this path first for every library, so all get torch's.
    """
    if platform.system() != "Darwin" or not (torch := find_spec("torch")) or not torch.origin:
        return {}
    folders = [str(Path(torch.origin).with_name("lib")), os.environ.get("DYLD_LIBRARY_PATH")]
    return {"DYLD_LIBRARY_PATH": ":".join(filter(None, folders))}


def _memory_quotas(root: Path) -> Iterator[int]:
    """Of this process's control group on Linux and of those above it, in either version's layout."""
    membership = root / "proc/self/cgroup"
    for line in membership.read_text().splitlines() if membership.exists() else ():
        _, controller, group = line.split(":", 2)
        if name := {"": "memory.max", "memory": "memory.limit_in_bytes"}.get(controller):
            own = PurePosixPath(group.lstrip("/"))
            for folder in (own, *own.parents):
                with suppress(OSError, ValueError):  # With no quota there is no file, or it says "max".
                    yield int((root / "sys/fs/cgroup" / controller / folder / name).read_text())
