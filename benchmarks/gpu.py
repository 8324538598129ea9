"""An analysis from upload to PDF with this machine's GPUs, and on its cores alone.

Run as `python -m benchmarks.gpu`. With no GPU it prints the cores' row, and publishes nothing.
"""

import argparse
import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from statistics import mean
from unittest.mock import patch

from joblib import cpu_count

from benchmarks.common import publish, table
from benchmarks.service import served, simulated, upload_to_pdf
from stepthree.machine import Device, find_gpus

TARGET = 3
_HEADER = ("Run", "Upload to PDF, s", "In networks, s", "In the search, s", "GPU busy", "Finding")


@contextmanager
def utilization(gpus: list[Device]) -> Iterator[list[float]]:
    """Afterwards the list holds, five times a second, the percentage of the time in which a kernel ran."""
    samples: list[float] = []
    if not gpus:
        yield samples
        return
    query = ["--query-gpu=utilization.gpu", "--format=csv,noheader,nounits", "--loop-ms=200"]
    command = ["nvidia-smi", f"--id={','.join(gpu.visible for gpu in gpus)}", *query]
    with subprocess.Popen(command, stdout=subprocess.PIPE, text=True) as watcher:
        try:
            yield samples
        finally:
            watcher.terminate()
        samples += map(float, watcher.communicate()[0].split())


def measure(rows: bytes, effort: str, gpus: list[Device]) -> tuple[float, list[str]]:
    visible = ",".join(gpu.visible for gpu in gpus)
    with patch.dict(os.environ, CUDA_VISIBLE_DEVICES=visible), served() as server:
        api = server.admin()
        upload_to_pdf(api, simulated(1000), "quick")  # Loads libraries, fonts and CUDA.
        with utilization(gpus) as busy:
            seconds, analysis = upload_to_pdf(api, rows, effort)
        units, finding = api.all(f"/analyses/{analysis}/units"), api.read(f"/analyses/{analysis}")["finding"]
    networks, searches = ([unit for unit in units if (unit["kind"] == "search") == kind] for kind in (0, 1))
    if any(unit["device"].startswith("cuda") != bool(gpus) for unit in networks):
        raise SystemExit("A network was trained on the wrong device.")
    spent = (f"{sum(unit['seconds'] for unit in some):.1f}" for some in (networks, searches))
    name = ", ".join([*(gpu.name for gpu in gpus), f"{cpu_count()} cores"])
    return seconds, [name, f"{seconds:.1f}", *spent, f"{mean(busy):.0f}%" if gpus else "", finding]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rows", type=int, default=1_000_000)
    parser.add_argument("--effort", choices=("quick", "standard", "thorough"), default="thorough")
    options = parser.parse_args()
    rows, gpus = simulated(options.rows, 47), find_gpus()
    slow, cores = measure(rows, options.effort, [])
    if not gpus:
        print(f"There is no GPU here.\n\n{table(_HEADER, [cores])}")
        return
    fast, with_gpus = measure(rows, options.effort, gpus)
    publish(
        "gpu",
        f"# From upload to PDF with a GPU\n\n`python -m benchmarks.gpu`: a `{options.effort}` analysis of "
        f"{options.rows:,} simulated rows and 50 columns, through a server with its default workers. Seconds "
        "in networks and in the search are summed over the workers.\n\n"
        f"{table(_HEADER, [cores, with_gpus])}\n"
        f"With the GPU it is {slow / fast:.2f} times as fast. The target is {TARGET}.\n",
    )


if __name__ == "__main__":
    main()
