"""The log as a file, and damage to it or to the original."""

import hashlib
import json
from uuid import UUID

import httpx
import pytest

from stepthree_backend.actor import UserView
from stepthree_backend.audit.chain import latest_deed
from tests.support.api import ADMIN, PASSWORD, ok
from tests.support.deployments import key, on_sqlite, sql


def busy_case(api):
    case = api.new_case()
    for name in ("a", "Zoë", "c", "d", "A case"):
        ok(api.patch(f"/cases/{case}", json={"name": name}))
    return case


@pytest.fixture(scope="module")
def destroyed(api):
    """An early copy's lines, the last copy's, and the record."""
    case, order = busy_case(api), {"name": "A case", "require_copy": True}
    early = api.get(f"/cases/{case}/log.jsonl").content
    ok(api.patch(f"/cases/{case}", json={"description": "Later."}))
    assert api.post(f"/cases/{case}/destroy", json=order).status_code == 409
    whole = api.get(f"/cases/{case}/log.jsonl")
    assert "A-case_log.jsonl" in whole.headers["content-disposition"]
    return early.splitlines(), whole.content.splitlines(), ok(api.post(f"/cases/{case}/destroy", json=order))


@pytest.fixture
def verify(destroyed, stepthree, tmp_path):
    def run(lines, *options):
        (tmp_path / "log").write_bytes(b"\r\n".join(lines))
        (tmp_path / "record").write_text(json.dumps(destroyed[2]))
        result = stepthree("verify-log", tmp_path / "log", *(options or ("--record", tmp_path / "record")))
        return result.returncode, result.stdout + result.stderr

    return run


def rewritten(lines, start, stop):
    """A forger changes the actor of one entry, and mends the hashes of those up to `stop`."""
    entries, previous = list(map(json.loads, lines)), None
    for entry in entries[start - 1 : stop]:
        event = json.loads(entry["text"])
        entry["text"] = json.dumps(
            event | ({"previous": previous} if previous else {"actor": "x@example.com"})
        )
        entry["hash"] = previous = hashlib.sha256(entry["text"].encode()).hexdigest()
    return [json.dumps(entry).encode() for entry in entries]


def test_the_copy_that_was_taken_last_matches_the_record_or_its_printed_hash(destroyed, verify):
    early, whole, record = destroyed
    head = record["log_head"]
    assert (record["log_copied"], record["log_length"], len(whole)) == (True, 9, 9)
    assert hashlib.sha256(json.loads(whole[-1])["text"].encode()).hexdigest() == head
    assert verify(whole)[0] == verify(whole, "--hash", f"{head[:40].upper()}\n{head[40:]}")[0] == 0
    assert verify(early) == (
        1,
        "FAIL  The copy ends at entry 7 of 9. It was taken earlier, or was cut short.\n",
    )


@on_sqlite
@pytest.mark.parametrize(
    ("damage", "named"),
    [
        (
            lambda lines: [*lines[:1], lines[1].replace(b"admin", b"other"), *lines[2:5], *lines[7:]],
            "entries 2, 6 to 7.",
        ),
        (lambda lines: [*lines[:-1], lines[-1].replace(b"admin", b"other")], "entry 9."),
        (lambda lines: [b"\xff{", *lines[1:]], "entry 1."),
        (lambda lines: [*lines, lines[2]], "Line 10"),
        (lambda lines: rewritten(lines, 3, 3), "entry 3."),
        (lambda lines: rewritten(lines, 3, 9), "No entry has that hash"),
        (lambda lines: [*rewritten(lines, 3, 9), lines[-1].replace(b" 9,", b" 900,", 1)], "entry 900."),
    ],
)
def test_damage_to_a_copy_is_named(destroyed, verify, damage, named):
    status, said = verify(damage(destroyed[1]))
    assert (status, named in said) == (1, True), said


@on_sqlite
def test_bad_input_is_told_apart_from_damage(destroyed, verify):
    early, whole, _ = destroyed
    assert verify([b"a,b", b"1,2"])[0] == verify(whole, "--hash", "abc")[0] == 2
    status, said = verify(whole, "--hash", json.loads(early[-1])["hash"])
    assert (status, "entry 7's" in said) == (1, True)


@on_sqlite
def test_a_damaged_entry_in_the_database_is_named_and_hides_no_other(api, stored, verify):
    case = busy_case(api)
    viewer, this = api.invite(case), f"case_id = '{key(case)}' AND number ="
    triggers = sql(stored, "SELECT name, sql FROM sqlite_master WHERE name LIKE 'forbid%log_entries'")
    for statement in (
        *(f"DROP TRIGGER {name}" for name, _ in triggers),
        f"UPDATE log_entries SET text = 'case.changed, a cell' || x'ff0a' WHERE {this} 2",
        f"DELETE FROM log_entries WHERE {this} 4",
        f"UPDATE log_entries SET text = replace(text, 'case.changed', 'analysis.downloaded') WHERE {this} 6",
        *(definition for _, definition in triggers),
    ):
        with stored.engine.begin() as connection:
            connection.exec_driver_sql(statement)

    entries = api.all(f"/cases/{case}/log")
    assert [entry["number"] for entry in entries if entry["damaged"]] == [2, 4, 6]
    assert [entry["details"].get("name") for entry in entries[:5]] == ["A case", None, "Zoë", None, "d"]
    assert api.read(f"/cases/{case}/log/check")["damaged"] == [2, 4, 6]
    assert api.get(f"/cases/{case}/log/6/file").status_code == 409
    with stored.transaction() as db:
        assert latest_deed(db, UUID(case), UserView(**api.read("/me")), "case.changed").number == 5
    with httpx.Client(base_url=api.url, trust_env=False) as browser:
        browser.post("/login", data={"email": ADMIN, "password": PASSWORD})
        page = browser.get(f"/cases/{case}/log").text
    assert ("entries 2, 4, 6 are altered" in page, page.count(">Damaged<"), "Zoë" in page) == (True, 3, True)
    assert "a cell" not in str(viewer.all(f"/cases/{case}/log"))
    assert viewer.get(f"/cases/{case}/log.jsonl").status_code == 403

    copy = api.get(f"/cases/{case}/log.jsonl").content
    record = ok(api.post(f"/cases/{case}/destroy", json={"name": "A case"}))
    assert record["damaged_entries"] == [2, 4, 6]
    assert verify(copy.splitlines(), "--hash", record["log_head"]) == (
        1,
        "FAIL  Altered or missing: entries 2, 4, 6.\n",
    )
