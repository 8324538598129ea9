"""The projection through a stated point, against frontiers that are known."""

import numpy as np
import polars as pl
import pytest
from scipy.special import expit

from stepthree import Settings, analyze, read_table
from stepthree.inference.tilt import expected_loss, gap_weight, tilt, true_frontier

STATED = {"score": None, "cutoff": None, "id": None}


def population(rows, seed=0, overlap=0.6):
    random = np.random.default_rng(seed)
    x = random.normal(size=(3, rows))
    return x, expit(1.5 * x[0] + x[1]), expit(-2 * (overlap * x[0] + (1 - overlap) * x[2])), random


def sample(rows=8000, **changes):
    return as_rows(*population(rows, 1, **changes))


def as_rows(x, favorable, protected, random):
    rows = len(favorable)
    columns = {f"x{place}": values.round(3) for place, values in enumerate(x)}
    return pl.DataFrame(columns).with_columns(
        group=np.where(random.random(rows) < protected, "b", "a"),
        repaid=np.where(random.random(rows) < favorable, "yes", "no"),
    )


def stated(penalty=0.0, chances=None):
    """The best model at this penalty as a stated point, and its true δ at a margin of 0.02."""
    favorable, protected = chances or population(100_000)[1:3]
    weight = gap_weight(protected)
    scores = tilt(favorable, penalty * weight)
    loss, gap = expected_loss(favorable, scores), float(np.mean(weight * scores))
    gaps = np.linspace(0, gap, 200)
    within = true_frontier(favorable, protected, gaps) <= loss + 0.02 * (np.log(2) - loss)
    return {"loss": loss, "gap": gap, "rows": 100_000, "base_rate": 0.5}, gap - gaps[within][0]


@pytest.mark.parametrize(("penalty", "least", "finding"), [(0, 0.5, "projected"), (0.5, 0.6, "not_shown")])
def test_the_bound_recovers_much_of_the_true_delta_and_no_more(run, penalty, least, finding):
    point, delta = stated(penalty)
    findings = run(sample(30_000), STATED, contested=point)
    assert least * delta < findings.projection.delta_lower <= delta
    assert (findings.finding, findings.projection.is_anchored) == (finding, True)


def test_a_point_of_other_people_fails_the_backtest(run):
    findings = run(sample(overlap=0.15), STATED, contested=stated()[0])
    assert (findings.finding, findings.projection.supported) == ("not_shown", False)
    assert [check.name for check in findings.backtest.checks if not check.passed] == ["gap"]
    assert "may be of other people" in findings.reason
    assert findings.projection.anchored.delta_lower > (findings.projection.delta_lower or 0)


def with_hidden_score(rows, seed, tells, predicts):
    """Chances that depend on a bureau score, and a table that lacks it."""
    random = np.random.default_rng(seed)
    x = random.normal(size=(4, rows))
    favorable, protected = expit(np.dot(predicts, x)), expit(-np.dot(tells, x))
    return as_rows(x[:3], favorable, protected, random), favorable, protected


def test_a_barred_column_that_tells_the_group_is_not_taken_for_the_contested_models_input(run):
    world = {"tells": [0.3, 0, 0.3, 1.2], "predicts": [1.3, 1, 0, 0.8]}
    point, delta = stated(chances=with_hidden_score(100_000, 0, **world)[1:])
    frame = with_hidden_score(8000, 1, **world)[0]
    alike = (frame["group"] == "b") == (np.random.default_rng(3).random(8000) < 0.95)
    findings = run(
        frame.with_columns(ethnicity=np.where(alike, "Hispanic", "Other")), STATED, contested=point
    )
    assert findings.shape.reads_barred
    assert findings.projection.anchored.flexibility < findings.shape.slope.flexibility / 2
    assert 0 < findings.projection.delta_lower < delta


def test_a_debiased_model_with_an_input_that_the_sample_lacks_is_not_taken_for_a_plain_one(run):
    world = {"tells": [0.3, 0, 1.5, 1.3], "predicts": [1.6, 1, 0, 0.7]}
    point, delta = stated(0.3, with_hidden_score(100_000, 0, **world)[1:])
    findings = run(with_hidden_score(16_000, 2, **world)[0], STATED, contested=point)
    assert findings.shape.natural_gap < point["gap"] < findings.projection.anchored.natural_gap
    assert 0 < findings.projection.delta_lower < delta


def test_a_projection_that_rests_on_a_stand_in_says_so(run):
    frame = sample()
    mostly = np.random.default_rng(2).random(frame.height) < 0.93
    frame = frame.with_columns(area=np.where((frame["group"] == "b") == mostly, "east", "west"))
    findings = run(frame, STATED, contested=stated()[0] | {"rows": 20_000})
    assert findings.finding == "projected"
    assert findings.qualifiers[0].code == "stand_in"
    assert findings.projection.anchored.plain_delta_lower < findings.projection.delta_lower / 2


def test_adult_is_projected_from_its_stated_point_within_what_its_scores_show(real_data):
    table = read_table(real_data / "adult_scored.csv")
    roles = {"group": "sex", "protected": ["Female"], "reference": ["Male"], "outcome": "income"}
    roles |= {"favorable": [">50K"], "features_known_at_decision": True}
    point = {"loss": 0.2766, "gap": 0.1882, "rows": 16_281, "base_rate": 0.236}
    unscored, scored = (
        analyze(table, Settings(roles=roles | own, contested=contested, time_budget=0.01))
        for own, contested in (({"exclude": ["contested_score"]}, point), ({"score": "contested_score"}, {}))
    )
    assert (unscored.finding, scored.projection.anchored.agrees) == ("projected", True)
    assert unscored.projection.delta_lower < scored.projection.anchored.measured_interval[0]
    assert unscored.contested.shrinking_delta == pytest.approx(scored.contested.shrinking_delta, rel=0.25)
