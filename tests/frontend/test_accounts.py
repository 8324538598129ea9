"""The ways in, members, custody, and a server with no worker."""

import re
from uuid import uuid4

import httpx
import pytest
from playwright.sync_api import expect

from tests.gateway.visiting import code_of
from tests.report.reading import squeezed, text
from tests.support.api import ADMIN, PASSWORD, Api
from tests.support.server import Server
from tests.support.tables import small_table

HOME = re.compile("Is there a less discriminatory alternative|Your cases")


def test_a_fresh_server_with_no_worker(new_tab, tmp_path):
    with Server(tmp_path / "data", workers=0, max_upload_bytes=10**7) as server:
        tab = new_tab(server.url)
        tab.open("/", "Sign in")
        tab.sees("There is no account yet")
        tab.open(server.setup_url, "Create the first account")
        tab.fill(name="Administrator", email=ADMIN, password=PASSWORD)
        tab.press("Create the account")
        tab.at(HOME)
        tab.open(server.setup_url, "Not found")

        tab.page.goto("/")
        tab.fill(name="Waiting")
        (tmp_path / "large.csv").write_bytes(bytes(10**7 + 1))
        tab.page.set_input_files("#file", tmp_path / "large.csv")
        tab.page.get_by_role("button", name="Create the case").click()
        tab.refused("larger than the limit of 10 MB")
        (tmp_path / "small.csv").write_bytes(small_table(200))
        tab.page.set_input_files("#file", tmp_path / "small.csv")
        tab.press("Create the case")
        expect(tab.page.get_by_text("No worker is alive")).to_be_visible()
        tab.at("Reading small.csv")
        tab.page.close()


def test_an_invited_viewer_is_promoted_then_removed(tab, new_tab, api):
    case, email = api.new_case("Shared"), f"{uuid4().hex[:8]}@example.com"
    tab.open(f"/cases/{case}/members", "Shared")
    tab.fill(email=ADMIN)
    tab.press("Create an invitation link")
    tab.refused("is a member already")
    tab.fill(email=email)
    tab.press("Create an invitation link")
    tab.audit()
    link = tab.page.input_value("#secret")
    tab.page.reload()
    assert tab.page.input_value("#secret") == link

    guest = new_tab().sign_in(ADMIN)
    earlier = {cookie["name"]: cookie["value"] for cookie in guest.context.cookies()}
    guest.open(link, "You are invited")
    assert "token" not in guest.page.url
    guest.sees("Accepting signs that account out")
    guest.fill(name="Guest", password=PASSWORD)
    guest.press("Accept the invitation")
    guest.at("Shared")
    assert httpx.get(f"{api.url}/account", cookies=earlier, trust_env=False).status_code == 303
    expect(guest.page.get_by_role("button", name="Upload")).to_have_count(0)

    tab.page.goto(f"/cases/{case}/members")
    tab.choose(f"Role of {email}", "editor")
    tab.press(f"Change the role of {email}")
    guest.page.reload()
    expect(guest.page.get_by_role("button", name="Upload")).to_be_visible()
    tab.press("Leave the case")
    tab.at("Leave this case?")
    tab.press("Leave the case")
    tab.refused("A case needs an owner")
    tab.press(f"Remove {email}")
    assert guest.page.reload().status == 200
    tab.press("Remove from the case")
    assert guest.page.reload().status == 404
    tab.open(f"/cases/{case}/log", "Shared")
    tab.sees("The log is intact")
    assert f"Member removed: {email}" in tab.rows("main")[0][1]


def test_a_reset_link_a_token_and_signing_in_again(tab, new_tab, api, server):
    email = api.invite().read("/me")["email"]
    tab.open("/users", "Accounts")
    tab.press(f"Reset password {email}")
    user = new_tab()
    user.open(tab.page.input_value("#secret"), "Choose a new password")
    user.fill(password="another long password")
    user.press("Set the password")
    user.press("Sign out")

    user.open("/account", "Sign in")
    user.fill(email=email, password=PASSWORD)
    user.press("Sign in")
    user.refused("password")
    user.fill(password="another long password")
    user.press("Sign in")
    user.fill(purpose="A script")
    user.press("Create a token")
    user.at("Your account")
    script = Api(server.url, user.page.input_value("#secret"))
    assert script.read("/me")["email"] == email
    user.press("Revoke A script")
    assert script.get("/me").status_code == 401
    user.fill(current_password="another long password", password=PASSWORD)
    user.press("Change the password")
    user.sees("Your password is changed")
    user.fill(name="Renamed", factor_password=PASSWORD)
    user.press("Save the name")
    user.sees(f"Renamed, {email}")

    user.fill(factor_password=PASSWORD)
    user.press("Set up a second factor")
    user.at("Set up a second factor")
    user.fill(code=code_of(user.page.inner_text("#key")))
    user.press("Turn the second factor on")
    user.at("Your recovery codes")
    recovery = user.page.inner_text("main li")
    user.press("Sign out")
    user.page.goto("/account")
    user.fill(email=email, password=PASSWORD)
    user.press("Sign in")
    user.fill(code=recovery)
    user.press("Sign in")
    user.sees("Recovery codes left: 9")
    assert user.page.go_back().request.method == "GET"


def test_deactivating_asks_first_and_leads_to_the_handover(tab, api):
    leaver = api.invite()
    heir = leaver.invite(case := leaver.new_case(), "editor")
    tab.page.goto("/users")
    tab.press(f"Deactivate {leaver.read('/me')['email']}")
    tab.sees("the only active owner of 1 case")
    assert leaver.read("/me")["is_active"]
    tab.press("Deactivate the account")
    tab.at("Accounts")
    tab.press("Hand the case over")
    assert heir.read(f"/cases/{case}")["role"] == "owner"


def test_a_hold_then_destruction_with_a_copy_of_the_log_and_a_record_that_prints_whole(
    tab, api, stepthree, tmp_path
):
    case, name = api.new_case("To be destroyed"), f"{'a_long_name_' * 15}.csv"
    dataset = api.read(f"/datasets/{api.add_table(case, small_table(100), name)}")
    tab.page.goto(f"/cases/{case}/settings")
    tab.fill(reason="The suit.")
    tab.press("Place a hold")
    tab.sees("Lift each hold first")
    tab.audit()
    tab.press("Lift hold 1")
    tab.sees("It is the only hold")
    tab.press("Lift the hold")
    tab.press("Destroy the case")
    tab.fill(name_again="Another", reason="The order has expired.")
    tab.press("Destroy the case")
    tab.refused("That is not the case's name")
    tab.fill(name_again="To be destroyed")
    tab.press("Destroy the case")
    tab.refused("no copy of the log")
    tab.audit()
    (tmp_path / "log").write_bytes(tab.download("Download the log"))
    tab.press("Destroy the case")
    tab.at("Record of destruction")
    assert api.get(f"/cases/{case}").status_code == 404

    (tmp_path / "record").write_bytes(tab.download("Download the record"))
    assert stepthree("verify-log", tmp_path / "log", "--record", tmp_path / "record").returncode == 0
    printed, head = squeezed(text(tab.page.pdf())), api.read(f"/destructions/{case}")["log_head"]
    for part in (name, dataset["sha256"], head, "The order has expired.", "The suit.", "End of the record."):
        assert squeezed(part) in printed
    assert "Downloadtherecord" not in printed


@pytest.mark.parametrize(
    "wanted", ["//example.com", "/\\example.com", "/\t/example.com", "https://example.com"]
)
def test_signing_in_never_leads_to_another_site(api, server, wanted):
    form = {"email": ADMIN, "password": PASSWORD, "next": wanted}
    assert httpx.post(f"{server.url}/login", data=form, trust_env=False).headers["location"] == "/"
