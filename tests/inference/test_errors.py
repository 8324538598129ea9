"""Each standard error against the spread of its estimate over many fresh samples."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit
from scipy.stats import mannwhitneyu
from statsmodels.regression.linear_model import OLS
from statsmodels.stats.contingency_tables import StratifiedTable

from stepthree import Roles, Settings
from stepthree.inference import scoring
from stepthree.inference.contrast import Contrast
from stepthree.inference.criteria import Criteria
from stepthree.inference.estimate import Estimate, Z, mean_of
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import Accuracy, UnfavorableRate
from stepthree.inference.part import Part
from stepthree.inference.sampling import Sampling
from stepthree.inference.volume import best_cutoffs, match_volume
from stepthree.records.calibration import Calibration

SETTINGS = Settings(roles=Roles(group="a", protected=["1"], reference=["0"]))
AS_IT_IS = Calibration(scores=(-30, 30), logits=(-30, 30))


def sample(seed, people=1500, repeats=1, pools=None):
    """The rows, with the contested log odds as their score, and a candidate's log odds."""
    random = np.random.default_rng(seed)
    group = (random.random(people) < 0.3).astype(int)
    proxy = random.standard_normal(people) + 1.5 * group
    theirs = 1.2 * random.standard_normal(people) - 0.6 * proxy
    outcome = (random.random(people) < expit(theirs)).astype(int)
    place = np.arange(people)
    part = Part(
        proxy[:, None],
        outcome,
        group,
        place,
        place,
        np.empty((people, 0), int),
        theirs,
        selected=1.0 * (theirs > 0),
    )
    if pools:
        pool = np.minimum(random.integers(pools, size=people) + group, pools - 1)
        part = replace(part, pool=pool, selected=1.0 * (theirs > 1.5 * pool / pools - 1))
    part = part[np.repeat(place, repeats)]
    return part, part.score + 0.4 * part.features[:, 0]


def contested(rows, measure):
    return contested_on(rows, Criteria(SETTINGS, measure, 1, 0.5, (AS_IT_IS,)), testing=False)


def differences(rows, ours):
    form = contested(rows, "accuracy")
    output, accuracy = form.candidate(ours), Accuracy(form)
    unseen = contested(
        replace(rows, outcome=np.where(rows.selected == 1, rows.outcome, -1)), "unfavorable_rate"
    )
    return [
        scoring.loss(ours, rows.outcome) - scoring.loss(rows.score, rows.outcome),
        scoring.auc(ours, rows.outcome) - scoring.auc(rows.score, rows.outcome),
        rows.contrast.gap(expit(ours)) - rows.contrast.gap(expit(rows.score)),
        output.selection.gap(rows.contrast) - form.output.selection.gap(rows.contrast),
        accuracy.cost(output),
        accuracy.advantage,
        UnfavorableRate(unseen).cost(output),
        UnfavorableRate(unseen, 1.5).cost(output),
        UnfavorableRate(unseen).advantage,
    ]


@pytest.mark.parametrize("shape", [{}, {"repeats": 3}, {"pools": 4}])
def test_paired_errors_match_the_spread(shape):
    values, errors = [], []
    for seed in range(400):
        rows, ours = sample(seed, **shape)
        estimates = differences(rows, ours)
        values.append([estimate.value for estimate in estimates])
        errors.append([rows.sampling.error(estimate) for estimate in estimates])
    assert np.mean(errors, 0) == pytest.approx(np.std(values, 0), rel=0.12)


@pytest.mark.parametrize("sizes", [[100] * 5, [100] * 20, [400, 200, 100, 50, 50, 25, 25]])
def test_clustered_bounds_hold_with_few_and_uneven_clusters(sizes):
    random, cluster = np.random.default_rng(0), np.repeat(np.arange(len(sizes)), sizes)
    people = np.arange(len(cluster))
    clustered, plain, misses = Sampling(people, people, cluster[:, None]), Sampling(people, people), []
    for _ in range(1000):
        estimate = mean_of(random.normal(size=len(cluster)) + 0.5 * random.normal(size=len(sizes))[cluster])
        misses.append([estimate.value > Z * sampling.error(estimate) for sampling in (clustered, plain)])
    with_clusters, without = np.mean(misses, 0)
    assert 0.003 < with_clusters < 0.04
    assert without > 0.25


def test_the_gap_within_pools_is_a_regression_slope_and_the_ratio_is_mantel_haenszels():
    rows, _ = sample(0, pools=6)
    design = np.column_stack([1 - rows.group, np.eye(6)[rows.pool]])
    fit = OLS(rows.selected, design).fit(cov_type="HC0")
    gap = rows.contrast.gap(rows.selected)
    assert (gap.value, rows.sampling.error(gap)) == pytest.approx((fit.params[0], fit.bse[0]), rel=1e-3)
    counts = np.zeros((2, 2, 6))
    np.add.at(counts, (1 - rows.group, 1 - rows.selected.astype(int), rows.pool), 1)
    assert rows.contrast.ratio(rows.selected) == pytest.approx(StratifiedTable(counts).riskratio_pooled)


def test_volume_is_matched_in_each_pool():
    rows, ours = sample(0, pools=300)
    share = rows.select(ours.round()).share
    assert np.bincount(rows.pool, share) == pytest.approx(np.bincount(rows.pool, rows.selected))
    for pool in np.unique(rows.pool):
        own = rows.pool == pool
        assert share[own] == pytest.approx(match_volume(ours.round()[own], rows.selected[own]).share)


def test_the_best_cutoffs_are_those_that_trying_every_one_finds():
    random = np.random.default_rng(0)
    scores, block = random.integers(8, size=300) * 1.0, random.integers(20, size=300)
    selected = random.random(300) < scores / 8
    cutoffs, misses = best_cutoffs(scores, selected * 1, block)
    for own in range(20):
        tried = {cut: ((scores >= cut) != selected)[block == own].sum() for cut in (*range(8), np.inf)}
        assert misses[own] == tried[cutoffs[own]] == min(tried.values())


def test_a_stated_figure_that_enters_twice_cancels():
    stated, other = Estimate(1.0, outside=np.array([0.1, 0])), Estimate(1.0, outside=np.array([0, 0.2]))
    errors = [each.outside_error for each in (stated - stated, stated + stated, stated - other)]
    assert errors == pytest.approx([0, 0.2, 0.3])


def test_the_worst_case_counts_every_unseen_outcome_against_the_candidate():
    selected, outcome = np.array([1.0, 1, 1, 1, 0, 0, 0]), np.array([1, 0, -1, 0, -1, 1, -1])
    place = np.arange(7)
    rows = Part(
        np.empty((7, 0)),
        outcome,
        place % 2,
        place,
        place,
        np.empty((7, 0), int),
        3.0 - place,
        selected=selected,
    )
    form = contested(rows, "unfavorable_rate")
    # It drops one unfavorable and one unseen, and adds one favorable and one unseen; then two unseen.
    costs = [
        UnfavorableRate(form).cost(form.candidate(np.array(ranks) * 1.0)).value
        for ranks in ([1, 1, 0, 0, 1, 1, 0], [1, 1, 0, 0, 1, 0, 1])
    ]
    assert costs == pytest.approx([0, 1 / 4])


def test_auc_is_the_mann_whitney_statistic_with_ties():
    outcome, scores = sample(0)[0].outcome, sample(0)[0].score
    good, bad = scores.round()[outcome == 1], scores.round()[outcome == 0]
    expected = mannwhitneyu(good, bad).statistic / len(good) / len(bad)
    assert scoring.auc(scores.round(), outcome).value == pytest.approx(expected)


def test_ties_at_the_boundary_share_the_places_that_are_left():
    selection = match_volume(np.array([3.0, 2, 2, 2, 1]), np.array([0.0, 0, 0, 1, 1]))
    assert selection.share == pytest.approx([1, 1 / 3, 1 / 3, 1 / 3, 0])


def test_rows_of_neither_group_do_not_count_in_the_gap():
    assert Contrast(np.array([0, 0, 1, -1])).gap(np.array([0.9, 0.7, 0.2, 0.0])).value == pytest.approx(0.6)


def test_an_overconfident_model_does_not_pass_on_samples_that_lack_the_rare_outcome():
    """The candidate is truly worse. It looks better in every sample with few of the costly rows."""
    truth, plain, guarded = np.full(500, 0.004), 0, 0
    theirs, ours = scoring.log_odds(truth), scoring.log_odds(truth * 0.7)
    for seed in range(400):
        outcome = (np.random.default_rng(seed).random(500) < truth).astype(int)
        gain = scoring.loss(theirs, outcome) - scoring.loss(ours, outcome)
        sampling = Sampling(outcome, np.arange(500))
        plain += gain.value > Z * sampling.error(gain)
        guarded += gain.value > Z * sampling.error(gain, truth)
    assert plain > 40
    assert guarded <= 10
