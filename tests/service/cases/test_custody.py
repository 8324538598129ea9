import hashlib
import json
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from uuid import UUID, uuid4

import pytest
from sqlalchemy import delete, update
from sqlalchemy.exc import IntegrityError

from stepthree_backend.audit.chain import check_chain
from stepthree_backend.cases.custody import finish_destructions
from stepthree_backend.models.audit import LogEntry
from stepthree_backend.models.cases import Case
from tests.support.api import ok
from tests.support.deployments import everything_in, key, on_sqlite, sql
from tests.support.server import wait_for
from tests.support.tables import QUICK, STEP_ONE, small_table

SEARCH = """
import contextlib, pathlib, sys
found = False
for path in pathlib.Path(sys.argv[1]).rglob("*"):
    with contextlib.suppress(OSError):
        found |= sys.argv[2].encode() in path.read_bytes()
print(found)
"""


def test_the_log_records_each_deed_in_a_chain_that_anyone_can_recompute(api):
    case = api.new_case()
    guest = api.invite(case)
    member = guest.read("/me")
    dataset = api.add_table(case, small_table(200))
    analysis = api.start(case, dataset, STEP_ONE)
    api.when_ended(analysis)
    report = guest.get(f"/analyses/{analysis}/report.pdf").content
    api.get(f"/datasets/{dataset}/original")
    ok(api.patch(f"/cases/{case}/members/{member['id']}", json={"role": "editor"}))
    ok(guest.delete(f"/cases/{case}/members/{member['id']}"))

    entries, admin = api.all(f"/cases/{case}/log"), api.read("/me")["email"]
    assert [(entry["action"], entry["actor"]) for entry in entries] == [
        ("case.created", admin),
        ("invitation.created", admin),
        ("member.joined", member["email"]),
        ("dataset.uploaded", admin),
        ("analysis.started", admin),
        ("analysis.finished", None),
        ("analysis.downloaded", member["email"]),
        ("dataset.downloaded", admin),
        ("member.changed", admin),
        ("member.removed", member["email"]),
    ]
    assert entries[6]["details"]["sha256"] == hashlib.sha256(report).hexdigest()
    head = "0" * 64
    for entry in entries:
        assert json.loads(entry["text"])["previous"] == head
        head = hashlib.sha256(entry["text"].encode()).hexdigest()
    assert api.read(f"/cases/{case}/log/check") == {
        "intact": True,
        "length": 10,
        "head": head,
        "broken_at": None,
        "damaged": [],
    }


def test_entries_written_at_once_form_one_chain(api):
    case = api.new_case()
    with ThreadPoolExecutor(8) as pool:
        list(pool.map(lambda number: ok(api.patch(f"/cases/{case}", json={"name": str(number)})), range(24)))
    check = api.read(f"/cases/{case}/log/check")
    assert (check["intact"], check["length"]) == (True, 25)


@pytest.mark.parametrize("statement", ["UPDATE log_entries SET text = ''", "DELETE FROM log_entries"])
def test_the_database_refuses_to_change_the_log(api, stored, statement):
    with pytest.raises(IntegrityError, match="immutable"):
        sql(stored, f"{statement} WHERE case_id = :case", case=key(api.new_case()))


@pytest.mark.parametrize(
    ("tampering", "number"), [("edit", 2), ("rehash", 2), ("rehash", 4), ("delete", 2), ("delete", 4)]
)
def test_tampering_behind_the_triggers_is_found(api, stored, tampering, number):
    case = UUID(api.new_case())
    for name in "abc":
        ok(api.patch(f"/cases/{case}", json={"name": name}))
    with stored.transaction() as db:
        db.execute(update(Case).where(Case.id == case).values(name="Rolled back"))
        for event in ("update", "delete"):
            on_table = " ON log_entries" if stored.config.database_url else ""
            db.connection().exec_driver_sql(f"DROP TRIGGER forbid_{event}_log_entries{on_table}")
        entry = db.get_one(LogEntry, (case, number))
        entry.text = entry.text.replace("admin@", "other@")
        if tampering == "rehash":
            entry.hash = hashlib.sha256(entry.text.encode()).hexdigest()
        if tampering == "delete":
            db.execute(delete(LogEntry).where(LogEntry.case_id == case, LogEntry.number == number))
        check = check_chain(db, db.get_one(Case, case))
        db.rollback()
    assert (check.intact, check.broken_at, check.damaged) == (False, number, [number])


def test_each_hold_has_its_own_author_reason_and_release(api):
    case = api.new_case()
    partner, holds = api.invite(case, "owner"), f"/cases/{case}/holds"
    first, again = (ok(api.post(holds, json={"reason": "The suit."})) for _ in range(2))
    ok(partner.put(f"/cases/{case}/hold", json={"on_hold": True, "reason": "The subpoena."}))
    emails = [client.read("/me")["email"] for client in (api, partner)]
    listed = api.all(holds)
    assert [(hold["placed_by"], hold["reason"]) for hold in listed] == list(
        zip(emails, ("The suit.", "The subpoena."), strict=True)
    )
    assert first == again == listed[0]

    assert api.put(f"/cases/{case}/hold", json={"on_hold": False}).status_code == 409
    assert api.post(f"/cases/{api.new_case()}/holds/{first['id']}/release", json={}).status_code == 404
    releases = [partner.post(f"{holds}/{first['id']}/release", json={"reason": "Settled."}) for _ in range(2)]
    assert [release.status_code for release in releases] == [200, 409]
    assert api.post(f"/cases/{case}/destroy", json={"name": "A case"}).status_code == 409
    ok(api.post(f"{holds}/{listed[1]['id']}/release", json={}))
    assert [entry["action"] for entry in api.all(f"/cases/{case}/log")][-4:] == ["hold.placed"] * 2 + [
        "hold.lifted"
    ] * 2
    record = ok(api.post(f"/cases/{case}/destroy", json={"name": "A case"}))
    assert [(hold["released_by"], hold["release_reason"]) for hold in record["holds"]] == [
        (emails[1], "Settled."),
        (emails[0], ""),
    ]


def test_destruction_needs_the_name_and_no_hold_and_leaves_only_a_record(server, api, stored):
    case, marker = api.new_case("To be destroyed"), uuid4().hex
    viewer = api.invite(case)
    content = small_table().replace(b"x3", marker.encode())
    dataset = api.add_table(case, content)
    api.findings(api.start(case, dataset, STEP_ONE))
    running = api.start(case, dataset, QUICK)
    assert marker in everything_in(stored)

    def destroy(name):
        return api.post(f"/cases/{case}/destroy", json={"name": name, "reason": "The order requires it."})

    ok(api.put(f"/cases/{case}/hold", json={"on_hold": True}))
    assert destroy("To be destroyed").status_code == 409
    ok(api.put(f"/cases/{case}/hold", json={"on_hold": False}))
    assert destroy("Another name").status_code == 422
    wait_for(lambda: api.progress(running)["stage"] not in ("prepare", "plan"), every=0.02)
    record = ok(destroy("To be destroyed"))

    assert [upload["sha256"] for upload in record["uploads"]] == [hashlib.sha256(content).hexdigest()]
    assert (record["analyses"], record["destroyed_by"]) == (2, api.read("/me")["email"])
    assert record in api.all("/destructions")
    assert viewer.all("/destructions") == viewer.all("/cases") == []
    assert api.get(f"/cases/{case}").status_code == api.get(f"/analyses/{running}").status_code == 404

    api.add_table(api.new_case(), b"a,b\n1,2\n")  # The one worker has now left the destroyed case's job.
    assert not list(server.data.glob(f"*/{case}*"))
    assert marker not in everything_in(stored)
    assert not holds(server.data, marker)


def test_a_destruction_cut_short_is_finished(api, stored):
    case, kept = api.new_case(), api.new_case()
    api.upload(kept, b"a,b\n1,2\n")
    ok(api.post(f"/cases/{case}/destroy", json={"name": "A case"}))
    (stored.files.root / case).mkdir()
    (stored.files.root / case / "left").touch()
    finish_destructions(stored)
    assert [(stored.files.root / each).exists() for each in (case, kept)] == [False, True]


@on_sqlite
def test_sqlites_log_is_emptied_once_the_reader_that_held_it_lets_go(server, api, stored):
    case, marker = api.new_case(), uuid4().hex
    with stored.engine.connect() as reader:
        reader.exec_driver_sql("BEGIN")
        reader.exec_driver_sql("SELECT count(*) FROM cases").all()
        api.add_table(case, f"{marker},b\n1,2\n".encode())
        ok(api.post(f"/cases/{case}/destroy", json={"name": "A case"}))
        assert holds(server.data, marker)
    wait_for(lambda: not holds(server.data, marker), "the log to be emptied")


def holds(data, marker):
    """Asks another process, since closing a database's file here would drop this one's locks on it."""
    return (
        subprocess.run(
            [sys.executable, "-c", SEARCH, data, marker], capture_output=True, text=True, check=True
        ).stdout
        == "True\n"
    )


def test_requests_that_race_with_a_destruction_get_their_answer_or_404(api):
    case = api.new_case()
    dataset = api.add_table(case, small_table(200))
    analysis = api.start(case, dataset, STEP_ONE)
    api.findings(analysis)
    paths = [
        f"/analyses/{analysis}{part}" for part in ("", "/findings.json", "/evidence.zip", "/tables.xlsx")
    ]
    paths += [f"/datasets/{dataset}", f"/datasets/{dataset}/original", f"/cases/{case}/log/check"]
    answered = set()

    def until_refused(path):
        while (response := api.get(path)).is_success:
            answered.add(path)
        return response.status_code

    with ThreadPoolExecutor(len(paths)) as pool:
        statuses = [pool.submit(until_refused, path) for path in paths]
        try:
            wait_for(lambda: len(answered) == len(paths), "each route to answer once")
        finally:
            ok(api.post(f"/cases/{case}/destroy", json={"name": "A case"}))
        assert [status.result() for status in statuses] == [404] * len(paths)
