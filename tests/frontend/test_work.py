"""Two people at work: drafts that outlast anything, the list of cases, and issuing."""

import re
from types import SimpleNamespace

import pytest
from playwright.sync_api import expect

from tests.support.api import PASSWORD, ok
from tests.support.reports import pdf_text
from tests.support.tables import STEP_ONE, small_table


@pytest.fixture(scope="module")
def firm(api):
    counsel = api.invite()
    case = counsel.new_case("Doe v. Acme")
    expert, table = counsel.invite(case, "editor"), counsel.add_table(case, small_table(300))
    analysis = counsel.start(case, table, STEP_ONE)
    counsel.findings(analysis)
    emails = [client.read("/me")["email"] for client in (counsel, expert)]
    return SimpleNamespace(counsel=counsel, emails=emails, case=case, table=table, analysis=analysis)


@pytest.fixture
def tabs(new_tab, firm):
    """Counsel is at a desk, and the expert on a phone."""
    return [
        new_tab(width=width).sign_in(email) for width, email in zip((1280, 375), firm.emails, strict=True)
    ]


def field(tab, name):
    return expect(tab.page.locator(f"[name='{name}']:visible").first)


def test_nothing_typed_is_lost_and_a_draft_is_its_users_alone(tabs, firm, new_tab):
    (tab, colleague), roles = tabs, f"/datasets/{firm.table}/roles"
    tab.page.goto(roles)
    tab.choose("Group column", "x1")
    tab.page.get_by_label("Protected group: said to be harmed: another value").fill(">=0 and <9")
    tab.fill(**{"reference.bound": "0"})
    tab.choose("Reference group: compared against: inequality", "<")
    tab.choose("Score column", "score")
    tab.choose("Outcome column", "repaid")
    tab.tick("favorable", "yes")
    tab.unfold("What counts as")
    tab.fill(cutoff="0.61", margin="100")
    tab.page.reload()
    field(tab, "cutoff").to_have_value("0.61")

    tab.press("table.csv")
    tab.press("Continue")
    tab.press("Continue")
    tab.refused("“Margin, %” must be less than 100%.")
    tab.page.reload()
    field(tab, "margin").to_have_attribute("aria-invalid", "true")
    tab.fill(margin="3")
    tab.page.get_by_label("Range", exact=True).fill(">=0.5 and <9")
    tab.press("Continue")
    tab.sees("≥ 0.5 and < 9")
    tab.page.go_back()
    field(tab, "protected").to_have_value(">=0.5 and <9")
    tab.page.go_forward()
    tab.sees("Review before the start")
    tab.page.emulate_media(media="print")
    assert "The margin is 3%" in tab.page.locator("main").inner_text()

    colleague.page.goto(roles)
    field(colleague, "group").to_have_value("")
    elsewhere = new_tab(width=768).sign_in(firm.emails[0])
    elsewhere.open(roles, "Say what the columns mean")
    field(elsewhere, "cutoff").to_have_value("0.61")
    elsewhere.press("Start afresh")
    field(elsewhere, "group").to_have_value("")


def test_what_is_typed_after_a_sign_in_has_ended_is_there_after_the_next(tabs, firm):
    tab, page = tabs[1], f"/cases/{firm.case}/filing?analysis={firm.analysis}"
    tab.page.goto(page)
    tab.context.clear_cookies()
    tab.fill(qualifications="Twenty years of this.")
    tab.sees("You have been signed out")
    tab.press("Save the details")
    tab.fill(email=firm.emails[1], password=PASSWORD)
    tab.press("Sign in")
    field(tab, "qualifications").to_have_value("Twenty years of this.")
    assert tab.page.url.endswith(page)
    tab.press("Save the details")
    tab.page.reload()
    tab.sees("Saved.")
    changes = [entry for entry in firm.counsel.all(f"/cases/{firm.case}/log") if entry["kept"] == "filing"]
    assert [entry["details"]["fields"] for entry in changes] == ["qualifications"]


def test_a_report_is_issued_as_it_was_seen_and_a_colleague_gets_the_same_bytes(tabs, firm):
    (counsel, expert), result = tabs, f"/analyses/{firm.analysis}"
    ok(firm.counsel.patch(f"{result}/filing", json={"bates_prefix": "DOE-"}))
    counsel.page.goto(result)
    expert.open(f"{result}/labels", "Labels for Analysis 1")
    expert.page.get_by_label("Call its value “b”").fill("Women")
    expert.press("Save the labels")
    assert firm.counsel.read(f"{result}/filing")["labels"] == {
        "group": {"name": "", "values": {"b": "Women"}}
    }

    counsel.press("Issue report no. 1")
    counsel.refused("have changed since you opened this page")
    counsel.sees("From DOE-000001")
    counsel.press("Issue report no. 1")
    counsel.sees("Issued as report no. 1")
    counsel.page.reload()
    with counsel.page.expect_download() as started:
        counsel.page.get_by_role("link", name="PDF of report no. 1").click()
    assert started.value.suggested_filename == "Doe-v-Acme_analysis-1_issued-1_report.pdf"

    ok(firm.counsel.patch(f"{result}/filing", json={"opinions": "Second thoughts."}))
    expert.open(f"/cases/{firm.case}", "Doe v. Acme")
    report = expert.download("PDF of report no. 1")
    assert report == started.value.path().read_bytes()
    assert "Secondthoughts" not in pdf_text(report)
    expert.page.goto(result)
    expert.sees(f"From DOE-{len(re.findall('DOE0', pdf_text(report))) + 1:06}")


def test_the_list_of_cases_is_each_users_own_with_recent_work_on_top(tabs, firm):
    counsel, expert = tabs
    for name in ("Peña v. Lender 10", "Peña v. Lender 9"):
        firm.counsel.new_case(name)

    def listed(tab):
        return tab.page.locator(".cases tbody th a").all_text_contents()

    counsel.page.goto("/")
    assert listed(counsel) == ["Peña v. Lender 9", "Peña v. Lender 10", "Doe v. Acme"]
    assert "Not shown" in counsel.rows(".cases")[-1][1]
    expert.page.goto(f"/cases/{firm.case}/filing")
    expert.fill(court="A court")
    expert.press("Save the details")
    expert.sees("Saved.")
    counsel.page.reload()
    assert listed(counsel)[0] == "Doe v. Acme"
    counsel.fill(search="lender PENA")
    with counsel.page.expect_navigation():
        counsel.choose("Sort by", "name")
    assert listed(counsel) == ["Peña v. Lender 9", "Peña v. Lender 10"]

    counsel.fill(name="pena v lender 9")
    expect(counsel.page.locator("[data-namesake]")).to_be_visible()
    counsel.press("Create the case")
    counsel.page.goto("/")
    counsel.sees("One of 2 with this name")
    field(counsel, "name").to_have_value("")

    expert.open("/", "Your cases")
    assert listed(expert) == ["Doe v. Acme"]
    expert.fill(name="Peña v. Lender 9")
    expert.press("Create the case")
    expect(expert.page.locator("h1")).to_contain_text("Peña v. Lender 9")


def test_two_uploads_of_one_name_are_told_apart_and_the_unused_one_is_withdrawn(tabs, firm):
    tab = tabs[0]
    wrong = firm.counsel.add_table(firm.case, small_table(200, seed=1))
    tab.page.goto(f"/cases/{firm.case}")
    assert [re.search("Upload . of 2", row[0])[0] for row in tab.rows(".tables")] == [
        "Upload 2 of 2",
        "Upload 1 of 2",
    ]
    expect(tab.page.get_by_role("link", name="Withdraw")).to_have_count(1)
    tab.press("Withdraw")
    tab.fill(reason="Another case's file.")
    tab.press("Withdraw this upload")
    assert (len(tab.rows(".tables")), firm.counsel.get(f"/datasets/{wrong}").status_code) == (1, 404)


def test_a_short_form_keeps_its_words_until_it_is_taken(tabs, firm):
    tab = tabs[0]
    tab.page.goto(f"/cases/{firm.counsel.new_case('Held')}/settings")
    tab.fill(reason="The subpoena")
    tab.page.reload()
    tab.context.clear_cookies()
    tab.press("Place a hold")
    tab.fill(email=firm.emails[0], password=PASSWORD)
    tab.press("Sign in")
    field(tab, "reason").to_have_value("The subpoena")
    tab.press("Place a hold")
    tab.sees("The subpoena")
    field(tab, "reason").to_have_value("")
