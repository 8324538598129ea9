"""Running an analysis on this machine, without the service."""

import multiprocessing
import os
import tempfile
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import ProcessPoolExecutor, as_completed
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing import forkserver
from multiprocessing.sharedctypes import Synchronized
from pathlib import Path

from stepthree.analysis.prepared import Prepared
from stepthree.analysis.rounds import plan_round
from stepthree.records.units import Unit, UnitResult

_MOST_WORKERS = 8
Runner = Callable[[Sequence[Unit]], Iterator[tuple[UnitResult, bytes]]]


@dataclass(frozen=True)
class Finished:
    results: list[UnitResult]
    files: dict[str, Path]


def default_workers() -> int:
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1
    return min(cores, _MOST_WORKERS)


def warm_up(workers: int) -> None:
    """Start the server that imports torch once. Every worker is a fork of it that has not touched a GPU."""
    if workers > 1:
        forkserver.set_forkserver_preload(["stepthree.analysis.execution"])
        forkserver.ensure_running()


def train_locally(
    prepared: Prepared, folder: Path, workers: int, on_result: Callable[[UnitResult], None] = lambda _: None
) -> Finished:
    """Run every round, leaving each unit's models in `folder`. One worker means this very process."""
    finished = Finished([], {})
    if prepared.review.grid is None:
        return finished
    with _runner(prepared, workers) as run:
        while units := plan_round(prepared.review, finished.results):
            for result, stored in run(units):
                path = folder / f"{result.unit.key}.safetensors"
                path.write_bytes(stored)
                finished.results.append(result)
                finished.files[result.unit.key] = path
                on_result(result)
    return finished


@contextmanager
def _runner(prepared: Prepared, workers: int) -> Iterator[Runner]:
    if workers == 1:
        from stepthree.analysis.execution import run_unit

        yield lambda units: (run_unit(prepared, unit) for unit in units)
        return
    warm_up(workers)
    context = multiprocessing.get_context("forkserver")
    with ProcessPoolExecutor(1, context) as scout:
        gpus = scout.submit(_count_gpus).result()
    with tempfile.TemporaryDirectory() as scratch:
        path = Path(scratch, "prepared.safetensors")
        prepared.save(path)
        pool = ProcessPoolExecutor(gpus or workers, context, _take_gpu, (gpus, context.Value("i")))
        try:
            yield lambda units: (
                future.result() for future in as_completed([pool.submit(_run, path, unit) for unit in units])
            )
        finally:
            pool.shutdown(cancel_futures=True)


def _count_gpus() -> int:
    import torch

    return torch.cuda.device_count()


def _take_gpu(gpus: int, taken: "Synchronized[int]") -> None:
    import torch

    with taken.get_lock():
        if taken.value < gpus:
            torch.cuda.set_device(taken.value)
        taken.value += 1


_load = cache(Prepared.load)


def _run(path: Path, unit: Unit) -> tuple[UnitResult, bytes]:
    from stepthree.analysis.execution import run_unit

    return run_unit(_load(path), unit)
