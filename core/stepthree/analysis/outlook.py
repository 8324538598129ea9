"""From a survey of the rows and the settings to the review. It reads no row, so it takes no time."""

from collections.abc import Iterator
from typing import get_args

from stepthree.analysis.margin import apply_margin
from stepthree.analysis.planner import MOST_VALIDATION_ROWS, plan_grid
from stepthree.analysis.timing import closing_seconds, unit_seconds
from stepthree.records.data import DataSummary, Split
from stepthree.records.design import Shape
from stepthree.records.errors import InputError
from stepthree.records.reasons import Reason
from stepthree.records.review import Modelling, Review, Survey
from stepthree.records.settings import MeasureName, Performance, Settings
from stepthree.records.thresholds import LEAST_TEST_ROWS
from stepthree.records.units import Grid


def review_of(survey: Survey, settings: Settings) -> Review:
    performance: MeasureName = choose_measure(settings)
    rows, split, design = survey.modelling, survey.data.split, survey.data.design
    grid = margin = None
    withholding: tuple[Reason, ...] = ()
    seconds: list[float] = []
    closing, notes = 1.0, ["With no outcome column nothing is trained, and the report holds step one alone."]
    if rows and split and design:
        if design.outcomes != "seen":
            performance = "unfavorable_rate"
        _check_measure(rows, settings, performance)
        withholding = (*rows.withholding, *_unconfirmed(settings))
        margin = apply_margin(rows.margins.get(performance), settings)
        sizes = min(split.validation.total, MOST_VALIDATION_ROWS), split.test.total, rows.columns
        grid = _fit_to_design(plan_grid(settings, rows.inputs, split.training.total, *sizes), rows, settings)
        seconds = unit_seconds(grid, rows.inputs, *sizes)
        closing = closing_seconds(grid, rows.inputs, split.test.total)
        notes = [
            *([margin.sentence] if margin else []),
            *(
                f"No finding can be made. {reason.sentence}"
                for reason in withholding
                if reason.code != "open_question"
            ),
            *subsampling(split, grid),
            *rows.notes,
            *_warnings(settings, performance, split, grid, sum(seconds)),
        ]
    return Review(
        settings=settings,
        performance=performance,
        simulated=survey.simulated,
        data=_with_odds(survey.data) if settings.unseen_odds else survey.data,
        step_one=survey.step_one,
        grid=grid,
        notes=tuple(notes),
        objections=tuple(reason.sentence for reason in withholding),
        withholding=withholding,
        margin_meaning=margin,
        work=sum(seconds),
        longest_unit=max(seconds, default=0),
        closing=closing,
    )


def subsampling(split: Split, grid: Grid) -> list[str]:
    return [
        f"Of the {rows.total:,} {part} rows, a random {most:,} are used. Step one uses all rows."
        for part, rows, most in (
            ("training", split.training, grid.training_rows),
            ("validation", split.validation, MOST_VALIDATION_ROWS),
        )
        if rows.total > most
    ]


def choose_measure(settings: Settings) -> Performance:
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


def _check_measure(rows: Modelling, settings: Settings, performance: MeasureName) -> None:
    if performance == "loss" and settings.margin_points is not None:
        raise InputError(
            "Loss has no percentage points. Give the margin as a share (--margin), or choose accuracy or "
            "AUC as the measure."
        )
    if performance in ("loss", "auc") and not rows.decisions_follow_score:
        raise InputError(
            "The decisions do not follow one cutoff on the score, so a model could match the score and still "
            "decide worse. Choose accuracy as the measure, or give a cutoff in place of the decision column."
        )


def _unconfirmed(settings: Settings) -> Iterator[Reason]:
    """With no score to correct, a candidate stands on the features alone.

    A late column can then echo the outcome, or the decision itself, and no comparison by row would show it.
    """
    roles = settings.roles
    is_contested = roles.decided_by or settings.contested.loss is not None
    if is_contested and not (roles.score or roles.features_known_at_decision):
        yield Reason(
            code="unconfirmed_features",
            sentence="Without the contested score for each row, nothing shows whether a candidate owes its "
            "performance to a column recorded after the decision. Confirm that every feature was known in "
            "time (--features-known-at-decision).",
        )


def _with_odds(data: DataSummary) -> DataSummary:
    """Outcomes that were found to be unseen count as named, once the user has declared odds for them."""
    if data.design is None or "unseen" not in data.design.found:
        return data
    named = tuple(shape for shape in get_args(Shape) if shape in (*data.design.named, "unseen"))
    found = tuple(shape for shape in data.design.found if shape != "unseen")
    return data.model_copy(update={"design": data.design.model_copy(update={"named": named, "found": found})})


def _fit_to_design(grid: Grid, rows: Modelling, settings: Settings) -> Grid:
    """The sweep's networks cannot leave out the luck of blocks, aim at a gap within pools, or forgo credit.

    Where the rejected have no outcomes, a loss says nothing of whom to select, so no frontier is measured.
    """
    if not grid.families:
        return grid
    has_frontier = not (rows.lacks_outcomes or settings.roles.estimates_groups)
    is_plain = not (rows.lacks_outcomes or rows.has_blocks_or_pools)
    return grid.model_copy(
        update={
            "stand_ins": rows.stand_ins,
            "cells": grid.cells if has_frontier else (),
            "networks_compete": is_plain and settings.roles.features_known_at_decision,
        }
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
