"""New rows, read the way that an encoder's training rows were."""

import polars as pl

from stepthree.features.choice import model_cells
from stepthree.features.encoding import numbers_and_words, shared_values
from stepthree.features.reduction import is_reduced
from stepthree.reading.spelling import fold, frame_name, match_key, spell, user_name
from stepthree.reading.table import Column, Table
from stepthree.records.arrays import Ints
from stepthree.records.encoder import Encoder, FeatureFormat, Input, Reduction
from stepthree.records.errors import InputError
from stepthree.records.roles import Roles
from stepthree.records.wording import counted, listed, quoted
from stepthree.sample.missing import declared_codes, without_codes

MOST_KNOWN_WORDS = 50
_LEAST_STRANGE_ROWS = 10


def describe_readings(
    table: Table, training: pl.DataFrame, people: Ints | None = None
) -> dict[str, FeatureFormat]:
    """What new rows are checked against. It names no value that fewer than five people hold."""
    readings, read = {}, set(training.columns)
    for profile in table.preview.columns:
        if frame_name(profile.name) not in read:
            continue
        cells, words, labels = training.get_column(frame_name(profile.name)), None, {}
        if not is_reduced(cells):
            numbers, seen = numbers_and_words(cells)
            words = _known_words(seen, people)
            if profile.labels:
                codes = set(
                    shared_values(seen.fill_null(spell(pl.Series(numbers, nan_to_null=True))), people)[
                        "value"
                    ]
                )
                labels = {code: label for code, label in profile.labels.items() if code in codes}
        readings[profile.name] = FeatureFormat(kind=profile.kind, words=words, labels=labels)
    return readings


def _known_words(seen: pl.Series, people: Ints | None) -> tuple[str, ...] | None:
    if seen.null_count() == len(seen):
        return ()
    shared = shared_values(seen, people)
    are_few = shared.height <= MOST_KNOWN_WORDS and seen.count() - shared["rows"].sum() <= len(seen) / 4
    return tuple(shared["value"].sort()) if are_few else None


def describe_missing(roles: Roles, training: pl.DataFrame) -> dict[str, tuple[str, ...]]:
    """The missing codes of the columns that a model can read."""
    names = filter(None, (*map(user_name, training.columns), roles.score))
    return {name: codes for name in names if (codes := declared_codes(name, roles.missing))}


def encodable_features(table: Table, encoder: Encoder) -> tuple[pl.DataFrame, list[str]]:
    """The features, and a sentence on each column that holds words which the model does not know."""
    by_feature: dict[str, list[Input]] = {}
    for entry in encoder.inputs:
        by_feature.setdefault(entry.feature, []).append(entry)
    columns, notes = {}, []
    for name, inputs in by_feature.items():
        column, reading = without_codes(table.column(name), encoder.missing), encoder.readings[name]
        columns[frame_name(name)] = cells = _cells(column, inputs, reading)
        if note := _strange_words(column, numbers_and_words(cells)[1], reading):
            notes.append(note)
    for reduction in encoder.reductions:
        name = reduction.feature
        column = without_codes(table.column(name), encoder.missing)
        columns[frame_name(name)] = _reduced_cells(column, reduction, encoder.readings[name])
    return pl.DataFrame(columns), notes


def _cells(column: Column, inputs: list[Input], reading: FeatureFormat) -> pl.Series:
    column.require_plain()
    column.require_calculated()
    as_numbers = any(entry.kind in ("curve", "number") for entry in inputs)
    if as_numbers and column.cells.dtype == pl.Float64 and reading.kind != "date":
        column.require_certain()
        return column.cells
    known = pl.Series(
        sorted({*(reading.words or ()), *(word for entry in inputs for word in entry.words)}), dtype=pl.String
    )
    labelled = {label: code for code, label in reading.labels.items()}
    words = spell(column.cells)
    distinct = words.drop_nulls().unique()
    # The likest spelling wins: a label stands for its code, and 2134 for 02134, unless they are values too.
    respelled = distinct
    for key, theirs, ours in (
        (fold, pl.Series(list(labelled), dtype=pl.String), list(labelled.values())),
        (match_key, known, known),
        (fold, known, known),
        (spell, known, known),
    ):
        found = dict(zip(key(theirs), ours, strict=True))
        respelled = key(distinct).replace_strict(found, default=respelled, return_dtype=pl.String)
    words = words.replace(distinct, respelled)
    if not as_numbers:
        return words
    column.require_certain()
    numbers = column.numbers().fill_null(Column(column.profile, words).numbers())
    if numbers.count() and (column.cells.dtype == pl.Datetime) != (reading.kind == "date"):
        wanted = "dates" if reading.kind == "date" else "numbers"
        raise InputError(
            f"The model reads {quoted(column.name)} as {wanted}, but here it holds "
            f"{quoted(words.drop_nulls()[0])}. Set the column's kind, or ask for another copy."
        )
    words = words.set(numbers.is_not_null(), None)
    if (~words.is_in(known.implode())).sum() > len(words) / 2:
        raise InputError(
            f"The model reads {quoted(column.name)} as numbers or dates, but here it holds other words, "
            f"such as {quoted(words.drop_nulls()[0])}. Set the decimal mark or the date order."
        )
    return pl.DataFrame({"number": numbers, "word": words}).to_struct()


def _strange_words(column: Column, words: pl.Series, reading: FeatureFormat) -> str | None:
    """Y and N in place of Yes and No would otherwise be scored in silence as one value."""
    if reading.words is None:
        return None
    strange = words.filter(~words.is_in(reading.words))
    if not len(strange):
        return None
    values = listed(map(quoted, strange.unique(maintain_order=True).head(100)), most=5)
    name = quoted(column.name)
    found = f"In {counted(len(strange))}, {name} holds what few or no training rows did: {values}."
    if len(strange) >= _LEAST_STRANGE_ROWS and len(strange) > column.cells.count() / 2:
        raise InputError(
            f"{found} The model knows {listed(map(quoted, reading.words), most=8) or 'only numbers'}. "
            "Spell the values as they were in the analysis."
        )
    return found


def _reduced_cells(column: Column, reduction: Reduction, reading: FeatureFormat) -> pl.Series:
    if reduction.kind != "embedding":
        column.require_plain()
        return model_cells(
            Column(column.profile.model_copy(update={"kind": reading.kind}), column.cells), "text"
        )
    wanted = pl.Array(pl.Float32, len(reduction.mean))
    if not column.cells.count():
        return pl.Series(dtype=wanted).extend_constant(None, len(column.cells))
    if column.cells.dtype != wanted:
        raise InputError(
            f"The model reads {quoted(column.name)} as an embedding of {counted(wanted.size, 'number')}, "
            "which it is not here. Give vectors made in the same way, and set the column's kind to embedding."
        )
    return column.cells
