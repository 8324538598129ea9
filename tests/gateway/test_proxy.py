"""Through deploy/Caddyfile."""

import hashlib
import json

import httpx

from stepthree_backend.accounts.passwords import TRIES_PER_ADDRESS
from stepthree_backend.models.accounts import SignInAttempt
from tests.support.api import ADMIN, PASSWORD, ok
from tests.support.deployments import sql
from tests.support.waiting import wait_for


def fail_often(stored):
    """One real failure was made. Each more would take a slow hash."""
    [(address,)] = sql(stored, "SELECT address FROM sign_in_attempts")
    with stored.transaction() as db:
        db.add_all(SignInAttempt(email_hash=str(n), address=address) for n in range(TRIES_PER_ADDRESS - 1))
    return address


def test_signing_in_sets_a_secure_cookie_and_every_redirect_stays_on_https(visitor, proxy):
    browser = visitor().go("/users/?offset=0")
    assert (browser.place, browser.page.url.params["next"]) == ("/login", "/users?offset=0")
    assert [step.url.scheme for step in (*browser.page.history, browser.page)] == ["https"] * 3
    browser.sign_in(ADMIN, next="/users?offset=0")
    assert str(browser.page.url) == f"{proxy.url}/users?offset=0"
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(
        browser.page.history[0].headers["set-cookie"].split("; ")
    )
    assert "max-age" in browser.page.headers["strict-transport-security"]
    origins = (proxy.url, "https://elsewhere.example.com")
    created = [browser.post("/cases", data={"name": "A"}, headers={"Origin": origin}) for origin in origins]
    assert [answer.status_code for answer in created] == [201, 403]


def test_one_persons_failures_lock_out_only_their_own_address_whatever_they_claim(visitor, stored):
    guesser = visitor("127.0.0.2")
    guesser.headers["X-Forwarded-For"] = "192.0.2.1"
    assert guesser.sign_in("nobody@example.com").page.status_code == 401
    assert fail_often(stored) == "127.0.0.2"
    guesser.headers["X-Forwarded-For"] = "192.0.2.2"
    assert guesser.sign_in(ADMIN).page.status_code == 429
    assert visitor("127.0.0.3").sign_in(ADMIN).email == ADMIN


def test_a_proxy_that_names_no_address_locks_nobody_out_and_is_warned_of(visitor, api, stored, server):
    assert api.post("/auth/sign-in", json={"email": "nobody@example.com", "password": "x"}).status_code == 401
    fail_often(stored)
    assert api.enter("sign-in", email=ADMIN, password=PASSWORD)
    assert "FORWARDED_ALLOW_IPS" in server.log_text


def test_a_large_upload_arrives_whole(visitor, api, tmp_path):
    with (tmp_path / "large.csv").open("w+b") as file:
        file.truncate(150 * 10**6)
        address = f"/api/v1/cases/{api.new_case('Large')}/datasets"
        dataset = ok(visitor().post(address, files={"file": file}, headers=api.headers))
        file.seek(0)
        assert dataset["sha256"] == hashlib.file_digest(file, "sha256").hexdigest()
    ok(api.post(f"/cases/{dataset['case_id']}/destroy", json={"name": "Large"}))


def test_no_secret_reaches_the_access_log(visitor, api, proxy, provider):
    link = ok(api.post("/invitations", json={"email": "linked@example.com"}))
    assert link["token"] not in httpx.URL(link["url"]).raw_path.decode()
    browser = visitor().open_link(link["url"])
    assert "You are invited" in browser.text
    # As release 0.1.0 spelt it.
    assert browser.go(f"/invitations/{link['token']}").page.url == link["url"]
    onward = provider.approve(provider.new_person(), browser.set_out("/sso/invitation", token=link["token"]))
    browser.go(onward).get("/the-end", headers=api.headers)

    wait_for(lambda: "/the-end" in proxy.log)
    asked = [line["request"]["uri"] for line in map(json.loads, proxy.log.splitlines()) if "request" in line]
    assert {"/open/invitation", "/invitations/", "/sso/return?"} <= set(asked)
    secrets = [link["token"], httpx.URL(onward).params["code"], api.token, *browser.cookies.values()]
    assert [secret for secret in secrets if secret in proxy.log] == []
