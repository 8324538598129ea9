"""Which columns the models may read, and why the others are left out."""

from collections.abc import Iterator
from dataclasses import replace
from typing import Literal

import polars as pl

from stepthree.features import guards, probes
from stepthree.features.estimators import estimates_group
from stepthree.features.guards import Targets
from stepthree.features.protected import names_protected
from stepthree.features.reduction import as_text, is_reduced
from stepthree.reading.spelling import fold, frame_name, spell
from stepthree.reading.table import Column
from stepthree.records.arrays import TRAINING, Flags
from stepthree.records.data import Feature, FeatureCode
from stepthree.records.declaration import columns_with_roles
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import listed, quoted
from stepthree.sample.multipliers import looks_like_weight
from stepthree.sample.names import denied
from stepthree.sample.periods import calendar_times
from stepthree.sample.rows import Sample
from stepthree.sample.sources import Sources

Marked = Literal["text", "categorical"] | None

_IN_DOUBT = (
    "Its cells can be read in two ways. The preview says what settles it, such as the decimal mark or the "
    "date order."
)
_UNDECLARED_TEXT = (
    "It is free text, which models read only on request. To include it, mark it as free writing "
    "(--text on the command line)."
)


def with_features(sample: Sample) -> Sample:
    """The sample with the columns that models may read. One that serves step one alone gets none."""
    if sample.outcome is None or sample.summary.split is None:
        return sample
    features, frame = _choose(sample, Targets.of(sample))
    limits = (*sample.summary.limits, *feature_caveats(features))
    summary = sample.summary.model_copy(update={"features": features, "limits": limits})
    return replace(sample, summary=summary, features=frame)


def _choose(sample: Sample, targets: Targets) -> tuple[tuple[Feature, ...], pl.DataFrame]:
    """Every column that has no role, with its fate, and the cells of those in use."""
    sources, roles, training = sample.sources, sample.roles, sample.part == TRAINING
    table = sources.table
    chosen, excluded, categorical, text, put_back = (
        {table.resolve(name) for name in names}
        for names in (roles.features, roles.exclude, roles.categorical, roles.text, roles.put_back)
    )
    taken = _columns_with_roles(sources, roles)
    for name in sorted((chosen | put_back | text) & taken.keys()):
        raise InputError(
            f"{quoted(name)} is {taken[name]}, so no model may read it. Remove it from the features."
        )
    if sample.people.told_by == "found_id" and sample.people.column in put_back:
        raise InputError(
            f"{quoted(sample.people.column or '')} repeats like an id, and is taken as one. To put it back, "
            "say that it is none (--not-a id:COL)."
        )
    for name in sorted(put_back & excluded):
        raise InputError(f"{quoted(name)} is both excluded and put back. Choose one of the two.")
    for name in sorted(text & categorical):
        raise InputError(f"{quoted(name)} is marked as both text and categorical. Choose one of the two.")

    features, columns = [], {}
    for profile in table.preview.columns:
        name, reason = profile.name, None
        marked: Marked = "text" if name in text else "categorical" if name in categorical else None
        if name in taken:
            continue
        protected = names_protected(profile)
        if name in excluded:
            reason = "The user excluded it."
        elif chosen and name not in chosen | put_back | text:
            reason = "It is not among the features that the user chose."
        elif profile.kind == "text" and not marked:
            reason = _UNDECLARED_TEXT
        elif profile.doubt and not marked:
            reason = _IN_DOUBT
        if reason:
            features.append(Feature(name=name, status="left_out", reason=reason, protected=protected))
            continue
        column = sample.column(name)
        if sample.chances is not None and (
            reason := estimates_group(column, targets.rows, sample.chances[targets.rows])
        ):
            if name in put_back:
                raise InputError(f"{quoted(name)} cannot be put back while groups are estimated. {reason}")
            features.append(Feature(name=name, status="left_out", reason=reason, code="estimates_group"))
            continue
        if not marked:
            column.require_certain()  # The test table may be in doubt where the table is not.
        cells = model_cells(column, marked).alias(frame_name(name))
        if _is_constant(cells, training):
            features.append(
                Feature(name=name, status="left_out", reason="It is the same in every training row.")
            )
            continue
        code, reason = _guard(sample, column, cells.gather(targets.rows), targets, marked)
        status: Literal["used", "left_out", "put_back"] = "used"
        if reason:
            status = "put_back" if name in put_back else "left_out"
        features.append(
            Feature(
                name=name, status=status, reason=reason, guarded=bool(reason), code=code, protected=protected
            )
        )
        if status != "left_out":
            columns[cells.name] = cells
    if not columns:
        reasons = listed((f"{quoted(feature.name)} ({feature.reason})" for feature in features), most=5)
        raise InputError(
            f"No feature is left for models to read{f'. Left out: {reasons}' if reasons else ''}. "
            "Add columns that the contested model could have read, put one back, or leave the outcome out "
            "to measure the disparity alone."
        )
    return tuple(features), pl.DataFrame(columns)


def _guard(
    sample: Sample, column: Column, seen: pl.Series, targets: Targets, marked: Marked
) -> tuple[FeatureCode | None, str | None]:
    """Why models may not read the column unless it is put back."""
    if (column.profile.kind == "identifier" and not marked) or column.name == sample.people.column:
        return (
            "identifier",
            "It was read as an identifier: it tells rows apart, and says nothing about a new one.",
        )
    if (
        reason := probes.suspicion(seen, targets)
        if is_reduced(seen)
        else guards.suspicion(column.name, seen, targets)
    ):
        return "gives_away", reason
    if names_protected(column.profile):
        return "protected", "It names a protected attribute, so a model that read it would decide by that."
    if (
        column.profile.kind == "number"
        and column.name not in denied(sample.sources, sample.roles, "weight")
        and looks_like_weight(column.name, column.numbers().to_numpy())
    ):
        return (
            "weight",
            "It is named like a sampling weight, which says how a row was drawn, and nothing of it.",
        )
    if calendar_times(column) is not None:
        return (
            "calendar_date",
            "It is a calendar date: a model would learn which periods went well, and nobody knew that then.",
        )
    return None, None


def _columns_with_roles(sources: Sources, roles: Roles) -> dict[str, str]:
    joined = [name for name in (roles.score, roles.decision) if name and sources.is_joined(name)]
    named = ((name, role) for name, role in columns_with_roles(roles) if name not in joined)
    return {found: role for name, role in named if (found := sources.table.find(name))}


def model_cells(column: Column, marked: Marked) -> pl.Series:
    """Float64 for numbers and dates, strings for categories, and a struct of both for numbers among words.

    Free text is of the type TEXT, and an embedding is an array.
    """
    cells = column.cells
    if marked == "text":
        # A category takes each value's commonest spelling, which would depend on the other rows.
        return as_text(spell(cells) if column.profile.kind == "text" else fold(spell(cells)))
    if marked or column.profile.kind == "category":
        return cells if cells.dtype == pl.Enum else spell(cells)
    if cells.dtype in (pl.Float64, pl.Datetime):
        return column.numbers()
    if column.profile.kind == "date":
        raise InputError(
            f"{quoted(column.name)} holds dates in the table but not in the test table. "
            "Set the date order or the column's kind, or exclude it."
        )
    if column.profile.kind != "number":
        return cells
    numbers = column.numbers()
    words = cells.cast(pl.String).set(numbers.is_not_null(), None)
    return pl.DataFrame({"number": numbers, "word": words}).to_struct()


def _is_constant(cells: pl.Series, training: Flags) -> bool:
    first = cells.gather(training.nonzero()[0][:1000])
    return first.n_unique() == 1 and cells.filter(training).n_unique() == 1


def feature_caveats(features: tuple[Feature, ...]) -> Iterator[str]:
    for feature in features:
        if feature.status == "put_back":
            yield f"The user put back {quoted(feature.name)}, which a guard left out. {feature.reason}"
