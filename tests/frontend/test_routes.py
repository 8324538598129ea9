"""Every route of the dashboard, as every role. A route with no rule here fails."""

import subprocess
import sys
from uuid import uuid4

import httpx
import pytest
from fastapi import FastAPI

from stepthree_backend.web.guard import CONTENT_SECURITY_POLICY
from stepthree_frontend.site import mount
from tests.support.api import ADMIN, PASSWORD
from tests.support.routes import route_table
from tests.support.tables import STEP_ONE, small_table
from tests.support.waiting import PATIENCE

CASE, DATASET, ANALYSIS = "/cases/{case_id}", "/datasets/{dataset_id}", "/analyses/{analysis_id}"
RULES = {
    "anyone": {
        "GET /setup": 404,
        "POST /setup": 404,
        "GET /login": 200,
        "GET /problem": 303,
        "POST /login": 401,
        "POST /logout": 303,
        "GET /login/code": 303,
        "POST /login/code": 303,
        "GET /login/enrolment": 303,
        "POST /login/enrolment": 303,
        "GET /open/{kind}": 200,
        "POST /open/{kind}": 303,
        "GET /invitations/{token}": 303,
        "GET /invitation": 404,
        "POST /invitation": 404,
        "GET /reset/{token}": 303,
        "GET /reset": 404,
        "POST /reset": 404,
        "POST /sso": 303,
        "POST /sso/invitation": 404,
        "POST /sso/reset": 404,
        "GET /sso/leave": 303,
        "GET /sso/return": 404,
    },
    "signed in": {
        "GET /": 200,
        "GET /namesake": 200,
        "POST /cases": 201,
        "POST /example": 303,
        "POST /drafts": 200,
        "POST /drafts/discard": 303,
        "GET /account": 200,
        "POST /account/name": 303,
        "POST /account/password": 422,
        "POST /account/second-factor/begin": 422,
        "GET /account/second-factor": 409,
        "POST /account/second-factor": 409,
        "GET /account/second-factor/recovery-codes": 200,
        "POST /account/second-factor/recovery-codes": 422,
        "POST /account/second-factor/remove": 422,
        "POST /account/single-sign-on": 303,
        "POST /account/single-sign-on/remove": 303,
        "GET /destructions/{case_id}/record.json": 404,
        "POST /account/tokens": 200,
        "POST /account/tokens/{token_id}/revoke": 404,
        "GET /destructions/{case_id}": 404,
    },
    "administrator": {
        "GET /users": 200,
        "POST /users/invitations": 200,
        "POST /users/invitations/{invitation_id}/revoke": 404,
        "POST /users/rule": 303,
        "POST /users/ownerless/{ownerless_id}": 422,
        "POST /users/{user_id}": 303,
        "GET /users/{user_id}/deactivate": 200,
        "GET /users/{user_id}/remove-second-factor": 200,
        "POST /users/{user_id}/remove-second-factor": 303,
        "POST /users/{user_id}/reset-link": 200,
    },
    "viewer": {
        f"GET {CASE}": 200,
        f"GET {CASE}/members": 200,
        f"GET {CASE}/log": 200,
        f"GET {CASE}/log.jsonl": 200,
        f"GET {CASE}/log/{{number}}/file": 404,
        f"GET {CASE}/settings": 200,
        f"GET {CASE}/filing": 200,
        f"GET {CASE}/comparison": 200,
        f"GET {CASE}/reports/{{number}}/{{name}}": 200,
        f"GET {DATASET}": 200,
        f"GET {DATASET}/state": 200,
        f"GET {ANALYSIS}": 200,
        f"GET {ANALYSIS}/progress": 200,
        f"GET {ANALYSIS}/exploration": 200,
        f"GET {ANALYSIS}/findings.json": 200,
        f"GET {ANALYSIS}/files/{{name}}": 200,
    },
    "editor": {
        f"POST {CASE}/settings": 303,
        f"POST {CASE}/filing": 200,
        f"POST {CASE}/datasets": 422,
        f"POST {DATASET}/copies": 303,
        f"GET {DATASET}/original": 200,
        f"GET {DATASET}/roles": 200,
        f"POST {DATASET}/roles": 422,
        f"GET {DATASET}/review": 422,
        f"GET {DATASET}/points": 200,
        f"POST {DATASET}/points": 422,
        f"GET {ANALYSIS}/copy": 200,
        f"GET {ANALYSIS}/labels": 200,
        f"POST {ANALYSIS}/labels": 303,
        f"POST {ANALYSIS}/issue": 303,
        f"POST {DATASET}/withdraw": 409,
        f"POST {ANALYSIS}/cancel": 409,
        f"POST {ANALYSIS}/resume": 409,
        f"POST {DATASET}/options": 303,
    },
    "owner": {
        f"POST {CASE}/members/{{user_id}}": 303,
        f"GET {CASE}/members/{{user_id}}/remove": 200,
        f"POST {CASE}/members/{{user_id}}/remove": 303,
        f"POST {CASE}/invitations": 200,
        f"POST {CASE}/invitations/{{invitation_id}}/revoke": 404,
        f"GET {CASE}/destroy": 200,
        f"POST {CASE}/destroy": 422,
        f"POST {CASE}/holds": 303,
        f"GET {CASE}/holds/{{hold_id}}/release": 404,
        f"POST {CASE}/holds/{{hold_id}}/release": 404,
    },
}
"""Who may use each route, and the status that they get from the form below."""
RULE_OF = {route: (rule, status) for rule, routes in RULES.items() for route, status in routes.items()}
ROLES = ("viewer", "editor", "owner")
EVERYONE = ("anonymous", "outsider", "administrator", *ROLES)
FORM = {"name": "Guarded", "name_again": "Another", "email": "nobody@example.com", "password": PASSWORD}
FORM |= {"role": "viewer", "purpose": "A script", "requires": "password", "sign_on_password": PASSWORD}


@pytest.fixture(scope="module")
def send(api, server):
    """Sends a route its form, as one of EVERYONE."""
    owner = api.invite()
    case = owner.new_case("Guarded")
    people = {"outsider": api.invite(), "owner": owner} | {
        role: owner.invite(case, role) for role in ROLES[:2]
    }
    emails = {"administrator": ADMIN} | {who: client.read("/me")["email"] for who, client in people.items()}
    table, spare = (owner.add_table(case, small_table(200)) for _ in range(2))
    analysis = owner.start(case, table, STEP_ONE)
    owner.findings(analysis)
    owner.post(f"/analyses/{analysis}/issue")
    ids = {"case_id": case, "dataset_id": table, "analysis_id": analysis, "name": "tables.xlsx", "number": 1}
    with httpx.Client(base_url=server.url, timeout=PATIENCE, trust_env=False) as client:
        cookies = {"anonymous": ""} | {
            who: client.post("/login", data={"email": email, "password": PASSWORD}, headers={"Cookie": ""})
            .headers["set-cookie"]
            .split(";")[0]
            for who, email in emails.items()
        }

        def send_as(who, route, **query):
            method, path = route.split()
            own = ids | {
                key: uuid4() for key in ("token", "token_id", "invitation_id", "hold_id", "ownerless_id")
            }
            own |= {"user_id": bystanders[path.endswith("/remove")], "kind": "reset"}
            if path.endswith("/options"):
                own["dataset_id"] = spare
            form = None if method == "GET" or path == "/users/{user_id}" else FORM
            form = {"name": "Renamed"} if path == "/account/name" else form
            headers = {"Cookie": "" if path == "/logout" else cookies[who]}
            pair = {"first": analysis, "second": analysis, "place": "/"}
            response = client.request(
                method, path.format(**own), data=form, params=pair | query, headers=headers
            )
            assert method == "GET" or "html" not in response.headers.get("content-type", "")
            while "note=" in (onward := response.headers.get("location", "")) or onward.endswith("/review"):
                response = client.get(onward, headers=headers)
            if path == "/example" and who != "anonymous":
                client.post(f"{response.headers['location']}/cancel", headers=headers)
            return response

        bystanders = [owner.invite(case).read("/me")["id"] for _ in range(2)]
        yield send_as


def test_every_route_has_a_rule():
    app = FastAPI(openapi_url=None)
    mount(app)
    assets = {("MOUNT", "/static"), ("MOUNT", "/plotly")}
    assert route_table(app) == {tuple(route.split()) for route in RULE_OF} | assets


@pytest.mark.parametrize("route", RULE_OF)
def test_each_role_gets_what_the_rule_says(send, route):
    rule, allowed = RULE_OF[route]
    admitted = {
        "anyone": ["anonymous"],
        "signed in": ["outsider"],
        "administrator": ["administrator"],
    }.get(rule) or ROLES[ROLES.index(rule) :]
    refused = [] if rule == "anyone" else ["anonymous"] if rule == "signed in" else EVERYONE
    for who in (who for who in refused if who not in admitted):
        response = send(who, route)
        if who == "anonymous":
            assert response.headers["location"].startswith("/login")
        else:
            assert response.status_code == (404 if rule in ROLES and who not in ROLES else 403), who
        assert "Guarded" not in response.text
    for who in admitted:
        response = send(who, route)
        assert response.status_code == allowed, who
        assert rule == "anyone" or not response.headers.get("location", "").startswith("/login")
        assert response.headers["content-security-policy"] == CONTENT_SECURITY_POLICY


def test_a_viewer_takes_no_rows_away_in_the_evidence(send):
    assert send("viewer", f"GET {ANALYSIS}/files/evidence.zip", include_rows=True).status_code == 403


def test_the_web_process_starts_without_torch_or_matplotlib():
    script = "import sys, stepthree_backend.web.app, stepthree_frontend.site; print(*sys.modules)"
    modules = subprocess.run(
        [sys.executable, "-c", script], capture_output=True, text=True, check=True
    ).stdout.split()
    assert "stepthree_frontend.pages.analyses" in modules
    assert not {"torch", "matplotlib", "plotly"} & set(modules)
