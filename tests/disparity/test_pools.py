"""Step one within pools and with clusters, against statsmodels, enumeration and simulation."""

import itertools
import json

import numpy as np
import polars as pl
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from statsmodels.stats.contingency_tables import StratifiedTable

from stepthree.disparity.pair import Pair
from stepthree.disparity.pools import exposed_rows, list_pools, within_pools
from stepthree.disparity.strata import Strata


def rows_of(tables):
    """From each pool's protected selected, protected not, reference selected and reference not."""
    counts = np.ravel(tables)
    cell = np.repeat(np.tile(np.arange(4), len(tables)), counts)
    pool = np.repeat(np.repeat(np.arange(len(tables)), 4), counts)
    return Pair(cell < 2, cell % 2 == 0, np.arange(len(cell))), pool


def measure(tables):
    return within_pools(*rows_of(tables), ("pool",))


@given(st.lists(st.tuples(*[st.integers(1, 60)] * 4), min_size=2, max_size=8))
def test_the_figures_agree_with_statsmodels(tables):
    found, truth = measure(tables), StratifiedTable([np.reshape(table, (2, 2)) for table in tables])
    test = truth.test_null_odds(correction=False)
    assert (found.impact_ratio, found.odds_ratio) == pytest.approx(
        (truth.riskratio_pooled, truth.oddsratio_pooled)
    )
    assert found.odds_ratio_interval == pytest.approx(truth.oddsratio_pooled_confint())
    assert (found.z**2, found.p) == pytest.approx((test.statistic, test.pvalue), abs=1e-7)
    if abs(found.odds_ratio - 1) > 1e-6:  # There statsmodels divides by zero.
        assert found.homogeneity_p == pytest.approx(truth.test_equal_odds().pvalue, abs=1e-7)
    assert found.shortfall == pytest.approx(sum((a + b) * c / (c + d) - a for a, b, c, d in tables))


@given(st.tuples(*[st.integers(1, 200)] * 4))
def test_the_exact_test_of_one_pool_is_fishers(table):
    assert measure([table]).exact_p == pytest.approx(stats.fisher_exact(np.reshape(table, (2, 2))).pvalue)


def test_the_exact_test_agrees_with_counting_every_way_to_select():
    tables = [(0, 3, 2, 1), (1, 2, 2, 0), (0, 2, 1, 2), (0, 1, 1, 0)]
    ways = [
        [
            sum(person < a + b for person in chosen)
            for chosen in itertools.combinations(range(a + b + c + d), a + c)
        ]
        for a, b, c, d in tables
    ]
    totals = np.bincount([sum(way) for way in itertools.product(*ways)])
    assert measure(tables).exact_p == pytest.approx(totals[totals <= totals[1]].sum() / totals.sum())


def test_pools_that_say_nothing_and_rows_with_no_pool_are_counted_apart():
    telling = [(5, 20, 12, 18), (9, 11, 15, 10)]
    pair, pool = rows_of([*telling, (3, 4, 0, 0), (6, 0, 9, 0), (0, 2, 0, 2), (1, 1, 1, 1)])
    found = within_pools(pair, np.where(pool == 5, -1, pool), ("pool",))
    apart = {"one_group_pools": 1, "one_decision_pools": 2, "silent_rows": 26, "blank_rows": 4}
    assert found == measure(telling).model_copy(update=apart)


@pytest.mark.parametrize(
    ("tables", "ratio"),
    [([(3, 4, 0, 0), (0, 0, 2, 2)], None), ([(0, 4, 2, 2)] * 2, 0), ([(2, 2, 0, 4)] * 2, None)],
)
def test_what_is_undefined_within_pools_is_none(tables, ratio):
    found = measure(tables)
    assert (found.impact_ratio, found.impact_ratio_interval, found.homogeneity_p) == (ratio, None, None)


@pytest.mark.parametrize("figure", [Strata.impact_ratio, Strata.odds_ratio])
def test_a_rows_influence_is_the_slope_of_the_log_ratio(figure):
    counts = np.random.default_rng(0).integers(1, 30, (4, 3)).astype(float)
    ratio = figure(Strata(*counts))
    for place in np.ndindex(4, 3):
        nudged = counts.copy()
        nudged[place] += 1e-6
        slope = np.log(figure(Strata(*nudged)).value / ratio.value) / 1e-6
        assert ratio.influence[place] == pytest.approx(slope, abs=1e-6)


def covers(seed, clusters, pools, named=True):
    """Clusters of uneven size and mix, each with its own luck for each group. The true ratio is 0.7."""
    rng = np.random.default_rng(seed)
    cluster = np.repeat(np.arange(clusters), rng.integers(20, 200, clusters))
    protected = rng.random(len(cluster)) < rng.uniform(0.1, 0.7, clusters)[cluster]
    pool = rng.integers(pools, size=len(cluster))
    luck = rng.uniform(0.4, 1.6, (clusters, 2))[cluster, protected.astype(int)]
    chance = np.linspace(0.5, 0.2, pools)[pool] * luck * np.where(protected, 0.7, 1)
    pair = Pair(protected, rng.random(len(pool)) < chance, np.arange(len(pool)), cluster if named else None)
    low, high = pair.interval(pair.tally(pool).impact_ratio(), pool)
    return low < 0.7 < high


@pytest.mark.parametrize(("clusters", "pools"), [(6, 1), (30, 1), (10, 5)])
def test_clustered_intervals_cover_the_truth(clusters, pools):
    assert 0.93 < np.mean([covers(seed, clusters, pools) for seed in range(400)]) < 0.995
    assert np.mean([covers(seed, clusters, pools, named=False) for seed in range(100)]) < 0.8


def test_a_group_in_one_cluster_has_no_interval():
    pair, pool = rows_of([(20, 30, 30, 20), (0, 0, 25, 25)])
    pair = Pair(pair.protected, pair.selected, pair.person, pool)
    assert pair.interval(pair.tally(pool * 0).impact_ratio(), pool * 0) is None


@given(
    st.lists(st.tuples(*[st.sampled_from([0, 0, 1, 2, 6, 30])] * 4), min_size=1, max_size=7), st.booleans()
)
def test_the_table_by_pool_adds_up_and_no_line_is_about_a_few(tables, last_is_blank):
    pair, pool = rows_of([(5, 5, 5, 5), *tables])
    pool = np.where(last_is_blank & (pool == len(tables)), -1, pool)
    lines = list_pools(pair, pool, tuple("ABCDEFGH"), 5)
    for side, rows in (("protected", pair.protected), ("reference", ~pair.protected)):
        sizes = [getattr(line, f"{side}_rows") for line in lines]
        assert sum(sizes) == rows.sum()
        assert sum(getattr(line, f"{side}_selected") for line in lines) == pair.selected[rows].sum()
        assert not [size for size in sizes if 0 < size < 5]


def test_a_small_pool_hides_among_five_in_the_last_line():
    pair, pool = rows_of([(1, 0, 4, 9), *[(5 + size, 5, 5, 5) for size in range(7)]])
    assert not exposed_rows(pair, pool, 5).any()
    lines = list_pools(pair, pool, tuple("ABCDEFGH"), 5)
    assert [(line.label, line.pools) for line in lines] == [("F", 1), ("G", 1), ("H", 1), (None, 5)]


@given(st.lists(st.tuples(*[st.sampled_from([0, 0, 1, 2, 6, 30])] * 4), min_size=1, max_size=4))
def test_very_few_pools_are_compared_only_on_groups_of_five_and_leave_no_few_outside(tables):
    pair, pool = rows_of(tables)
    left = ~exposed_rows(pair, pool, 5)
    compared, stratum = pair.among(left).informative(pool[left])
    for inside, side in ((compared.protected, pair.protected), (~compared.protected, ~pair.protected)):
        outside = [side.sum() - inside.sum()] if inside.any() else []
        assert not [size for size in (*np.bincount(stratum[inside]), *outside) if 0 < size < 5]
    if all(min(a + b, c + d) >= 5 for a, b, c, d in tables):
        assert left.all()


def printed(stepthree, table, options):
    result = stepthree("disparity", table, *options.split())
    assert result.returncode == 0, result.stderr
    return json.loads(result.stdout)


def digits(within):
    figures = (within["impact_ratio"], within["odds_ratio"], *within["odds_ratio_interval"], within["z"] ** 2)
    return " ".join(f"{figure:.6f}" for figure in figures)


def test_berkeley(cases, stepthree, tmp_path):
    people = [
        (department, sex, int(place < admitted))
        for department, sex, applicants, admitted in pl.read_csv(cases / "berkeley.csv").iter_rows()
        for place in range(applicants)
    ]
    pl.DataFrame(people, ["department", "sex", "admitted"], orient="row").write_csv(tmp_path / "people.csv")
    options = (
        "--group sex --protected Female --reference Male --decision admitted --selected 1 --pool department"
    )
    found = printed(stepthree, tmp_path / "people.csv", options)["disparity"]
    within = found["within_pools"]
    assert found["impact_ratio"] == pytest.approx(557 / 1835 / (1198 / 2691))
    assert digits(within) == "1.058307 1.105343 0.943103 1.295492 1.524607"
    assert (within["pools"], f"{within['homogeneity_p']:.6f}") == (6, "0.002071")
    assert [within["by_pool"][0][key] for key in ("label", "protected_selected", "reference_rows")] == [
        "A",
        89,
        825,
    ]


def test_requisitions(cases, stepthree):
    options = (
        "--group age --protected >=40 --reference <40 --decision advanced --selected yes --score screen_score"
    )
    pooled = f"{options} --pool requisition --also age:>=55:<40"
    found = printed(stepthree, cases / "requisitions.csv", pooled)
    assert f"{found['disparity']['impact_ratio']:.6f}" == "0.644826"
    assert digits(found["disparity"]["within_pools"]) == "1.003666 1.005913 0.918802 1.101284 0.016214"
    assert found["disparity"]["equal_scores"] is None
    assert found["comparisons"][0]["within_pools"]["pools"] == 40
