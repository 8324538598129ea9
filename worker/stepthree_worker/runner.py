"""Running the job that a message names, whatever goes wrong."""

import logging
import os
import time
from collections.abc import Callable
from typing import TypeVar
from uuid import UUID

from sqlalchemy.exc import OperationalError

from stepthree.records.errors import CancelledError, InputError
from stepthree_backend.deployment import Deployment
from stepthree_backend.errors import DISK_FULL, is_disk_full
from stepthree_backend.jobs.attempts import Attempt, claim, settle
from stepthree_backend.jobs.transitions import failure, release
from stepthree_backend.models.jobs import Job
from stepthree_backend.records import JobKind
from stepthree_worker.heartbeat import Heartbeat
from stepthree_worker.steps import STEPS, Task

logger = logging.getLogger(__name__)

Result = TypeVar("Result")

DOING: dict[JobKind, str] = {
    "read": "Reading the file",
    "review": "Reviewing the table",
    "prepare": "Preparing the data",
    "plan": "Planning the training",
    "train": "Training",
    "conclude": "Writing the findings",
}


class Runner:
    def __init__(self, deployment: Deployment, heartbeat: Heartbeat) -> None:
        self.deployment, self.heartbeat = deployment, heartbeat

    def run(self, job_id: UUID) -> None:
        job = self._patiently(lambda: claim(self.deployment, job_id, self.heartbeat.worker))
        if job is None:
            logger.debug("message ignored", extra={"fields": {"job": job_id}})
        else:
            began = time.perf_counter()
            with self.heartbeat.during(Attempt.at(job)) as should_stop:
                ending = self._attempt(job, should_stop)
            fields = {"job": job.id, "kind": job.kind, "analysis": job.analysis_id, "attempt": job.attempt}
            seconds = round(time.perf_counter() - began, 3)
            logger.info("job %s", ending, extra={"fields": {**fields, "seconds": seconds}})
            if ending == "failed" and job.kind == "train" and self.heartbeat.lane == "gpu":
                os._exit(1)  # A CUDA error spoils the whole process. The supervisor starts another.

    def _attempt(self, job: Job, should_stop: Callable[[], bool]) -> str:
        attempt = Attempt.at(job)
        try:
            with self.deployment.files.scratch(job.case_id) as scratch:
                transition = STEPS[job.kind](Task(self.deployment, job, scratch, should_stop))
                stored = self._patiently(lambda: settle(self.deployment, attempt, transition))
            return "done" if stored else "stopped"
        except CancelledError:
            return "stopped"
        except BaseException as error:  # A panic in a library written in Rust is no Exception.
            outage = isinstance(error, OperationalError) and not is_disk_full(error)
            if not isinstance(error, InputError):
                logger.exception("job raised", extra={"fields": {"job": job.id}})
            ending = release if outage else failure(_cause(job, error))
            stored = self._patiently(lambda: settle(self.deployment, attempt, ending))
            return "failed" if stored and not outage else "stopped"

    def _patiently(self, action: Callable[[], Result]) -> Result:
        """Wait out a database that is down or full, so that finished work is not thrown away."""
        while True:
            try:
                return action()
            except OperationalError:
                time.sleep(self.deployment.config.heartbeat_seconds)


def _cause(job: Job, error: BaseException) -> str | InputError:
    if isinstance(error, InputError):
        return error
    if is_disk_full(error):
        return DISK_FULL
    if isinstance(error, MemoryError):
        return f"{DOING[job.kind]} ran out of memory. Run fewer workers or give them more, then try again."
    return (
        f"{DOING[job.kind]} failed with {type(error).__name__}: {error}. "
        "`stepthree doctor` checks the deployment; once the cause is mended, try again."
    )
