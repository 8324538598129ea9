"""The server's own hands, for a job that a request is waiting for while every worker is busy or absent."""

import os
from threading import Thread

from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.workers import worker_name
from stepthree_worker.heartbeat import Heartbeat
from stepthree_worker.runner import Runner

STAND_INS = 2
"""Each may have a whole table in memory."""


def start_stand_ins(deployment: Deployment) -> None:
    """They claim a job as any worker does, so it is done once. They end with the process."""
    for _ in range(STAND_INS):
        Thread(target=_stand_in, args=(deployment,), name="stand-in", daemon=True).start()


def _stand_in(deployment: Deployment) -> None:
    heartbeat = Heartbeat(deployment, worker_name(os.getpid()))
    heartbeat.start()
    runner = Runner(deployment, heartbeat)
    while True:
        runner.run(deployment.overdue.get())
