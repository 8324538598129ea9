"""From the finished units to the findings."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from threadpoolctl import threadpool_limits

from stepthree.alternatives.reliance import Shuffles
from stepthree.alternatives.selection import Candidates
from stepthree.alternatives.swaps import describe_unseen
from stepthree.alternatives.testing import (
    Tested,
    confirm,
    describe_alternative,
    describe_contested,
    describe_fallback,
)
from stepthree.analysis.challenges import list_challenges
from stepthree.analysis.exploration import projected_figures
from stepthree.analysis.measuring import Sweep
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.reasons import NO_OUTCOME
from stepthree.analysis.review import subsampling
from stepthree.analysis.rounds import WITHOUT_STAND_INS
from stepthree.analysis.trained import Trained
from stepthree.analysis.verdict import decide
from stepthree.features.describing import describe_reductions
from stepthree.inference.forms import Form, contested_on
from stepthree.records.alternatives import StandIn
from stepthree.records.findings import METHOD, Findings, Training
from stepthree.records.measured import measured_error_rates
from stepthree.records.review import Review
from stepthree.records.units import Grid, UnitResult

_UNDONE_BY_STAND_IN = 0.5
"""The share of the reduction that must rest on stand-ins for the finding to be labelled."""


def conclude(prepared: Prepared, results: Sequence[UnitResult], models: Mapping[str, bytes]) -> Findings:
    """`models` holds each unit's stored models, by its key."""
    review = prepared.review
    findings = before_training(review)
    if review.grid is None:
        return findings
    # One thread, so that sums are taken in the same order on any number of cores.
    with threadpool_limits(1):
        trained = Trained.read(results, models.__getitem__)
        form, tested = contested_on(prepared.parts["test"], prepared.search.criteria, testing=True), None
        if review.grid.families:
            findings = _with(findings, contested=describe_contested(form))
        if review.grid.cells:
            sweep = Sweep(prepared, trained)
            findings = sweep.beside(findings, prepared, form)
            findings = _with(findings, **projected_figures(findings, sweep.points, sweep.vertices))
        if review.grid.families:
            findings, tested = _with_alternative(findings, prepared, review.grid, trained.candidates, form)
        findings = _with(findings, **decide(review, findings, form, tested).figures())
    return _with(
        findings,
        challenges=list_challenges(findings),
        training=_training(prepared, results),
        error_rates=review.data.design and measured_error_rates(review.data.design),
    )


def before_training(review: Review) -> Findings:
    return Findings(
        version=version("stepthree"),
        method=METHOD,
        finding="not_shown",
        reason=NO_OUTCOME.sentence,
        reasons=(NO_OUTCOME,),
        performance=review.performance,
        margin=review.settings.margin,
        margin_points=review.settings.margin_points,
        simulated=review.simulated,
        contested_model=review.settings.contested,
        data=review.data,
        settings=review.settings,
        **dict(review.step_one),
    )


def _with(findings: Findings, **figures: object) -> Findings:
    return Findings.model_validate(dict(findings) | figures)


def _with_alternative(
    findings: Findings, prepared: Prepared, grid: Grid, trained: Candidates, form: Form
) -> tuple[Findings, Tested | None]:
    search = prepared.search
    candidates = trained if grid.networks_compete else Candidates({}, trained.shortlists)
    findings = _with(findings, search=candidates.summary(search))
    if (choice := candidates.choose(search)) is None:
        return findings, None
    tested = confirm(choice, form)
    shuffles = Shuffles(choice.candidate, tested.logits, tested.confirming, search.feature_of)
    alternative = describe_alternative(tested, shuffles, prepared.comparisons, prepared.pools)
    if grid.stand_ins and (undone := shuffles.undone(list(grid.stand_ins)) or 0) >= _UNDONE_BY_STAND_IN:
        feature, *others = sorted(grid.stand_ins, key=lambda name: -(shuffles.undone([name]) or 0))
        without = {key: listed for key, listed in trained.shortlists.items() if key == WITHOUT_STAND_INS}
        fallback = Candidates({}, without).choose(search)
        stand_in = StandIn(
            feature=feature,
            balanced_accuracy=grid.stand_ins[feature],
            undone=undone,
            others=tuple(others),
            without=fallback and describe_fallback(confirm(fallback, form)),
        )
        alternative = alternative.model_copy(update={"stand_in": stand_in})
    unseen = (
        describe_unseen(form, tested.conditions.output)
        if findings.performance == "unfavorable_rate"
        else None
    )
    return _with(findings, alternative=alternative, unseen=unseen), tested


def _training(prepared: Prepared, results: Sequence[UnitResult]) -> Training:
    grid, split, encoder = prepared.review.grid, prepared.review.data.split, prepared.encoder
    notes = []
    if grid and split and encoder and not grid.cells:
        notes = [*describe_reductions(encoder), *subsampling(split, grid)]
    elif grid and split and encoder:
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
