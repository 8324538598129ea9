"""Tables with more rows than the sweep reads."""

import polars as pl

from stepthree import Settings
from stepthree.analysis.prepared import prepare
from stepthree.analysis.review import Inputs
from stepthree.frontier import curves
from tests.support.tables import QUICK


def test_every_test_row_is_tested(biased, as_table):
    frame = pl.concat([biased(3000)] * 100).with_columns(
        pl.col("x1", "x2", "x3").shuffle(seed=1) + pl.int_range(300_000) / 1e7, id=pl.int_range(300_000)
    )
    prepared = prepare(Inputs(as_table(frame)), Settings(**QUICK | {"time_budget": 0.01}))
    assert len(prepared.parts["test"]) == prepared.review.data.split.test.total > 200_000
    assert not any("test rows, a random" in note for note in prepared.review.notes)


def test_the_frontier_is_the_same_when_no_cell_is_kept_in_memory(run, biased, monkeypatch):
    frame = biased(1500)
    kept = run(frame)
    monkeypatch.setattr(curves, "_KEPT_FIGURES", 0)
    afresh = run(frame)
    assert kept.curves is not None
    assert (afresh.curves, afresh.shape) == (kept.curves, kept.shape)
