"""The form of roles, and the questions of the review."""

from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from stepthree.records.declaration import list_settings
from stepthree_backend.analyses.schemas import Proposal
from stepthree_frontend.declaration import KNOWN, fields_of, read_settings
from stepthree_frontend.forms import Fields
from tests.records.test_declaration import EVERYTHING
from tests.support.reports import pdf_text, squeezed

_POST = """(pairs) => {
    const form = Object.assign(document.createElement("form"), { method: "post" });
    for (const [name, value] of pairs) {
        form.append(Object.assign(document.createElement("input"), { name, value }));
    }
    document.body.append(form);
    form.submit();
}"""


_WAYS = (("group",), ("protected_probability", "reference_probability"), ("surname", "zip"))


@pytest.mark.parametrize("way", _WAYS)
def test_no_setting_lacks_a_field_or_changes_on_its_way_through_the_page(tab, api, way):
    assert [setting.flag for setting in list_settings(EVERYTHING) if setting.is_default] == []
    groups = {name: None for other in _WAYS if other != way for name in other}
    roles = EVERYTHING.roles.model_copy(update=groups | {"protected": ("black",), "reference": ("white",)})
    settings = EVERYTHING.model_copy(update={"roles": roles})
    lines = [
        "sex,e,essay,job,year,hired",
        *(f"{'FM'[n % 2]},{n},w,j{n % 3},{n % 4},{'X' * (n % 2)}" for n in range(40)),
    ]
    dataset = api.add_table(api.new_case(), "\n".join(lines).encode())
    tab.page.goto(f"/datasets/{dataset}/roles")
    pairs = fields_of(Proposal(dataset_id=dataset, settings=settings)).pairs
    with tab.page.expect_navigation():
        tab.page.evaluate(_POST, [*pairs, ("do", "edit")])
    tab.at("Say what the columns mean")
    with tab.page.expect_request(lambda request: request.method == "POST") as sent:
        tab.press("Add another filter")
    # The review asks for the confirmation.
    assert read_settings(Fields([*parse_qsl(sent.value.post_data), (KNOWN, "True")])) == settings


def declare_race(tab, api, path):
    dataset = api.add_table(api.new_case(), path.read_bytes())
    tab.open(f"/datasets/{dataset}/roles", "Say what the columns mean")
    tab.choose("Group column", "race")
    tab.tick("protected", "Black")
    tab.tick("reference", "White")


def test_a_value_is_left_out_only_once_every_value_is_marked(tab, api, cases):
    declare_race(tab, api, cases / "withdrawn.csv")
    tab.choose("Decision column", "status")
    tab.tick("selected", "Hired")
    tab.tick("decision.left_out", "Withdrawn")
    tab.sees("Mark every value.")
    expect(tab.page.locator("[data-means=not_selected]:invalid")).to_have_count(1)
    tab.audit()
    tab.tick("not_selected", "Rejected")
    tab.press("Continue")
    tab.sees("67 of 133 rows")
    tab.press("Back to the roles")
    expect(tab.page.locator("[data-means='decision.left_out'][value=Withdrawn]")).to_be_checked()


@pytest.mark.parametrize(
    ("answer", "counts"), [("Leave those rows out", "67 of 133 rows"), ("Count them as", "67 of 200 rows")]
)
def test_a_value_that_may_be_no_decision_is_offered_as_a_choice(tab, api, cases, answer, counts):
    declare_race(tab, api, cases / "withdrawn.csv")
    tab.choose("Decision column", "status")
    tab.tick("selected", "Hired")
    tab.press("Continue")
    tab.at("One question before the review")
    tab.sees("Withdrawn")
    tab.press(answer)
    tab.sees(counts)


def test_a_code_for_missing_is_offered_as_a_choice(tab, api, cases):
    declare_race(tab, api, cases / "missing_codes.csv")
    tab.choose("Score column", "score")
    tab.fill(cutoff="640")
    tab.press("Continue")
    tab.press("Real, and no code")
    tab.sees('The unusual values of "score" are real')
    tab.press("Take back")
    tab.press("A code for missing")
    tab.sees("27 of 71 rows")


def test_a_pool_is_asked_about_and_never_assumed(tab, api, cases):
    dataset = api.add_table(api.new_case(), (cases / "requisitions.csv").read_bytes())
    tab.page.goto(f"/datasets/{dataset}/roles")
    tab.choose("Group column", "age")
    tab.fill(**{"protected.bound": "40", "reference.bound": "40"})
    tab.choose("Reference group: compared against: inequality", "<")
    tab.choose("Score column", "screen_score")
    tab.choose("Decision column", "advanced")
    tab.tick("selected", "yes")
    tab.choose("Outcome column", "passed_work_sample")
    tab.tick("favorable", "1")
    expect(tab.page.locator("[name=pool]:checked")).to_have_count(0)
    tab.press("Continue")
    tab.at("Review before the start")
    question = tab.page.get_by_role("group", name='who have the same "requisition"?')
    expect(question).to_contain_text("Each of 40 values")
    expect(question.get_by_role("button", pressed=True)).to_have_text("Not sure")
    tab.press("Yes")
    tab.sees("the impact ratio is 1.004")
    tab.sees("The rows raise no further question.")
    tab.press("Take back")
    expect(question).to_be_visible()
    expect(tab.page.locator("main")).not_to_contain_text("1.004")


def test_a_lender_states_the_odds_in_the_review_and_gets_a_conditional_finding(tab, api, cases):
    declare_race(tab, api, cases / "booked_loans.csv")
    tab.choose("Score column", "score")
    tab.fill(cutoff="640")
    tab.choose("Outcome column", "repaid")
    tab.tick("favorable", "1")
    tab.press("Continue")
    tab.sees("Whose outcome is known?")
    expect(tab.page.get_by_label("Features that add most")).to_contain_text("months_of_history")
    tab.fill(unseen_odds="1.5", margin_points="1.5")
    with tab.page.expect_navigation():
        tab.page.keyboard.press("Enter")
    tab.at("Review before the start")
    tab.sees("The margin is 1.5 percentage points")
    tab.tick(KNOWN, "True")
    tab.press("Start the analysis")
    tab.at("Conditional:")

    unseen = api.findings(tab.page.url.rsplit("/", 1)[1])["unseen"]
    bars = tab.traces(".chart.break-even")["Unfavorable rate"]["x"]
    assert bars == [unseen[f"{name}_rate"] for name in ("contested", "nearest", "assumed", "break_even")]
    swapped = {row[0]: row[1:] for row in tab.rows("[data-table=swap-set]")}
    assert swapped["Dropped"][0] == swapped["Newly selected"][0] == f"{unseen['newly_selected']:,.0f}"
    assert swapped["Newly selected"][-1] == "not seen"
    report = pdf_text(tab.download("Download the report (PDF)"))
    for words in (tab.page.locator("h1").text_content(), *map("".join, tab.rows("#unseen"))):
        assert squeezed(words) in report
    assert "at most 1.5 times the odds" in tab.page.locator("h1").text_content()


def test_a_stand_in_is_in_the_headline_and_marked_in_the_case_s_list(tab, api, cases):
    case = api.new_case()
    dataset = api.add_table(case, (cases / "neighborhoods.csv.gz").read_bytes(), "neighborhoods.csv.gz")
    roles = {"group": "race", "protected": ["Black"], "reference": ["White"], KNOWN: True}
    roles |= {"score": "model_score", "cutoff": 0.7, "outcome": "repaid", "favorable": ["1"]}
    analysis = api.start(case, dataset, {"roles": roles, "time_budget": 0.01})
    without = api.findings(analysis)["alternative"]["stand_in"]["without"]
    tab.open(f"/analyses/{analysis}", "a bonus for a stand-in")
    assert tab.rows("[data-table=reliance]")[0][0] == "neighborhood"
    assert tab.rows("[data-table=stand-in]")[1][:3] == [
        'Without "neighborhood"',
        f"{100 * without['decision_gap']:.1f} points",
        f"{without['reduction']:.1%}".replace("-", "−"),
    ]
    assert any("Hispanic" in row[0] and row[-1].startswith("−") for row in tab.rows("[data-table=gains]"))
    tab.page.goto(f"/cases/{case}")
    tab.sees("With qualifications")
