"""Running an analysis on this machine, without the service."""

import multiprocessing
import os
import sys
import threading
from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import Future, ProcessPoolExecutor, ThreadPoolExecutor, as_completed
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass
from functools import cache
from multiprocessing.context import BaseContext, SpawnContext, SpawnProcess
from multiprocessing.sharedctypes import Synchronized
from types import ModuleType

from stepthree.analysis.prepared import Prepared
from stepthree.analysis.rounds import plan_round
from stepthree.loading import forks, start_fork_server
from stepthree.machine import (
    CPU,
    WORKER_BYTES,
    Device,
    assign_devices,
    find_gpus,
    room_for_workers,
    trainer_variables,
    usable_memory,
)
from stepthree.records.units import NetworkUnit, Unit, UnitResult

_MOST_WORKERS = 32
"""No round has more units."""
_prepared: Prepared
"""In a worker, the rows that it was started with."""
Runner = Callable[[Sequence[Unit]], Iterator[tuple[UnitResult, bytes]]]


@dataclass(frozen=True)
class Finished:
    results: list[UnitResult]
    models: dict[str, bytes]
    """Each unit's models as safetensors, by its key."""


def default_workers() -> int:
    return min(room_for_workers(), _MOST_WORKERS)


def warm_up(workers: int) -> None:
    """Start the server that imports torch once. Every worker is a fork of it that has not touched a GPU."""
    if workers > 1:
        _gpus()
        start_fork_server("stepthree.analysis.execution")


def train_locally(
    prepared: Prepared, workers: int, on_result: Callable[[UnitResult], None] = lambda _: None
) -> Finished:
    """Run every round. Nothing is written, so a kill leaves nothing.

    One worker means this very process, except on a Mac.
    """
    finished = Finished([], {})
    if prepared.review.grid is None:
        return finished
    with _runner(prepared, workers) as run:
        while units := plan_round(prepared.review, finished.results):
            for result, stored in run(units):
                finished.results.append(result)
                finished.models[result.unit.key] = stored
                on_result(result)
    return finished


@contextmanager
def _runner(prepared: Prepared, workers: int) -> Iterator[Runner]:
    if workers == 1 and not trainer_variables():
        from stepthree.analysis.execution import run_unit

        yield lambda units: (run_unit(prepared, unit) for unit in units)
        return
    warm_up(workers)
    context: BaseContext = multiprocessing.get_context("forkserver") if forks() else _FreshContext()
    devices = assign_devices(min(workers, _room_for_copies(prepared)), _gpus().result(), workers)
    with ExitStack() as stack:
        pools = []
        for kind in ([device for device in devices if device != CPU], [CPU] * devices.count(CPU)):
            if kind:
                given = (prepared, kind, context.Value("i"))
                pools.append(ProcessPoolExecutor(len(kind), context, _start_worker, given))
                stack.callback(pools[-1].shutdown, cancel_futures=True)

        def submit(unit: Unit) -> Future[tuple[UnitResult, bytes]]:
            """Networks go to the GPUs and the rest to the cores, where there are both."""
            return pools[0 if isinstance(unit, NetworkUnit) else -1].submit(_run, unit)

        yield lambda units: (done.result() for done in as_completed([submit(unit) for unit in units]))


@cache
def _gpus() -> Future[list[Device]]:
    """Looking takes as long as importing torch, so it goes on while the table is prepared."""
    return ThreadPoolExecutor(1).submit(find_gpus)


def _room_for_copies(prepared: Prepared) -> int:
    """Each worker has its own copy of the rows, and about twice as much in use."""
    size = sum(values.nbytes for part in prepared.parts.values() for values in part.columns().values())
    return max(1, usable_memory() // (WORKER_BYTES + 3 * size))


class _FreshProcess(SpawnProcess):
    def start(self) -> None:
        """With a trainer's environment, and without running the caller's script again."""
        script, variables = sys.modules["__main__"], trainer_variables()
        earlier = {name: os.environ[name] for name in variables if name in os.environ}
        sys.modules["__main__"] = ModuleType("__main__")
        os.environ.update(variables)
        try:
            super().start()
        finally:
            sys.modules["__main__"] = script
            for name in variables:
                del os.environ[name]
            os.environ.update(earlier)


class _FreshContext(SpawnContext):
    Process = _FreshProcess


def _start_worker(prepared: Prepared, devices: list[Device], taken: "Synchronized[int]") -> None:
    global _prepared
    _prepared = prepared
    threading.Thread(target=_end_with_parent, daemon=True).start()
    with taken.get_lock():
        os.environ["CUDA_VISIBLE_DEVICES"] = devices[taken.value].visible  # CUDA reads it at its first use.
        taken.value += 1


def _end_with_parent() -> None:
    """A pool's workers would otherwise wait for ever on a command that was killed."""
    if parent := multiprocessing.parent_process():
        parent.join()
        os._exit(1)


def _run(unit: Unit) -> tuple[UnitResult, bytes]:
    from stepthree.analysis.execution import run_unit

    return run_unit(_prepared, unit)
