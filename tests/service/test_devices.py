"""A whole analysis through real workers, some of them on a GPU. Where there is none, a core plays its part.

The work comes from a frozen data folder, so this file needs no web server. On a machine that has only the
libraries for training, run it with `--noconftest`.
"""

import json
import tarfile
from concurrent.futures import Future
from pathlib import Path
from uuid import UUID

import pytest
from sqlalchemy import select

from stepthree.analysis import local
from stepthree.analysis.conclusion import conclude
from stepthree.analysis.prepared import Prepared
from stepthree.machine import CPU, Device, assign_devices, find_gpus
from stepthree.records.findings import Findings
from stepthree_backend.actor import UserView
from stepthree_backend.jobs.lifecycle import resume
from stepthree_backend.jobs.reconciler import Reconciler
from stepthree_backend.models.accounts import User
from stepthree_backend.models.analyses import Analysis, AnalysisFile
from stepthree_backend.models.cases import lock_case
from stepthree_backend.models.jobs import Job, Worker
from stepthree_migrations.schema import migrate
from stepthree_worker import supervisor
from stepthree_worker.broker import CeleryQueue, create_celery
from tests.support.deployments import opened
from tests.support.devices import run_and_tell
from tests.support.waiting import wait_for

ABSENT = Device("A core in place of a GPU", "999")


@pytest.fixture(scope="module", params=["pretended", pytest.param("real", marks=pytest.mark.cuda)])
def gpu(request):
    gpus = [ABSENT] if request.param == "pretended" else find_gpus()
    if not gpus:
        pytest.skip("no CUDA device")
    return gpus[0]


@pytest.fixture(scope="module")
def served(gpu, tmp_path_factory):
    """The frozen analysis, resumed on a GPU and a core: each job with its worker, the rows, the findings."""
    folder = tmp_path_factory.mktemp("devices")
    with tarfile.open(Path(__file__).with_name("frozen") / "0.1.0.tar.xz") as archive:
        archive.extractall(folder, filter="data")
    own = UUID(json.loads((folder / "expected.json").read_text())["cancelled"])
    with opened(folder / "data", {"workers": 2}) as deployment, pytest.MonkeyPatch.context() as patch:
        migrate(deployment.engine)
        patch.setattr(supervisor, "find_gpus", lambda: [gpu])

        def when(condition):
            def holds():
                with deployment.transaction() as db:
                    return condition(db)

            wait_for(holds)

        (workers := supervisor.Supervisor(deployment)).start()
        (reconciler := Reconciler(deployment, CeleryQueue(create_celery(deployment.config)))).start()
        try:
            when(lambda db: len(db.scalars(select(Worker)).all()) == 2)
            with deployment.transaction() as db:
                analysis = db.get_one(Analysis, own)
                user = UserView.model_validate(db.get_one(User, analysis.created_by))
                resume(db, lock_case(db, analysis.case_id), user, analysis)
            deployment.new_work.set()
            when(lambda db: db.get_one(Analysis, own).ended_at)
            with deployment.transaction() as db:
                analysis = db.get_one(Analysis, own)
                assert not analysis.error, analysis.error
                by = select(Job, Worker.device).join(Worker, Worker.name == Job.worker)
                jobs = db.execute(by.where(Job.analysis_id == own)).all()
                stored = db.get_one(AnalysisFile, (own, "findings.json")).sha256
        finally:
            reconciler.stop()
            workers.stop()
        rows, findings = (
            deployment.files.path(analysis.case_id, each) for each in (analysis.prepared_sha256, stored)
        )
        return jobs, Prepared.load(rows), Findings.model_validate_json(findings.read_bytes())


def recorded(gpu):
    return "cpu" if gpu == ABSENT else f"cuda ({gpu.name})"


def test_the_service_sends_networks_to_the_gpu_and_the_rest_to_the_cores(gpu, served):
    ran = {
        (job.unit.kind if job.unit else job.kind, on, job.result and job.result.device)
        for job, on in served[0]
    }
    assert ran == {
        *((kind, gpu.name, recorded(gpu)) for kind in ("pilot", "sweep")),
        ("search", "cpu", "cpu"),
        *((kind, "cpu", None) for kind in ("prepare", "plan", "conclude")),
    }


def test_so_does_the_command_line_and_on_the_processor_no_finding_depends_on_the_workers(
    gpu, served, monkeypatch
):
    _, prepared, findings = served
    (found := Future()).set_result([gpu])
    monkeypatch.setattr(local, "_gpus", lambda: found)
    monkeypatch.setattr(local, "_run", run_and_tell)
    finished = local.train_locally(prepared, 3)
    assert {(each.unit.kind, each.device, each.seconds) for each in finished.results} == {
        *((kind, recorded(gpu), gpu.visible) for kind in ("pilot", "sweep")),
        ("search", "cpu", ""),
    }
    if gpu == ABSENT:
        for run in (finished, local.train_locally(prepared, 1)):
            assert conclude(prepared, run.results, run.models) == findings


def test_each_gpu_gets_one_process_and_the_cores_get_the_rest():
    gpus = [Device("H100", "2"), Device("H100", "5")]
    assert (assign_devices(None, gpus, 5), assign_devices(None, gpus, 1)) == (
        [*gpus, CPU, CPU, CPU],
        gpus[:1],
    )
    assert assign_devices(3, gpus, 1) == [*gpus, CPU]
    assert assign_devices(None, [], 3) == [CPU] * 3
