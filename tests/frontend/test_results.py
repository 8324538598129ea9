"""What can be done with a finished analysis."""

import re

import pytest
from playwright.sync_api import expect

from stepthree.report.blocks import Formula
from tests.service.freeze import thaw
from tests.support.api import ADMIN, ok
from tests.support.reports import members, pdf_text, squeezed
from tests.support.server import Command, Server
from tests.support.tables import QUICK, ROLES, STEP_ONE, small_table

RESULT = re.compile("^(Demonstrated|Projected|Not shown):")


def test_every_section_and_chart_on_a_tablet_by_keyboard(new_tab, api, finished):
    tab = new_tab(width=768).sign_in(ADMIN)
    tab.page.goto(f"/analyses/{finished.analysis}")
    for summary in tab.page.locator("details.section > summary").all():
        summary.press("Enter")
    assert tab.traces(".chart.backtest").popitem()[1]["y"] == finished.findings["backtest"]["measured"]
    assert "Contested model" in tab.traces(".chart.cells")
    tab.sees(Formula().text)
    assert "Protected group" in tab.traces(".chart.rates")

    assert "Trained networks" not in tab.traces(".chart.frontier")
    tab.page.get_by_label("Projection", exact=True).press("ArrowRight")
    tab.sees("The small networks, the law that was fitted to them")
    measured = tab.traces(".chart.frontier")["Measured on the contested scores"]
    assert measured["y"] == finished.findings["projection"]["anchored"]["measured"]
    tab.page.get_by_label("What it came from").press("ArrowRight")
    tab.sees("The exact view shows")
    laws = [trace["y"] for name, trace in tab.traces(".chart.frontier").items() if "Fitted law" in name]
    assert laws == [finished.findings["projection"]["exact_loss"]]

    tab.page.get_by_role("button", name="score gap").first.press("Enter")
    expect(tab.page.locator(":popover-open")).to_contain_text("two groups' average scores")
    tab.page.keyboard.press("Escape")
    tab.at(RESULT)


def test_exploring_answers_as_the_api_does_and_changes_nothing(tab, api, finished):
    tab.page.goto(f"/analyses/{finished.analysis}")
    tab.fill(parameters="2,000,000", training_rows="1e6", margin="30%")
    tab.sees("N⁺ = 2,000,000, D⁺ = 1,000,000 and a margin of 30% of the contested advantage")
    address = f"/analyses/{finished.analysis}/exploration"
    tried = api.read(address, parameters=2 * 10**6, training_rows=10**6, margin=0.3)["projection"]
    assert tried["delta_central"] > finished.findings["projection"]["delta_central"]
    expect(tab.page.locator("[data-delta]")).to_have_text(f"{tried['delta_central']:.3f}")
    assert tab.traces("[data-tried]")["δ"]["y"] == [tried["allowed_loss"]] * 2
    expect(tab.page.locator("[data-tried]")).to_contain_text("Exploratory")
    tab.audit()

    tab.fill(margin="a little")
    tab.refused("The margin is not a number")
    expect(tab.page.locator("[data-tried]")).to_be_hidden()
    assert api.findings(finished.analysis) == finished.findings


def test_an_analysis_is_copied_changed_and_compared(tab, api):
    case = api.new_case()
    first = api.start(case, api.add_table(case, small_table(400)), STEP_ONE, name="At a half")
    api.findings(first)
    tab.page.goto(f"/analyses/{first}")
    tab.press("Copy and change")
    tab.fill(cutoff="0.7", name="Higher")
    tab.press("Continue")
    tab.press("Start the analysis")
    tab.at("measures disparity only")
    assert [row[0] for row in tab.rows("[data-table=others]") if "At a half" in " ".join(row)]
    second = api.findings(tab.page.url.rsplit("/", 1)[1])

    tab.open(f"/cases/{case}", "A case")
    tab.press("Show side by side")
    tab.at("Two analyses")
    assert tab.rows("[aria-label=Differences]") == [["Cutoff", "0.5", "0.7"]]
    ratios = [f"{findings['disparity']['impact_ratio']:.3f}" for findings in (api.findings(first), second)]
    assert ["Impact ratio, all rows", *ratios] in tab.rows("[aria-label=Figures]")


def test_the_caption_leads_back_to_a_report_that_names_its_analysis(tab, api):
    case = api.new_case("Loans")
    analysis = api.start(case, api.add_table(case, small_table(400)), STEP_ONE, name="At a half")
    api.findings(analysis)
    tab.page.goto(f"/analyses/{analysis}")
    tab.press("Add the caption")
    tab.fill(case_number="1:27-cv-00000")
    tab.press("Save the details")
    report = pdf_text(tab.download("Download the report (PDF)"))
    assert squeezed("1:27-cv-00000") in report
    assert squeezed("Loans: At a half") in report
    tab.press("back to the result")
    tab.at("measures disparity only")


def test_a_finding_on_decisions_opens_with_the_decisions(tab, api):
    case = api.new_case()
    header, *rows = (line.split(",") for line in small_table(4000).decode().splitlines())
    for row in rows:
        row[5] = f"{float(row[5]) ** (2 if row[1] == 'b' else 1):.4f}"
    dataset = api.add_table(case, "\n".join(map(",".join, [header, *rows])).encode())
    analysis = api.start(case, dataset, QUICK | {"time_budget": 0.1, "contested": {}})
    assert api.findings(analysis)["basis"] == "decision_gap"
    tab.open(f"/analyses/{analysis}", "Demonstrated")
    expect(tab.page.locator(".chart").first).to_have_attribute("data-figure", "tested")
    assert tab.traces(".chart.opening")["Alternative"]["x"] == [
        pytest.approx(100 * api.findings(analysis)["alternative"]["decision_gap"])
    ]
    assert "Projected frontier" in tab.traces(".chart.frontier")


def test_points_trained_elsewhere_are_fitted(tab, api, finished):
    lines = [
        f"{cell['parameters']},{cell['rows']},{point['gap']},{point['loss']}"
        for cell in finished.findings["cells"]
        for point in cell["points"]
    ]
    dataset = api.add_table(api.new_case(), "\n".join(["Parameters,Rows,Gap,Loss", *lines]).encode())
    tab.page.goto(f"/datasets/{dataset}")
    tab.press("Fit the frontier to them")
    tab.at("points trained elsewhere")
    tab.fill(**{"contested.parameters": "50000", "contested.loss": "0.6"})
    tab.press("Fit the frontier")
    tab.refused("both the contested loss and the contested gap")
    tab.fill(**{"contested.gap": "0.15"})
    tab.press("Fit the frontier")
    tab.at("Not shown")
    tab.sees("trained elsewhere")
    assert tab.traces(".chart.frontier")["Contested model"]["x"] == [0.15]
    tab.press("Copy and change")
    expect(tab.page.locator("[name='contested.parameters']")).to_have_value("50000")


def test_the_example_is_one_click_away_and_each_state_says_what_to_do(new_tab, tmp_path):
    with Server(tmp_path / "data", workers=0) as server:
        server.admin()
        tab = new_tab(server.url).sign_in(ADMIN)
        tab.page.goto("/")
        tab.sees("No table yet?")
        tab.press("Open the example case")
        tab.sees("Simulated data")
        expect(tab.page.get_by_text("No worker is alive")).to_be_visible()
        tab.at("is under way")
        tab.sees("Waiting for a worker: next in line")
        tab.press("Cancel the analysis")
        tab.at("was cancelled")

        [table] = server.data.glob("files/*/*")
        table.unlink()
        table.write_bytes(b"not,the\nsimulated,table\n")
        tab.press("Resume the analysis")
        with Command("worker", server.data):
            tab.at("has failed")
        tab.sees("Resume it to go on from where it stopped")
        expect(tab.page.locator(".notice.problem")).not_to_be_empty()


def test_an_earlier_release_s_analysis_says_what_was_not_checked_and_runs_again(new_tab, tmp_path):
    frozen = thaw(tmp_path)
    with Server(frozen.data) as server:
        stored = server.admin().read(f"/analyses/{frozen.finished}/findings.json")
        tab = new_tab(server.url).sign_in(ADMIN)
        tab.open(f"/analyses/{frozen.finished}", "0.1.0, which did not check for pools")
        for sentence in (stored["reason"], *stored["data"]["limits"], stored["alternative"]["description"]):
            tab.sees(sentence)
        tab.press("Run again")
        expect(tab.page.get_by_label("Score column")).to_have_value(stored["settings"]["roles"]["score"])


def test_markup_and_formulas_stay_text(tab, api):
    name = '<img src=x onerror=alert(1)> #panic("x") {{ 7 * 7 }}'
    formula, column = "=1+cmd|'/c calc'!A0", "</script><b id=injected>g"
    counsel = "<script>alert(2)</script> $x^2$ *bold*"
    table = small_table(300).decode().replace("group", column, 1).replace(",b,", f",{formula},")
    case = api.new_case(name)
    dataset = api.add_table(case, table.encode(), "<i>table.csv")
    settings = {"roles": ROLES | {"group": column, "protected": [formula]}}
    analysis = api.start(case, dataset, settings, name=formula)
    assert api.findings(analysis)["disparity"]["protected"]["label"] == formula
    assert api.read(f"/cases/{case}")["name"] == name

    tab.open(f"/cases/{case}/filing", name)
    tab.fill(**{"legal_standard": counsel, "bates_start": "one", "paragraphs.0.text": "In my own words."})
    tab.press("Save the details")
    tab.refused("“First Bates number” is not a number")
    tab.fill(bates_prefix="PLTF-", bates_start="41")
    tab.press("Save the details")
    tab.sees("Saved.")
    assert ok(api.get(f"/cases/{case}/filing"))["legal_standard"] == counsel

    for path, texts in {
        "/": [name],
        f"/cases/{case}": [name, formula, "<i>table.csv"],
        f"/cases/{case}/log": [name, formula],
        f"/datasets/{dataset}": [column, formula],
        f"/analyses/{analysis}/copy": [column, formula],
        f"/analyses/{analysis}": [name, column, formula, counsel],
    }.items():
        tab.page.goto(path)
        for text in texts:
            tab.sees(text)
        expect(tab.page.locator("main img, main i, #injected")).to_have_count(0)

    tab.press("Issue report no. 1")
    report = pdf_text(tab.download("Report"))
    for text in (name, formula, column, counsel, "PLTF-000041", "In my own words."):
        assert squeezed(text) in report
    assert "&lt;b id=injected&gt;g" in members(tab.download("Word draft"))["word/document.xml"].decode()
    workbook = members(tab.download("Tables"))
    assert formula in workbook["xl/sharedStrings.xml"].decode()
    assert not any(b"<f>" in content for content in workbook.values())
    assert not any(b"injected" in content for content in members(tab.download("Charts")).values())
