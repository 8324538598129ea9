import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from stepthree_backend.accounts.passwords import TRIES_PER_ACCOUNT
from tests.gateway.visiting import code_of
from tests.support.api import PASSWORD, ok
from tests.support.deployments import everything_in

CURRENT = {"current_password": PASSWORD}


@pytest.fixture
def user(api):
    client = api.invite()
    key = ok(client.post("/me/second-factor", json=CURRENT))["key"]
    codes = ok(client.post("/me/second-factor/confirm", json={"code": code_of(key)}))["codes"]
    me = client.read("/me")
    return SimpleNamespace(api=client, key=key, codes=codes, id=me["id"], email=me["email"])


def sign_in(user, code=None):
    body = {"email": user.email, "password": PASSWORD, "code": code}
    return user.api.post("/auth/sign-in", json=body).status_code


def test_it_counts_only_once_a_code_is_confirmed_and_then_ends_other_sign_ins(api, visitor):
    client = api.invite()
    browser = visitor().sign_in(email := client.read("/me")["email"])
    assert client.post("/me/second-factor", json={"current_password": "a guess"}).status_code == 422
    key = ok(client.post("/me/second-factor", json=CURRENT))["key"]
    assert client.post("/me/second-factor/confirm", json={"code": code_of(key, 5)}).status_code == 422
    assert (client.read("/me")["has_second_factor"], browser.email) == (False, email)
    ok(client.post("/me/second-factor/confirm", json={"code": code_of(key)}))
    assert (client.read("/me")["recovery_codes_left"], browser.email) == (10, None)
    assert client.post("/me/second-factor", json=CURRENT).status_code == 409


def test_each_code_works_once_even_in_a_race(user, stored):
    assert [sign_in(user, code) for code in (None, code_of(user.key, 4))] == [401, 401]
    with ThreadPoolExecutor(3) as pool:
        assert sorted(pool.map(sign_in, [user] * 3, [code_of(user.key, 1)] * 3)) == [201, 401, 401]
    as_typed = f" {user.codes[0].upper().replace('-', ' ')} "
    assert [sign_in(user, code) for code in (as_typed, user.codes[0])] == [201, 401]
    assert user.codes[1].replace("-", "") not in everything_in(stored).replace("-", "")
    renewed = ok(user.api.post("/me/second-factor/recovery-codes", json=CURRENT))["codes"]
    assert [sign_in(user, code) for code in (user.codes[1], renewed[0])] == [401, 201]


def test_the_password_alone_opens_no_page_and_buys_no_more_guesses(user, visitor):
    browser = visitor().sign_in(user.email, next="/account?x=1")
    assert (browser.place, browser.page.url.params["next"], browser.email) == (
        "/login/code",
        "/account?x=1",
        None,
    )
    assert browser.go("/login/enrolment").page.status_code == 409
    browser.submit("/login/code", code=code_of(user.key, 1), next="/account?x=1")
    assert (browser.page.url.raw_path, browser.email) == (b"/account?x=1", user.email)

    guesser = visitor().sign_in(user.email)
    for _ in range(TRIES_PER_ACCOUNT):
        assert guesser.submit("/login/code", code="٠٠٠٠٠٠").page.status_code == 401
    assert guesser.sign_in(user.email).submit("/login/code", code=user.codes[0]).page.status_code == 429


def test_no_link_gets_round_it_and_its_removal_is_logged(user, api, visitor, provider, server, stepthree):
    case = user.api.new_case()
    invitation = ok(
        api.post(f"/cases/{api.new_case()}/invitations", json={"email": user.email, "role": "viewer"})
    )
    reset = ok(api.post(f"/users/{user.id}/reset-link"))
    assert (
        visitor().sign_on(provider.new_person(), "/sso/reset", token=reset["token"]).page.status_code == 403
    )
    for route, page, link in (
        ("accept-invitation", "/invitation", invitation),
        ("reset-password", "/reset", reset),
    ):
        given = {"token": link["token"], "password": PASSWORD}
        assert api.post(f"/auth/{route}", json=given).status_code == 401
        browser = visitor().submit(page, **given)
        assert (browser.place, browser.email) == ("/login/code", None)

    assert (
        stepthree("reset-password", user.email, "--lost-second-factor", "--data", server.data).returncode == 0
    )
    entries = api.enter("sign-in", email=user.email, password=PASSWORD).all(f"/cases/{case}/log")
    assert "account.second_factor_removed" in [entry["action"] for entry in entries]


def test_once_it_is_required_everyone_sets_one_up_before_seeing_anything(user, api, visitor):
    guest = api.invite()
    me = guest.read("/me")
    browser = visitor().sign_in(me["email"])
    ok(api.put("/sign-in-rule", json={"requires": "second_factor"}))
    assert (browser.email, guest.get("/me").status_code, user.api.get("/me").status_code) == (None, 401, 200)
    assert api.post("/auth/sign-in", json={"email": me["email"], "password": PASSWORD}).status_code == 403

    [key] = re.findall(r'id="key">(.+?)<', browser.sign_in(me["email"], next="/account").text)
    assert (browser.place, browser.email) == ("/login/enrolment", None)
    browser.submit("/login/enrolment", code=code_of(key), next="/account")
    codes = re.findall(r"<li><code>(.+?)<", browser.text)
    assert (len(codes), browser.email, 'href="/account">Go on' in browser.text) == (10, me["email"], True)
    shown_at = browser.page.url
    other = visitor().sign_in(user.email).submit("/login/code", code=user.codes[0])
    assert (codes[0] in browser.go(shown_at).text, codes[0] in other.go(shown_at).text) == (True, False)

    ok(api.delete(f"/users/{me['id']}/second-factor"))
    assert (browser.email, browser.sign_in(me["email"]).place) == (None, "/login/enrolment")
