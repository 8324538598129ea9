"""Two people in one case at once, and a review that takes its time."""

import sys

from tests.support.api import ADMIN, ok
from tests.support.server import Server
from tests.support.tables import STEP_ONE, small_table


def test_the_second_to_save_sees_the_conflict_and_loses_no_text(api, tab):
    case = api.new_case("Shared")
    expert, filing = api.invite(case, "editor"), f"/cases/{case}/filing"
    tab.open(filing, "Shared")
    ok(expert.put(filing, json={"opinions": "The expert's opinion.", "compensation": "By the hour."}))
    tab.fill(opinions="Counsel's note.", court="A court")
    tab.press("Save the details")
    tab.refused("Someone else has changed")
    tab.audit()
    assert tab.page.get_by_label("Their version of: Opinions").input_value() == "The expert's opinion."
    tab.press("Save the details")
    saved = api.read(filing)
    assert [saved[name] for name in ("opinions", "court", "compensation")] == [
        "Counsel's note.",
        "A court",
        "By the hour.",
    ]

    tab.open(f"/cases/{case}/log", "Shared")
    tab.page.get_by_role("link", name="That version").last.click()
    tab.sees("This is the version of entry")
    assert tab.page.get_by_label("Opinions", exact=True).input_value() == "The expert's opinion."


def test_start_asks_for_a_new_review_once_the_table_is_read_otherwise(api, tab):
    case = api.new_case()
    dataset = api.add_table(case, small_table(200))
    tab.open(f"/analyses/{api.start(case, dataset, STEP_ONE)}/copy", "")
    tab.press("Review")
    tab.at("Review before the start")
    ok(api.put(f"/datasets/{dataset}/options", json={"kinds": {"x1": "category"}}))
    api.when_read(dataset)
    tab.press("Start the analysis")
    tab.refused("review it again")
    assert len(api.all(f"/cases/{case}/analyses")) == 1

    tab.press("Review")
    tab.press("Start the analysis")
    assert len(api.all(f"/cases/{case}/analyses")) == 2


def test_a_review_that_outlasts_the_click_is_waited_for_on_a_page_of_its_own(new_tab, tmp_path):
    impatient = tmp_path / "stepthree"
    impatient.write_text(
        f"#!{sys.executable}\nimport stepthree_frontend.pages.setup as page, stepthree_cli.main as command\n"
        "page.PATIENCE_SECONDS = 0\ncommand.main()\n"
    )
    impatient.chmod(0o700)
    with Server(tmp_path / "data", program=impatient) as server:
        api, requested = server.admin(), []
        case = api.new_case()
        analysis = api.start(case, api.add_table(case, small_table(200)), STEP_ONE)
        tab = new_tab(server.url).sign_in(ADMIN)
        tab.open(f"/analyses/{analysis}/copy", "")
        tab.page.on("request", lambda request: requested.append(request.url))
        tab.fill(cutoff="0.7")
        tab.page.get_by_role("button", name="Review").first.click()
        tab.at("Review before the start")
        tab.sees("0.7")
        assert f"{server.url}/static/reviewing.js" in requested
