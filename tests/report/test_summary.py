"""What the first screen gives, and what the body leaves to the appendices."""

import re
from hashlib import sha256

import pytest

from stepthree import Filing, Settings, analyze
from stepthree.records.reasons import Reason
from stepthree.report.blocks import Chart
from stepthree.report.document import build_sections, tables_of
from stepthree.report.exports import tables_workbook
from stepthree.report.headline import headline
from stepthree.report.naming import group_name, whose
from stepthree.report.pdf import render_report
from stepthree.report.summary import summarize
from tests.report.conftest import because
from tests.report.reading import sheets, squeezed, text

LABELS = {
    "group": {"name": "Tenure", "values": {"a": "Owners", "b": "Renters"}},
    "region": {"name": "Coast", "values": {"south": "Gulf", "north": "Lakes"}},
    "repaid": {"name": "Loan", "values": {"yes": "paid off"}},
    "x1": {"name": "Savings"},
}


def facts(findings):
    return [dict(each.items) for each in summarize(findings).facts]


def test_it_gives_both_ratios_the_test_the_shortfall_the_price_and_the_margin_in_its_units(shapes):
    findings = shapes["demonstrated"]
    found, tested, (first, second) = findings.disparity, findings.alternative, facts(findings)
    assert 'whose group is "b"' in first["Compared"]
    assert first["Impact ratio"].startswith(f"{found.impact_ratio:.3f}")
    assert f"{-found.z:.1f} standard errors" in first["Chance?"]
    assert first["Shortfall"].startswith(f"{found.shortfall:,.0f} fewer")
    ratios = f"{tested.impact_ratio:.3f}, against the contested model's {findings.contested.impact_ratio:.3f}"
    assert second["Impact ratio"].startswith(ratios)
    assert (
        f'{tested.price.contested:.0f} have an unfavorable outcome (repaid is not "yes")' in second["Price"]
    )
    allowance = f"{0.02 * (findings.chance_loss - findings.contested.loss):.4f}"
    assert second["Margin"].startswith(f"{allowance} of loss (2%")
    assert allowance in headline(findings)


def test_a_near_miss_says_by_how_much(shapes):
    findings = shapes["too few rows"]
    checks = [
        check.model_copy(update={"estimate": 0.0005, "lower": -0.002, "passed": False})
        if check.name == "performance"
        else check
        for check in findings.alternative.checks
    ]
    missed = findings.model_copy(
        update={"alternative": findings.alternative.model_copy(update={"checks": checks})}
    )
    worst = findings.margin_meaning.allowance + 0.002
    assert f"allowing for chance, its loss may be {worst:.4f} worse, which is past" in summarize(missed).why


def test_a_candidate_does_not_lead_where_the_rows_allow_no_finding(shapes):
    withheld = shapes["too few rows"].model_copy(update=because("open_question", "Were there pools?"))
    summary = summarize(withheld)
    assert summary.why.startswith("Were there pools?")
    assert (len(summary.facts), len(summarize(shapes["too few rows"]).facts)) == (1, 2)


def test_a_projected_finding_states_the_margin_that_the_projection_used(shapes):
    findings = shapes["projected"]
    meaning = findings.margin_meaning.model_copy(update={"allowance": 0.5})
    allowed = findings.projection.allowed_loss - findings.contested.loss
    assert f"margin of {allowed:.4f}" in headline(findings.model_copy(update={"margin_meaning": meaning}))


def test_with_pools_and_a_filter_it_names_both_and_gives_each_ratio(cases):
    roles = {"group": "age", "protected": [">=40"], "reference": ["<40"], "pool": ["requisition"]}
    roles |= {"decision": "advanced", "selected": ["yes"], "keep": {"job_level": [">=1"]}}
    findings = analyze(cases / "requisitions.csv", Settings(roles=roles))
    assert "people whose age is at least 40, in the rows where" in summarize(findings).lead
    [found] = facts(findings)
    assert "job_level" in found["Only rows where"]
    assert re.match(r"All rows together: 0\.645 .*\nWithin each requisition: 1\.004", found["Impact ratio"])
    assert re.match(r"All rows together: unlikely .*\n.*: it could be", found["Chance?"])


def test_the_expert_s_words_wait_for_the_appendices(shapes):
    for shape, findings in shapes.items():
        body = [each.blocks for each in build_sections(findings) if not each.appendix]
        words = [block for blocks in body for block in blocks if not isinstance(block, Chart)]
        said = repr([summarize(findings), words])
        assert re.findall(r"δ|[ND]⁺|\b(?:nats|bands?|Cells?)\b", said) == [], shape


def test_shares_of_the_gap_add_up_and_points_are_not_printed_as_percent(shapes):
    findings = shapes["demonstrated"]
    tables = tables_of(findings)
    *parts, whole = (share.value for _, share in tables["drivers"].rows)
    assert sum(parts) == pytest.approx(whole) == 1
    gaps = next(row for row in tables["models"].rows if "percentage points" in row[0])
    assert str(gaps[1]) == f"{100 * findings.contested.decision_gap:.1f}"
    assert "not shown" not in repr(tables["other-comparisons"])


def test_a_report_on_points_names_and_hashes_their_file(shapes, folder):
    [row] = tables_of(shapes["points"])["files"].rows
    assert (row[1], row[3]) == ("points.csv", sha256((folder / "points.csv").read_bytes()).hexdigest())


def test_an_intersection_is_named_column_by_column():
    assert group_name("AGE × SEX", "≤ 25 × 1") == "AGE ≤ 25 and SEX: 1"
    assert whose("AGE × SEX", "≤ 25 × 1") == 'whose AGE is at most 25 and SEX is "1"'


def test_labels_stand_everywhere_but_in_commands_and_change_no_figure(shapes):
    findings, filing = shapes["demonstrated"], Filing(labels=LABELS)
    harmed = Reason(code="worsens_others", sentence='Worse off: "south" (region).')
    findings = findings.model_copy(update={"qualifiers": (harmed,)})
    printed = squeezed(text(render_report(findings, title="T", filing=filing)))
    for words in (
        'people whose Tenure is "Renters"',
        '"Loan" is "paid off"',
        'Worse off: people whose Coast is "Gulf".',
        "Coast: Gulf",
        "--group group --protected b --reference a",
    ):
        assert squeezed(words) in printed
    plain, named = tables_of(findings), tables_of(findings, filing=filing)
    assert named.pop("labels").rows[:2] == [("group", "", "Tenure"), ("group", "a", "Owners")]
    assert not re.search(r"""['"](x1|south|b)['"]|group: [ab]|region:""", repr(named))

    def figures(tables):
        return [
            getattr(cell, "value", None) for table in tables.values() for row in table.rows for cell in row
        ]

    assert figures(named) == figures(plain)
    assert "Tenure: Renters" in repr(sheets(tables_workbook(findings, title="T", filing=filing)))
