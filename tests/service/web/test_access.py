"""Every route, as every role. A route with no rule here fails."""

from uuid import uuid4

import pytest

from stepthree_backend.web.app import create_app
from tests.support.api import PASSWORD, Api, ok
from tests.support.routes import route_table
from tests.support.tables import STEP_ONE, small_table

CASE, DATASET, ANALYSIS = "/cases/{case_id}", "/datasets/{dataset_id}", "/analyses/{analysis_id}"
RULES = {
    "anyone": {
        "POST /auth/setup": 404,
        "POST /auth/sign-in": 201,
        "POST /auth/accept-invitation": 404,
        "POST /auth/reset-password": 404,
    },
    "signed in": {
        "GET /me": 200,
        "PATCH /me": 200,
        "PUT /me/password": 204,
        "POST /me/second-factor": 422,
        "POST /me/second-factor/confirm": 409,
        "POST /me/second-factor/recovery-codes": 422,
        "POST /me/second-factor/remove": 422,
        "POST /me/single-sign-on/remove": 422,
        "GET /sign-in-rule": 200,
        "GET /destructions/{destroyed_id}": 404,
        "GET /tokens": 200,
        "POST /tokens": 201,
        "DELETE /tokens/{token_id}": 204,
        "GET /cases": 200,
        "POST /cases": 201,
        "POST /examples": 202,
        "GET /destructions": 200,
        "GET /workers": 200,
    },
    "administrator": {
        "GET /users": 200,
        "PATCH /users/{user_id}": 200,
        "POST /users/{user_id}/reset-link": 201,
        "DELETE /users/{user_id}/second-factor": 204,
        "PUT /sign-in-rule": 200,
        "GET /ownerless-cases": 200,
        "POST /ownerless-cases/{ownerless_id}/owner": 404,
        "GET /invitations": 200,
        "POST /invitations": 201,
        "DELETE /invitations/{invitation_id}": 204,
    },
    "viewer": {
        f"GET {CASE}": 200,
        f"GET {CASE}/members": 200,
        f"GET {CASE}/log": 200,
        f"GET {CASE}/holds": 200,
        f"GET {CASE}/log.jsonl": 200,
        f"GET {CASE}/log/check": 200,
        f"GET {CASE}/log/{{number}}/file": 404,
        f"GET {CASE}/datasets": 200,
        f"GET {CASE}/analyses": 200,
        f"GET {DATASET}": 200,
        f"GET {ANALYSIS}": 200,
        f"GET {ANALYSIS}/progress": 200,
        f"GET {ANALYSIS}/points": 200,
        f"GET {ANALYSIS}/units": 200,
        f"GET {ANALYSIS}/findings.json": 200,
        f"GET {ANALYSIS}/report.pdf": 200,
        f"GET {ANALYSIS}/evidence.zip": 200,
        f"GET {ANALYSIS}/report.docx": 200,
        f"GET {ANALYSIS}/tables.xlsx": 200,
        f"GET {ANALYSIS}/charts.zip": 200,
        f"GET {ANALYSIS}/alternative.json": 409,
        f"GET {ANALYSIS}/card.xlsx": 409,
        f"GET {ANALYSIS}/exploration": 422,
        f"GET {CASE}/comparison": 200,
        f"GET {CASE}/filing": 200,
        f"GET {ANALYSIS}/filing": 200,
        f"GET {CASE}/runs": 200,
        f"GET {CASE}/reports": 200,
        f"GET {CASE}/reports/{{number}}/{{name}}": 200,
    },
    "editor": {
        f"PATCH {CASE}": 200,
        f"POST {CASE}/datasets": 202,
        f"POST {CASE}/check": 200,
        f"POST {CASE}/analyses": 202,
        f"POST {CASE}/fits": 422,
        f"PUT {CASE}/filing": 200,
        f"PATCH {ANALYSIS}/filing": 200,
        f"POST {ANALYSIS}/issue": 201,
        f"POST {DATASET}/withdraw": 409,
        f"GET {ANALYSIS}/copy": 200,
        f"PUT {DATASET}/options": 202,
        f"POST {DATASET}/copies": 202,
        f"GET {DATASET}/original": 200,
        f"POST {ANALYSIS}/cancel": 409,
        f"POST {ANALYSIS}/resume": 409,
    },
    "owner": {
        f"PATCH {CASE}/members/{{user_id}}": 200,
        f"DELETE {CASE}/members/{{user_id}}": 204,
        f"GET {CASE}/invitations": 200,
        f"POST {CASE}/invitations": 201,
        f"DELETE {CASE}/invitations/{{invitation_id}}": 204,
        f"POST {CASE}/holds": 201,
        f"POST {CASE}/holds/{{hold_id}}/release": 404,
        f"PUT {CASE}/hold": 200,
        f"POST {CASE}/destroy": 409,
    },
}
"""Who may call each route, and the status that they get. The case is on hold, and its analysis finished."""
OPEN = {("GET", "/healthz"), ("GET", "/openapi.json")}
ROLES = ("viewer", "editor", "owner")
RULE_OF = {route: (rule, status) for rule, routes in RULES.items() for route, status in routes.items()}


class World:
    def __init__(self, admin):
        owner = admin.invite()
        self.case = owner.new_case("Guarded")
        self.callers = {
            "anonymous": Api(admin.url),
            "outsider": admin.invite(),
            "administrator": admin,
            "viewer": owner.invite(self.case, "viewer"),
            "editor": owner.invite(self.case, "editor"),
            "owner": owner,
        }
        self.email = owner.read("/me")["email"]
        self.bystander = owner.invite(self.case).read("/me")["id"]
        self.table, self.spare = (owner.add_table(self.case, small_table(200)) for _ in range(2))
        self.analysis = owner.start(self.case, self.table, STEP_ONE)
        owner.findings(self.analysis)
        ok(owner.post(f"/analyses/{self.analysis}/issue"))
        ok(owner.put(f"/cases/{self.case}/hold", json={"on_hold": True}))

    def ids(self, route, caller):
        """Real ones, made afresh where the route uses them up."""
        ids = {"case_id": self.case, "dataset_id": self.spare, "analysis_id": self.analysis}
        ids |= {"user_id": self.bystander, "token_id": uuid4(), "number": 1, "name": "tables.xlsx"}
        ids |= {"hold_id": uuid4(), "ownerless_id": self.case, "destroyed_id": self.case}
        owner, invitee = self.callers["owner"], {"email": "invitee@example.com"}
        if route == "DELETE /tokens/{token_id}" and caller.token:
            ids["token_id"] = ok(caller.post("/tokens", json={"name": "spare"}))["id"]
        if route == "DELETE /invitations/{invitation_id}":
            ids["invitation_id"] = ok(self.callers["administrator"].post("/invitations", json=invitee))["id"]
        if route == f"DELETE {CASE}/invitations/{{invitation_id}}":
            link = owner.post(f"/cases/{self.case}/invitations", json=invitee | {"role": "viewer"})
            ids["invitation_id"] = ok(link)["id"]
        if route == f"DELETE {CASE}/members/{{user_id}}" and caller is owner:
            ids["user_id"] = owner.invite(self.case).read("/me")["id"]
        return ids

    def send(self, caller, route, ids):
        link = {"token": "a guess", "password": PASSWORD}
        proposal = {"dataset_id": self.table, "settings": STEP_ONE}
        body = {
            "setup": link | {"email": "x@example.com", "name": "X"},
            "sign-in": {"email": self.email, "password": PASSWORD},
            "accept-invitation": link,
            "reset-password": link,
            "password": {"current_password": PASSWORD, "password": PASSWORD},
            "me": {"name": "Guest"},
            "confirm": {"code": "0"},
            "sign-in-rule": {"requires": "password"},
            "owner": {"user_id": self.bystander},
            "tokens": {"name": "A token"},
            "cases": {"name": "A case"},
            "invitations": {"email": "x@example.com"} | ({"role": "viewer"} if CASE in route else {}),
            "{user_id}": {"role": "viewer"} if CASE in route else {},
            "check": proposal,
            "analyses": proposal,
            "fits": {"dataset_id": self.table},
            "hold": {"on_hold": True},
            "destroy": {"name": "Guarded"},
        }.get(route.rsplit("/", 1)[1], {})
        method, path = route.split()
        if route == f"POST {CASE}/datasets":
            return caller.post(path.format(**ids), files={"file": ("a.csv", b"a,b\n1,2\n")})
        if route == f"GET {CASE}/comparison":
            return caller.get(path.format(**ids), params=dict.fromkeys(("first", "second"), self.analysis))
        return caller.request(method, path.format(**ids), json=None if method in ("GET", "DELETE") else body)


@pytest.fixture(scope="module")
def world(api):
    return World(api)


def refusal_for(rule, who):
    if rule == "anyone":
        return None
    if who == "anonymous":
        return 401
    if rule == "administrator":
        return None if who == "administrator" else 403
    if rule in ROLES and who not in ROLES:
        return 404
    return 403 if rule in ROLES and ROLES.index(who) < ROLES.index(rule) else None


def test_every_route_has_a_rule(stored):
    ruled = {(method, f"/api/v1{path}") for method, path in map(str.split, RULE_OF)}
    assert route_table(create_app(stored)) == ruled | OPEN


@pytest.mark.parametrize("route", RULE_OF)
def test_each_role_gets_what_the_rule_says(world, route):
    rule, allowed = RULE_OF[route]
    for who, caller in world.callers.items():
        ids = world.ids(route, caller)
        response = world.send(caller, route, ids)
        assert response.status_code == (refusal_for(rule, who) or allowed), f"{who}: {response.text[:200]}"
        if refusal_for(rule, who) == 404:
            assert (
                response.json()
                == world.send(
                    caller, route, dict.fromkeys(ids, uuid4()) | {"number": 1, "name": "tables.xlsx"}
                ).json()
            )
        if route == "POST /examples" and response.is_success:
            caller.post(f"/analyses/{response.json()['id']}/cancel")


def test_lists_hold_only_the_callers_own(world):
    for who, caller in world.callers.items():
        if who != "anonymous":
            assert (world.case in [case["id"] for case in caller.all("/cases")]) == (who in ROLES)


def test_an_owner_of_one_case_reaches_nothing_in_another_through_it(world):
    outsider = world.callers["outsider"]
    own, ids = outsider.new_case(), world.ids(f"DELETE {CASE}/invitations/{{invitation_id}}", outsider)
    assert outsider.delete(f"/cases/{own}/invitations/{ids['invitation_id']}").status_code == 404
    assert outsider.delete(f"/cases/{own}/members/{world.bystander}").status_code == 404
    assert world.callers["administrator"].delete(f"/invitations/{ids['invitation_id']}").status_code == 404
