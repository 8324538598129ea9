"""From the finished units to the findings."""

from collections.abc import Mapping, Sequence
from importlib.metadata import version

from threadpoolctl import threadpool_limits

from stepthree.alternatives.contest import Contest
from stepthree.alternatives.describing import describe_contested
from stepthree.analysis.challenges import list_challenges
from stepthree.analysis.exploration import projected_figures
from stepthree.analysis.margin import describe_margin
from stepthree.analysis.measuring import Sweep
from stepthree.analysis.outlook import subsampling
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.reasons import NO_OUTCOME
from stepthree.analysis.side_by_side import search_figures
from stepthree.analysis.trained import Trained
from stepthree.analysis.verdict import decide
from stepthree.features.describing import describe_reductions
from stepthree.inference.forms import contested_on
from stepthree.records.findings import METHOD, Findings, Training
from stepthree.records.measured import measured_error_rates
from stepthree.records.review import Review
from stepthree.records.units import UnitResult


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
            findings = _with(
                findings, contested=describe_contested(form), margin_meaning=describe_margin(form)
            )
        if review.grid.cells:
            sweep = Sweep(prepared, trained)
            findings = sweep.beside(findings, prepared, form)
            findings = _with(findings, **projected_figures(findings, sweep.points, sweep.vertices))
        if review.grid.families:
            contest = Contest(trained.field(prepared), form)
            findings, tested = _with(findings, **search_figures(contest, prepared)), contest.named
        findings = _with(findings, **decide(review, findings, form, tested).figures())
    if findings.finding not in ("demonstrated", "conditional"):
        # Whatever rules the finding out rules out each family's too.
        unconfirmed = {"passed": False, "is_simplest": False}
        findings = _with(findings, candidates=[c.model_copy(update=unconfirmed) for c in findings.candidates])
    # The rates were measured on our own search, whose candidates cannot have seen the test rows.
    design = None if review.settings.roles.candidate_score else review.data.design
    return _with(
        findings,
        challenges=list_challenges(findings),
        training=_training(prepared, results),
        error_rates=design and measured_error_rates(design),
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
