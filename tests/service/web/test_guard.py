"""What holds for every request, and what the logs may not hold."""

import json
import logging

import httpx
import pytest

from stepthree_backend.logs import JsonFormatter
from tests.support.api import PASSWORD, ok
from tests.support.server import wait_for
from tests.support.tables import ROLES


@pytest.mark.parametrize(("host", "status"), [("localhost:1", 200), ("[::1]", 200), ("rebound.example", 400)])
def test_only_known_host_names_are_answered(api, host, status):
    assert api.get("/me", headers={"Host": host}).status_code == status


@pytest.mark.parametrize(
    ("headers", "status"),
    [
        ({"Sec-Fetch-Site": "cross-site"}, 403),
        ({"Sec-Fetch-Site": "same-site", "Origin": "http://localhost:8000"}, 403),
        ({"Origin": "http://localhost:8001"}, 403),
        ({"Origin": "null"}, 403),
        ({"Origin": "http://["}, 403),
        ({"Sec-Fetch-Site": "same-origin"}, 201),
        ({"Origin": "http://localhost:8000"}, 201),
    ],
)
def test_a_request_from_another_site_changes_nothing(api, headers, status):
    before = api.read("/cases")["total"]
    response = api.post("/cases", json={"name": "Forged?"}, headers={"Host": "localhost:8000"} | headers)
    assert response.status_code == status
    assert api.read("/cases")["total"] == before + (status == 201)


@pytest.mark.parametrize("path", ["/login", "/healthz", "/api/v1/me", "/docs", "/redoc"])
def test_every_response_carries_a_strict_policy_and_no_page_uses_a_cdn(server, path):
    response = httpx.get(server.url + path, trust_env=False)
    policy = response.headers["content-security-policy"]
    assert "default-src 'none'" in policy
    assert "unsafe" not in policy
    assert response.headers["x-content-type-options"] == "nosniff"
    assert "cdn." not in response.text


@pytest.mark.parametrize("name", ["a\0b", "a\nb", " ", "x" * 201, "\ud800"])
def test_a_name_that_cannot_be_stored_is_refused(api, name):
    body, headers = json.dumps({"name": name}), {"Content-Type": "application/json"}
    assert api.post("/cases", content=body, headers=headers).status_code == 422


def test_the_log_is_json_with_no_rows_names_or_secrets(server, api):
    case = api.new_case("Marker v. Marker")
    dataset = api.add_table(case, b"group,marker\nmarker,1\nother,2\n", "marker.csv")
    assert api.post(
        f"/cases/{case}/check", json={"dataset_id": dataset, "settings": {"roles": ROLES}}
    ).is_error
    assert (
        api.when_read(api.upload(case, b"a,b\n1,2\n3,4\nmarker,marker,marker\n5,6\n"))["state"] != "reading"
    )
    link = ok(api.post(f"/cases/{case}/invitations", json={"email": "marker@example.com", "role": "viewer"}))
    for url in (
        link["url"],
        *(f"{server.url}/invitations/{link['token']}{end}" for end in ("", "/mistyped")),
    ):
        httpx.get(url, trust_env=False)
    api.read(f"/cases/{case}/members")
    wait_for(
        lambda: any(
            line["ids"] == {"case_id": case} and line["route"].endswith("/members")
            for line in server.events("request")
        )
    )

    text = server.log_text
    assert all({"time", "level", "event"} <= json.loads(line).keys() for line in text.split("\n")[:-1])
    secrets = [PASSWORD, api.token, link["token"], server.setup_url.split("=")[1], "marker", "Marker"]
    secrets += filter(None, [httpx.URL(server.settings.get("redis_url", "")).password])
    assert not [secret for secret in secrets if secret in text]


def test_an_exception_is_logged_without_its_message():
    cell = "a cell"
    with pytest.raises(ValueError, match=cell) as raised:
        float(cell)
    record = logging.makeLogRecord(
        {"msg": "failed", "levelname": "ERROR", "exc_info": (None, raised.value, None)}
    )
    line = JsonFormatter().format(record)
    assert json.loads(line)["error"] == "ValueError"
    assert __file__ in json.loads(line)["traceback"][-1]
    assert cell not in line


@pytest.mark.parametrize("text", ["a\0b", "\ud800"])
def test_no_text_in_any_field_is_a_server_error(api, finished, text):
    case = api.new_case()
    dataset = api.add_table(case, b"a,b\n1,2\n")
    proposal = {"dataset_id": finished.dataset, "settings": {"roles": ROLES | {"group": text}}}
    for method, path, body in (
        ("POST", f"/cases/{finished.case}/check", proposal),
        ("PUT", f"/datasets/{dataset}/options", {"sheet": text, "kinds": {text: "number"}}),
        ("PATCH", f"/cases/{case}", {"description": text}),
        ("PATCH", f"/cases/{case}", {text: text}),
        ("PUT", f"/cases/{case}/filing", {"court": text, "bates_prefix": text}),
        ("POST", "/auth/reset-password", {"token": text, "password": text * 12}),
        ("POST", "/auth/sign-in", {"email": "nobody@example.org", "password": text}),
    ):
        response = api.request(
            method, path, content=json.dumps(body), headers={"Content-Type": "application/json"}
        )
        assert response.status_code < 500, path
    assert api.when_read(dataset)["state"] in ("ready", "failed")
