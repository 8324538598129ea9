"""Whether the shape holds as models grow, and whether a stated point can be of people like these."""

from collections.abc import Iterator

import numpy as np

from stepthree.frontier.anchored import Anchor, flexibility_exponent
from stepthree.inference.estimate import Z
from stepthree.records.frontier import Backtest
from stepthree.records.shape import BacktestCheck, Shape

_LEAST_FLEXIBILITY = 0.85
_WIDEST_GAP = 1.1
_MOST_ADVANTAGE = 2.0


def with_shape_checks(backtest: Backtest, shape: Shape, loss: float, gap: float) -> Backtest:
    """Scores for each row are of these very people, so only a stated point is checked against them."""
    checks = (_flexibility(shape), *(() if shape.corrections else _stated_point(shape, loss, gap)))
    passed = backtest.passed and all(check.passed for check in checks)
    return backtest.model_copy(update={"checks": checks, "passed": passed})


def _flexibility(shape: Shape) -> BacktestCheck:
    """The cells with the most rows are hidden, and the others are carried to their loss."""
    *_, before, last = sorted({cell.rows for cell in shape.cells})
    (loss, flexibility), (last_loss, measured) = (
        np.mean([(cell.loss, cell.flexibility) for cell in shape.cells if cell.rows == rows], axis=0).tolist()
        for rows in (before, last)
    )
    exponent = flexibility_exponent([cell for cell in shape.cells if cell.rows < last])
    predicted = flexibility * min(last_loss / loss, 1) ** exponent
    limit = _LEAST_FLEXIBILITY * predicted
    return BacktestCheck(
        name="flexibility", predicted=predicted, measured=measured, limit=limit, passed=measured >= limit
    )


def _stated_point(shape: Shape, loss: float, gap: float) -> Iterator[BacktestCheck]:
    widest = max(shape.natural_gap, shape.outcome_gap)
    limit = _WIDEST_GAP * widest + Z * shape.outcome_gap_error
    # A model that is plainly worse than the sample's may owe its wide gap to that.
    is_worse = loss > shape.loss + Z * shape.loss_error
    yield BacktestCheck(
        name="gap", predicted=widest, measured=gap, limit=limit, passed=gap <= limit or is_worse
    )
    own = shape.chance_loss - shape.loss
    stated = shape.chance_loss - Anchor(shape, None, loss, gap).unpenalized_loss
    limit = _MOST_ADVANTAGE * (own + Z * shape.loss_error)
    yield BacktestCheck(name="advantage", predicted=own, measured=stated, limit=limit, passed=stated <= limit)
