"""The review is a job that runs once, and a start runs on the rows that were reviewed."""

import pytest

from tests.support.api import ok
from tests.support.deployments import key, sql
from tests.support.tables import ROLES, SMALLEST, STEP_ONE, small_table


def reviews_run(stored, case):
    query = "SELECT attempt FROM jobs WHERE kind = 'review' AND case_id = :case"
    return sum(attempts for (attempts,) in sql(stored, query, case=key(case)))


def test_a_review_runs_once_for_its_table_and_settings(api, stored):
    case = api.new_case()
    proposal = {"dataset_id": api.add_table(case, small_table(200)), "settings": STEP_ONE}
    first, second = (
        ok(who.post(f"/cases/{case}/check", json=proposal)) for who in (api, api.invite(case, "editor"))
    )
    started = ok(api.post(f"/cases/{case}/analyses", json=proposal))
    assert first == second == started["check"]
    assert reviews_run(stored, case) == 1

    other = ok(
        api.post(f"/cases/{case}/check", json=proposal | {"settings": {"roles": ROLES | {"cutoff": 0.7}}})
    )
    assert other["step_one"] != first["step_one"]
    ok(api.put(f"/datasets/{proposal['dataset_id']}/options", json={"kinds": {"x1": "category"}}))
    api.when_read(proposal["dataset_id"])
    assert ok(api.post(f"/cases/{case}/check", json=proposal))["reading"] != first["reading"]
    assert reviews_run(stored, case) == 3


def test_a_change_that_touches_no_row_waits_for_no_second_review(api, stored):
    case = api.new_case()
    proposal = {"dataset_id": api.add_table(case, small_table(200)), "settings": SMALLEST}
    unconfirmed = SMALLEST["roles"] | {"features_known_at_decision": False}
    other = {"roles": unconfirmed, "performance": "auc", "margin": 0.1, "effort": "quick"}
    first, second = (
        ok(api.post(f"/cases/{case}/check", json=proposal | changed)) for changed in ({"settings": other}, {})
    )
    assert (first["performance"], second["performance"], first["grid"] == second["grid"]) == (
        "auc",
        "loss",
        False,
    )
    analysis = api.start(case, proposal["dataset_id"], SMALLEST, reading=first["reading"])
    assert api.findings(analysis)["data"] == api.read(f"/analyses/{analysis}")["check"]["data"]
    assert reviews_run(stored, case) == 1


@pytest.mark.parametrize("by_a_colleague", [True, False])
def test_a_start_runs_on_no_other_reading_than_was_reviewed(api, by_a_colleague):
    """A program that does not send the reading back is still safe from a colleague's change."""
    case = api.new_case()
    dataset = api.add_table(case, small_table(200))
    proposal = {"dataset_id": dataset, "settings": STEP_ONE}
    reading = ok(api.post(f"/cases/{case}/check", json=proposal))["reading"]
    changer = api.invite(case, "editor") if by_a_colleague else api
    ok(changer.put(f"/datasets/{dataset}/options", json={"kinds": {"x1": "category"}}))
    api.when_read(dataset)

    refusal = api.post(
        f"/cases/{case}/analyses", json=proposal | ({} if by_a_colleague else {"reading": reading})
    )
    assert (refusal.status_code, "review it again" in refusal.text) == (409, True)
    assert api.all(f"/cases/{case}/analyses") == []
    reading = ok(api.post(f"/cases/{case}/check", json=proposal))["reading"]
    assert api.read(f"/analyses/{api.start(case, dataset, STEP_ONE)}")["check"]["reading"] == reading


def test_a_review_that_broke_is_no_refusal_and_is_not_kept(api, stored):
    case = api.new_case()
    proposal = {"dataset_id": api.add_table(case, small_table(200)), "settings": STEP_ONE}
    [(sha256,)] = sql(stored, "SELECT table_sha256 FROM datasets WHERE case_id = :case", case=key(case))
    table = stored.files.path(case, sha256)
    away = table.rename(table.with_suffix(".away"))
    broken = api.post(f"/cases/{case}/check", json=proposal)
    away.rename(table)
    assert (broken.status_code, "stepthree doctor" in broken.text) == (500, True)
    assert ok(api.post(f"/cases/{case}/check", json=proposal))["step_one"]["disparity"]
