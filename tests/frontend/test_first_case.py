"""The guided path on real tables, as a new user takes it."""

import re

from playwright.sync_api import expect

from tests.support.reports import pdf_text, squeezed


def upload(tab, name, path):
    tab.open("/", "Your cases")
    tab.fill(name=name)
    tab.page.set_input_files("#file", path)
    tab.press("Create the case")
    tab.at("Check how the table was read")
    tab.press("Continue")
    tab.at("Say what the columns mean")


def start_and_watch(tab):
    """The page is told that the analysis still runs until it has been looked at, however quick the worker."""

    def still_running(route):
        route.fulfill(json=route.fetch().json() | {"state": "running"})

    tab.page.route("**/progress?*", still_running)
    tab.press("Start the analysis")
    tab.at("is under way")
    expect(tab.page.locator("[data-live] .point").first).to_be_attached()
    tab.sees(re.compile(r"\d+ of about \d+ networks are trained"))
    tab.page.unroute_all(behavior="wait")
    tab.at(re.compile("^(Demonstrated|Projected|Not shown):"))


def test_adult_from_upload_to_pdf_in_five_screens_with_the_same_numbers_everywhere(tab, api, real_data):
    screens = set()
    tab.page.expose_function("arrived", screens.add)
    tab.page.add_init_script(
        """addEventListener("DOMContentLoaded", () =>
            arrived(location.pathname + document.querySelector(".steps [aria-current]")?.textContent))"""
    )
    upload(tab, "Adult income", real_data / "adult_scored.csv")
    tab.choose("Group column", "sex")
    tab.tick("protected", "Female")
    tab.tick("reference", "Male")
    tab.choose("Score column", "contested_score")
    tab.fill(cutoff="0.5")
    tab.sees("Selected means a score ≥ 0.5.")
    tab.choose("Outcome column", "income")
    tab.tick("favorable", ">50K")
    tab.fill(**{"contested.parameters": "9,600", "contested.training_rows": "32561"})
    tab.unfold("Which columns")
    tab.tick("exclude", "race")
    tab.unfold("What counts")
    tab.fill(time_budget="0.1")
    tab.press("Continue")

    tab.at("Review before the start")
    tab.sees("408 of 5,421 rows")
    tab.sees("2,843 of 10,860 rows")
    tab.sees(re.compile(r"It should take about \d+ seconds"))
    assert tab.rows(".ledger")[0] == ["Rows read, all used", "16,281", "5,421", "10,860", "0"]
    tab.sees("The rows raise no question.")
    tab.sees("Performance is measured by loss.")
    tab.tick("features_known_at_decision", "True")
    start_and_watch(tab)
    report = pdf_text(tab.download("Download the report (PDF)"))
    assert len(screens) == 5

    findings = api.findings(tab.page.url.rsplit("/", 1)[1])
    contested, projection = findings["contested"], findings["projection"]
    assert findings["settings"]["roles"]["features_known_at_decision"]
    assert findings["settings"]["roles"]["exclude"] == ["race"]
    assert (projection["parameters"], projection["rows"]) == (9600, 32561)

    traces = tab.traces(".chart.frontier")
    assert (traces["Contested model"]["x"], traces["Contested model"]["y"]) == (
        [contested["gap"]],
        [contested["loss"]],
    )
    assert traces["Cautious edge of its band"]["y"] == projection["anchored"]["upper"]
    tab.page.get_by_label("What it came from").check()
    tab.sees("The small networks, the law that was fitted to them")
    traces = tab.traces(".chart.frontier")
    assert traces["Contested model"]["error_y"]["array"][0] > 0
    assert len(traces["Trained networks"]["x"]) == sum(len(cell["points"]) for cell in findings["cells"])

    page = tab.page.locator("main").text_content()
    for figure in (
        f"{findings['disparity']['impact_ratio']:.3f}",
        f"{contested['loss']:.4f}",
        f"{contested['gap']:.3f}",
        f"{findings['alternative']['loss']:.4f}",
        f"{findings['alternative']['impact_ratio']:.3f}",
        f"{projection['allowed_loss']:.4f}",
    ):
        assert figure in page
        assert figure in report
    assert squeezed(tab.page.locator("h1").text_content()) in report
    rows = tab.rows("[data-table]:has(td.number)")
    assert len(rows) > 50
    assert [row for row in rows if squeezed("".join(row)) not in report] == []


def test_hmda_step_one_with_a_filter_and_pooled_values(tab, real_data):
    upload(tab, "Mortgages", real_data / "hmda_export.csv")
    tab.choose("Group column", "derived_race")
    tab.tick("protected", "Black or African American")
    tab.tick("reference", "White")
    tab.choose("Decision column", "action_taken")
    tab.tick("selected", "1", "2", "8")
    tab.unfold("Which rows")
    tab.choose("Column of filter 1", "action_taken")
    tab.tick("keep.0.values", "1", "2", "3", "8")
    tab.press("Continue")
    tab.at("Review before the start")
    read, *excluded, used = ([int(cell.replace(",", "")) for cell in row[1:]] for row in tab.rows(".ledger"))
    assert excluded
    assert read == [sum(column) for column in zip(used, *excluded, strict=True)]
    tab.press("Start the analysis")
    tab.at("measures disparity only")
    bars = tab.traces(".chart.opening")
    assert bars["Protected group"]["text"] == ["73.5% (50 of 68)"]
    assert bars["Reference group"]["text"] == ["73.8% (307 of 416)"]


def test_compas_guards_say_why_and_a_feature_can_be_put_back(tab, real_data):
    upload(tab, "COMPAS", real_data / "compas.csv")
    tab.choose("Group column", "race")
    tab.tick("protected", "African-American")
    tab.tick("reference", "Caucasian")
    tab.choose("Score column", "decile_score")
    tab.fill(cutoff="4")
    tab.choose("Outcome column", "two_year_recid")
    tab.tick("favorable", "0")
    tab.unfold("Further comparisons")
    tab.choose("Column of further comparison 1", "age")
    tab.fill(**{"also.0.protected.bound": "40", "also.0.reference.bound": "40"})
    tab.choose("Reference in comparison 1: inequality", "<")
    tab.press("Continue")

    # The score runs the wrong way. All else that was typed is still there.
    tab.at("Say what the columns mean")
    tab.refused("lower")
    tab.tick("lower_is_favorable", "True")
    tab.sees("Selected means a score ≤ 4.")
    tab.press("Continue")
    tab.at("Review before the start")
    tab.sees("1,346 of 3,175 rows")
    tab.sees('"age" is ≥ 40')

    def fates():
        return {name: (status, reason) for name, status, reason, _ in tab.rows("#features")}

    assert {"is_recid", "event", "score_text"} <= fates().keys()
    assert "leaks the outcome" in fates()["is_recid"][1]
    tab.tick("features_known_at_decision", "True")
    tab.press("Put back event")
    assert fates()["event"][0] == "Put back"
    tab.sees('The user put back "event"')
    expect(tab.page.get_by_label("Yes, I confirm")).not_to_be_checked()
    assert "protected attribute" in fates()["sex"][1]
    tab.press("Leave out priors_count")
    tab.press("Back to the roles")
    tab.press("Continue")
    assert (fates()["event"][0], fates()["priors_count"][0]) == ("Put back", "Left out")
    tab.sees("1,346 of 3,175 rows")
