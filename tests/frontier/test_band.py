"""The band and its backtest, on learning curves whose continuation is known."""

import numpy as np
import pytest

from stepthree.frontier.band import Band
from stepthree.frontier.learning import run_backtest
from stepthree.records.frontier import CellCurve, Curves, Vertex

GAPS = np.linspace(0, 0.2, 5)
ROWS = (500, 1000, 2000, 4000, 8000)


def frontier(rows, exponent=0.8):
    return 0.4 + 2 * (0.2 - GAPS) ** 2 + 0.1 * (rows / 500) ** -exponent


def curves(loss_at=frontier, rows=ROWS, sizes=(100, 400, 1600), error=0.0005):
    def vertex(gap, loss):
        return Vertex(gap=gap, loss=loss, gap_error=error, loss_error=error)

    return Curves(
        cells=[
            CellCurve(parameters=n, rows=d, validation_loss=0.4, vertices=map(vertex, GAPS, loss_at(d)))
            for n in sizes
            for d in rows
        ],
        constant=vertex(0, 0.69),
        gap=GAPS,
        parameters=sizes,
        rows=rows,
        learning=np.transpose([loss_at(d) for d in rows]).tolist(),
        covariance=[(error**2 * np.eye(len(rows))).tolist()] * len(GAPS),
    )


def band(measured, parameters=10**6, rows=64_000):
    return Band(measured, run_backtest(measured), parameters, rows)


def upper(measured, **size):
    return band(measured, **size).upper(paired=False).at(GAPS[1:])


@pytest.mark.parametrize("exponent", [0.2, 0.5, 0.8, 1.1, 2])
@pytest.mark.parametrize("rows", [64_000, 10**12])
def test_the_band_stays_above_the_true_curve_however_far_it_is_asked_for(exponent, rows):
    measured = curves(lambda d: frontier(d, exponent))
    assert (upper(measured, rows=rows) >= frontier(rows, exponent)[1:]).all()


def test_the_band_takes_credit_for_more_rows_up_to_eight_times_and_none_for_more_parameters():
    now, later = frontier(8000)[1:], frontier(64_000)[1:]
    assert (upper(curves()) < (now + later) / 2).all()
    assert (upper(curves(), rows=16_000) > upper(curves())).all()
    assert upper(curves(), rows=10**9, parameters=10**12).tolist() == upper(curves()).tolist()


def test_cells_larger_than_the_contested_model_do_not_lower_the_band():
    assert band(curves(), parameters=500, rows=1000).anchor.rows == 1000
    assert (upper(curves(), rows=1000) > frontier(1000)[1:]).all()


def test_a_curve_that_stalls_fails_the_backtest_and_gets_the_measured_band():
    stalled = curves(lambda d: frontier(min(d, 4000)))
    assert run_backtest(curves()).passed
    assert run_backtest(stalled).error == pytest.approx((frontier(4000) - frontier(8000))[0], abs=0.002)
    assert "backtest failed" in band(stalled).unsupported
    assert (upper(stalled) > frontier(4000)[1:]).all()


@pytest.mark.parametrize(
    ("measured", "size", "reason"),
    [
        (curves(rows=ROWS[:2]), {}, "fewer than three values of D"),
        (curves(sizes=(100, 400)), {}, "fewer than three values of N"),
        (curves(), {"parameters": 50}, "fewer parameters or training rows"),
    ],
)
def test_other_reasons_for_no_support(measured, size, reason):
    assert reason in band(measured, **size).unsupported


def test_curves_that_are_not_parallel_are_noticed():
    assert run_backtest(curves()).parallel
    assert not run_backtest(curves(lambda d: frontier(d) + GAPS * 50 / d)).parallel
