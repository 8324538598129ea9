"""Issued reports, each analysis's own opinions and labels, and the list of runs."""

import hashlib
import re
from concurrent.futures import ThreadPoolExecutor
from types import SimpleNamespace

import pytest

from tests.support.api import ok
from tests.support.reports import members, pdf_text, squeezed
from tests.support.tables import STEP_ONE, small_table


@pytest.fixture(scope="module")
def two(api):
    case = api.new_case("Peña v. Acme, Inc.")
    table = api.add_table(case, small_table(200))
    ok(
        api.put(
            f"/cases/{case}/filing", json={"bates_prefix": "PLTF-", "bates_start": 101, "opinions": "Alpha."}
        )
    )
    first = api.start(case, table, STEP_ONE)
    stricter = STEP_ONE | {"roles": STEP_ONE["roles"] | {"cutoff": 0.7}}
    second = api.start(case, table, stricter, name="Higher bar")
    findings = [api.findings(analysis) for analysis in (first, second)]
    return SimpleNamespace(case=case, table=table, first=first, second=second, findings=findings)


def stamps(pdf):
    return [int(number) for number in re.findall(r"PLTF(\d{6})", pdf_text(pdf))]


def test_each_issue_has_its_own_numbers_and_opinions_and_never_changes(api, two):
    ok(api.patch(f"/analyses/{two.second}/filing", json={"opinions": "Beta."}))
    with ThreadPoolExecutor(2) as pool:
        issues = list(pool.map(lambda each: ok(api.post(f"/analyses/{each}/issue")), (two.first, two.second)))
    addresses = [f"/cases/{two.case}/reports/{issue['number']}/report.pdf" for issue in issues]
    reports = [api.get(address).content for address in addresses]
    assert sorted(issue["number"] for issue in issues) == [1, 2]
    pages = sum(issue["pages"] for issue in issues)
    assert sorted(stamps(reports[0]) + stamps(reports[1])) == list(range(101, 101 + pages))
    for issue, report, own, other in zip(
        issues, reports, ("Alpha.", "Beta."), ("Beta.", "Alpha."), strict=True
    ):
        text = pdf_text(report)
        assert (own in text, other in text, f"ReportNo.{issue['number']}" in text) == (True, False, True)
        assert issue["last_bates"] == f"PLTF-{stamps(report)[-1]:06}"
        assert hashlib.sha256(report).hexdigest() == issue["files"]["report.pdf"]

    first = f"/analyses/{two.first}"
    assert ok(api.post(f"{first}/issue")) == issues[0]
    assert api.get(f"{first}/report.pdf").content == reports[0]
    assert members(api.get(f"{first}/evidence.zip?include_rows=true").content)["report.pdf"] == reports[0]

    ok(api.patch(f"{first}/filing", json={"court": "Another court"}))
    draft = api.get(f"{first}/report.pdf").content
    assert ("Anothercourt" in pdf_text(draft), "Alpha." in pdf_text(draft), stamps(draft)) == (True, True, [])
    assert api.invite(two.case).get(addresses[0]).content == reports[0]
    assert [each["number"] for each in api.all(f"/cases/{two.case}/reports")] == [2, 1]
    logged = [entry for entry in api.all(f"/cases/{two.case}/log") if entry["action"] == "analysis.issued"]
    assert {entry["details"]["report.pdf"] for entry in logged} == {
        each["files"]["report.pdf"] for each in issues
    }

    ratio = f"Impact ratio {two.findings[1]['disparity']['impact_ratio']:.3f} in all rows"
    for words in ("Cutoff: 0.7 instead of 0.5", ratio):
        assert squeezed(words) in pdf_text(draft)
    latest, earliest = api.all(f"/cases/{two.case}/runs")
    assert (latest["differs"], latest["found"], earliest["differs"]) == (
        "Cutoff: 0.7 instead of 0.5",
        f"{ratio}.",
        None,
    )


def test_a_download_is_named_for_its_case_and_analysis(api, two):
    named = api.get(f"/analyses/{two.second}/findings.json").headers["content-disposition"]
    assert named == "attachment; filename*=utf-8''Pe%C3%B1a-v-Acme-Inc_analysis-2-Higher-bar_findings.json"


def test_an_opinion_that_a_colleague_has_changed_is_not_overwritten(api, two):
    address = f"/analyses/{two.second}/filing"
    read = {"If-Match": api.get(address).headers["etag"]}
    ok(api.patch(address, json={"exhibits": "Theirs."}))
    assert api.patch(address, json={"exhibits": "Mine."}, headers=read).status_code == 409
    assert ok(api.patch(address, json={"expert": "Mine"}, headers=read))["exhibits"] == "Theirs."


def test_labels_carry_over_only_to_analyses_of_the_same_table(api):
    case, labels = api.new_case(), {"group": {"name": "Sex", "values": {"b": "Women"}}}
    tables = [api.add_table(case, small_table(200, seed=seed)) for seed in (0, 1)]
    first, same, other = (api.start(case, tables[place], STEP_ONE) for place in (0, 0, 1))
    ok(api.patch(f"/analyses/{first}/filing", json={"labels": labels, "opinions": "Only here."}))
    kept = [api.read(f"/analyses/{analysis}/filing") for analysis in (same, other)]
    assert [(each["labels"], each["opinions"]) for each in kept] == [(labels, ""), ({}, "")]
    twice = api.patch(
        f"/analyses/{first}/filing", json={"labels": {"group": {"values": {"a": "X", "b": "x"}}}}
    )
    assert (twice.status_code, "label of its own" in twice.text) == (422, True)
