"""The encoded rows of an analysis, split into parts and stored as one file that every unit reads."""

from dataclasses import dataclass, replace
from functools import cached_property
from pathlib import Path
from typing import Self

import numpy as np
import polars as pl
from safetensors.numpy import load_file, save_file
from threadpoolctl import threadpool_limits

from stepthree.alternatives.choice import Search
from stepthree.analysis.lines import with_lines
from stepthree.analysis.parts import part_of
from stepthree.analysis.planner import MOST_VALIDATION_ROWS
from stepthree.analysis.review import Inputs, examine
from stepthree.disparity.step_one import list_comparisons
from stepthree.features.encoding import encode, fit_encoder
from stepthree.features.new_rows import describe_missing, describe_readings
from stepthree.features.reduction import TEXT, count_components
from stepthree.features.sentences import SentenceEncoder
from stepthree.inference.criteria import fix_criteria
from stepthree.inference.logistic import fit_linear, linear_logits
from stepthree.inference.part import Part
from stepthree.reading.spelling import frame_name
from stepthree.records.arrays import OTHER, PROTECTED, REFERENCE, TEST, TRAINING, VALIDATION, Flags, Ints
from stepthree.records.base import Record
from stepthree.records.encoder import Encoder
from stepthree.records.errors import InputError
from stepthree.records.review import Labels, Review
from stepthree.records.settings import Settings
from stepthree.records.thresholds import LEAST_SHOWN
from stepthree.sample.offered import read_offered
from stepthree.sample.rows import Sample

_PARTS = ("training", "validation", "test")


class _Header(Record):
    review: Review
    encoder: Encoder | None
    comparisons: tuple[Labels, ...]
    pools: tuple[str, ...] = ()


@dataclass(frozen=True)
class Prepared:
    review: Review
    encoder: Encoder | None
    comparisons: tuple[Labels, ...]
    """The primary comparison, then those in `Part.others`."""
    parts: dict[str, Part]
    """Training, validation and test; empty where there is no outcome."""
    pools: tuple[str, ...] = ()
    """The names of the numbers in `Part.pool`."""

    @cached_property
    def search(self) -> Search:
        training, validation = self.parts["training"], self.parts["validation"]
        declared = tuple(place for place, labels in enumerate(self.comparisons[1:]) if labels.declared)
        criteria = fix_criteria(
            training + validation, self.review.settings, self.review.performance, declared
        )
        return Search(
            training, validation, criteria, len(self.parts["test"]), self.encoder or Encoder(inputs=())
        )

    @property
    def is_stand_in(self) -> Flags:
        """Which inputs could stand in for the group."""
        grid = self.review.grid
        return np.isin(self.search.feature_of, list(grid.stand_ins if grid else ()))

    def save(self, path: Path) -> None:
        header = _Header(
            review=self.review, encoder=self.encoder, comparisons=self.comparisons, pools=self.pools
        )
        arrays = {
            f"{name}.{column}": np.ascontiguousarray(values)
            for name, part in self.parts.items()
            for column, values in part.columns().items()
        }
        save_file(arrays | {"header": np.frombuffer(header.model_dump_json().encode(), np.uint8)}, path)

    @classmethod
    def load(cls, path: Path) -> Self:
        arrays = load_file(path)
        header = _Header.model_validate_json(arrays.pop("header").tobytes())
        columns: dict[str, dict[str, np.ndarray]] = {}
        for key, values in arrays.items():
            name, column = key.split(".")
            columns.setdefault(name, {})[column] = values
        parts = {name: Part(**columns[name]) for name in _PARTS if name in columns}
        return cls(header.review, header.encoder, header.comparisons, parts, header.pools)


def prepare(inputs: Inputs, settings: Settings, sentences: SentenceEncoder | None = None) -> Prepared:
    """`sentences` is used only where the settings call for it."""
    review, sample = examine(inputs, settings)
    if review.grid is None or sample.outcome is None:
        return Prepared(review, None, (), {})
    drawn, outcome, offered = {}, sample.division.outcome, read_offered(sample)
    limits = (review.grid.training_rows, MOST_VALIDATION_ROWS, None)
    for name, code, most in zip(_PARTS, (TRAINING, VALIDATION, TEST), limits, strict=True):
        drawn[name] = rows = sample.rows_in(code)[:most]
        if not (
            np.isin([PROTECTED, REFERENCE], sample.group[rows]).all() and np.isin([0, 1], outcome[rows]).all()
        ):
            raise InputError(
                f"One group or outcome is so rare that the {len(rows):,} {name} rows drawn hold none of "
                "it. Raise the effort, or filter the rows down to the groups that are compared."
            )
    encoder, features = _fit(inputs, settings, sample, np.concatenate([*drawn.values()]), sentences)
    comparisons = _sides(sample, drawn["test"])
    parts = {}
    for name, rows in drawn.items():
        sides = np.column_stack([side[rows] for side in comparisons.values()])
        parts[name] = replace(
            part_of(sample, rows),
            features=encode(encoder, features[rows]),
            others=sides[:, 1:],
            offered=None if offered is None else offered[rows],
        )
    if sample.score is None and sample.selected is not None:
        with threadpool_limits(1):
            line = fit_linear(
                parts["training"].features,
                sample.selected[drawn["training"]],
                weight=parts["training"].weight,
            )
            parts = {
                name: replace(part, imitation=linear_logits(line, part.features).astype(float))
                for name, part in parts.items()
            }
    if review.grid.cells and (sample.score is not None or settings.contested.loss is not None):
        with threadpool_limits(1):
            is_stand_in = np.isin(encoder.feature_of, list(review.grid.stand_ins))
            parts = with_lines(parts, sample, drawn, is_stand_in)
    return Prepared(review, encoder, tuple(comparisons), parts, sample.pools.labels if sample.pools else ())


def _fit(
    inputs: Inputs, settings: Settings, sample: Sample, used: Ints, sentences: SentenceEncoder | None
) -> tuple[Encoder, pl.DataFrame]:
    """The encoder, and the features that it takes."""
    features, rows = sample.features, sample.rows_in(TRAINING)
    training, people = features[rows], sample.person[rows]
    readings = describe_readings(inputs.table, training, people)
    described = {"readings": readings, "missing": describe_missing(sample.roles, training)}
    if settings.text_encoding == "words" or TEXT not in features.dtypes:
        return fit_encoder(training, people=people).model_copy(update=described), features
    if sentences is None:
        raise InputError("No sentence encoder is named. Name one, or read the text by its words.")
    counts = count_components(training)
    features = sentences.embed(features, used)
    encoder = fit_encoder(features[rows], counts, people)
    reductions = tuple(
        reduction.model_copy(update={"kind": "sentences"})
        if training.schema[frame_name(reduction.feature)] == TEXT
        else reduction
        for reduction in encoder.reductions
    )
    known = described | {"reductions": reductions, "text_encoder": sentences.identity}
    return encoder.model_copy(update=known), features


def _sides(sample: Sample, tested: Ints) -> dict[Labels, Ints]:
    """Each row's side in each comparison that exposes no tested person, the primary one first."""

    def is_few(members: Flags) -> bool:
        return len(np.unique(sample.person[tested[members[tested]]])) < LEAST_SHOWN

    codes = (PROTECTED, REFERENCE, OTHER)
    cells = [
        (sample.group == own) & (further.group == other)
        for further in sample.groupings[1:]
        for own in codes
        for other in codes
    ]
    exposed = any(cell[tested].any() and is_few(cell) for cell in cells)
    attributes = {grouping.attribute for grouping in sample.groupings}
    declared = {(g.attribute, g.labels[PROTECTED], g.labels[REFERENCE]) for g in sample.groupings}
    sides: dict[Labels, Ints] = {}
    for attribute, group, reference in list_comparisons(sample.groupings):
        named = (attribute, group.label, reference.label) in declared
        own, other = (side.members == 1 for side in (group, reference))
        if group.members.dtype != bool:
            own, other = (sample.groupings[0].codes == side.code for side in (group, reference))
        elif not named and (is_few(own) or (exposed and attribute not in attributes)):
            continue
        labels = Labels(attribute=attribute, protected=group.label, reference=reference.label, declared=named)
        sides[labels] = np.select([own, other], [PROTECTED, REFERENCE], OTHER).astype(np.int8)
    return sides
