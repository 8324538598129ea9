"""One sample: the product's sweep, and its projection through each contested model's stated point."""

import zlib
from collections.abc import Iterator
from dataclasses import replace

import numpy as np

from benchmarks.projection.large import GAPS_KEPT, Large
from benchmarks.projection.tables import Source
from benchmarks.real_tables import prepare_frame
from stepthree import Findings, Settings
from stepthree.alternatives.describing import describe_contested
from stepthree.analysis.conclusion import before_training
from stepthree.analysis.exploration import explore
from stepthree.analysis.local import train_locally
from stepthree.analysis.measuring import Sweep
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.trained import Trained
from stepthree.analysis.verdict import decide
from stepthree.inference.forms import contested_on
from stepthree.records.exploration import WhatIf

MARGIN = 0.02
STATED_ROWS = 20_000


def run_sample(name: str, source: Source, large: Large, rows: int, index: int, seed: int) -> Iterator[dict]:
    """No size is stated for the contested model, so the projection is never refused on that ground."""
    random = np.random.default_rng([seed, zlib.crc32(name.encode()), rows, index])
    frame = source.frame[random.choice(source.frame.height, rows, replace=False)].drop(source.lacking)
    stated_on, sweep = random.integers(len(large.outcome), size=STATED_ROWS), None
    for kind in large.kinds:
        for kept in GAPS_KEPT:
            logits = large.contested(kind, kept)
            stated = large.stated(logits, stated_on)
            settings = Settings(roles=source.roles, contested=stated, margin=MARGIN, effort="quick")
            if sweep is None:
                prepared = prepare_frame(frame, settings)
                sweep = _sweep(prepared)
            own = replace(prepared, review=prepared.review.model_copy(update={"settings": settings}))
            truth = dict(zip(("delta", "gap"), large.delta(logits, MARGIN), strict=True))
            yield {"kind": kind, "kept": kept} | truth | _project(own, sweep)


def _sweep(prepared: Prepared) -> Sweep:
    """The analysis without its search."""
    networks = prepared.review.grid.model_copy(update={"families": ()})
    review = prepared.review.model_copy(update={"grid": networks})
    finished = train_locally(replace(prepared, review=review), workers=1)
    return Sweep(prepared, Trained.read(finished.results, finished.models.__getitem__))


def _project(prepared: Prepared, sweep: Sweep) -> dict:
    form = contested_on(prepared.parts["test"], prepared.search.criteria, testing=True)
    findings = before_training(prepared.review).model_copy(update={"contested": describe_contested(form)})
    findings = _with_projection(sweep.beside(findings, prepared, form))
    projection, backtest = findings.projection, findings.backtest
    if projection is None:
        return {"bound": 0.0, "unchecked": 0.0, "fired": False, "failed": [], "projected": False}
    unchecked = findings.model_copy(
        update={"backtest": backtest and backtest.model_copy(update={"passed": True})}
    )
    return {
        "bound": max(projection.delta_lower or 0.0, 0.0) * projection.supported,
        "unchecked": max(_with_projection(unchecked).projection.delta_lower or 0.0, 0.0),
        "fired": bool(backtest and not backtest.passed),
        "failed": [check.name for check in backtest.checks if not check.passed] if backtest else [],
        "projected": decide(prepared.review, findings, form, None).finding == "projected",
    }


def _with_projection(findings: Findings) -> Findings:
    return findings.model_copy(update={"projection": findings.fit and explore(findings, WhatIf()).projection})
