"""The thread in the server that brings the queue into line with the database."""

import logging
import time
from collections.abc import Callable
from datetime import timedelta
from threading import Event, Thread

from sqlalchemy import delete

from stepthree_backend.cases.custody import finish_destructions
from stepthree_backend.database import utc_now
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.dispatch import Queue, publish_due, recall_lost
from stepthree_backend.jobs.recovery import recover_stale
from stepthree_backend.models.reviews import KeptReview

logger = logging.getLogger(__name__)

TIDY_SECONDS = 600
REVIEWS_LAST = timedelta(days=7)


class Reconciler(Thread):
    def __init__(self, deployment: Deployment, queue: Queue) -> None:
        super().__init__(name="reconciler", daemon=True)
        self.deployment, self.queue = deployment, queue
        self._stopping = Event()
        self._failing: set[str] = set()

    def run(self) -> None:
        next_tidy = 0.0
        while not self._stopping.is_set():
            self.deployment.new_work.clear()
            if time.monotonic() >= next_tidy:
                self._try("tidying", self._tidy)
                next_tidy = time.monotonic() + TIDY_SECONDS
            if self.deployment.destroying.is_set():
                self._try("erasing", self._erase)
            self._try("reconciling", self._reconcile)
            self.deployment.new_work.wait(self.deployment.config.reconcile_seconds)

    def stop(self) -> None:
        self._stopping.set()
        self.deployment.new_work.set()
        self.join(timeout=2)

    def _reconcile(self) -> None:
        if stale := recover_stale(self.deployment):
            logger.warning("jobs taken back from silent workers", extra={"fields": {"jobs": stale}})
        if lost := recall_lost(self.deployment, self.queue):
            logger.info("jobs put back in line", extra={"fields": {"jobs": lost}})
        publish_due(self.deployment, self.queue)

    def _tidy(self) -> None:
        self.deployment.destroying.set()
        with self.deployment.transaction() as db:
            db.execute(delete(KeptReview).where(KeptReview.asked_at < utc_now() - REVIEWS_LAST))
        self.deployment.files.clear_scratch(self.deployment.config.abandoned_seconds)

    def _erase(self) -> None:
        self.deployment.destroying.clear()
        if not finish_destructions(self.deployment):
            self.deployment.destroying.set()

    def _try(self, name: str, step: Callable[[], None]) -> None:
        """An outage is logged once, and outlived."""
        try:
            step()
        except Exception:
            if name not in self._failing:
                logger.exception("%s failed, and will be tried again", name)
            self._failing.add(name)
        else:
            if name in self._failing:
                logger.info("%s works again", name)
            self._failing.discard(name)
