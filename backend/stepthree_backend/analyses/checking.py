"""From stored readings to the core's inputs and its review, for the web process and the workers alike."""

from threading import BoundedSemaphore
from uuid import UUID

from stepthree.analysis.review import Inputs
from stepthree.analysis.timing import estimate_seconds
from stepthree.reading.files import read_table
from stepthree.reading.table import Table
from stepthree.records.review import Review
from stepthree_backend.analyses.schemas import Check, Reading, Readings
from stepthree_backend.deployment import Deployment
from stepthree_backend.jobs.workers import count_workers

whole_table = BoundedSemaphore(2)
"""Held by a request while it has a whole table in memory."""


def load_inputs(deployment: Deployment, case_id: UUID, readings: Readings, *, simulated: bool) -> Inputs:
    def load(reading: Reading) -> Table:
        if reading.table_sha256 is None:
            return read_table(
                deployment.files.path(case_id, reading.sha256), reading.options, name=reading.name
            )
        return Table.load(deployment.files.path(case_id, reading.table_sha256))

    return Inputs(
        table=load(readings.table),
        test=load(readings.test) if readings.test else None,
        scores=load(readings.scores) if readings.scores else None,
        simulated=simulated,
    )


def check_of(deployment: Deployment, review: Review) -> Check:
    with deployment.transaction() as db:
        workers = count_workers(db, deployment.config)
    return Check(
        data=review.data,
        step_one=review.step_one,
        grid=review.grid,
        performance=review.performance,
        notes=review.notes,
        estimate_seconds=estimate_seconds(review.work, max(workers, 1)),
        workers=workers,
    )
