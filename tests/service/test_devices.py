"""Units of training through a real Celery worker, on each kind of device.

The work comes ready from a frozen data folder, so this file needs no web server and no reader of tables.
On a machine that has only the libraries for training, run it with `--noconftest`.
"""

import json
import tarfile
from pathlib import Path
from uuid import UUID

import pytest
from sqlalchemy import select

from stepthree_backend.actor import UserView
from stepthree_backend.jobs.dispatch import publish_due
from stepthree_backend.jobs.lifecycle import resume
from stepthree_backend.models.accounts import User
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import lock_case
from stepthree_backend.models.jobs import Job, Worker
from stepthree_migrations.schema import migrate
from stepthree_worker.broker import CeleryQueue, create_celery
from stepthree_worker.devices import CPU, Device, assign_devices, find_gpus
from stepthree_worker.supervisor import Supervisor
from tests.support.deployments import opened
from tests.support.waiting import wait_for


@pytest.fixture
def deployment(tmp_path):
    with tarfile.open(Path(__file__).with_name("frozen") / "0.1.0.tar.xz") as archive:
        archive.extractall(tmp_path, filter="data")
    with opened(tmp_path / "data", {"workers": 1}) as deployment:
        migrate(deployment.engine)
        yield deployment


def train_one_unit(deployment):
    """Resume the frozen analysis. Returns the devices recorded for its pilot and for the worker."""
    frozen = json.loads((deployment.config.data.parent / "expected.json").read_text())
    with deployment.transaction() as db:
        analysis = db.get_one(Analysis, UUID(frozen["cancelled"]))
        user = UserView.model_validate(db.get_one(User, analysis.created_by))
        resume(db, lock_case(db, analysis.case_id), user, analysis)

    def trained():
        with deployment.transaction() as db:
            assert not (error := db.get_one(Analysis, analysis.id).error), error
            job = db.scalar(select(Job).filter_by(analysis_id=analysis.id, key="pilot", state="done"))
            return job and db.get(Worker, job.worker) and (job, db.get(Worker, job.worker))

    supervisor = Supervisor(deployment)
    publish_due(deployment, CeleryQueue(create_celery(deployment.config)))
    supervisor.start()
    try:
        job, worker = wait_for(trained, "a unit to be trained")
    finally:
        supervisor.stop()
    assert job.result.points
    assert all(0 < point.loss < 2 for point in job.result.points)
    return job.result.device, worker.device


def test_a_unit_records_that_it_ran_on_the_processor(deployment, monkeypatch):
    monkeypatch.setenv("CUDA_VISIBLE_DEVICES", "")
    assert train_one_unit(deployment) == ("cpu", "cpu")


@pytest.mark.cuda
def test_a_unit_records_the_gpu_that_it_ran_on(deployment):
    gpus = find_gpus()
    if not gpus:
        pytest.skip("no CUDA device")
    assert train_one_unit(deployment) == (f"cuda ({gpus[0].name})", gpus[0].name)


def test_there_is_one_process_for_each_gpu_or_else_as_many_as_fit():
    gpus = [Device("H100", "2"), Device("H100", "5")]
    assert (assign_devices(None, gpus, 8), assign_devices(None, gpus, 1)) == (gpus, gpus[:1])
    assert assign_devices(3, gpus, 1) == [*gpus, gpus[0]]
    assert assign_devices(None, [], 3) == [CPU] * 3
