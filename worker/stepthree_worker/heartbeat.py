"""The thread that says a worker is alive, and hears that its job should stop."""

import logging
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from threading import Event, Thread

from sqlalchemy.exc import SQLAlchemyError

from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.attempts import Attempt, beat
from stepthree_backend.jobs.workers import enrol
from stepthree_backend.models.jobs import Lane

logger = logging.getLogger(__name__)

IDLE_SECONDS = 30


class Heartbeat(Thread):
    """With no `lane` it keeps its job alive, but is not counted among the workers."""

    def __init__(
        self,
        deployment: Deployment,
        worker: str,
        device: str = "cpu",
        lane: Lane | None = None,
        when_idle: Callable[[], None] = lambda: None,
    ) -> None:
        super().__init__(name="heartbeat", daemon=True)
        self.deployment, self.worker, self.device, self.when_idle = deployment, worker, device, when_idle
        self.lane = lane
        self._current: tuple[Attempt, Event] | None = None
        self._last_busy = time.monotonic()

    @contextmanager
    def during(self, attempt: Attempt) -> Iterator[Callable[[], bool]]:
        """Yields a `should_stop` that is cheap enough to ask at every step of training."""
        stop = Event()
        self._current = attempt, stop
        try:
            yield stop.is_set
        finally:
            self._current, self._last_busy = None, time.monotonic()

    def run(self) -> None:
        failing = False
        while True:
            try:
                self.beat()
                failing = False
            except SQLAlchemyError:
                if not failing:
                    logger.exception("the heartbeat cannot reach the database")
                failing = True
            if self._current is None and time.monotonic() - self._last_busy > IDLE_SECONDS:
                self.when_idle()
            time.sleep(self.deployment.config.heartbeat_seconds)

    def beat(self) -> None:
        current = self._current
        with self.deployment.transaction() as db:
            if current and not beat(db, current[0]):
                current[1].set()
        if self.lane:
            with self.deployment.transaction() as db:
                enrol(db, self.worker, self.device, self.lane)
