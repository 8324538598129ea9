"""A viewer is shown no cell of a table, by any route that they may call."""

from uuid import UUID

import httpx
from sqlalchemy import select

from stepthree_backend.audit.chain import log_run
from stepthree_backend.jobs.queueing import queue_analysis, queue_reading
from stepthree_backend.jobs.transitions import failure
from stepthree_backend.models.analyses import Analysis
from stepthree_backend.models.cases import lock_case
from stepthree_backend.models.datasets import Dataset
from stepthree_backend.models.jobs import Job
from tests.service.web.test_access import RULES
from tests.support.api import PASSWORD
from tests.support.deployments import on_sqlite
from tests.support.reports import members
from tests.support.tables import STEP_ONE, small_table
from tests.support.waiting import PATIENCE

SECRET = b"Quixote"
HIGHEST = b"987654"


def telling_table():
    """Every identifier is telling, and so are a line above the header, a stray cell and the highest value."""
    header, first, second, *rest = small_table(200).replace(b"\np", b"\n" + SECRET).splitlines()
    first, second = first.split(b","), second.split(b",")
    first[2], second[3] = b"ask " + SECRET, HIGHEST
    return b"\n".join([b"Made for " + SECRET, b"", header, b",".join(first), b",".join(second), *rest])


def fail_with_secret(stored, case, unread):
    """Ends a reading and an analysis as a worker does when the core's message quotes a cell."""
    with stored.transaction() as db:
        locked = lock_case(db, UUID(case))
        [first] = db.scalars(select(Analysis).filter_by(case_id=locked.id))
        declared = {name: getattr(first, name) for name in ("settings", "inputs", "simulated", "created_by")}
        second = Analysis(case_id=locked.id, number=2, name="Second", **declared)
        db.add(second)
        queue_reading(db, db.get_one(Dataset, UUID(unread)))
        queue_analysis(db, second)
        for job in db.scalars(select(Job).filter_by(case_id=locked.id, state="pending")).all():
            failure(SECRET.decode())(db, locked, job)
        log_run(db, locked, None, second, "failed", error=SECRET.decode())  # As release 0.1.0 did.
    return second.id


@on_sqlite
def test_no_answer_or_page_for_a_viewer_quotes_the_table(server, api, stored):
    case = api.new_case()
    viewer, table = api.invite(case), api.add_table(case, telling_table())
    finished = api.start(case, table, STEP_ONE)
    api.findings(finished)
    unread = api.add_table(case, telling_table())
    failed = fail_with_secret(stored, case, unread)
    assert api.progress(failed)["error"] == api.read(f"/datasets/{unread}")["error"] == SECRET.decode()
    assert all(text in api.get(f"/datasets/{table}").content for text in (SECRET, HIGHEST))
    told, whole = (member.all(f"/cases/{case}/log") for member in (viewer, api))
    assert whole[-1]["details"]["error"] == SECRET.decode()
    assert (told[:-1], told[-1]["hash"], told[-1]["withheld"]) == (whole[:-1], whole[-1]["hash"], True)

    paths = {
        route.split()[1].format(
            case_id=case, dataset_id=dataset, analysis_id=analysis, number=1, name="report.pdf"
        )
        for route in RULES["viewer"]
        for dataset, analysis in ((table, finished), (unread, failed))
    }
    with httpx.Client(base_url=server.url, timeout=PATIENCE, trust_env=False) as browser:
        browser.post("/login", data={"email": viewer.read("/me")["email"], "password": PASSWORD})
        answers = [client.get(path) for path in sorted(paths) for client in (viewer, browser)]
        answers.append(browser.get(f"/datasets/{unread}/state"))
    assert sum(answer.is_success for answer in answers) > 30
    for answer in answers:
        parts = members(answer.content).values() if answer.content.startswith(b"PK") else [answer.content]
        assert not any(text in part for part in parts for text in (SECRET, HIGHEST)), answer.url
    assert [column["name"] for column in viewer.read(f"/datasets/{table}")["preview"]["columns"]][:2] == [
        "id",
        "group",
    ]
