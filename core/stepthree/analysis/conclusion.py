"""From the finished units to the findings."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

import numpy as np
from threadpoolctl import threadpool_limits

from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.alternatives.impact import describe_alternative, describe_contested
from stepthree.analysis.exploration import projected_figures
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.review import subsampling
from stepthree.analysis.trained import Trained
from stepthree.analysis.verdict import Verdict, decide
from stepthree.features.describing import describe_reductions
from stepthree.frontier.band import Band
from stepthree.frontier.cells import sort_into_cells
from stepthree.frontier.curves import Measurement
from stepthree.frontier.fit import LEAST_POINTS, Points, fit_law
from stepthree.frontier.learning import EXPONENTS, run_backtest
from stepthree.inference.contest import Contest
from stepthree.records.arrays import Ints
from stepthree.records.findings import METHOD, Findings, Training
from stepthree.records.frontier import MeasuredCell
from stepthree.records.settings import FitSettings
from stepthree.records.units import Point, UnitResult
from stepthree.records.validity import measured_error_rates

_NO_OUTCOME = "With no outcome column no model can be trained or tested, so the report holds step one alone."
_NO_CONTESTED = (
    "Nothing is known of the contested model's scores, decisions or loss, so there is nothing to compare."
)


def conclude(prepared: Prepared, results: Sequence[UnitResult], models: Mapping[str, bytes]) -> Findings:
    """`models` holds each unit's stored models, by its key."""
    review = prepared.review
    findings = Findings(
        version=version("stepthree"),
        method=METHOD,
        finding="not_shown",
        reason=_NO_OUTCOME,
        performance=review.performance,
        margin=review.settings.margin,
        simulated=review.simulated,
        contested_model=review.settings.contested,
        data=review.data,
        settings=review.settings,
        **dict(review.step_one),
    )
    if review.grid is None:
        return findings
    # One thread, so that sums are taken in the same order on any number of cores.
    with threadpool_limits(1):
        trained = Trained.read(results, models.__getitem__)
        contest = Contest(prepared.parts["test"], prepared.search.criteria, testing=True)
        findings = _with_frontier(findings, trained, contest, review.settings.fit)
        findings = _with_verdict(findings, prepared, trained, contest)
    return _with(findings, training=_training(prepared, results), error_rates=measured_error_rates())


def measured_points(points: Sequence[Point]) -> tuple[Points, tuple[MeasuredCell, ...], Ints]:
    """The points on the test rows, their cells, and which are hull vertices on the validation rows."""
    table = np.array(
        [(p.parameters, p.rows, p.gap, p.loss, abs(p.validation_gap), p.validation_loss) for p in points]
    )
    tested = Points(*table.T[:4])
    return tested, *sort_into_cells(tested, Points(*table.T[[0, 1, 4, 5]]))


def _with(findings: Findings, **figures: object) -> Findings:
    return Findings.model_validate(dict(findings) | figures)


def _with_frontier(findings: Findings, trained: Trained, contest: Contest, settings: FitSettings) -> Findings:
    curves = Measurement(list(trained.candidates.cells.values()), contest.rows).curves(contest)
    points, cells, vertices = measured_points(trained.points)
    findings = _with(
        findings,
        contested=describe_contested(contest) if trained.candidates.shortlists else None,
        chance_loss=contest.chance_loss.value,
        curves=curves,
        backtest=run_backtest(curves),
        cells=cells,
        fit=fit_law(points, vertices, settings, EXPONENTS[0]) if len(vertices) >= LEAST_POINTS else None,
    )
    return _with(findings, **projected_figures(findings, points, vertices))


def _with_verdict(findings: Findings, prepared: Prepared, trained: Trained, contest: Contest) -> Findings:
    if findings.contested is None:
        return _with(findings, reason=_NO_CONTESTED)
    confirming, projection, ledger = (
        ConfirmingTest(contest),
        findings.projection,
        prepared.review.data.modelling,
    )
    choice, search = trained.candidates.choose(prepared.search)
    alternative = describe_alternative(choice, confirming, prepared.comparisons) if choice else None
    band = None
    if projection is not None and findings.curves is not None:
        band = Band(findings.curves, findings.backtest, projection.parameters, projection.rows)
    rows = ledger.used.total if ledger else len(contest.rows)
    verdict = decide(confirming, findings.contested, alternative, band, rows)
    if objections := prepared.review.objections:
        verdict = Verdict("not_shown", " ".join(objections))
    return _with(findings, search=search, alternative=alternative, **vars(verdict))


def _training(prepared: Prepared, results: Sequence[UnitResult]) -> Training:
    grid, split, encoder = prepared.review.grid, prepared.review.data.split, prepared.encoder
    notes = []
    if grid and split and encoder:
        notes = [
            f"Each network has two hidden layers of equal width and reads {encoder.width:,} encoded inputs. "
            "N counts its weights, without biases and without anything that made the inputs.",
            *describe_reductions(encoder),
            f"In each cell, {grid.penalties} penalties on the score gap were trained with {grid.seeds} "
            f"seed{'s' if grid.seeds > 1 else ''}. The networks of one seed share their hidden layers and "
            "differ in the output unit. Training stopped when the validation rows no longer improved.",
            "Group membership is used in training, in the penalty. No model takes it as an input.",
            *subsampling(split, grid),
        ]
    return Training(
        models=sum(len(result.points) for result in results),
        devices=tuple(sorted({result.device for result in results})),
        notes=tuple(notes),
        text_encoder=encoder.text_encoder if encoder else None,
    )
