from concurrent.futures import ThreadPoolExecutor
from datetime import timedelta

import pytest
from fastapi import Request, Response
from sqlalchemy import update

from stepthree_backend.accounts.credentials import authenticate, close_session, open_session
from stepthree_backend.accounts.passwords import TRIES_PER_ACCOUNT, WINDOW, digest, hash_password
from stepthree_backend.database import utc_now
from stepthree_backend.models.accounts import Credential, Link, SignInAttempt
from stepthree_backend.web.auth import SESSION_COOKIE, begin_session
from tests.support.api import PASSWORD, Api, ok
from tests.support.deployments import everything_in, sql

NEW_PASSWORD = "another long password"


@pytest.fixture
def guest(api):
    return api.invite()


def sign_in(api, email, password=PASSWORD):
    return api.post("/auth/sign-in", json={"email": email, "password": password})


def accept(api, link, password=PASSWORD):
    return api.post(
        "/auth/accept-invitation", json={"token": link["token"], "name": "Guest", "password": password}
    )


def expire(stored, kind, secret):
    with stored.transaction() as db:
        db.execute(update(kind).where(kind.secret_hash == digest(secret)).values(expires_at=utc_now()))


def test_the_setup_link_works_once(server, api):
    assert api.read("/me")["is_admin"]
    for token in (server.setup_url.split("=")[1], "", "a guess"):
        body = {"token": token, "email": "second@example.com", "name": "Second", "password": PASSWORD}
        assert api.post("/auth/setup", json=body).status_code == 404


def test_an_address_is_the_same_in_any_case_and_a_failure_does_not_tell_who_has_an_account(api, guest):
    email = guest.read("/me")["email"]
    assert sign_in(api, f" {email.upper()} ").status_code == 201
    wrong, unknown = sign_in(api, email, NEW_PASSWORD), sign_in(api, "nobody@example.com")
    assert (wrong.status_code, wrong.json()) == (401, unknown.json())


def test_guessing_is_throttled_even_in_parallel_until_the_window_passes(api, guest, stored):
    email = guest.read("/me")["email"]
    with ThreadPoolExecutor(8) as pool:
        statuses = list(pool.map(lambda _: sign_in(api, email, "a guess").status_code, range(8)))
    while statuses[-1] != 429 or statuses.count(401) < TRIES_PER_ACCOUNT:
        statuses.append(sign_in(api, email, "a guess").status_code)
        assert len(statuses) < 20
    assert statuses.count(401) == TRIES_PER_ACCOUNT
    assert sign_in(api, email).status_code == 429

    with stored.transaction() as db:
        db.execute(update(SignInAttempt).values(at=utc_now() - WINDOW - timedelta(seconds=1)))
    assert sign_in(api, email).status_code == 201


def test_no_secret_is_stored(api, guest, stored):
    link = ok(api.post("/invitations", json={"email": "unused@example.com"}))
    session = open_session(authenticate(stored, "token", guest.token))
    contents = everything_in(stored)
    assert guest.read("/me")["email"] in contents
    assert not [secret for secret in (PASSWORD, guest.token, link["token"], session) if secret in contents]
    assert all(row[0].startswith("$argon2id$") for row in sql(stored, "SELECT password_hash FROM users"))


def test_outside_the_tests_servers_a_hash_is_slow():
    assert hash_password(PASSWORD).startswith("$argon2id$v=19$m=65536,t=3,")


def test_a_token_works_until_it_is_revoked_or_expires(api, guest, stored):
    first, second = (
        ok(guest.post("/tokens", json={"name": name, "days": 7})) for name in ("first", "second")
    )
    assert Api(api.url, first["token"]).read("/me") == guest.read("/me")
    listed = {token["name"]: token for token in guest.all("/tokens")}
    assert listed["first"]["last_used_at"]
    assert "token" not in listed["first"]

    assert api.delete(f"/tokens/{first['id']}").status_code == 404
    ok(guest.delete(f"/tokens/{first['id']}"))
    expire(stored, Credential, second["token"])
    assert [Api(api.url, token["token"]).get("/me").status_code for token in (first, second)] == [401, 401]


def test_a_session_expires_or_ends_and_is_no_token(api, guest, stored):
    actor, response = authenticate(stored, "token", guest.token), Response()
    begin_session(Request({"type": "http", "headers": []}), response, actor)
    cookie, *attributes = response.headers["set-cookie"].split("; ")
    assert {"HttpOnly", "SameSite=lax", "Max-Age=43200"} <= set(attributes)
    session = cookie.removeprefix(f"{SESSION_COOKIE}=")
    assert authenticate(stored, "session", session).user == actor.user
    assert authenticate(stored, "session", guest.token) is None
    assert Api(api.url, session).get("/me", headers={"Cookie": cookie}).status_code == 401

    expire(stored, Credential, session)
    ended = open_session(actor)
    close_session(stored, ended)
    assert authenticate(stored, "session", session) is authenticate(stored, "session", ended) is None


def test_changing_a_password_needs_the_old_one_and_ends_other_sign_ins(api, guest, stored):
    session, email = open_session(authenticate(stored, "token", guest.token)), guest.read("/me")["email"]
    for current, new in ((NEW_PASSWORD, NEW_PASSWORD), (PASSWORD, "too short")):
        refusal = guest.put("/me/password", json={"current_password": current, "password": new})
        assert (refusal.status_code, new in refusal.text) == (422, False)
    elsewhere = api.enter("sign-in", email=email, password=PASSWORD)
    script = Api(api.url, ok(guest.post("/tokens", json={"name": "A script", "days": 1}))["token"])
    ok(guest.put("/me/password", json={"current_password": PASSWORD, "password": NEW_PASSWORD}))
    assert [client.get("/me").status_code for client in (elsewhere, guest, script)] == [401, 200, 200]
    assert authenticate(stored, "session", session) is None
    assert [sign_in(api, email, password).status_code for password in (PASSWORD, NEW_PASSWORD)] == [401, 201]


def test_a_reset_works_once_revokes_tokens_and_is_logged_in_the_users_cases(api, guest):
    case, user = guest.new_case(), guest.read("/me")
    superseded, link = (ok(api.post(f"/users/{user['id']}/reset-link")) for _ in range(2))
    assert link["url"] == f"{api.url}/open/reset#token={link['token']}"
    restored = api.enter("reset-password", token=link["token"], password=NEW_PASSWORD)
    for dead in (superseded, link):
        assert (
            api.post("/auth/reset-password", json={"token": dead["token"], "password": PASSWORD}).status_code
            == 404
        )
    assert guest.get("/me").status_code == 401
    assert [(entry["action"], entry["actor"]) for entry in restored.all(f"/cases/{case}/log")][-2:] == [
        ("account.reset_issued", api.read("/me")["email"]),
        ("account.password_reset", user["email"]),
    ]


def test_a_deactivated_account_has_no_way_in(api, guest):
    user = guest.read("/me")
    link = ok(
        guest.post(f"/cases/{guest.new_case()}/invitations", json={"email": "x@example.com", "role": "owner"})
    )
    ok(api.patch(f"/users/{user['id']}", json={"is_active": False}))
    refusals = guest.get("/me"), sign_in(api, user["email"]), accept(api, link)
    assert [refusal.status_code for refusal in refusals] == [401, 401, 404]
    ok(api.patch(f"/users/{user['id']}", json={"is_active": True}))
    assert sign_in(api, user["email"]).status_code == 201


def test_the_last_administrator_and_the_last_owner_stay(api):
    me, case = api.read("/me")["id"], api.new_case()
    assert api.patch(f"/users/{me}", json={"is_admin": False}).status_code == 409
    assert api.patch(f"/cases/{case}/members/{me}", json={"role": "viewer"}).status_code == 409
    assert api.delete(f"/cases/{case}/members/{me}").status_code == 409


def test_an_invitation_to_an_existing_account_needs_its_password(api, guest):
    case = api.new_case()
    link = ok(
        api.post(f"/cases/{case}/invitations", json={"email": guest.read("/me")["email"], "role": "editor"})
    )
    assert accept(api, link, NEW_PASSWORD).status_code == 401
    assert guest.get(f"/cases/{case}").status_code == 404
    assert [accept(api, link).status_code for _ in range(2)] == [201, 404]
    assert guest.read(f"/cases/{case}")["role"] == "editor"


def test_an_invitation_dies_when_revoked_or_expired_or_when_its_sender_is_removed(api, stored):
    case = api.new_case()
    partner = api.invite(case, "owner")
    revoked, expired, orphaned = (
        ok(sender.post(f"/cases/{case}/invitations", json={"email": f"{name}@example.com", "role": "viewer"}))
        for sender, name in ((api, "revoked"), (api, "expired"), (partner, "orphaned"))
    )
    assert len(api.all(f"/cases/{case}/invitations")) == 3
    ok(api.delete(f"/cases/{case}/invitations/{revoked['id']}"))
    expire(stored, Link, expired["token"])
    ok(api.delete(f"/cases/{case}/members/{partner.read('/me')['id']}"))
    assert [accept(api, link).status_code for link in (revoked, expired, orphaned)] == [404] * 3
    assert api.all(f"/cases/{case}/invitations") == []
    assert partner.get(f"/cases/{case}").status_code == 404


def test_a_user_corrects_their_own_name_and_their_cases_log_it(guest):
    case = guest.new_case()
    assert guest.patch("/me", json={"name": " "}).status_code == 422
    assert (
        ok(guest.patch("/me", json={"name": "Zoë"}))["name"] == guest.all(f"/cases/{case}/members")[0]["name"]
    )
    assert guest.all(f"/cases/{case}/log")[-1]["details"].items() >= {"name": "Zoë", "was": "Guest"}.items()


def test_the_cases_of_a_deactivated_owner_are_handed_over_in_their_members_sight(api, guest):
    staffed, alone, shared = (guest.new_case("A secret name") for _ in range(3))
    editor = guest.invite(staffed, "editor")
    guest.invite(shared, "owner")
    admin, leaver, heir = (client.read("/me") for client in (api, guest, editor))

    def hand_over(case, user):
        return api.post(f"/ownerless-cases/{case}/owner", json={"user_id": user["id"], "reason": "Left."})

    assert hand_over(alone, admin).status_code == 404
    ok(api.patch(f"/users/{leaver['id']}", json={"is_active": False}))
    listed = api.all("/ownerless-cases")
    assert {case["id"] for case in listed} & {staffed, alone, shared} == {staffed, alone}
    assert "A secret name" not in str(listed)
    attempts = ((staffed, admin), (staffed, leaver), (staffed, heir), (staffed, heir), (alone, heir))
    assert [hand_over(*attempt).status_code for attempt in attempts] == [422, 422, 204, 404, 204]

    assert [editor.read(f"/cases/{case}")["role"] for case in (staffed, alone)] == ["owner"] * 2
    entry = editor.all(f"/cases/{staffed}/log")[-1]
    assert (entry["action"], entry["actor"]) == ("case.handed_over", admin["email"])
    assert entry["details"] == {
        "email": heir["email"],
        "was": "editor",
        "former_owners": leaver["email"],
        "reason": "Left.",
    }
    assert api.get(f"/cases/{staffed}").status_code == 404
