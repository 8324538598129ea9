"""The confirming test on weighted samples, and on groups that are known as probabilities."""

from dataclasses import replace

import numpy as np
import pytest
from scipy.special import expit

from tests.alternatives.test_conditions import MEASURES, confirming, rows


@pytest.mark.parametrize("performance", [*MEASURES, "unfavorable_rate"])
def test_whole_weights_give_the_estimates_of_repeated_rows(performance):
    seen, test = rows(0, 1500, bias=0.6), rows(1, 1500, bias=0.6)
    if performance == "unfavorable_rate":
        seen, test = (replace(p, outcome=np.where(p.selected == 1, p.outcome, -1)) for p in (seen, test))
    weight = 1 + 3 * (test.outcome == 1) + test.group
    found, expected = (
        confirming(seen, part, performance).conditions(part.features @ [1, 0.2])
        for part in (replace(test, weight=weight / 9), test[np.arange(1500).repeat(weight)])
    )
    assert found.reduction == pytest.approx(expected.reduction)
    assert found.estimates["performance"].value == pytest.approx(
        expected.estimates["performance"].value, abs=1e-3
    )


def test_errors_are_the_spread_over_samples_whose_weights_follow_outcome_and_group():
    seen, values, errors = rows(0, bias=0.6), [], []
    for seed in range(1, 121):
        everyone = rows(seed, bias=0.6)
        chance = np.where(everyone.outcome, 0.15, 0.6) * np.where(everyone.group, 1.5, 1)
        test = replace(everyone, weight=1 / chance)[np.random.default_rng([seed, 1]).random(4000) < chance]
        judge = confirming(seen[:600], test)
        checks = judge.checks(judge.conditions(test.features @ [1, 0.3]))
        values.append([check.estimate for check in checks])
        errors.append([check.error for check in checks])
    performance, disparity, reversal = np.mean(errors, axis=0) / np.std(values, axis=0)
    assert (performance, reversal) == pytest.approx((1, 1), abs=0.2)
    # What chance buys has a corner at no cost, where its error is overstated.
    assert 0.9 < disparity < 1.5


def estimated(part, seed):
    """With a surname's evidence of the group, as calibrated probabilities."""
    surname = 1.8 * (part.group - 0.5) + np.random.default_rng([seed, 2]).standard_normal(len(part))
    chance = expit(np.log(0.4 / 0.6) + 1.8 * surname)
    return replace(part, chances=np.column_stack([1 - chance, chance, 0 * chance]))


def test_estimated_groups_understate_a_reduction_and_still_confirm_it():
    seen, test = rows(0, bias=0.6), rows(1, 20_000, bias=0.6)
    true = confirming(seen, test).conditions(test.features[:, 0])
    judge = confirming(estimated(seen, 0), estimated(test, 1))
    cautious = judge.conditions(test.features[:, 0])
    assert 0.4 * true.reduction < cautious.reduction < 0.65 * true.reduction
    assert judge.passes(cautious)


def test_a_reversal_of_the_true_gap_fails_with_estimated_groups():
    seen, test = estimated(rows(0), 0), estimated(rows(1, 20_000), 1)
    judge = confirming(seen, test, margin=0.9)
    checks = judge.checks(judge.conditions(test.features @ [1, 0.85]))
    assert "reversal" in [check.name for check in checks if not check.passed]
