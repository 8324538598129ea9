"""The rules of the job table, on real databases, with no worker and a list for the queue."""

from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from sqlalchemy import delete, select, update

from stepthree_backend.accounts.schemas import Setup
from stepthree_backend.accounts.service import complete_setup, issue_setup_link
from stepthree_backend.analyses.example import create_example
from stepthree_backend.analyses.service import cancel_analysis, get_analysis, resume_analysis
from stepthree_backend.database import utc_now
from stepthree_backend.jobs.attempts import Attempt, beat, claim, settle
from stepthree_backend.jobs.dispatch import publish_due, recall_lost
from stepthree_backend.jobs.recovery import recover_stale
from stepthree_backend.jobs.transitions import failure
from stepthree_backend.jobs.workers import enrol
from stepthree_backend.models.jobs import Job, Worker
from stepthree_migrations.schema import migrate
from tests.support.api import ADMIN, PASSWORD
from tests.support.deployments import opened


class ListQueue(list):
    def publish(self, job, lane):
        self.append((job, lane))

    def size(self, lane):
        return sum(lane == own for _, own in self)


@pytest.fixture
def actor(database, tmp_path):
    with opened(tmp_path, database()) as deployment:
        migrate(deployment.engine)
        token = issue_setup_link(deployment).token
        yield complete_setup(deployment, Setup(token=token, email=ADMIN, name="A", password=PASSWORD))


def waiting_analysis(actor, more=0):
    """An analysis and its pending jobs, in order."""
    analysis = create_example(actor)
    with actor.deployment.transaction() as db:
        db.execute(update(Job).where(Job.kind == "read").values(state="done"))
        owner = {"case_id": analysis.case_id, "analysis_id": analysis.id}
        db.add_all(Job(**owner, kind="train", key=str(n), position=n) for n in range(1, more + 1))
        return analysis.id, db.scalars(select(Job.id).filter_by(**owner).order_by(Job.position)).all()


def backdate(deployment, column):
    with deployment.transaction() as db:
        db.execute(update(Job).where(column.is_not(None)).values({column: utc_now() - timedelta(hours=1)}))


def test_of_many_workers_one_wins_a_claim(actor):
    _, [job] = waiting_analysis(actor)
    with ThreadPoolExecutor(8) as pool:
        claims = list(pool.map(lambda worker: claim(actor.deployment, job, worker), "abcdefgh"))
    assert [claimed.attempt for claimed in claims if claimed] == [1]


def test_a_worker_given_up_for_dead_can_write_nothing_and_the_attempts_are_capped(actor):
    deployment, (analysis, [job]) = actor.deployment, waiting_analysis(actor)
    first = Attempt.at(claim(deployment, job, "first"))
    assert recover_stale(deployment) == 0
    for worker in ("second", "third"):
        backdate(deployment, Job.heartbeat_at)
        assert recover_stale(deployment) == 1
        latest = Attempt.at(claim(deployment, job, worker))
        assert not settle(deployment, first, failure("too late"))
        with deployment.transaction() as db:
            assert (beat(db, first), beat(db, latest)) == (False, True)

    backdate(deployment, Job.heartbeat_at)
    recover_stale(deployment)
    failed = get_analysis(actor, analysis)
    assert (failed.state, "stopped answering on every attempt" in failed.error) == ("failed", True)
    assert claim(deployment, job, "fourth") is None
    resume_analysis(actor, analysis)
    assert claim(deployment, job, "fourth").attempt == 4


def test_cancelling_reaches_a_running_attempt_even_if_the_analysis_is_resumed_at_once(actor):
    analysis, [job] = waiting_analysis(actor)
    attempt = Attempt.at(claim(actor.deployment, job, "worker"))
    cancel_analysis(actor, analysis)
    resume_analysis(actor, analysis)
    with actor.deployment.transaction() as db:
        assert not beat(db, attempt)


def test_only_an_idle_worker_is_given_a_job_so_a_shorter_analysis_goes_next(actor):
    deployment, queue = actor.deployment, ListQueue()
    _, long = waiting_analysis(actor, more=50)
    with deployment.transaction() as db:
        db.execute(update(Job).values(work=1000))
        enrol(db, "a", "cpu", "cores")
    publish_due(deployment, queue)
    claim(deployment, queue.pop()[0], "a")
    _, short = waiting_analysis(actor)
    publish_due(deployment, queue)
    assert queue == []
    with deployment.transaction() as db:
        for name in "bc":
            enrol(db, name, "cpu", "cores")
    publish_due(deployment, queue)
    assert queue == [(short[0], "cores"), (long[1], "cores")]


def test_a_job_is_published_again_only_if_its_message_or_its_worker_is_gone(actor):
    deployment, queue, (analysis, [job]) = actor.deployment, ListQueue(), waiting_analysis(actor)

    def reconcile():
        backdate(deployment, Job.published_at)
        recall_lost(deployment, queue)
        publish_due(deployment, queue)
        return queue

    with deployment.transaction() as db:
        enrol(db, "a", "H100", "gpu")
    for _ in range(2 * deployment.config.max_attempts):
        queue.clear()
        assert [*reconcile(), *reconcile()] == [(job, "gpu")] * 2
    with deployment.transaction() as db:
        db.execute(delete(Worker))
        enrol(db, "b", "cpu", "cores")
    assert reconcile() == [(job, "gpu"), (job, "cores")]
    assert get_analysis(actor, analysis).state == "queued"
