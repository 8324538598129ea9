"""The data folder of every release must open in this one, on either database. `freeze.py` makes them."""

import hashlib
import html
import json
import re
import sqlite3
from contextlib import closing, contextmanager
from types import SimpleNamespace

import polars as pl
import pytest

from stepthree import Exhibit
from stepthree.records.findings import METHOD
from stepthree_backend.reports.formats import HANDOUTS
from tests.gateway.visiting import code_of
from tests.report.reading import sheets
from tests.service.freeze import RELEASES, move_to_postgres, signed_in, thaw
from tests.support.api import PASSWORD, ok
from tests.support.deployments import key
from tests.support.reports import members, pdf_text, squeezed
from tests.support.server import Server
from tests.support.stored import assert_holds, leaves, sentences
from tests.support.tables import SMALLEST

UNCHECKED = "did not check for pools"


def edit(frozen, statement, *values):
    """Before the upgrade, as release 0.1.0 could have left it."""
    with closing(sqlite3.connect(frozen.data / "stepthree.sqlite3")) as database, database:
        return database.execute(statement, values).fetchall()


def logged(api, frozen, action):
    return [entry for entry in api.all(f"/cases/{frozen.case}/log") if entry["action"] == action]


@contextmanager
def serving(frozen, settings):
    if settings:
        move_to_postgres(frozen, settings)
    with Server(frozen.data, **settings) as server, closing(signed_in(server)) as pages:
        yield SimpleNamespace(
            **vars(frozen) | {"api": server.admin(), "browser": pages, "settings": settings}
        )


@pytest.fixture(scope="module")
def upgraded(request, database, tmp_path_factory):
    """A release's folder under today's server. Tests that change it come last."""
    frozen = thaw(tmp_path_factory.mktemp("frozen"), request.param)
    stored = edit(frozen, "SELECT analysis_id, sha256 FROM analysis_files WHERE name = 'evidence.zip'")
    frozen.bundles = {
        own: (frozen.data / "files" / frozen.case / sha256).read_bytes() for own, sha256 in stored
    }
    frozen.findings = {
        path.split("/")[2]: answer
        for path, answer in frozen.answers.items()
        if path.endswith("findings.json")
    }
    with serving(frozen, database()) as served:
        served.first_answers = {path: served.api.read(path) for path in frozen.answers}
        yield served


every_release = pytest.mark.parametrize("upgraded", RELEASES, indirect=True)
first_release = pytest.mark.parametrize("upgraded", ["0.1.0"], indirect=True)


def fetch(client, path):
    return client.get(path).raise_for_status().content


def shown(upgraded, path):
    markup = re.sub(r"<script.*?</script>", "", fetch(upgraded.browser, path).decode(), flags=re.DOTALL)
    return html.unescape(re.sub(r"<[^>]*>", "", markup))


@every_release
def test_the_api_answers_as_it_did_and_every_page_opens(upgraded):
    for path, answer in upgraded.answers.items():
        assert_holds(upgraded.first_answers[path], answer, path)
    case, name = f"/cases/{upgraded.case}", upgraded.api.read(f"/cases/{upgraded.case}")["name"]
    pages = ["/", *(case + part for part in ("", "/log", "/settings", "/members", "/filing"))]
    pages += [
        f"/{kind}/{each['id']}"
        for kind in ("datasets", "analyses")
        for each in upgraded.api.all(f"{case}/{kind}")
    ]
    for path, words in (dict.fromkeys(pages, name) | upgraded.pages).items():
        assert words in html.unescape(fetch(upgraded.browser, path).decode()), path
    if factor := upgraded.second_factor:
        account = {"email": factor["email"], "password": PASSWORD}
        tries = (account | {"code": code} for code in (None, code_of(factor["key"], 1), factor["code"]))
        assert [upgraded.api.post("/auth/sign-in", json=each).status_code for each in tries] == [
            401,
            201,
            201,
        ]


@every_release
def test_what_was_uploaded_or_handed_out_comes_back_byte_for_byte(upgraded):
    api, log = upgraded.api, f"/cases/{upgraded.case}/log"
    kept = {
        f"{log}/{each['number']}/file": each["details"]["sha256"]
        for each in api.all(log)
        if each["kept"] == "report"
    }
    assert kept
    assert all(f'href="{path}"' in fetch(upgraded.browser, log).decode() for path in kept)
    uploads = {
        f"/datasets/{each['id']}/original": each["sha256"]
        for each in api.all(f"/cases/{upgraded.case}/datasets")
    }
    for client, files in ((api, kept | uploads | upgraded.files), (upgraded.browser, kept | uploads)):
        assert {path: hashlib.sha256(fetch(client, path)).hexdigest() for path in files} == files


@every_release
def test_a_finished_analysis_hands_out_each_file_and_its_bundle_changes_only_in_its_report(upgraded):
    analysis = upgraded.finished
    then = members(upgraded.bundles[key(analysis)])
    files = {name: upgraded.browser.get(f"/analyses/{analysis}/files/{name}") for name in HANDOUTS}
    assert {name for name, answer in files.items() if not answer.is_success} <= {"card.xlsx"}
    assert files["alternative.json"].content == then["alternative.json"]
    now = members(files["evidence.zip"].content)
    changed = {name for name in now | then if now.get(name) != then.get(name)}
    assert changed - {"report.json"} == {"report.pdf", "manifest.json"}
    assert json.loads(now["manifest.json"]).keys() == json.loads(then["manifest.json"]).keys()


@first_release
def test_each_output_holds_every_stored_sentence_and_figure_and_opens_with_what_was_not_checked(upgraded):
    for analysis, stored in upgraded.findings.items():
        path = f"/analyses/{analysis}"
        page, pdf = squeezed(shown(upgraded, path)), pdf_text(fetch(upgraded.api, f"{path}/report.pdf"))
        book = sheets(fetch(upgraded.api, f"{path}/tables.xlsx"))
        cells = [cell for sheet in book.values() for row in sheet for cell in row if cell]
        assert "Runagain" in page

        found = {name: part for name, part in stored.items() if name not in ("settings", "curves")}
        for text in (page, pdf, squeezed(" ".join(cells))):
            assert text.index(squeezed(UNCHECKED)) < text.index(squeezed(stored["reason"])[:40])
            assert [sentence for sentence in sentences(found) if squeezed(sentence) not in text] == []
            assert not any(squeezed(today) in text for today in ("Guards leave out", "Cross-examination"))

        # Lists of figures are drawn, or rounded in tables.
        figures = [leaf for leaf in leaves(found, within=dict) if isinstance(leaf, float)]
        numbers = [float(cell) for cell in cells if re.fullmatch(r"-?\d+(\.\d+)?(e-?\d+)?", cell)]
        assert figures
        for figure in figures:
            digits = f"{abs(figure):,.6g}".partition("e")[0]
            assert (digits in page, digits in pdf) == (True, True), figure
            assert pytest.approx(figure, abs=1e-8) in numbers


@first_release
def test_what_if_answers_from_the_stored_law_with_no_bound(upgraded):
    stored = upgraded.findings[upgraded.finished]["projection"]
    path = f"/analyses/{upgraded.finished}/exploration"
    declared, larger = (
        upgraded.api.read(path, **asked)["projection"] for asked in ({}, {"parameters": 10**7})
    )
    assert declared["loss"] == pytest.approx(stored["loss"])
    assert larger["parameters"] == 10**7
    assert [larger[name] for name in ("upper", "delta_lower", "supported")] == [None, None, False]
    assert "with no bound" in ok(upgraded.browser.get(path, params={"parameters": 10**7}))["answer"]


@first_release
def test_its_model_scores_as_it_did_and_its_bundle_names_the_release_that_replays_it(
    upgraded, stepthree, tmp_path
):
    for name in ("alternative.json", "evidence.zip"):
        (tmp_path / name).write_bytes(fetch(upgraded.api, f"/analyses/{upgraded.finished}/{name}"))
    exhibit = Exhibit.load(tmp_path / "alternative.json")
    (tmp_path / "table.csv").write_bytes(fetch(upgraded.api, f"/datasets/{upgraded.dataset}/original"))
    with pytest.warns(UserWarning, match=UNCHECKED):
        scored = exhibit.score(exhibit.read(tmp_path / "table.csv"))
    then = pl.read_csv(members(upgraded.bundles[key(upgraded.finished)])["decisions.csv"])
    now = then.join(scored, on="row", suffix="_now")
    assert len(now) == len(then) > 0
    assert now["score_now"].to_list() == pytest.approx(now["score"].to_list(), abs=1e-6)

    assert stepthree("verify", tmp_path / "evidence.zip").returncode == 0
    for flag in ("--replay", "--retrain"):
        refusal = stepthree("verify", tmp_path / "evidence.zip", flag)
        assert (refusal.returncode, "0.1.0 (commit 3c94c47)" in refusal.stderr) == (2, True)


@every_release
def test_unfinished_work_goes_on_by_todays_method_and_finished_work_is_untouched(
    upgraded, stepthree, monkeypatch
):
    api = upgraded.api
    finished, cancelled = (f"/analyses/{analysis}" for analysis in (upgraded.finished, upgraded.cancelled))
    assert_holds(api.read(f"{cancelled}/points"), upgraded.answers[f"{cancelled}/points"], cancelled)
    is_first = api.read(finished)["method"] == 1
    assert ok(api.post(f"{cancelled}/resume"))["method"] == METHOD
    again = ok(api.post(f"/cases/{upgraded.case}/analyses", json=api.read(f"{finished}/copy")))
    resumed = api.findings(upgraded.cancelled)
    assert (resumed["method"], len(api.all(f"{cancelled}/points"))) == (METHOD, resumed["training"]["models"])
    if is_first:
        assert resumed == api.findings(again["id"])
        assert [each["details"]["dataset"] for each in logged(api, upgraded, "dataset.reread")] == [
            upgraded.dataset
        ]
    for path in (finished, f"{finished}/findings.json"):
        assert_holds(api.read(path), upgraded.answers[path], path)
    monkeypatch.setenv("STEPTHREE_DATABASE_URL", upgraded.settings.get("database_url", ""))
    checked = stepthree("doctor", "--no-trial", "--data", upgraded.data)
    assert checked.returncode == 0, checked.stdout


def test_what_was_under_way_at_the_upgrade_starts_afresh_and_a_refused_upload_loses_nothing(
    database, tmp_path
):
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
    with serving(frozen, database()) as upgraded:
        api = upgraded.api
        assert api.findings(frozen.cancelled)["method"] == METHOD
        assert len(logged(api, frozen, "analysis.restarted")) == 1

        proposal = {"dataset_id": frozen.dataset, "settings": SMALLEST}
        refusal = api.post(f"/cases/{frozen.case}/check", json=proposal)
        assert (refusal.status_code, "klingon" in refusal.text) == (409, True)
        ok(api.put(f"/datasets/{frozen.dataset}/options", json={}))
        assert api.when_read(frozen.dataset)["rows"] == frozen.answers[f"/datasets/{frozen.dataset}"]["rows"]
