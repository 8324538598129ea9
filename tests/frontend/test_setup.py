"""The form of roles, and the questions of the review."""

from urllib.parse import parse_qsl

import pytest
from playwright.sync_api import expect

from stepthree.records.declaration import list_settings
from stepthree_backend.analyses.schemas import Proposal
from stepthree_frontend.declaration import KNOWN, fields_of, read_settings
from stepthree_frontend.forms import Fields
from tests.records.test_declaration import EVERYTHING

_POST = """(pairs) => {
    const form = Object.assign(document.createElement("form"), { method: "post" });
    for (const [name, value] of pairs) {
        form.append(Object.assign(document.createElement("input"), { name, value }));
    }
    document.body.append(form);
    form.submit();
}"""


def test_no_setting_lacks_a_field_or_changes_on_its_way_through_the_page(tab, api):
    assert [setting.flag for setting in list_settings(EVERYTHING) if setting.is_default] == []
    lines = [
        "sex,e,essay,job,year,hired",
        *(f"{'FM'[n % 2]},{n},w,j{n % 3},{n % 4},{'X' * (n % 2)}" for n in range(40)),
    ]
    dataset = api.add_table(api.new_case(), "\n".join(lines).encode())
    tab.page.goto(f"/datasets/{dataset}/roles")
    pairs = fields_of(Proposal(dataset_id=dataset, settings=EVERYTHING)).pairs
    with tab.page.expect_navigation():
        tab.page.evaluate(_POST, [*pairs, ("do", "edit")])
    tab.at("Say what the columns mean")
    with tab.page.expect_request(lambda request: request.method == "POST") as sent:
        tab.press("Add another filter")
    # The review asks for the confirmation.
    assert read_settings(Fields([*parse_qsl(sent.value.post_data), (KNOWN, "True")])) == EVERYTHING


def declare_hiring(tab, api, path):
    dataset = api.add_table(api.new_case(), path.read_bytes())
    tab.open(f"/datasets/{dataset}/roles", "Say what the columns mean")
    tab.choose("Group column", "race")
    tab.tick("protected", "Black")
    tab.tick("reference", "White")


def test_a_value_is_left_out_only_once_every_value_is_marked(tab, api, cases):
    declare_hiring(tab, api, cases / "withdrawn.csv")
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
    declare_hiring(tab, api, cases / "withdrawn.csv")
    tab.choose("Decision column", "status")
    tab.tick("selected", "Hired")
    tab.press("Continue")
    tab.at("One question before the review")
    tab.sees("Withdrawn")
    tab.press(answer)
    tab.sees(counts)


def test_a_code_for_missing_is_offered_as_a_choice(tab, api, cases):
    declare_hiring(tab, api, cases / "missing_codes.csv")
    tab.choose("Score column", "score")
    tab.fill(cutoff="640")
    tab.press("Continue")
    tab.press("Real, and no code")
    tab.sees('The unusual values of "score" are real')
    tab.press("Take back")
    tab.press("A code for missing")
    tab.sees("27 of 71 rows")
