"""Which worker processes a machine should run. Found without importing torch into the caller."""

import ctypes
import os
import subprocess
import sys
from dataclasses import dataclass

LIST_GPUS = "import torch\nfor i in range(torch.cuda.device_count()): print(torch.cuda.get_device_name(i))"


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
        [sys.executable, "-P", "-c", LIST_GPUS], capture_output=True, text=True, check=False
    )
    names = answer.stdout.splitlines() if answer.returncode == 0 else []
    allowed = os.environ.get("CUDA_VISIBLE_DEVICES")
    ids = allowed.split(",") if allowed else map(str, range(len(names)))
    return [Device(name, visible.strip()) for name, visible in zip(names, ids, strict=False)]


def assign_devices(processes: int | None, gpus: list[Device], most: int) -> list[Device]:
    """By default one process for each GPU or, with none, as many as there is room for."""
    if processes is None:
        processes = min(len(gpus) or most, most)
    return [gpus[index % len(gpus)] if gpus else CPU for index in range(processes)]
