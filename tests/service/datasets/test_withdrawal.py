"""An upload that no analysis used can be withdrawn, and takes its rows with it."""

from tests.support.api import ok
from tests.support.tables import STEP_ONE, small_table


def test_a_withdrawn_upload_leaves_a_log_entry_and_none_of_its_readings(api, server):
    case = api.new_case()
    used = api.add_table(case, small_table(200))
    analysis = api.start(case, used, STEP_ONE)
    api.findings(analysis)
    folder = server.data / "files" / case
    before = set(folder.iterdir())

    wrong = api.add_table(case, small_table(200, seed=1))
    ok(api.put(f"/datasets/{wrong}/options", json={"kinds": {"x1": "category"}}))
    sha256 = api.when_read(wrong)["sha256"]
    twin = api.add_table(case, small_table(200))
    result = api.when_read(api.upload(case, api.get(f"/analyses/{analysis}/findings.json").content))["id"]
    assert len(set(folder.iterdir()) - before) == 3
    for dataset in (wrong, twin, result):
        ok(api.post(f"/datasets/{dataset}/withdraw", json={"reason": "Privileged."}))
    assert set(folder.iterdir()) == before
    assert [dataset["id"] for dataset in api.all(f"/cases/{case}/datasets")] == [used]
    entry = next(entry for entry in api.all(f"/cases/{case}/log") if entry["action"] == "dataset.withdrawn")
    assert (entry["details"]["sha256"], entry["details"]["reason"]) == (sha256, "Privileged.")

    refusal = api.post(f"/datasets/{used}/withdraw", json={})
    assert (refusal.status_code, "Analysis 1" in refusal.text) == (409, True)
    spare = api.upload(case, b"a,b\n1,2\n")
    ok(api.put(f"/cases/{case}/hold", json={"on_hold": True, "reason": "Litigation."}))
    assert "on hold" in api.post(f"/datasets/{spare}/withdraw", json={}).json()["detail"]
