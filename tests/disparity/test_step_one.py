import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from stepthree.disparity import statistics
from stepthree.disparity.pair import Pair
from stepthree.disparity.step_one import measure_disparity
from stepthree.records.disparity import GroupRate
from stepthree.records.roles import Comparison
from stepthree.sample.draw import draw_sample
from tests.support.samples import loans, roles, table_of

DECIDED = {
    "outcome": None,
    "favorable": (),
    "score": None,
    "cutoff": None,
    "decision": "hired",
    "selected": ["1"],
}


def measure(folder, columns, **changes):
    return measure_disparity(draw_sample(table_of(folder, columns), roles(**changes), modelling=False))


def rate(selected, rows):
    return GroupRate(label="", rows=rows, selected=selected, rate=selected / rows if rows else None)


def interval(protected, selected, person=None, cluster=None):
    pair = Pair(protected, selected, np.arange(len(selected)) if person is None else person, cluster)
    together = np.zeros(len(selected), int)
    return pair.interval(pair.tally(together).impact_ratio(), together)


def interval_of(own, other):
    counts = [own.selected, own.rows - own.selected, other.selected, other.rows - other.selected]
    return interval(np.repeat([True, True, False, False], counts), np.repeat([True, False] * 2, counts))


@given(st.lists(st.integers(1, 3000), min_size=4, max_size=4))
def test_the_ratio_its_interval_and_z_agree_with_scipy(counts):
    a, b, c, d = counts
    pair = rate(a, a + b), rate(c, c + d)
    risk = stats.contingency.relative_risk(a, a + b, c, c + d)
    assert statistics.impact_ratio(*pair) == pytest.approx(risk.relative_risk)
    assert interval_of(*pair) == pytest.approx(tuple(risk.confidence_interval()))
    chi_squared = stats.chi2_contingency([[a, b], [c, d]], correction=False).statistic
    assert statistics.pooled_z(*pair) == pytest.approx(np.sign(a * d - b * c) * chi_squared**0.5, abs=1e-9)


def test_the_standardized_difference_agrees_with_students_t():
    rng = np.random.default_rng(0)
    protected, reference = rng.normal(0, 2, 30), rng.normal(1, 1, 70)
    expected = stats.ttest_ind(reference, protected).statistic * (1 / 30 + 1 / 70) ** 0.5
    pair = Pair(np.arange(100) < 30, np.ones(100, bool), np.arange(100))
    scores = np.append(protected, reference)
    assert statistics.standardized_mean_difference(pair, scores) == pytest.approx(expected)
    assert statistics.standardized_mean_difference(pair, np.where(pair.protected, 0.1, 0.3)) is None


@pytest.mark.parametrize(
    ("pair", "ratio", "has_z"),
    [
        ((0, 5, 0, 9), None, False),
        ((3, 5, 0, 9), None, True),
        ((0, 5, 4, 9), 0, True),
        ((5, 5, 9, 9), 1, False),
        ((0, 0, 4, 9), None, False),
    ],
)
def test_what_is_undefined_is_none(pair, ratio, has_z):
    pair = rate(*pair[:2]), rate(*pair[2:])
    assert statistics.impact_ratio(*pair) == ratio
    assert interval_of(*pair) is None
    assert (statistics.pooled_z(*pair) is not None) == has_z


def test_copies_of_a_persons_row_do_not_narrow_the_interval(tmp_path):
    people = loans(400) | {"id": np.arange(400)}
    copies = {name: np.repeat(values, 9) for name, values in people.items()}
    once = measure(tmp_path, people).disparity.impact_ratio_interval
    assert measure(tmp_path, copies, id="id").disparity.impact_ratio_interval == pytest.approx(
        once, rel=0.002
    )
    assert measure(tmp_path, copies).disparity.impact_ratio_interval == pytest.approx(once, rel=0.002)
    low, high = measure(tmp_path, copies, not_a={"id": ["id"]}).disparity.impact_ratio_interval
    assert np.log(high / low) == pytest.approx(np.log(once[1] / once[0]) / 3)


def test_the_interval_covers_the_truth_when_people_repeat():
    rng = np.random.default_rng(0)
    covered = []
    for _ in range(600):
        person = np.repeat(np.arange(300), rng.integers(1, 8, 300))
        protected = person < 120
        selected = (
            rng.random(len(person)) < rng.beta(0.5, 0.5, 300)[person] * np.where(protected, 0.7, 1)
        ) * 1
        low, high = interval(protected, selected == 1, person)
        covered.append(low < 0.7 < high)
    assert np.mean(covered) == pytest.approx(0.95, abs=0.025)


def test_other_groups_further_comparisons_and_intersections(tmp_path):
    columns = {
        "race": ["Black"] * 40 + ["White"] * 40 + ["Asian"] * 4 + [None] * 2,
        "sex": ["F", "M"] * 43,
        "hired": [0, 1, 0, 0] * 10 + [1, 1, 0, 1] * 10 + [1] * 6,
    }
    also = [Comparison(column="sex", protected=["F"], reference=["M"])]
    found = measure(tmp_path, columns, **DECIDED, also=also)
    assert (found.disparity.impact_ratio, found.disparity.shortfall) == (pytest.approx(1 / 3), 20)
    rows = [
        (c.protected.label, c.protected.selected, c.protected.rows, c.reference.label, c.too_few)
        for c in found.comparisons
    ]
    assert rows == [
        ("Asian", 4, 4, "White", True),
        ("F", 13, 43, "M", False),
        ("Black × F", 0, 20, "White × M", False),
        ("Black × M", 10, 20, "White × M", False),
        ("White × F", 10, 20, "White × M", False),
    ]


def test_decisions_and_outcomes_are_shown_apart(tmp_path):
    columns = loans()
    black, score = columns["race"] == "Black", columns["score"]
    found = measure(tmp_path, columns)
    assert found.disparity.protected.selected == (score[black] >= 0.5).sum()
    assert found.disparity.protected.share_above_median == (score[black] > np.median(score)).mean()
    assert found.outcome_disparity.protected.selected == columns["repaid"][black].sum()
    stated = measure(tmp_path, columns, score=None, cutoff=None)
    assert (stated.disparity, stated.comparisons, stated.outcome_disparity) == (
        None,
        (),
        found.outcome_disparity,
    )


@pytest.mark.parametrize("scale", [1, 37, 100_003])
@given(counts=st.lists(st.integers(0, 30), min_size=4, max_size=4), more=st.integers(1, 900))
def test_the_exact_test_is_scipys(scale, counts, more):
    a, b, c, d = counts
    # In large tables the rates are kept close, or the chance would be too small for a float.
    a, b, c, d = (
        (a, b + 1, c + 1, d) if scale == 1 else (a * scale, b * scale + 1, a * scale + more, b * scale)
    )
    expected = stats.fisher_exact([[a, b], [c, d]]).pvalue
    assert statistics.fisher_p(rate(a, a + b), rate(c, c + d)) == pytest.approx(
        expected, rel=1e-6, abs=1e-290
    )
