import hashlib
import json
from itertools import product

import pytest
from sqlalchemy.exc import IntegrityError

from stepthree import ScalingLaw
from tests.support.api import ok
from tests.support.deployments import key, on_sqlite, sql
from tests.support.reports import members, pdf_text, squeezed
from tests.support.tables import QUICK, ROLES, STEP_ONE, small_table


def test_an_analysis_ends_in_findings_a_report_and_evidence(api, finished):
    rows = [line.split(",") for line in small_table().decode().splitlines()[1:]]
    selected = [float(row[5]) >= 0.5 for row in rows if row[1] == "b"]
    protected = finished.findings["disparity"]["protected"]
    assert (protected["selected"], protected["rows"]) == (sum(selected), len(selected))
    assert finished.findings["projection"]["gap"]
    assert not finished.findings["simulated"]

    report = api.get(f"/analyses/{finished.analysis}/report.pdf")
    assert report.headers["content-type"] == "application/pdf"
    assert squeezed("A finished case") in pdf_text(report.content)
    evidence = members(api.get(f"/analyses/{finished.analysis}/evidence.zip").content)
    assert json.loads(evidence["findings.json"]) == finished.findings
    assert evidence["report.pdf"] == report.content


def test_every_model_has_its_point_and_every_unit_its_device(api, finished):
    progress = api.progress(finished.analysis)
    points = api.all(f"/analyses/{finished.analysis}/points")
    units = api.all(f"/analyses/{finished.analysis}/units")
    assert len(points) == progress["models_done"] == finished.findings["training"]["models"] > 0
    assert len(units) == progress["units_done"] == progress["units_planned"]
    assert {point["unit"] for point in points} == {unit["key"] for unit in units if unit["kind"] != "search"}
    assert {unit["device"] for unit in units} == set(finished.findings["training"]["devices"])
    assert {(unit["state"], unit["attempts"]) for unit in units} == {("done", 1)}

    page = api.read(f"/analyses/{finished.analysis}/points", offset=3, limit=2)
    assert (page["items"], page["total"]) == (points[3:5], len(points))
    beyond = api.read(f"/analyses/{finished.analysis}/points", offset=len(points) + 5)
    assert (beyond["items"], beyond["total"]) == ([], len(points))


def test_a_check_reads_the_roles_back_and_logs_nothing(api, finished):
    before = api.read(f"/cases/{finished.case}/log/check")
    proposal = {"dataset_id": finished.dataset, "settings": QUICK}
    check = ok(api.post(f"/cases/{finished.case}/check", json=proposal))
    assert check["data"] == finished.findings["data"]
    assert check["step_one"]["disparity"] == finished.findings["disparity"]
    assert check["estimate_seconds"] > 0
    assert check["workers"] == 1
    assert api.read(f"/cases/{finished.case}/log/check") == before


@pytest.mark.parametrize("route", ["check", "analyses"])
@pytest.mark.parametrize(
    ("settings", "named"),
    [
        (QUICK | {"roles": QUICK["roles"] | {"outcome": "defaulted"}}, "defaulted"),
        (QUICK | {"roles": QUICK["roles"] | {"protected": ["zebra"]}}, "zebra"),
        (QUICK | {"margin": 2}, "settings.margin"),
        (QUICK | {"contested": {"loss": 0.5}}, "contested gap"),
        (QUICK | {"text_encoding": "sentences"}, "no sentence encoder"),
        (QUICK | {"text_encoder": "a/name"}, "settings.text_encoder"),
    ],
)
def test_bad_input_is_refused_before_anything_is_stored(api, finished, route, settings, named):
    before = api.all(f"/cases/{finished.case}/analyses")
    body = {"dataset_id": finished.dataset, "settings": settings}
    refusal = api.post(f"/cases/{finished.case}/{route}", json=body)
    assert refusal.status_code == 422
    assert named in refusal.json()["detail"]
    assert api.all(f"/cases/{finished.case}/analyses") == before


def test_a_dataset_of_another_case_cannot_be_used(api, finished):
    body = {"dataset_id": finished.dataset, "settings": QUICK}
    assert api.post(f"/cases/{api.new_case()}/analyses", json=body).status_code == 404


@on_sqlite
def test_test_rows_and_scores_may_come_in_tables_of_their_own(api):
    case, unscored = api.new_case(), ("id", "group", "x1", "x2", "x3", "repaid")
    scores = small_table(900, columns=("id", "score"))
    scores += small_table(600, 1, 901, ("id", "score")).split(b"\n", 1)[1]
    analysis = api.start(
        case,
        api.add_table(case, small_table(900, columns=unscored)),
        QUICK,
        test_dataset_id=api.add_table(case, small_table(600, 1, 901, unscored), "test.csv"),
        scores_dataset_id=api.add_table(case, scores, "scores.csv"),
    )
    data = api.findings(analysis)["data"]
    assert (data["test_table"]["name"], data["score_table"]["name"]) == ("test.csv", "scores.csv")
    assert data["split"]["test"]["total"] == 600


def test_reading_a_table_again_changes_no_analysis_made_from_it(api):
    case = api.new_case()
    dataset = api.add_table(case, small_table())
    analysis = api.start(case, dataset, STEP_ONE)
    ok(api.put(f"/datasets/{dataset}/options", json={"header_row": 0}))
    findings = api.findings(analysis)
    assert api.when_read(dataset)["rows"] == 1501
    assert findings["data"]["table"]["rows"] == 1500
    assert findings["projection"] is None
    assert api.read(f"/analyses/{analysis}")["inputs"]["table"]["options"]["header_row"] is None
    refusal = api.post(f"/cases/{case}/check", json={"dataset_id": dataset, "settings": {"roles": ROLES}})
    assert refusal.status_code == 422


def test_a_finished_analysis_cannot_change(api, finished, stored):
    for action in ("cancel", "resume"):
        assert api.post(f"/analyses/{finished.analysis}/{action}").status_code == 409
    for statement in (
        "UPDATE analyses SET finding = 'demonstrated' WHERE id = :id",
        "UPDATE analysis_files SET sha256 = '' WHERE analysis_id = :id",
        "UPDATE points SET point = '' WHERE analysis_id = :id",
        "DELETE FROM analyses WHERE id = :id",
    ):
        with pytest.raises(IntegrityError, match="immutable"):
            sql(stored, statement, id=key(finished.analysis))


def test_a_report_lists_later_analyses_and_the_filing_and_each_one_handed_out_is_kept(api):
    case = api.new_case()
    dataset = api.add_table(case, small_table(200))
    first = api.start(case, dataset, STEP_ONE)
    findings = api.findings(first)
    before = api.get(f"/analyses/{first}/report.pdf").content
    assert squeezed("the case held no other analysis") in pdf_text(before)

    api.findings(api.start(case, dataset, {"roles": ROLES | {"cutoff": 0.75}}, name="Second try"))
    ok(api.patch(f"/analyses/{first}/filing", json={"opinions": "A draft opinion.", "bates_prefix": "PLTF-"}))
    after = api.get(f"/analyses/{first}/report.pdf").content
    for text in ("Second try", "Cutoff: 0.75 instead of 0.5", "A draft opinion."):
        assert squeezed(text) in pdf_text(after)
    assert "PLTF" not in pdf_text(after)  # Only an issued report has Bates numbers.
    assert api.findings(first) == findings

    log = api.all(f"/cases/{case}/log")
    kept = [
        api.get(f"/cases/{case}/log/{entry['number']}/file").content
        for entry in log
        if entry["kept"] == "report"
    ]
    assert kept == [before, after]
    assert "draft" not in str(log)


@on_sqlite
def test_a_report_discloses_a_run_on_an_edited_copy_of_the_same_name(api):
    case, edited = api.new_case(), small_table(200).replace(b"\np7,a", b"\np7,b").replace(b"p9,", b"q9,")
    table, copy = api.add_table(case, small_table(200)), api.add_table(case, edited)
    ok(api.put(f"/datasets/{copy}/options", json={"kinds": {"x1": "category"}}))
    api.when_read(copy)
    *_, last = [api.when_ended(api.start(case, each, STEP_ONE))["id"] for each in (copy, table, table)]
    text = pdf_text(api.get(f"/analyses/{last}/report.pdf").content)
    assert (
        squeezed(f"another file, SHA-256 {hashlib.sha256(edited).hexdigest()[:8]}…, x1 as category") in text
    )
    assert squeezed("table.csv (the same file") in text


@on_sqlite
def test_the_bundle_holds_rows_only_on_request_and_the_other_side_can_replay_it(
    api, finished, stepthree, tmp_path
):
    address = f"/analyses/{finished.analysis}/evidence.zip"
    assert not [name for name in members(api.get(address).content) if name.startswith("data/")]
    assert api.invite(finished.case).get(address, params={"include_rows": True}).status_code == 403

    response = api.get(address, params={"include_rows": True})
    bundle, logged = response.content, api.all(f"/cases/{finished.case}/log")[-1]["details"]
    assert response.headers["content-disposition"].endswith('_evidence-with-rows.zip"')
    assert (logged["file"], logged["rows"]) == ("evidence-with-rows.zip", "included")
    files = members(bundle)
    assert files["data/table/table.csv"] == api.get(f"/datasets/{finished.dataset}/original").content
    assert files["alternative.json"] == api.get(f"/analyses/{finished.analysis}/alternative.json").content
    (tmp_path / "evidence.zip").write_bytes(bundle)
    replay = stepthree("verify", tmp_path / "evidence.zip", "--replay")
    assert replay.returncode == 0, replay.stdout + replay.stderr


@on_sqlite
def test_exploring_at_the_declared_choices_gives_the_findings_own_projection(api, finished):
    address = f"/analyses/{finished.analysis}/exploration"
    declared = finished.findings["projection"]
    assert api.read(address)["projection"] == declared
    assert api.read(address, margin=0.5)["projection"]["allowed_loss"] > declared["allowed_loss"]
    assert api.get(address, params={"margin": 1}).status_code == 422


def test_a_copy_differs_only_where_it_was_changed(api):
    case = api.new_case()
    first = api.start(case, api.add_table(case, small_table(200)), STEP_ONE)
    copy = api.read(f"/analyses/{first}/copy")
    copy["settings"]["roles"]["cutoff"] = 0.7
    second = ok(api.post(f"/cases/{case}/analyses", json=copy))["id"]
    ratios = [f"{api.findings(each)['disparity']['impact_ratio']:.3f}" for each in (first, second)]
    pair = api.read(f"/cases/{case}/comparison", first=first, second=second)
    assert pair["differences"] == [{"label": "Cutoff", "first": "0.5", "second": "0.7"}]
    assert ["Impact ratio, all rows", *ratios] in [list(row.values()) for row in pair["figures"]]
    elsewhere = api.get(f"/cases/{api.new_case()}/comparison", params={"first": first, "second": second})
    assert elsewhere.status_code == 404


def test_points_trained_elsewhere_give_back_the_law_that_made_them(api):
    law = ScalingLaw(C1=0.195, C2=9, C3=0.5, C4=0.5, C5=0.08, C6=0.43, C7=0.85)
    grid = product((8080, 28960, 109120), (2500, 10000, 40000), (0, 0.1, 0.2, 0.3))
    lines = ["parameters,rows,gap,loss", *(f"{n},{d},{gap},{law.loss(gap, n, d)}" for n, d, gap in grid)]
    case = api.new_case()
    body = {"dataset_id": api.add_table(case, "\n".join(lines).encode())}
    body["settings"] = {"contested": {"parameters": 10**6, "training_rows": 10**6}}
    fit = ok(api.post(f"/cases/{case}/fits", json=body))
    findings = api.findings(fit["id"])
    assert findings["finding"] == "not_shown"
    assert findings["projection"]["loss"][0] == pytest.approx(law.loss(0, 10**6, 10**6), abs=1e-3)
    assert api.read(f"/analyses/{fit['id']}/copy") == body | {"settings": fit["settings"], "name": None}

    other = api.start(case, api.add_table(case, small_table(200)), STEP_ONE)
    api.findings(other)
    assert squeezed("points trained elsewhere") in pdf_text(api.get(f"/analyses/{other}/report.pdf").content)
