"""Puts the questions to a sample, and changes it so that no answer could overturn a finding."""

from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl

from stepthree.analysis.questions.forecast import Forecast, forecast_outcomes, forecast_rows
from stepthree.analysis.questions.hindsight import find_luck, list_suspects
from stepthree.analysis.questions.pools import find_pool
from stepthree.features import association
from stepthree.features.encoding import numbers_and_words
from stepthree.features.reduction import is_reduced
from stepthree.inference.estimate import effective_number
from stepthree.inference.luck import measure_levels
from stepthree.reading.spelling import frame_name, user_name
from stepthree.records.arrays import TEST, Ints
from stepthree.records.design import Addition, Design, Question, Shape
from stepthree.records.reasons import Reason
from stepthree.records.settings import Settings
from stepthree.records.thresholds import LEAST_BLOCKS
from stepthree.records.wording import quoted
from stepthree.sample.rows import Sample

_ADDITIONS_LISTED = 5
_SHAPES: dict[str, Shape] = {"id": "repeats", "pool": "pools", "cluster": "clusters", "date": "time"}
_UNANSWERED = "Its values may have had luck that would not last, and a question about that has no answer yet."


def with_questions(sample: Sample, settings: Settings) -> Sample:
    design, roles = sample.summary.design, sample.roles
    if design is None:
        return sample
    questions = [*_about_id(sample), *filter(None, [find_pool(sample)])]
    additions: tuple[Addition, ...] = ()
    if roles.score or roles.decided_by or settings.contested.loss is not None:
        rows = forecast_rows(sample)
        suspects, features = list(list_suspects(sample, rows)), sample.features.columns
        if not roles.decided_by:
            # Of a stated point nothing is known by row, so no set's own rate counts as foreseen.
            sets = {
                frame_name(name) for s in suspects if s.look not in ("index", "amount") for name in s.columns
            }
            features = [name for name in features if name not in sets]
        forecast = forecast_outcomes(sample, rows, features)
        for question, partition in find_luck(sample, suspects, forecast):
            levels = partition.read([sample.column(name) for name in partition.columns])
            division = replace(sample.division, blocks=(*sample.division.blocks, levels))
            columns = (*partition.columns, *_following(sample, levels))
            sample, question = _without(replace(sample, division=division), question, columns)
            questions.append(question)
        additions = _additions(sample, forecast)
    open_questions = (
        Reason(code="open_question", sentence=state_question(q)) for q in questions if q.withholds
    )
    division = replace(sample.division, withholding=(*open_questions, *sample.division.withholding))
    found = {
        "questions": tuple(questions),
        "additions": additions,
        "design": _shapes(design, sample, settings, questions),
    }
    return replace(sample, summary=sample.summary.model_copy(update=found), division=division)


def state_question(question: Question) -> str:
    return f"{question.asks} {question.evidence} {question.meanwhile}"


def _about_id(sample: Sample) -> Iterator[Question]:
    people = sample.people
    if people.told_by == "found_id" and people.column is not None:
        yield Question(
            kind="id",
            column=people.column,
            asks=f"Does {quoted(people.column)} identify a person, who can appear more than once?",
            evidence=f"{quoted(people.column)} has {people.count:,} values in {len(people.codes):,} rows.",
            meanwhile="It is taken as the id: rows with one value stay in one part, and count as one person.",
        )


def _following(sample: Sample, levels: Ints) -> Iterator[str]:
    """Features with one value in each set, such as a year's market rate, where no error allows for so few."""
    count = len(np.unique(levels))
    if count < LEAST_BLOCKS:
        for cells in sample.features.iter_columns():
            if not is_reduced(cells) and pl.DataFrame({"set": levels, "cell": cells}).n_unique() == count:
                yield user_name(cells.name)


def _without(sample: Sample, question: Question, columns: tuple[str, ...]) -> tuple[Sample, Question]:
    keys = set(map(frame_name, columns)).intersection(sample.features.columns)
    if len(keys) == sample.features.width:
        meanwhile = "No other feature is left, so until that is answered there is no finding."
        return sample, question.model_copy(update={"meanwhile": meanwhile, "withholds": True})
    left_out = {"status": "left_out", "reason": _UNANSWERED, "guarded": False, "code": "unanswered"}
    features = tuple(
        f.model_copy(update=left_out) if frame_name(f.name) in keys else f for f in sample.summary.features
    )
    summary = sample.summary.model_copy(update={"features": features})
    return replace(sample, summary=summary, features=sample.features.drop(keys)), question


def _additions(sample: Sample, forecast: Forecast) -> tuple[Addition, ...]:
    """Beyond the score or the decision itself. Beside a stated point, each feature is tried alone."""
    base, additions = forecast_outcomes(sample, forecast.rows, ()), []
    for cells in sample.features.iter_columns():
        if not is_reduced(cells):
            levels = association.levels(*numbers_and_words(cells.gather(base.rows)), most=12)
            effect = measure_levels(levels, base.outcome, base.logits, weight=base.weight)
            if effect.p_value < 0.01:
                additions.append(
                    Addition(feature=user_name(cells.name), share=effect.gain / forecast.advantage)
                )
    return tuple(sorted(additions, key=lambda addition: -addition.share)[:_ADDITIONS_LISTED])


def _shapes(design: Design, sample: Sample, settings: Settings, questions: list[Question]) -> Design:
    roles = sample.roles
    named: dict[Shape, object] = {
        "pools": roles.pool,
        "time": roles.date,
        "clusters": roles.cluster,
        "repeats": design.people == "id" and sample.people.repeat,
        "stated": settings.contested.loss is not None and not roles.decided_by,
        "counts": roles.count,
        "weights": roles.weight,
        "estimated": roles.estimates_groups,
    }
    found: list[Shape] = [_SHAPES[question.kind] for question in questions]
    shown: dict[Shape, bool] = {
        "repeats": design.people == "near_copies",
        "unseen": design.outcomes != "seen",
    }
    found += [shape for shape, is_shown in shown.items() if is_shown]
    return design.model_copy(
        update={
            "named": tuple(shape for shape in named if named[shape]),
            "found": tuple(np.unique(found).tolist()),
            "effective_test_rows": None
            if sample.weight is None
            else effective_number(sample.weight[sample.part == TEST]),
        }
    )
