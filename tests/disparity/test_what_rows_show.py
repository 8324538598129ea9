"""The highest rate, equal scores, disagreeing tests and filters: the figures, and the words for them."""

import numpy as np
import pytest

from stepthree import Roles, Settings, analyze, measure_step_one, read_table
from stepthree.disparity.equal_scores import compare_equal_scores
from stepthree.disparity.pair import Pair
from stepthree.report.document import tables_of
from stepthree.report.step_one import describe_disparity
from stepthree.report.summary import summarize
from tests.support.samples import table_of

RACE = {"group": "race", "protected": ["Black"], "reference": ["White"]}
HIRED = RACE | {"decision": "hired", "selected": ["y"]}


def findings_of(table, roles):
    return analyze(table, Settings(roles=Roles(**roles)))


def hires(folder, counts, **columns):
    race = [name for name, (_, rows) in counts.items() for _ in range(rows)]
    hired = ["ny"[place < selected] for selected, rows in counts.values() for place in range(rows)]
    further = {name: np.resize(values, len(race)) for name, values in columns.items()}
    return table_of(folder, {"race": race, "hired": hired, **further})


def test_the_screen_is_against_the_highest_rate(cases):
    findings = findings_of(read_table(cases / "highest.csv"), HIRED)
    found = findings.disparity
    assert (found.impact_ratio, found.ratio_to_highest) == pytest.approx((0.8, 2 / 3))
    assert 'highest rate is "Asian"' in " ".join(summarize(findings).found)
    screens = {row[0]: tuple(map(str, row[-2:])) for row in tables_of(findings)["disparity"].rows}
    assert screens["race: Black"] == ("0.667", "under 0.8")
    assert screens["race: White (reference)"] == ("0.833", "not under 0.8")


def test_neither_a_tiny_group_nor_those_who_did_not_say_set_the_highest_rate(tmp_path):
    counts = {"Black": (40, 100), "White": (50, 100), "Samoan": (8, 8), "Declined to state": (45, 50)}
    assert measure_step_one(hires(tmp_path, counts), Roles(**HIRED)).disparity.highest.label == "White"


def test_the_summary_says_when_the_exact_test_and_the_interval_disagree(cases):
    roles = {"group": "g", "protected": ["A"], "reference": ["B"], "decision": "d", "selected": ["y"]}
    summary = summarize(findings_of(read_table(cases / "small_p.csv"), roles))
    assert "the interval excludes 1, but Fisher's exact test gives p = 0.1099" in summary.found[0]
    assert "could be chance" in summary.headline


def test_a_filter_stands_beside_every_figure_of_step_one(tmp_path):
    counts = {"Black": (60, 200), "White": (100, 200), "Asian": (150, 200)}
    table = hires(tmp_path, counts, year=[2023, 2024], plant=list("ABC"))
    findings = findings_of(table, HIRED | {"keep": {"year": ["2024"]}, "pool": ["plant"]})
    captions = [table.caption for key, table in tables_of(findings).items() if key.startswith("disparity")]
    texts = [summarize(findings).headline, *describe_disparity(findings.disparity), *captions]
    assert len(texts) == 9
    assert [text for text in texts if 'where "year" is "2024"' not in text] == []


def test_a_file_of_the_selected_alone_says_that_it_can_show_no_disparity(tmp_path):
    findings = findings_of(hires(tmp_path, {"Black": (50, 50), "White": (90, 90)}), HIRED)
    summary = summarize(findings)
    for text in (summary.headline, summary.found[0], findings.data.statement[-1]):
        assert "can show no disparity in selection" in text
    assert "0.8" not in str(tables_of(findings)["disparity"].rows)


def test_two_cutoffs_lead_the_summary(cases):
    roles = RACE | {"score": "score", "decision": "decision", "selected": ["approved"]}
    findings = findings_of(read_table(cases / "two_cutoffs.csv.gz"), roles)
    summary = summarize(findings)
    assert "from 640 to 664, 0 of 299 of the protected group were selected, and 506 of 506" in summary.lead
    assert "the impact ratio would be 1.001" in summary.found[0]


def at_equal_scores(seed, rows, decide, pools=0, places=6):
    rng = np.random.default_rng(seed)
    protected = rng.random(rows) < 0.35
    score = (rng.normal(size=rows) - protected).round(places)
    pool = rng.integers(pools, size=rows) + protected * (pools // 2) if pools else None
    pair = Pair(protected, decide(score, protected, pool, rng), np.arange(rows))
    return compare_equal_scores(pair, score, pool, ("B", "W"), lambda score: (score, str(score)))


@pytest.mark.parametrize(
    ("decide", "pools"),
    [
        (lambda score, *_: score > 0.1, 0),
        (lambda score, _, __, rng: score + rng.normal(0, 0.05, len(score)) > 0, 0),
        (lambda score, _, __, rng: score + rng.logistic(size=len(score)) > 1, 0),
        (lambda score, _, pool, rng: score + rng.normal(0, 0.1, len(score)) > pool / 2000 - 1, 2000),
    ],
    ids=["one cutoff", "a few overrides", "much discretion", "a cutoff in each small pool"],
)
def test_decisions_that_ignore_the_group_are_not_said_to_differ(decide, pools):
    sizes = [(300, 6), (3000, 1), (3000, 6), (60_000, 6)]
    found = [
        at_equal_scores(seed, rows, decide, pools, places) for seed in range(5) for rows, places in sizes
    ]
    assert found == [None] * 20


def test_a_penalty_amid_discretion_is_found():
    def decide(score, protected, _, rng):
        return score - 0.6 * protected + rng.logistic(size=len(score)) > 0

    found = at_equal_scores(0, 5000, decide)
    assert 150 < found.shortfall < 260
    assert found.band.protected.rate < found.band.reference.rate


def test_a_band_of_a_score_whose_lower_end_is_favorable_is_in_the_tables_own_terms(tmp_path):
    risk, race = np.tile(np.arange(1, 11), 60), np.repeat(["Black", "White"], 300)
    hired = np.where(risk <= np.where(race == "Black", 3, 5), "y", "n")
    table = table_of(tmp_path, {"race": race, "risk": risk, "hired": hired})
    band = measure_step_one(
        table, Roles(**HIRED, score="risk", lower_is_favorable=True)
    ).disparity.equal_scores.band
    assert (band.written, band.protected.selected, band.reference.selected) == (("4", "5"), 0, 60)
