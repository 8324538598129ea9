"""What the report says, and that it says no more than was found."""

import subprocess
import sys

import pytest

from stepthree.records.challenges import Challenge
from stepthree.records.design import Design
from stepthree.records.disparity import GroupRate
from stepthree.records.filing import ExpertParagraph, Filing, OtherAnalysis
from stepthree.records.reasons import Reason
from stepthree.report import numbers, terms
from stepthree.report.certainty import UNMEASURED
from stepthree.report.discovery import discovery_requests
from stepthree.report.document import build_sections, tables_of
from stepthree.report.exports import tables_workbook
from stepthree.report.reservations import NOT_SHOWN_MEANS
from stepthree.report.step_one import describe_disparity
from stepthree.report.summary import summarize
from tests.support.reports import members


def section(findings, key, **more):
    return next(repr(each.blocks) for each in build_sections(findings, **more) if each.key == key)


def rows(findings, key, others=()):
    return [[str(cell) for cell in row] for row in tables_of(findings, others)[key].rows]


def test_only_a_demonstrated_model_is_called_an_alternative(shapes):
    assert "Selected by the alternative" in section(shapes["demonstrated"], "comparison")
    for shape in ("projected", "too few rows"):
        words = section(shapes[shape], "alternative") + section(shapes[shape], "comparison")
        assert "Selected by the candidate" in words
        assert "No finding rests on them" in words
        assert "alternative" not in words.lower()


def test_the_summary_follows_the_finding(shapes):
    for findings in shapes.values():
        summary = summarize(findings)
        named = [key for key, name in terms.FINDINGS.items() if summary.headline.startswith(name)]
        assert named == [findings.finding] or summary.headline.endswith('the finding is "not shown".')
        assert (NOT_SHOWN_MEANS in summary.not_shown) == (findings.finding == "not_shown")
        assert ("the alternative selects as many" in summary.lead) == (findings.basis == "decision_gap")
    projected = repr(summarize(shapes["projected"]))
    assert "Nobody trained" in projected
    assert "does not show that any decision would change" in projected
    assert "These data are simulated" in projected
    assert "about 12,000 more rows" in repr(summarize(shapes["too few rows"]))
    assert "taken as stated" in repr(summarize(shapes["stated"]))
    assert "better than the median score" in repr(summarize(shapes["step one"]))


def test_step_one_opens_with_its_rates_and_says_that_they_are_unadjusted(shapes):
    findings = shapes["step one"]
    summary = summarize(findings)
    assert f"{findings.disparity.protected.rate:.1%} of the protected group" in summary.headline
    assert "score better than the median" in summary.headline
    assert "not adjusted" in " ".join(summary.not_shown)
    few = findings.disparity.model_copy(update={"too_few": True})
    assert "%" not in summarize(findings.model_copy(update={"disparity": few})).headline


@pytest.mark.parametrize(("lower", "written"), [(0.0012, "0.1"), (0.0002, "under 0.1"), (0.125, "12.5")])
def test_a_demonstration_gives_the_least_narrowing_that_it_establishes(shapes, lower, written):
    findings = shapes["demonstrated"]
    checks = [
        check.model_copy(update={"lower": lower if check.name == "disparity" else 0.9})
        for check in findings.alternative.checks
    ]
    alternative = findings.alternative.model_copy(update={"checks": checks, "level": 0.0075})
    certainty = summarize(findings.model_copy(update={"alternative": alternative})).certainty
    assert "99.25% lower bound" in certainty[1]
    assert certainty[1].endswith(f"is {written} percentage points.")


def test_the_summary_gives_the_gap_that_tells_against_the_finding(shapes):
    findings = shapes["demonstrated"]
    for change, is_said in ((0.01, True), (-0.01, False)):
        alternative = findings.alternative.model_copy(update={"gap": findings.contested.gap + change})
        summary = summarize(findings.model_copy(update={"alternative": alternative}))
        assert ("does not show a smaller gap in average scores" in repr(summary)) == is_said
    projected = shapes["projected"]
    gap = f"and {100 * abs(projected.alternative.decision_gap):.1f} "
    assert gap in summarize(projected).why


def test_the_networks_add_up_and_a_margin_that_was_not_applied_is_explained(shapes):
    findings = shapes["demonstrated"]
    pilot = findings.training.models - sum(int(row[2]) for row in rows(findings, "cells"))
    assert f"Of these, {pilot} only served" in section(findings, "derivation")
    assert "No margin could be applied" in section(shapes["points alone"], "question")
    assert "No margin could be applied" not in section(shapes["points"], "question")


def test_a_finding_rests_on_the_projection_only_when_it_is_projected(shapes):
    assert "The finding rests on that edge" in section(shapes["projected"], "projection")
    assert "No finding rests on the curve." in section(shapes["demonstrated"], "projection")
    unsupported = "".join(section(shapes["unsupported"], key) for key in ("projection", "derivation"))
    for words in (
        "(unsupported)",
        "is not supported, because",
        "so that check failed",
        "not parallel",
        "no size within",
    ):
        assert words in unsupported


def test_the_method_s_caveats_are_stated(shapes):
    findings = shapes["demonstrated"]
    correction = findings.alternative.model_copy(update={"reads_contested_score": True})
    report = repr(build_sections(findings.model_copy(update={"alternative": correction})))
    for words in (
        "borrowed from studies of language models",
        "Group membership is used in training",
        f"predict membership with an AUC of {findings.search.proxy_auc:.3f}",
        "inherits whatever the contested model read",
        "means little if the contested model is not a neural network",
        f"20,000 training rows, {20_000 / max(cell.rows for cell in findings.cells):.0f} times the most",
        "screening benchmark, never a verdict",
        "N counts",
        "unweighted",
        f"built {sum(findings.search.candidates.values())} candidates",
    ):
        assert words in report


def test_measured_error_rates_are_quoted_and_never_assumed(shapes):
    assert rows(shapes["demonstrated"], "error-rates")[0] == [
        "A false finding",
        "1.2%",
        "1.0% to 1.5%",
        "54,321",
    ]
    assert "in 1.2% of 54,321 trials" in summarize(shapes["demonstrated"]).certainty[0]
    assert UNMEASURED in summarize(shapes["projected"]).certainty[0]


def test_every_row_and_guard_is_accounted_for(shapes):
    ledger = rows(shapes["demonstrated"], "model-rows")
    read, blank, *further, used = (int(row[1].replace(",", "")) for row in ledger)
    assert (read, blank, used) == (4000, 7, 3993 - sum(further))
    assert ["copy", "Left out by a guard"] in [row[:2] for row in rows(shapes["demonstrated"], "features")]
    assert ["copy", "Put back"] in [row[:2] for row in rows(shapes["decision"], "features")]
    assert "put back features" in repr(summarize(shapes["decision"]))


def test_three_disparities_stand_apart_with_their_counts(shapes):
    findings = shapes["demonstrated"]
    outcomes, contested, alternative = rows(findings, "three-disparities")
    protected = findings.alternative.groups[1]
    assert outcomes[1] == f"{protected.favorable_rate * protected.rows:,.0f} of {protected.rows:,}"
    assert contested[3] == f"{findings.contested.impact_ratio:.3f}"
    assert alternative[3] == f"{findings.alternative.impact_ratio:.3f}"


@pytest.mark.parametrize(
    ("own", "other", "ratio", "too_few", "expected"),
    [
        ((12, 100), (15, 100), 0.12 / 0.15, False, ["12 of 100", "12.0%", "0.800", "not under 0.8"]),
        ((11, 100), (15, 100), 11 / 15, False, ["11 of 100", "11.0%", "0.733", "under 0.8"]),
        ((0, 100), (0, 100), None, False, ["0 of 100", "0.0%", "undefined", "–"]),
        ((1, 8), (50, 100), 0.25, True, ["1 of 8", "12.5%", "too few to tell", "–"]),
    ],
)
def test_ratios_at_the_edges(shapes, own, other, ratio, too_few, expected):
    protected, reference = (GroupRate(label="g", selected=k, rows=n, rate=k / n) for k, n in (own, other))
    figures = {"protected": protected, "reference": reference, "impact_ratio": ratio, "too_few": too_few}
    figures["highest"] = reference
    findings = shapes["step one"]
    findings = findings.model_copy(update={"disparity": findings.disparity.model_copy(update=figures)})
    row = rows(findings, "disparity")[1]
    assert [*row[1:4], row[-1]] == expected
    assert expected[2] in repr(summarize(findings).facts).lower()


def test_a_ratio_that_could_be_chance_is_called_so(shapes):
    disparity = shapes["demonstrated"].disparity
    assert "chance" not in describe_disparity(disparity)[0]
    assert (
        "could be chance"
        in describe_disparity(
            disparity.model_copy(update={"impact_ratio_interval": (0.85, 1.16), "fisher_p": 0.9})
        )[0]
    )


def test_every_other_analysis_is_listed_or_said_to_be_unknown(shapes):
    findings = shapes["step one"]
    others = [
        OtherAnalysis(name="First", state="finished", finding="not_shown", started="2027-01-02"),
        OtherAnalysis(name="Second", state="cancelled"),
        OtherAnalysis(name="Third", state="failed"),
    ]
    listed = [(row[0], row[-1]) for row in rows(findings, "others", others)]
    assert listed == [
        ("First, started 2027-01-02", "Not shown."),
        ("Second", "Cancelled"),
        ("Third", "Failed"),
    ]
    assert "3 other analyses" in summarize(findings, others).certainty[-1]
    assert "no other analysis" in section(findings, "others", others=())
    assert "cannot know what other analyses" in section(findings, "others", others=None)


def test_discovery_asks_for_what_is_missing_unless_a_model_was_demonstrated(shapes):
    for findings in shapes.values():
        unsettled = any(challenge.request for challenge in findings.challenges)
        assert ("discovery" in tables_of(findings)) == (findings.finding != "demonstrated" or unsettled)
    asked = {shape: repr(discovery_requests(findings)) for shape, findings in shapes.items()}
    assert "About 12,000 more rows" in asked["too few rows"]
    assert "20,000, if the number given is right" in asked["projected"]
    assert "The outcome, where it is blank" in asked["projected"]
    assert "the later outcome" in asked["step one"]
    assert "unrounded score" in asked["no contested model"]
    assert "unrounded score" not in asked["projected"]


def test_a_paragraph_for_an_absent_section_goes_with_the_expert_s_statement(shapes):
    filing = Filing(paragraphs=[ExpertParagraph(section="projection", text="My own view.")])
    assert "My own view." in section(shapes["demonstrated"], "projection", filing=filing)
    assert "My own view." in section(shapes["step one"], "expert", filing=filing)


def test_numbers():
    written = [
        numbers.decimal(-0.0001),
        numbers.decimal(-0.25),
        numbers.people(694.5),
        numbers.p_value(4e-69),
    ]
    assert list(map(str, written)) == ["0.000", "−0.250", "694.5", "< 0.0001"]
    assert [str(numbers.rough(size)) for size in (42_903.9, 3e14, None)] == [
        "43,000",
        "over a trillion",
        "undefined",
    ]


def test_the_words_load_without_the_typesetter():
    script = (
        "import sys, stepthree.report.document; print(*{'typst', 'matplotlib', 'polars'} & set(sys.modules))"
    )
    assert (
        subprocess.run([sys.executable, "-c", script], capture_output=True, check=True).stdout.strip() == b""
    )


def test_a_qualifier_stands_in_the_headline_once_and_heads_the_workbook(shapes):
    findings = shapes["demonstrated"]
    qualifier = Reason(code="stand_in", sentence="It is a bonus for an address.")
    findings = findings.model_copy(
        update={"reasons": (*findings.reasons, qualifier), "qualifiers": (qualifier,)}
    )
    summary = summarize(findings)
    assert summary.headline.endswith(qualifier.sentence)
    assert qualifier.sentence not in repr(summary.found)
    assert summary.headline in members(tables_workbook(findings, title="T"))["xl/sharedStrings.xml"].decode()


def test_the_result_leads_with_people(shapes):
    findings = shapes["demonstrated"]
    once = {
        "data": findings.data.model_copy(update={"design": Design()}),
        "disparity": findings.disparity.model_copy(update={"allows_for": None}),
    }
    findings = findings.model_copy(update=once)
    group, tested = findings.disparity.protected, findings.alternative.groups[1]
    more = tested.after.selected - tested.before.selected
    summary = summarize(findings)
    assert summary.lead == (
        f'Of {group.rows:,} people whose group is "b", {group.selected:,} were selected; the alternative '
        f"selects as many people in all, and about {more / tested.rows * group.rows:.0f} more from this "
        "group."
    )
    assert f"{tested.rows:,} test rows the alternative selects {tested.after.selected:,.0f}" in summary.step


@pytest.mark.parametrize(("after", "turns"), [(-0.036, True), (0.036, False)])
def test_a_gap_that_turns_is_said_to_turn(shapes, after, turns):
    findings = shapes["projected"]
    gaps = {
        "contested": findings.contested.model_copy(update={"decision_gap": 0.173}),
        "alternative": findings.alternative.model_copy(update={"decision_gap": after}),
    }
    findings = findings.model_copy(update=gaps)
    for words in (repr(summarize(findings)), section(findings, "alternative")):
        assert ("3.6 the other way" in words) == turns
        assert ("the reference group is then the one behind" in words) == turns
    assert ("the gap turns" in summarize(shapes["demonstrated"].model_copy(update=gaps)).headline) == turns


def test_a_challenge_that_cannot_be_checked_comes_first_and_is_asked_for(shapes):
    challenges = (
        Challenge(code="time", status="held", asks="Later?", detail="It held."),
        Challenge(
            code="pools", status="cannot_be_checked", asks="Pools?", detail="No score.", request="A list."
        ),
    )
    findings = shapes["demonstrated"].model_copy(update={"challenges": challenges})
    assert rows(findings, "challenges") == [
        ["Pools?", "Cannot be checked", "No score. Ask for: A list."],
        ["Later?", "Checked and held", "It held."],
    ]
    assert rows(findings, "discovery") == [["A list.", "All that exist", "Pools?"]]
