"""Waiting within a request for the job that its answer needs."""

import time

from sqlalchemy import ColumnElement, select

from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.workers import count_workers
from stepthree_backend.models.jobs import Job

WORKERS_FIRST_SECONDS = 1
"""How long a job is left to the workers. A free one takes it well within this time."""


def wait_for_job(deployment: Deployment, which: ColumnElement[bool], patience: float | None) -> bool:
    """True once the job has ended or is gone; False after `patience` seconds."""
    unfinished = select(Job.id, Job.state).where(which, Job.state.in_(("pending", "running")))
    began = time.monotonic()
    with deployment.transaction() as db:
        overdue_at = WORKERS_FIRST_SECONDS if count_workers(db, deployment.config) else 0.0
    while True:
        with deployment.transaction() as db:
            job = db.execute(unfinished).first()
        waited = time.monotonic() - began
        if job is None or (patience is not None and waited > patience):
            return job is None
        if job.state == "pending" and waited >= overdue_at:
            deployment.overdue.put(job.id)
            overdue_at = waited + WORKERS_FIRST_SECONDS
        time.sleep(min(0.02 + waited / 20, 0.25))
