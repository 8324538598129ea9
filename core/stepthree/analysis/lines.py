"""Linear models that help the networks to measure the frontier's shape. None of them is ever a candidate."""

from dataclasses import replace
from typing import Any

import numpy as np
import polars as pl
from scipy.special import expit

from stepthree.features.choice import model_cells
from stepthree.features.encoding import encode, fit_encoder
from stepthree.features.reduction import is_reduced
from stepthree.inference.logistic import fit_linear, linear_logits
from stepthree.inference.part import Part
from stepthree.reading.spelling import frame_name
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.thresholds import LINE_FOLDS, MOST_LINE_ROWS
from stepthree.sample.rows import Sample


def with_lines(
    parts: dict[str, Part], sample: Sample, drawn: dict[str, Ints], is_stand_in: Flags
) -> dict[str, Part]:
    """Each row's values come from a fit on other people. `drawn` gives each part's rows in the sample."""
    rows = parts["training"] + parts["validation"] + parts["test"]
    fold = np.cumsum(np.diff(rows.person, prepend=-1) != 0) % LINE_FOLDS
    lines: dict[str, Any] = {
        "outcome_line": _cross_fit(rows.features, rows.outcome, fold, rows.mass),
        "weight_line": _weight_line(rows.features, rows, fold),
    }
    if (barred := _barred(sample)).width:
        encoder = fit_encoder(barred[drawn["training"]], people=parts["training"].person)
        more = encode(encoder, barred[np.concatenate([*drawn.values()])])
        lines["wider_line"] = _cross_fit(np.hstack([rows.features, more]), rows.outcome, fold, rows.mass)
    if is_stand_in.any():
        lines["plain_weight_line"] = _weight_line(rows.features * ~is_stand_in, rows, fold)
    ends = np.cumsum([len(part) for part in parts.values()])
    return {
        name: replace(part, **{key: line[end - len(part) : end] for key, line in lines.items()})
        for (name, part), end in zip(parts.items(), ends, strict=True)
    }


def _barred(sample: Sample) -> pl.DataFrame:
    """The columns that the contested model may have read, though no candidate may."""
    names = [
        feature.name
        for feature in sample.summary.features
        if feature.status == "left_out" and feature.code in ("protected", "unanswered")
    ]
    cells = (model_cells(sample.column(name), None).alias(frame_name(name)) for name in names)
    return pl.DataFrame([column for column in cells if not is_reduced(column)])


def _weight_line(features: Floats, rows: Part, fold: Ints) -> Floats:
    members, compared = rows.members, rows.members.compared
    protected = expit(_cross_fit(features, members.protected, fold, rows.mass * compared))
    weights = members.expected_weights(protected, rows.weight)
    return weights if compared.all() else weights * expit(_cross_fit(features, compared, fold, rows.mass))


def _cross_fit(features: Floats, labels: Ints | Floats, fold: Ints, mass: Floats) -> Floats:
    logits, coefficients = np.empty(len(fold)), None
    for own in (fold == number for number in range(LINE_FOLDS)):
        others = np.flatnonzero(~own & (mass > 0))[:MOST_LINE_ROWS]
        coefficients = fit_linear(features[others], labels[others], start=coefficients, weight=mass[others])
        logits[own] = linear_logits(coefficients, features[own])
    return logits
