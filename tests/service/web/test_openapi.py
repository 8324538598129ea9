"""Schemathesis against the real server, with the ids of a real case so that requests get past 404."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

from tests.support.api import ok
from tests.support.deployments import sql
from tests.support.tables import SMALLEST, small_table

ROOT = Path(__file__).resolve().parents[3]
CHECKS = "not_a_server_error,status_code_conformance,content_type_conformance,response_schema_conformance"
EXAMPLES = """
generation.max-examples = 6
[[operations]]
include-path-regex = "(zip|pdf|xlsx|password|sign-in|factor|codes|remove)$"  # Each answer takes long to make.
generation.max-examples = 2
"""


@pytest.mark.parametrize("database", ["postgres"], indirect=True)  # It is the stricter of the two.
def test_no_request_gets_a_5xx_or_an_answer_outside_the_schema(server, api, stored, tmp_path):
    owner = api.invite()
    case = owner.new_case()
    table, spare = (owner.add_table(case, small_table(rows)) for rows in (1100, 20))
    analysis = owner.start(case, table, SMALLEST)
    owner.findings(analysis)
    ok(owner.put(f"/cases/{case}/hold", json={"on_hold": True}))
    member = owner.invite(case).read("/me")["id"]
    ids = {"case_id": case, "dataset_id": spare, "analysis_id": analysis, "user_id": member}
    lines = [f'"path.{name}" = "{value}"' for name, value in ids.items()]
    lines += [f'"query.{name}" = "{analysis}"' for name in ("first", "second")]
    (tmp_path / "schemathesis.toml").write_text("\n".join([EXAMPLES, "[parameters]", *lines]))
    hooks = {"SCHEMATHESIS_HOOKS": "tests.support.fuzzing", "PYTHONPATH": str(ROOT), "DATASET": table}

    me = owner.read("/me")["id"]
    ok(api.patch(f"/users/{me}", json={"is_admin": True}))
    try:
        result = subprocess.run(
            [
                Path(sys.executable).with_name("schemathesis"),
                *("run", f"{server.url}/openapi.json", "--header", f"Authorization: Bearer {owner.token}"),
                *("--checks", CHECKS, "--phases", "fuzzing", "--seed", "1"),
                *("--generation-database", "none", "--suppress-health-check", "all", "--max-redirects", "0"),
                *("--request-timeout", "180", "--no-color"),
                *("--exclude-operation-id", "set_sign_in_rule"),  # It would sign the other tests out.
            ],
            cwd=tmp_path,
            env=os.environ | hooks,
            capture_output=True,
            text=True,
        )
    finally:
        ok(api.patch(f"/users/{me}", json={"is_admin": False}))
        sql(stored, "DELETE FROM sign_in_attempts")
    assert result.returncode == 0, result.stdout
    assert "case.changed" in [entry["action"] for entry in owner.all(f"/cases/{case}/log")]
    assert len(owner.all(f"/cases/{case}/analyses")) > 1


def test_every_list_is_paged(server, api):
    schema = ok(api.get(f"{server.url}/openapi.json"))
    lists = 0
    for path, operations in schema["paths"].items():
        answer = operations.get("get", {}).get("responses", {}).get("200", {}).get("content", {})
        shape = answer.get("application/json", {}).get("schema", {})
        assert shape.get("type") != "array", path
        if "/Page_" in shape.get("$ref", ""):
            assert {"offset", "limit"} <= {parameter["name"] for parameter in operations["get"]["parameters"]}
            lists += 1
    assert lists > 10
