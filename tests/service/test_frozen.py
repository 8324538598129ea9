"""The data folder of every release must open in this one. `freeze.py` makes them."""

import hashlib
import sqlite3
from contextlib import closing

from stepthree.records.findings import METHOD
from tests.service.freeze import thaw
from tests.support.api import ok
from tests.support.deployments import key
from tests.support.reports import members
from tests.support.server import Server, run
from tests.support.stored import assert_holds
from tests.support.tables import SMALLEST


def edit(frozen, statement, *values):
    """Before the upgrade, as release 0.1.0 could have left it."""
    with closing(sqlite3.connect(frozen.data / "stepthree.sqlite3")) as database, database:
        return database.execute(statement, values).fetchall()


def logged(api, frozen, action):
    return [entry for entry in api.all(f"/cases/{frozen.case}/log") if entry["action"] == action]


def test_the_first_releases_data_opens_whole_and_its_work_goes_on_by_todays_method(tmp_path):
    frozen = thaw(tmp_path)
    finished, cancelled = (f"/analyses/{analysis}" for analysis in (frozen.finished, frozen.cancelled))
    stored = dict(
        edit(frozen, "SELECT name, sha256 FROM analysis_files WHERE analysis_id = ?", key(frozen.finished))
    )
    bundle = members((frozen.data / "files" / frozen.case / stored["evidence.zip"]).read_bytes())
    with Server(frozen.data) as server:
        api = server.admin()
        for path, answer in frozen.answers.items():
            assert_holds(api.read(path), answer, path)
        assert {each["method"] for each in api.all(f"/cases/{frozen.case}/analyses")} == {1}

        kept = [entry for entry in api.all(f"/cases/{frozen.case}/log") if entry["kept"]]
        assert [entry["kept"] for entry in kept] == ["filing", "report"]
        for entry in kept:
            content = api.get(f"/cases/{frozen.case}/log/{entry['number']}/file").content
            assert hashlib.sha256(content).hexdigest() == entry["details"]["sha256"]
        assert ok(api.put(f"/cases/{frozen.case}/filing", json={"court": "Another"}))["legend"] == ""

        today = members(api.get(f"{finished}/evidence.zip").content)
        assert today.keys() == bundle.keys()
        assert {name for name in today if today[name] != bundle[name]} == {"report.pdf", "manifest.json"}
        assert today["report.pdf"].startswith(b"%PDF")
        for name in ("tables.xlsx", "charts.zip", "exploration"):
            assert api.get(f"{finished}/{name}").is_success, name

        assert ok(api.post(f"{cancelled}/resume"))["method"] == METHOD
        again = ok(api.post(f"/cases/{frozen.case}/analyses", json=api.read(f"{finished}/copy")))
        assert [entry["details"]["dataset"] for entry in logged(api, frozen, "dataset.reread")] == [
            frozen.dataset
        ]
        resumed = api.findings(frozen.cancelled)
        assert resumed == api.findings(again["id"])
        assert (resumed["method"], len(api.all(f"{cancelled}/points"))) == (
            METHOD,
            resumed["training"]["models"],
        )
        assert_holds(api.read(finished), frozen.answers[finished], finished)
    assert run("doctor", "--no-trial", "--data", frozen.data).returncode == 0


def test_what_was_under_way_at_the_upgrade_starts_afresh_and_a_refused_upload_loses_nothing(tmp_path):
    frozen = thaw(tmp_path)
    edit(frozen, "UPDATE analyses SET state = 'running', ended_at = NULL WHERE id = ?", key(frozen.cancelled))
    edit(
        frozen,
        "UPDATE jobs SET state = 'running', heartbeat_at = '2020-01-01 00:00:00' WHERE state = 'stopped'",
    )
    edit(
        frozen,
        """UPDATE datasets SET options = '{"encoding": "klingon"}' WHERE id = ?""",
        key(frozen.dataset),
    )
    with Server(frozen.data) as server:
        api = server.admin()
        assert api.findings(frozen.cancelled)["method"] == METHOD
        assert len(logged(api, frozen, "analysis.restarted")) == 1

        proposal = {"dataset_id": frozen.dataset, "settings": SMALLEST}
        refusal = api.post(f"/cases/{frozen.case}/check", json=proposal)
        assert (refusal.status_code, "klingon" in refusal.text) == (409, True)
        ok(api.put(f"/datasets/{frozen.dataset}/options", json={}))
        assert api.when_read(frozen.dataset)["rows"] == frozen.answers[f"/datasets/{frozen.dataset}"]["rows"]
