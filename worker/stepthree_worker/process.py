"""One worker process: a Celery consumer that runs one job at a time on one device.

The supervisor starts it with the settings as a line of JSON on stdin, where no other user can read the
passwords in them, and holds that pipe open for as long as it lives.
"""

import importlib
import json
import logging
import os
import sys
from contextlib import suppress
from threading import Thread
from uuid import UUID

from sqlalchemy.exc import SQLAlchemyError

from stepthree_backend.config import Config
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.dispatch import publish_due
from stepthree_backend.logs import configure_logs
from stepthree_worker.broker import QUEUES, TASK, CeleryQueue, create_celery
from stepthree_worker.heartbeat import Heartbeat
from stepthree_worker.runner import Runner
from stepthree_worker.steps import load_prepared

logger = logging.getLogger("stepthree_worker.process")


def main() -> None:
    orders = json.loads(sys.stdin.readline())
    # On Windows, loading a library hangs for as long as a thread is reading stdin. So the pipe is moved.
    pipe = os.dup(sys.stdin.fileno())
    os.dup2(os.open(os.devnull, os.O_RDONLY), sys.stdin.fileno())
    Thread(target=_exit_with_supervisor, args=[pipe], daemon=True).start()
    config = Config(**orders["config"])
    configure_logs(config.log_level)
    importlib.import_module("stepthree.analysis.preload")  # Loads torch before anyone is waiting for it.
    if orders["lane"] == "spare":  # And every other step, since its first job is in a hurry.
        importlib.import_module("stepthree.api")
    if hasattr(os, "nice"):  # On Windows the supervisor has set the priority.
        os.nice(orders["niceness"])

    deployment, app, name = Deployment(config), create_celery(config), orders["name"]
    heartbeat = Heartbeat(
        deployment, name, orders["device"], orders["lane"], when_idle=load_prepared.cache_clear
    )
    runner, queue = Runner(deployment, heartbeat), CeleryQueue(app)

    def ask() -> None:
        try:
            publish_due(deployment, queue)  # So that the next job is waiting when this worker asks.
        except Exception:
            logger.warning("publishing is left to the reconciler", exc_info=True)

    def run(job_id: str) -> None:
        runner.run(UUID(job_id))
        ask()

    app.task(name=TASK)(run)
    app.set_current()
    with suppress(SQLAlchemyError):  # The thread logs it, and tries again.
        heartbeat.beat()
    heartbeat.start()
    ask()
    # The solo pool runs the job in this very process, so torch, the data and CUDA stay loaded.
    app.WorkController(
        hostname=name,
        queues=[QUEUES[orders["lane"]]],
        pool_cls="solo",
        concurrency=1,
        without_mingle=True,
        without_gossip=True,
        without_heartbeat=True,
    ).start()


def _exit_with_supervisor(pipe: int) -> None:
    os.read(pipe, 1)
    os._exit(1)


if __name__ == "__main__":
    main()
