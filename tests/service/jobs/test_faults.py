"""Real processes, really broken. Each analysis must end in the findings of an undisturbed one."""

import os
import re
import resource
import signal
from contextlib import ExitStack, contextmanager, suppress
from datetime import timedelta
from pathlib import Path
from types import SimpleNamespace
from uuid import UUID

import pytest
from sqlalchemy import update

from stepthree_backend.database import utc_now
from stepthree_backend.models.jobs import Job, Worker
from stepthree_worker.broker import QUEUES, CeleryQueue, create_celery
from tests.support.api import ok
from tests.support.deployments import key, opened, sql
from tests.support.server import Command, Server, is_running, wait_for
from tests.support.services import Postgres, Redis
from tests.support.tables import SMALLEST, STEP_ONE, small_table
from tests.support.uploads import FORM_START, begin_upload


class Bench:
    """A server with one worker, and the findings of an analysis that nothing disturbed."""

    def __init__(self, server, stored, services):
        self.server, self.stored, self.services, self.api = server, stored, services, server.admin()
        self.case = self.api.new_case()
        self.dataset = self.api.add_table(self.case, small_table(1100))
        self.expected = self.api.findings(self.start())

    def start(self):
        return self.api.start(self.case, self.dataset, SMALLEST)

    def units(self, analysis, state):
        query = "SELECT key, id FROM jobs WHERE analysis_id = :id AND kind = 'train' AND state = :state"
        return dict(sql(self.stored, query, id=key(analysis), state=state))

    @contextmanager
    def paused_in_a_unit(self, analysis):
        """Let the worker run in short steps until units are done, running and waiting, and hold it there."""
        with self.paused(lambda: self._caught_in_a_unit(analysis)) as paused:
            yield paused

    def _caught_in_a_unit(self, analysis):
        units = {state: self.units(analysis, state) for state in ("done", "running", "pending")}
        return all(units.values()) and units

    @contextmanager
    def paused(self, when):
        pid = [line["pid"] for line in self.server.events("worker started") if line["lane"] == "cores"][-1]

        def caught():
            pause(pid)
            if not self._holds_a_lock(pid) and (seen := when()) and not self._holds_a_lock(pid):
                return SimpleNamespace(pid=pid, **seen)
            os.kill(pid, signal.SIGCONT)
            return None

        try:
            yield wait_for(caught, "the moment to pause", every=0.01)
        finally:
            with suppress(ProcessLookupError):
                os.kill(pid, signal.SIGCONT)

    def _holds_a_lock(self, pid):
        """A worker paused inside a transaction would hold up the test's own requests."""
        if self.stored.config.database_url:
            return sql(self.stored, "SELECT 1 FROM pg_stat_activity WHERE backend_xid IS NOT NULL")
        return re.search(rf"WRITE +{pid} ", Path("/proc/locks").read_text())

    def assert_undisturbed(self, analysis, done=()):
        assert self.api.findings(analysis) == self.expected
        attempts = {unit["key"]: unit["attempts"] for unit in self.api.all(f"/analyses/{analysis}/units")}
        assert [attempts[unit] for unit in done] == [1] * len(done)
        assert len(self.api.all(f"/analyses/{analysis}/points")) == self.expected["training"]["models"]
        return attempts


def pause(pid):
    os.kill(pid, signal.SIGSTOP)
    threads = Path(f"/proc/{pid}/task")
    wait_for(lambda: all("\nState:\tT" in path.read_text() for path in threads.glob("*/status")), every=0.001)


@pytest.fixture(scope="module", params=["sqlite", "postgres"])
def bench(request, tmp_path_factory):
    data, settings, services = tmp_path_factory.mktemp("faults") / "data", {}, None
    with ExitStack() as stack:
        if request.param == "postgres":
            services = SimpleNamespace(
                postgres=stack.enter_context(Postgres()), redis=stack.enter_context(Redis())
            )
            settings = {"database_url": services.postgres.new_database(), "redis_url": services.redis.url}
        server = stack.enter_context(Server(data, **settings, log_level="debug"))
        yield Bench(server, stack.enter_context(opened(data, settings)), services)


on_postgres = pytest.mark.parametrize("bench", ["postgres"], indirect=True)
on_sqlite = pytest.mark.parametrize("bench", ["sqlite"], indirect=True)


def test_a_worker_killed_in_mid_unit(bench):
    analysis = bench.start()
    with bench.paused_in_a_unit(analysis) as paused:
        os.kill(paused.pid, signal.SIGKILL)
    attempts = bench.assert_undisturbed(analysis, paused.done)
    assert [attempts[unit] for unit in paused.running] == [2]


def test_a_unit_delivered_twice(bench):
    analysis, queue = bench.start(), CeleryQueue(create_celery(bench.stored.config))
    with bench.paused_in_a_unit(analysis) as paused:
        jobs = [UUID(str(job)) for job in (paused.done | paused.running | paused.pending).values()]
        for job in jobs * 2:
            queue.publish(job, "cores")
    assert set(bench.assert_undisturbed(analysis).values()) == {1}
    assert {str(job) for job in jobs} <= {line["job"] for line in bench.server.events("message ignored")}


def test_cancelling_and_resuming(bench):
    analysis = bench.start()
    with bench.paused_in_a_unit(analysis) as paused:
        assert ok(bench.api.post(f"/analyses/{analysis}/cancel"))["state"] == "cancelled"
    wait_for(lambda: analysis in [line["analysis"] for line in bench.server.events("job stopped")])
    assert bench.units(analysis, "done") == paused.done
    assert bench.api.get(f"/analyses/{analysis}/report.pdf").status_code == 409

    ok(bench.api.post(f"/analyses/{analysis}/resume"))
    bench.assert_undisturbed(analysis, paused.done)
    assert logged(bench, analysis) == ["started", "cancelled", "resumed", "finished", "downloaded"]


def logged(bench, analysis):
    entries = bench.api.all(f"/cases/{bench.case}/log")
    return [
        entry["action"].split(".")[1] for entry in entries if entry["details"].get("analysis") == analysis
    ]


def test_nothing_short_waits_for_the_only_worker_while_a_long_analysis_holds_it(bench):
    api, other = bench.api, bench.api.invite()
    case, endless = api.new_case(), SMALLEST | {"time_budget": 10**6}
    dataset = api.add_table(case, small_table(40_000))
    long = api.start(case, dataset, endless)
    with bench.paused_in_a_unit(long) as paused:
        own = other.new_case()
        short = other.start(own, other.add_table(own, small_table(1100)), SMALLEST)
        assert other.findings(short) == bench.expected
        assert other.get(f"/analyses/{short}/report.pdf").content.startswith(b"%PDF")
        assert bench.units(long, "done") == paused.done

        later = [api.start(case, dataset, endless) for _ in range(2)]
        first, second = (api.progress(each)["place"] for each in later)
        assert (first > 0, second - first, other.progress(short)["place"]) == (True, 1, None)
        for analysis in (long, *later):
            ok(api.post(f"/analyses/{analysis}/cancel"))
    wait_for(lambda: long in [line["analysis"] for line in bench.server.events("job stopped")])


@on_postgres
def test_redis_flushed_and_then_restarted(bench):
    redis = bench.services.redis
    with bench.paused(lambda: {"idle": True}):
        analysis = bench.start()
        for _ in range(2):
            wait_for(lambda: redis.client.llen(QUEUES["cores"]), "the first job to be published")
            redis.client.flushall()
    with bench.paused_in_a_unit(analysis) as paused:
        redis.stop()
    wait_for(lambda: bench.server.events("reconciling failed, and will be tried again"))
    meanwhile = bench.api.start(bench.case, bench.dataset, STEP_ONE)
    wait_for(lambda: not bench.units(analysis, "running"), "the unit to end during the outage")
    redis.start()
    bench.assert_undisturbed(analysis, paused.done)
    assert bench.api.findings(meanwhile)["disparity"] == bench.expected["disparity"]


@on_postgres
def test_postgres_restarted(bench):
    analysis = bench.start()
    with bench.paused_in_a_unit(analysis) as paused:
        bench.services.postgres.stop()
    try:
        outage = bench.api.get("/cases")
        wait_for(lambda: bench.server.events("the heartbeat cannot reach the database"))
    finally:
        bench.services.postgres.start()
    assert (outage.status_code, "database is not answering" in outage.text) == (503, True)
    bench.assert_undisturbed(analysis, paused.done)


@contextmanager
def no_room(pid):
    """Writing past the first bytes of any file fails, as on a full disk, which only root could provide."""
    before = resource.prlimit(pid, resource.RLIMIT_FSIZE)
    resource.prlimit(pid, resource.RLIMIT_FSIZE, (100, before[1]))
    try:
        yield
    finally:
        resource.prlimit(pid, resource.RLIMIT_FSIZE, before)


@on_postgres
def test_a_full_disk(bench):
    analysis, server = bench.start(), bench.server
    with ExitStack() as stack:
        with bench.paused_in_a_unit(analysis) as paused:
            stack.enter_context(no_room(paused.pid))
        failed = bench.api.when_ended(analysis)
        with no_room(server.process.pid):
            upload = bench.api.post(f"/cases/{bench.case}/datasets", files={"file": ("a.csv", small_table())})
    assert (failed["state"], "is full" in failed["error"]) == ("failed", True)
    assert (upload.status_code, "is full" in upload.text) == (507, True)
    assert len(bench.api.all(f"/cases/{bench.case}/datasets")) == 1

    ok(bench.api.post(f"/analyses/{analysis}/resume"))
    bench.assert_undisturbed(analysis, paused.done)
    assert logged(bench, analysis) == ["started", "failed", "resumed", "finished", "downloaded"]


@on_sqlite
def test_a_full_disk_that_holds_the_database_too(bench):
    analysis = bench.start()
    with ExitStack() as stack:
        with bench.paused_in_a_unit(analysis) as paused:
            stack.enter_context(no_room(paused.pid))
        quiet = (
            "SELECT 1 FROM workers WHERE heartbeat_at < strftime('%Y-%m-%d %H:%M:%f', 'now', '-1 seconds')"
        )
        wait_for(lambda: sql(bench.stored, quiet), "the worker to fail at writing")
    if bench.api.when_ended(analysis)["state"] == "failed":
        assert "is full" in bench.api.progress(analysis)["error"]
        ok(bench.api.post(f"/analyses/{analysis}/resume"))
    bench.assert_undisturbed(analysis, paused.done)


@on_sqlite
def test_the_server_killed_in_mid_upload_and_mid_unit_then_two_workers_of_their_own(bench):
    """This one leaves the bench without its server, so it stays last."""
    analysis, server, api = bench.start(), bench.server, bench.api
    with bench.paused_in_a_unit(analysis) as paused, begin_upload(api, bench.case, length=10**7) as upload:
        upload.sendall(FORM_START + b"x" * 10**6)
        wait_for(lambda: any(path.stat().st_size for path in server.data.glob("incoming/*/upload")))
        server.stop(signal.SIGKILL)
    wait_for(lambda: not is_running(paused.pid), "the worker to follow its supervisor")

    # An hour passes.
    for path in server.data.glob("incoming/**/*"):
        os.utime(path, (0, 0))
    with bench.stored.transaction() as db:
        for table in (Job, Worker):
            db.execute(update(table).values(heartbeat_at=utc_now() - timedelta(hours=1)))

    with Server(server.data, workers=0, **server.settings):
        wait_for(lambda: not list(server.data.glob("incoming/*")), "the partial upload to be cleared")
        assert [dataset["id"] for dataset in api.all(f"/cases/{bench.case}/datasets")] == [bench.dataset]
        wait_for(lambda: not bench.units(analysis, "running"), "the unit to be taken back")
        assert api.progress(analysis)["workers"] == 0
        ok(api.post(f"/analyses/{analysis}/cancel"))

        with Command("worker", server.data, workers=2, **server.settings) as workers:
            wait_for(lambda: api.progress(analysis)["workers"] == 2, "both workers")
            ok(api.post(f"/analyses/{analysis}/resume"))
            bench.assert_undisturbed(analysis, paused.done)
            assert len({line["process"] for line in workers.events("job done")}) == 2
            assert workers.stop() == 0
            assert not any(map(is_running, workers.worker_pids))
            assert api.progress(analysis)["workers"] == 0
