"""Keeps this machine's worker processes running, and takes them down with it."""

import json
import logging
import os
import subprocess
import sys
import time
from contextlib import suppress
from dataclasses import dataclass
from threading import Event, Thread

from sqlalchemy.exc import SQLAlchemyError

from stepthree.machine import CPU, Device, assign_devices, find_gpus, trainer_variables
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.recovery import retire_worker
from stepthree_backend.jobs.transitions import Transition, loss, release
from stepthree_backend.jobs.turns import has_long_work
from stepthree_backend.jobs.workers import enrol, worker_name
from stepthree_backend.models.jobs import Lane
from stepthree_worker.sizing import SPARE_WORKERS, most_workers

logger = logging.getLogger(__name__)

ONE_THREAD = dict.fromkeys(("OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS"), "1")
RESTART_SECONDS = 5
"""The least time between two starts in one slot, in case a process cannot start at all."""
SPARES_LINGER_SECONDS = 300


def worker_environment(device: Device) -> dict[str, str]:
    return {**os.environ, **ONE_THREAD, **trainer_variables(), "CUDA_VISIBLE_DEVICES": device.visible}


def _windows_flags(niceness: int) -> int:
    flags = 0
    if sys.platform == "win32":
        flags = subprocess.CREATE_NEW_PROCESS_GROUP | (
            subprocess.BELOW_NORMAL_PRIORITY_CLASS * bool(niceness)
        )
    return flags


@dataclass
class Slot:
    device: Device
    lane: Lane
    process: subprocess.Popen[bytes] | None = None
    next_start: float = 0


class Supervisor(Thread):
    def __init__(self, deployment: Deployment) -> None:
        super().__init__(name="supervisor", daemon=True)
        self.deployment = deployment
        self.stopping = Event()
        self._most = most_workers(deployment)
        self._next_look = self._spares_until = 0.0

    def run(self) -> None:
        wanted = self.deployment.config.workers
        devices = assign_devices(wanted, find_gpus() if wanted != 0 else [], self._most)
        slots = [Slot(device, "cores" if device == CPU else "gpu") for device in devices]
        spares = [Slot(CPU, "spare") for _ in slots[:SPARE_WORKERS]]
        try:
            while slots and not self.stopping.is_set():
                for slot in slots:
                    self._tend(slot)
                if self._wants_spares():
                    for slot in spares:
                        self._tend(slot)
                else:
                    self._end(spares)
                self.stopping.wait(0.2)
        finally:
            self._end(slots + spares)

    def stop(self) -> None:
        self.stopping.set()
        self.join()

    def _wants_spares(self) -> bool:
        if (now := time.monotonic()) >= self._next_look:
            self._next_look = now + 1
            with suppress(SQLAlchemyError), self.deployment.transaction() as db:
                if has_long_work(db):
                    self._spares_until = now + SPARES_LINGER_SECONDS
        return now < self._spares_until

    def _end(self, slots: list[Slot]) -> None:
        """A worker holds nothing that the database lacks, so there is nothing to wait for."""
        running = [slot.process for slot in slots if slot.process]
        for process in running:
            process.kill()
        for process in running:
            self._retire(process, release)
        for slot in slots:
            slot.process = None

    def _tend(self, slot: Slot) -> None:
        if slot.process and (code := slot.process.poll()) is not None:
            logger.warning("worker ended", extra={"fields": {"pid": slot.process.pid, "code": code}})
            cause = f"was killed by signal {-code}" if code < 0 else f"exited with status {code}"
            self._retire(slot.process, loss(cause, self.deployment.config.max_attempts))
            slot.process = None
        if slot.process is None and time.monotonic() >= slot.next_start:
            slot.next_start = time.monotonic() + RESTART_SECONDS
            try:
                slot.process = self._start(slot.device, slot.lane)
            except OSError:
                logger.exception("worker could not be started")

    def _start(self, device: Device, lane: Lane) -> subprocess.Popen[bytes]:
        # The other workers yield the processor to the spare ones, as they do to the server.
        niceness = 0 if lane == "spare" else self.deployment.config.worker_niceness
        process = subprocess.Popen(
            [sys.executable, "-P", "-m", "stepthree_worker.process"],
            stdin=subprocess.PIPE,
            bufsize=0,
            env=worker_environment(device),
            # Ctrl-C reaches only the supervisor, which then ends its workers.
            process_group=0 if hasattr(os, "setpgid") else None,
            creationflags=_windows_flags(niceness),
        )
        # The name is given, since on Windows this process is only a launcher and the worker has another id.
        orders = {
            "config": self.deployment.config.model_dump(mode="json"),
            "device": device.name,
            "lane": lane,
            "niceness": niceness,
            "name": worker_name(process.pid),
        }
        if lane == "gpu":  # Now, or networks would go to the cores for as long as it takes to start.
            with suppress(SQLAlchemyError), self.deployment.transaction() as db:
                enrol(db, worker_name(process.pid), device.name, lane)
        if process.stdin:
            process.stdin.write(json.dumps(orders).encode() + b"\n")
        fields = {"pid": process.pid, "device": device.name, "lane": lane}
        logger.info("worker started", extra={"fields": fields})
        return process

    def _retire(self, process: subprocess.Popen[bytes], transition: Transition) -> None:
        process.communicate()
        with suppress(SQLAlchemyError):  # Then its job goes stale, and the reconciler takes it back.
            retire_worker(self.deployment, worker_name(process.pid), transition)
        self.deployment.new_work.set()
