"""Everything that can be checked and said about an analysis before any training."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import polars as pl

from stepthree.analysis.margin import foresee_margins
from stepthree.analysis.objections import decisions_follow_score, list_objections, refuse_backward_decision
from stepthree.analysis.outlook import choose_measure, review_of
from stepthree.analysis.questions.asking import with_questions
from stepthree.disparity.step_one import measure_disparity
from stepthree.features.choice import with_features
from stepthree.features.encoding import planned_width
from stepthree.features.reduction import TEXT, count_components
from stepthree.features.stand_ins import find_stand_ins
from stepthree.reading.table import Table
from stepthree.records.arrays import TRAINING, UNUSED
from stepthree.records.design import Design
from stepthree.records.errors import InputError
from stepthree.records.review import Modelling, Review, Survey
from stepthree.records.settings import MeasureName, Settings
from stepthree.records.wording import quoted
from stepthree.sample.draw import draw_sample
from stepthree.sample.offered import read_offered
from stepthree.sample.rows import Sample

_UNREAD: dict[str, Any] = {
    **dict.fromkeys(("performance", "margin", "margin_points", "unseen_odds"), True),
    **dict.fromkeys(("effort", "time_budget", "seed", "fit"), True),
    "contested": {"parameters", "training_rows"},
    "roles": {"features_known_at_decision"},
}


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
    choose_measure(settings)
    found, sample = survey(inputs, settings)
    return review_of(found, settings), sample


def survey(inputs: Inputs, settings: Settings) -> tuple[Survey, Sample]:
    """The part of a review that reads rows. It depends on no more than `bearing_on_rows(settings)`."""
    if settings.text_encoding == "sentences" and not settings.roles.text:
        raise InputError(
            "A sentence encoder was chosen, but no column is marked as text. Mark one, or choose none."
        )
    sample = draw_sample(inputs.table, settings.roles, test=inputs.test, scores=inputs.scores)
    step_one = measure_disparity(sample)
    sample = with_questions(with_features(sample), settings)
    read_offered(sample)
    design = sample.summary.design
    modelling = _modelling(sample, settings, design) if design else None
    return Survey(
        simulated=inputs.simulated, data=sample.summary, step_one=step_one, modelling=modelling
    ), sample


def bearing_on_rows(settings: Settings) -> Settings:
    """With the defaults in place of those that a survey does not read."""
    unread = _UNREAD if settings.roles.estimates_groups else _UNREAD | {"least_reduction": True}
    return Settings.model_validate(settings.model_dump(exclude=unread))


def _modelling(sample: Sample, settings: Settings, design: Design) -> Modelling:
    _check_contested(sample, settings)
    withholding = tuple(list_objections(sample, settings))
    measures: tuple[MeasureName, ...] = ("loss",) if sample.selected is None else ("accuracy",)
    if design.outcomes != "seen":
        measures = ("unfavorable_rate",)
    elif sample.score is not None:
        measures = ("accuracy", "loss", "auc")
    rows = sample.rows_in(TRAINING)
    training, is_contested = sample.features[rows], sample.selected is not None or settings.contested.loss
    return Modelling(
        inputs=planned_width(training, sample.person[rows]),
        columns=training.width + sum(count_components(training).values()),
        stand_ins=find_stand_ins(sample) if is_contested else {},
        lacks_outcomes=bool((sample.division.outcome[sample.part != UNUSED] < 0).any()),
        has_blocks_or_pools=bool(sample.division.blocks or sample.pools),
        decisions_follow_score=settings.roles.decided_by is None or decisions_follow_score(sample),
        margins=foresee_margins(sample, settings, *measures),
        withholding=withholding,
        notes=tuple(_reductions(settings, training)),
    )


def _reductions(settings: Settings, training: pl.DataFrame) -> Iterator[str]:
    for name, count in count_components(training).items():
        how = "as an embedding"
        if training.schema[name] == TEXT:
            how = "by its words" if settings.text_encoding == "words" else "by the sentence encoder"
        yield f"{quoted(name)} is read {how}, and reduced to {count} inputs."
    if settings.text_encoding == "sentences" and TEXT in training.dtypes:
        yield "Encoding texts for the first time can take minutes, which the estimate leaves out."


def _check_contested(sample: Sample, settings: Settings) -> None:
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
    if settings.roles.decided_by is not None:
        refuse_backward_decision(sample)
