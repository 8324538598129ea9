"""The validity benchmark's path through the product, and the rates that reports quote from it."""

import json
from dataclasses import replace
from importlib.resources import files

import numpy as np
import pytest

from benchmarks.common import RESULTS
from benchmarks.validity.contested import Scenario
from benchmarks.validity.designs import DESIGNS, SMALLEST_SWEEP, Case
from benchmarks.validity.shapes.columns import LateColumn
from benchmarks.validity.summary import shown
from benchmarks.validity.trial import Trial, run_trial
from benchmarks.validity.worlds import World
from stepthree.records.design import Design
from stepthree.records.findings import METHOD
from stepthree.records.measured import measured_error_rates
from stepthree.records.validity import MEASURED, ErrorRates

WORLD = World("test", 3, truth="linear", features=5, signal=2)


def late_column(shape, model):
    return Case(
        shape(WORLD, "a number", 2, np.random.default_rng(0)),
        Scenario(model, "ranks"),
        12_000,
        SMALLEST_SWEEP,
    )


def test_a_real_improvement_is_found_and_judged_true(tmp_path):
    record, _ = run_trial(late_column(LateColumn, "improvable"), True, tmp_path)
    assert (record["finding"], record["false"], record["halvable"]) == ("demonstrated", False, True)
    assert record["kept"] == pytest.approx(1 - record["reduction"], abs=0.1)


def test_a_finding_that_rests_on_a_wrong_confirmation_is_judged_false(tmp_path):
    class WronglyConfirmed(LateColumn):
        def roles(self, named):
            return {}

    record, _ = run_trial(late_column(WronglyConfirmed, "optimal"), False, tmp_path)
    assert (record["finding"], record["false"]) == ("demonstrated", True)
    assert record["cost"] > 0.1


@pytest.mark.parametrize(
    "name",
    [name for name in DESIGNS if name.split("-")[0] in ("time", "clusters", "repeats", "unseen", "pools")],
)
def test_a_table_of_a_design_gets_the_rates_of_that_design(name, tmp_path):
    kind = DESIGNS[name].shape
    shape = kind(replace(WORLD, features=10), kind.variants[0], 2, np.random.default_rng(0))
    trial = Trial(Case(shape, shape.optimal[0], 6000, SMALLEST_SWEEP), DESIGNS[name].named, tmp_path)
    design = trial.prepare(6000).review.data.design
    assert measured_error_rates(design).design == name


def test_no_rate_is_quoted_for_a_design_that_was_not_measured():
    assert measured_error_rates(Design(named=("time",), found=("clusters",))) is None


def test_the_quoted_rates_are_the_published_ones_of_this_method():
    measured = MEASURED.validate_json(files("stepthree.records").joinpath("validity.json").read_bytes())
    published = (RESULTS / "validity.md").read_text(encoding="utf-8")
    assert [(rates.design, rates.method_version) for rates in measured] == [
        (name, METHOD) for name in DESIGNS
    ]
    for rates in measured:
        cells = map(shown, (rates.false_findings, rates.just_outside, rates.power, rates.needless_questions))
        assert f"| {rates.design} | {' | '.join(cells)} |" in published


def test_rates_that_the_first_release_stored_still_open():
    rate = {"value": 0.00538, "interval": [0.00367, 0.00709], "trials": 21000}
    names = "false_findings", "band_covers_truth", "band_covers_trained", "plain_false_findings"
    stored = {"method_version": 1, "worlds": 21, "worst_world": 0.014, "worst_scenario": 0.01457}
    stored |= dict.fromkeys(names, rate)
    rates = ErrorRates.model_validate_json(json.dumps(stored))
    assert rates.model_dump(mode="json", exclude_none=True) == stored
