"""Two people edit the report's details, and neither loses a word."""

import hashlib
import json

import pytest

from tests.support.api import ok


@pytest.fixture(scope="module")
def colleagues(api):
    case = api.new_case()
    return case, api.invite(case, "editor"), api.invite(case)


def test_changes_to_different_fields_are_both_kept_and_each_version_is_in_the_log(api, colleagues):
    case, expert, viewer = colleagues
    address = f"/cases/{case}/filing"
    read_by_counsel = api.read(address)
    ok(expert.put(address, json={"opinions": "First opinion."}))
    saved = ok(api.put(address, json=read_by_counsel | {"court": "A court"}))
    assert (saved["court"], saved["opinions"]) == ("A court", "First opinion.")
    saved = ok(expert.put(address, json={"opinions": "Second opinion."}))
    assert (saved["court"], saved["opinions"]) == ("A court", "Second opinion.")

    first = next(entry for entry in api.all(f"/cases/{case}/log") if entry["kept"] == "filing")
    earlier = api.get(f"/cases/{case}/log/{first['number']}/file").content
    assert hashlib.sha256(earlier).hexdigest() == first["details"]["sha256"]
    assert json.loads(earlier)["opinions"] == "First opinion."
    assert viewer.get(f"/cases/{case}/log/{first['number']}/file").status_code == 403


def test_changes_to_one_field_conflict_until_the_second_has_read_the_first(api, colleagues):
    case, expert, _ = colleagues
    address = f"/cases/{case}/filing"
    before = api.read(address)
    theirs = ok(expert.put(address, json=expert.read(address) | {"legend": "Theirs"}))
    conflict = api.put(address, json=before | {"legend": "Mine", "plaintiff": "Mine too"})
    assert (conflict.status_code, "Confidentiality legend" in conflict.text) == (409, True)
    assert api.read(address) == theirs

    replaced = ok(api.put(address, json={"legend": "Mine"}))
    assert {name: value for name, value in replaced.items() if value} == {"legend": "Mine"}
