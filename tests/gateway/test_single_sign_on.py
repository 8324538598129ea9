"""Against a real OpenID Connect provider."""

from uuid import uuid4

import httpx
import pytest
from pydantic import ValidationError

from stepthree_backend.accounts.provider import authorization_url, identify
from stepthree_backend.config import Config
from stepthree_backend.errors import ConflictError
from tests.support.api import ADMIN, PASSWORD, Api, ok


def link(browser, person):
    return browser.sign_on(person, "/account/single-sign-on", sign_on_password=PASSWORD)


def invite(api, case, email):
    return ok(api.post(f"/cases/{case}/invitations", json={"email": email, "role": "editor"}))


def test_a_linked_account_signs_in_to_the_page_it_wanted_and_an_address_proves_nothing(
    visitor, api, provider
):
    guest = api.invite()
    me, case = guest.read("/me"), guest.new_case()
    person, namesake = (provider.new_person(email=me["email"]) for _ in range(2))
    browser = visitor().sign_in(me["email"])
    assert "password is wrong" in browser.submit("/account/single-sign-on", sign_on_password="a guess").text
    assert "Your account is linked" in link(browser, person).text
    assert guest.all(f"/cases/{case}/log")[-1]["action"] == "account.sign_on_linked"

    elsewhere = visitor().sign_on(person, next=f"/cases/{case}/log")
    assert (elsewhere.place, elsewhere.email) == (f"/cases/{case}/log", me["email"])
    stranger = visitor().sign_on(namesake)
    assert (stranger.page.status_code, stranger.email) == (403, None)
    assert link(visitor().sign_in(ADMIN), person).page.status_code == 409

    ok(api.patch(f"/users/{me['id']}", json={"is_active": False}))
    assert "deactivated" in visitor().sign_on(person).text
    ok(api.patch(f"/users/{me['id']}", json={"is_active": True}))
    guest = api.enter("sign-in", email=me["email"], password=PASSWORD)
    ok(guest.post("/me/single-sign-on/remove", json={"current_password": PASSWORD}))
    assert visitor().sign_on(person).email is None


def test_an_invitation_makes_an_account_but_opens_none_that_exists(visitor, api, provider):
    case, email = api.new_case(), f"{uuid4().hex[:8]}@example.com"
    person, token = provider.new_person("Zoë Firm"), invite(api, case, email)["token"]
    browser = visitor().sign_on(person, "/sso/invitation", token=token)
    assert (browser.place, browser.email, "Zoë Firm" in browser.text) == (f"/cases/{case}", email, True)
    assert visitor().sign_in(email, "").email is None

    other = api.new_case()
    for_admins_guest = invite(api, other, api.invite().read("/me")["email"])["token"]
    for someone in (person, provider.new_person()):
        assert visitor().sign_on(someone, "/sso/invitation", token=for_admins_guest).page.status_code == 403
    own = invite(api, other, email)["token"]
    assert visitor().sign_on(person, "/sso/invitation", token=own).place == f"/cases/{other}"


def test_the_providers_answer_works_once_and_only_in_the_browser_that_asked(visitor, api, provider):
    email, person = api.invite().read("/me")["email"], provider.new_person()
    link(visitor().sign_in(email), person)
    asker, other = visitor(), visitor()
    answer = httpx.URL(provider.approve(person, asker.set_out()))
    assert other.go(answer).email is None
    # The asker's code under the other's own state: the provider checks the verifier.
    own_state = httpx.URL(other.set_out()).params["state"]
    assert (other.go(answer.copy_set_param("state", own_state)).page.status_code, other.email) == (409, None)

    answer, cookies = provider.approve(person, asker.set_out()), dict(asker.cookies)
    assert asker.go(answer).email == email
    other.cookies = cookies
    assert other.go(answer).email is None
    declined = f"/sso/return?error=access_denied&state={httpx.URL(asker.set_out()).params['state']}"
    assert "did not sign you in" in asker.go(declined).text


def test_an_id_token_for_another_sign_in_or_from_another_issuer_is_refused(provider, stored):
    asked = httpx.URL(authorization_url(stored.config, "secret")).copy_set_param("nonce", "another nonce")
    code = httpx.URL(provider.approve(provider.new_person(), str(asked))).params["code"]
    with pytest.raises(ConflictError, match="invalid_claim"):
        identify(stored.config, "secret", code)
    with pytest.raises(ConflictError, match="issuer"):
        authorization_url(stored.config.model_copy(update={"oidc_issuer": f"{provider.issuer}/"}), "secret")


def test_once_it_is_required_no_password_opens_anything(visitor, api, provider, server, stepthree):
    guest, person = api.invite(), provider.new_person()
    me, rule = guest.read("/me"), {"requires": "single_sign_on"}
    script = Api(api.url, ok(guest.post("/tokens", json={"name": "A script"}))["token"])
    by_password, administrator = visitor().sign_in(me["email"]), visitor().sign_in(ADMIN)
    assert api.put("/sign-in-rule", json=rule).status_code == 409
    link(administrator, provider.new_person()).submit("/users/rule", **rule)

    assert (administrator.email, by_password.email) == (ADMIN, None)
    assert [client.get("/me").status_code for client in (guest, script)] == [401, 200]
    assert 'type="password"' not in by_password.go("/login").text
    assert by_password.sign_in(me["email"]).page.status_code == 403
    reset = ok(api.post(f"/users/{me['id']}/reset-link"))["token"]
    invitation = invite(api, api.new_case(), "new@example.com")["token"]
    for route, body in {
        "sign-in": {"email": me["email"]},
        "reset-password": {"token": reset},
        "accept-invitation": {"token": invitation, "name": "New"},
    }.items():
        assert api.post(f"/auth/{route}", json=body | {"password": PASSWORD}).status_code == 403
    for page, token in (("/reset", reset), ("/invitation", invitation)):
        assert visitor().submit(page, token=token, name="New", password=PASSWORD).page.status_code == 403
    assert visitor().sign_on(person, "/sso/reset", token=reset).email == me["email"]

    assert stepthree("accept-passwords", "--data", server.data).returncode == 0
    assert visitor().sign_in(ADMIN).place == "/login/enrolment"


def test_doctor_asks_the_provider(server, api, provider, stepthree, monkeypatch):
    for name in ("public_url", "oidc_issuer", "oidc_client_id", "oidc_client_secret"):
        monkeypatch.setenv(f"STEPTHREE_{name.upper()}", server.settings[name])
    assert provider.redirect_uri in stepthree("doctor", "--no-trial", "--data", server.data).stdout
    monkeypatch.setenv("STEPTHREE_OIDC_ISSUER", f"{provider.url}/api/mistyped")
    assert "FAIL  sign-on" in stepthree("doctor", "--no-trial", "--data", server.data).stdout


@pytest.mark.parametrize(
    ("issuer", "secret", "message"),
    [("http://example.com", "s", "https://"), ("https://example.com", None, "all of")],
)
def test_the_settings_are_checked(issuer, secret, message):
    with pytest.raises(ValidationError, match=message):
        Config(oidc_issuer=issuer, oidc_client_id="c", oidc_client_secret=secret)
