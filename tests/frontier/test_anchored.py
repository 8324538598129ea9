"""The frontier through the contested point and its backtest, on shapes whose answer is known."""

import numpy as np
import pytest

from stepthree import ScalingLaw
from stepthree.frontier.anchored import Anchor
from stepthree.frontier.backtest import with_shape_checks
from stepthree.records.frontier import Backtest
from stepthree.records.shape import Correction, Permitted, Shape, ShapeCell, Slope

K, GAP, LOSS, CHANCE, ALLOWED = 0.2, 0.15, 0.45, 0.65, 0.004
GAPS = np.linspace(0, 0.2, 2001)
LOSSES = {500: 0.55, 1000: 0.51, 2000: 0.48, 4000: 0.45}


def cells(power, last=1.0):
    return tuple(
        ShapeCell(
            parameters=99, rows=rows, loss=loss, flexibility=loss**power * (last if rows == 4000 else 1)
        )
        for rows, loss in LOSSES.items()
    )


def shape(relative_error=0.0, **changes):
    falls = np.linspace(0, 0.4, 21)
    slope = Slope(
        fall=tuple(falls), cost=tuple(falls**2 / 2 / K), flexibility=K, relative_error=relative_error
    )
    errors = dict.fromkeys([name for name in Shape.model_fields if name.endswith(("_error", "_charge"))], 0.0)
    known = {"loss": LOSS, "natural_gap": GAP, "outcome_gap": GAP, "chance_loss": CHANCE, "cells": cells(1.4)}
    known |= {"permitted": Permitted(loss=LOSS, natural_gap=GAP, flexibility=K), "reads_barred": False}
    return Shape(slope=slope, **errors | known | changes)


def through(own, loss=LOSS, gap=GAP, law=None):
    return Anchor(own, law, loss, gap).frontier(GAPS, ALLOWED)


def parabola(spent, flexibility=K):
    return np.sqrt(spent**2 + 2 * flexibility * ALLOWED) - spent


@pytest.mark.parametrize("spent", [0, 0.03, 0.09])
def test_without_error_a_debiased_model_gets_the_parabolas_own_delta(spent):
    found = through(shape(), LOSS + spent**2 / 2 / K, GAP - spent)
    assert (found.delta_lower, found.delta) == pytest.approx((parabola(spent),) * 2, rel=0.002)
    assert found.spent == pytest.approx(spent)


def test_each_error_lowers_the_bound_and_the_chart_shows_where():
    assert through(shape(natural_gap_error=0.01)).delta_lower == pytest.approx(parabola(0.0196), rel=0.002)
    assert through(shape(0.1)).delta_lower == pytest.approx(parabola(0) * (1 - 0.196), rel=0.002)
    found = through(shape(0.1, natural_gap_error=0.01, contested_loss_error=0.01))
    assert parabola(0.0196, K * 0.804**2) * 0.9 < found.delta_lower < parabola(0.0196)
    assert np.interp(GAP - found.delta_lower, GAPS, found.upper) == pytest.approx(LOSS + ALLOWED, abs=1e-5)
    assert np.interp(GAP, GAPS, found.loss) == pytest.approx(LOSS)
    assert (np.array(found.lower) <= found.loss).all()
    assert (np.array(found.loss) <= np.array(found.upper) + 1e-12).all()


def test_a_model_that_knows_more_is_taken_to_be_stiffer_and_to_have_had_a_wider_gap():
    sharper = through(shape(outcome_gap=0.23), loss=0.35)
    assert sharper.flexibility == pytest.approx(K * (0.35 / LOSS) ** 1.5)
    assert sharper.natural_gap == pytest.approx(GAP + 0.08 * (1 - (0.2 / 0.3) ** 6))
    assert through(shape(cells=cells(3)), loss=0.35).exponent == pytest.approx(3, abs=0.15)


def test_barred_columns_give_no_more_flexibility_than_the_contested_gap_and_loss_account_for():
    permitted = Permitted(loss=0.55, natural_gap=0.05, flexibility=0.02)
    carried = 0.02 * (LOSS / 0.55) ** 1.5
    assert through(shape(permitted=permitted)).flexibility == pytest.approx(K * carried / 0.02)
    barred = through(shape(permitted=permitted, reads_barred=True))
    assert barred.flexibility == pytest.approx(carried + 0.1**2 / (2 * 0.1))


def test_the_law_bends_the_central_curve_and_the_bound_never_passes_it():
    steep = ScalingLaw(C1=0.2, C2=0, C3=0.5, C4=0.5, C5=0.1, C6=0.02, C7=0.97)
    found = through(shape(), LOSS + 0.09**2 / 2 / K, GAP - 0.09, steep)
    assert found.delta_lower == found.delta < 0.8 * parabola(0.09)


@pytest.mark.parametrize(("flexibility", "agrees"), [(K, True), (K / 4, False), (4 * K, False)])
def test_the_measured_frontier_must_agree(flexibility, agrees):
    corrections = tuple(
        Correction(gap=GAP - fall, loss=LOSS + fall**2 / 2 / flexibility, gap_error=0, loss_error=fall / 500)
        for fall in np.linspace(0, GAP, 40)
    )
    found = through(shape(corrections=corrections))
    assert found.measured_delta == pytest.approx(parabola(0, flexibility), rel=0.01)
    assert found.agrees is agrees


@pytest.mark.parametrize(
    ("own", "loss", "gap", "failed"),
    [
        (shape(), 0.4, GAP, []),
        (shape(cells=cells(1.4, last=0.7)), 0.4, GAP, ["flexibility"]),
        (shape(), LOSS, 0.2, ["gap"]),
        (shape(), 0.5, 0.2, []),
        (shape(), 0.2, GAP, ["advantage"]),
    ],
)
def test_each_check_of_the_backtest_can_fail(own, loss, gap, failed):
    figures = {"fitted_rows": 2000, "predicted_rows": 4000, "predicted": (), "measured": (), "error": 0}
    sound = Backtest(passed=True, tolerance=0.002, parallel=True, shift_range=(0, 0), **figures)
    backtest = with_shape_checks(sound, own, loss, gap)
    assert [check.name for check in backtest.checks if not check.passed] == failed
    assert backtest.passed == (not failed)
