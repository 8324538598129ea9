"""Everything that can be checked and said about an analysis before any training."""

from collections.abc import Iterator
from dataclasses import dataclass

import polars as pl

from stepthree.analysis.margin import foresee_margin
from stepthree.analysis.objections import decisions_follow_score, list_objections, refuse_backward_decision
from stepthree.analysis.planner import MOST_VALIDATION_ROWS, fit_to_design, plan_grid
from stepthree.analysis.questions.asking import with_questions
from stepthree.analysis.timing import processor_seconds
from stepthree.disparity.step_one import measure_disparity
from stepthree.features.choice import with_features
from stepthree.features.encoding import planned_width
from stepthree.features.reduction import TEXT, count_components
from stepthree.reading.table import Table
from stepthree.records.arrays import TRAINING
from stepthree.records.data import Split
from stepthree.records.errors import InputError
from stepthree.records.reasons import Reason
from stepthree.records.review import Review
from stepthree.records.settings import MeasureName, Performance, Settings
from stepthree.records.thresholds import LEAST_TEST_ROWS
from stepthree.records.units import Grid
from stepthree.records.wording import quoted
from stepthree.sample.draw import draw_sample
from stepthree.sample.offered import read_offered
from stepthree.sample.rows import Sample


@dataclass(frozen=True)
class Inputs:
    table: Table
    test: Table | None = None
    scores: Table | None = None
    simulated: bool = False


def review(inputs: Inputs, settings: Settings) -> Review:
    """Raises InputError for anything that would keep the analysis from finishing."""
    return examine(inputs, settings)[0]


def examine(inputs: Inputs, settings: Settings) -> tuple[Review, Sample]:
    performance: MeasureName = _measure(settings)
    if settings.text_encoding == "sentences" and not settings.roles.text:
        raise InputError(
            "A sentence encoder was chosen, but no column is marked as text. Mark one, or choose none."
        )
    sample = draw_sample(inputs.table, settings.roles, test=inputs.test, scores=inputs.scores)
    step_one = measure_disparity(sample)
    sample = with_questions(with_features(sample), settings)
    split, design = sample.summary.split, sample.summary.design
    grid = margin = None
    read_offered(sample)
    withholding: tuple[Reason, ...] = ()
    work, notes = 0.0, ["With no outcome column nothing is trained, and the report holds step one alone."]
    if split is not None and design is not None:
        if design.outcomes != "seen":
            performance = "unfavorable_rate"
        _check_measure(sample, settings, performance)
        withholding = tuple(list_objections(sample, settings))
        margin = foresee_margin(sample, settings, performance)
        rows = sample.rows_in(TRAINING)
        training = sample.features[rows]
        width = planned_width(training, sample.person[rows])
        columns = training.width + sum(count_components(training).values())
        held_out = min(split.validation.total, MOST_VALIDATION_ROWS), split.test.total
        grid = fit_to_design(
            plan_grid(settings, width, split.training.total, *held_out, columns), sample, settings
        )
        if sample.chances is not None:
            grid = grid.model_copy(update={"cells": ()})
        work = processor_seconds(grid, width, *held_out, columns)
        notes = [
            *([margin.sentence] if margin else []),
            *(
                f"No finding can be made. {reason.sentence}"
                for reason in withholding
                if reason.code != "open_question"
            ),
            *subsampling(split, grid),
            *_reductions(settings, training),
            *_warnings(settings, performance, split, grid, work),
        ]
    checked = Review(
        settings=settings,
        performance=performance,
        simulated=inputs.simulated,
        data=sample.summary,
        step_one=step_one,
        grid=grid,
        notes=tuple(notes),
        objections=tuple(reason.sentence for reason in withholding),
        withholding=withholding,
        margin_meaning=margin,
        work=work,
    )
    return checked, sample


def subsampling(split: Split, grid: Grid) -> list[str]:
    return [
        f"Of the {rows.total:,} {part} rows, a random {most:,} are used. Step one uses all rows."
        for part, rows, most in (
            ("training", split.training, grid.training_rows),
            ("validation", split.validation, MOST_VALIDATION_ROWS),
        )
        if rows.total > most
    ]


def _reductions(settings: Settings, training: pl.DataFrame) -> Iterator[str]:
    for name, count in count_components(training).items():
        how = "as an embedding"
        if training.schema[name] == TEXT:
            how = "by its words" if settings.text_encoding == "words" else "by the sentence encoder"
        yield f"{quoted(name)} is read {how}, and reduced to {count} inputs."
    if settings.text_encoding == "sentences" and TEXT in training.dtypes:
        yield "Encoding texts for the first time can take minutes, which the estimate leaves out."


def _measure(settings: Settings) -> Performance:
    roles, stated = settings.roles, settings.contested.loss is not None
    if roles.score is not None:
        if stated:
            raise InputError(
                "Both a score per row and a stated loss and gap describe the contested model. "
                "Leave the stated figures out: they are measured from the scores."
            )
        return settings.performance or (
            "loss" if roles.decided_by is None and settings.margin_points is None else "accuracy"
        )
    if roles.decided_by is not None:
        if settings.performance not in (None, "accuracy"):
            raise InputError(
                "Decisions alone can be compared on accuracy only. Choose accuracy as the measure, or name "
                "a score column."
            )
        return "accuracy"
    if stated and settings.performance not in (None, "loss"):
        raise InputError("A stated point can be compared on loss only. Choose loss, or name a score column.")
    return settings.performance or "loss"


def _check_measure(sample: Sample, settings: Settings, performance: MeasureName) -> None:
    if performance == "loss" and settings.margin_points is not None:
        raise InputError(
            "Loss has no percentage points. Give the margin as a share (--margin), or choose accuracy or "
            "AUC as the measure."
        )
    if settings.roles.candidate_score and sample.selected is None and settings.contested.loss is None:
        raise InputError(
            "A candidate score is tested against the contested model. Name that model's score or decision, "
            "or state its loss and gap."
        )
    if sample.chances is not None and sample.selected is None:
        raise InputError(
            "With estimated groups, a gap can be bracketed only from the contested model's score or decision "
            "for each row. Name one of them, or leave the outcome out."
        )
    if sample.pools is not None and sample.selected is None and settings.contested.loss is not None:
        raise InputError(
            "A stated gap is one over all pools together, so it cannot be compared within them. Name the "
            "contested score or decision, or no pool."
        )
    if settings.roles.decided_by is None:
        return
    refuse_backward_decision(sample)
    if performance in ("loss", "auc") and not decisions_follow_score(sample):
        raise InputError(
            "The decisions do not follow one cutoff on the score, so a model could match the score and still "
            "decide worse. Choose accuracy as the measure, or give a cutoff in place of the decision column."
        )


def _warnings(
    settings: Settings, performance: MeasureName, split: Split, grid: Grid, work: float
) -> list[str]:
    contested, roles = settings.contested, settings.roles
    conditions = {
        f"There are {split.test.total:,} test rows, and a finding needs at least {LEAST_TEST_ROWS}. "
        "The analysis runs all the same.": split.test.total < LEAST_TEST_ROWS,
        "Nothing is known of the contested model's scores, decisions or loss, so only the frontier is "
        "measured.": (roles.score is None and roles.decided_by is None and contested.loss is None),
        "With estimated groups no frontier is measured, since the law has no cautious side for them. The "
        "search and its test run, and a reduction is understated.": roles.estimates_groups,
        "The odds declared for unseen outcomes play no part, since the rejected have outcomes here.": (
            settings.unseen_odds is not None and performance != "unfavorable_rate"
        ),
        "Without the contested model's parameters or training rows, a projection can be no finding.": (
            not contested.is_sized and contested.loss is None and bool(grid.cells)
        ),
        f"The smallest sweep takes about {work:.1f} seconds of one core, which is over the time budget.": (
            settings.time_budget is not None and work > settings.time_budget
        ),
    }
    return [sentence for sentence, holds in conditions.items() if holds]
