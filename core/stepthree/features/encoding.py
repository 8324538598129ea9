"""Features as the numbers that a small network learns best from.

An encoder is handed out with its model, so it holds no word or number that fewer than five people have.
It does not depend on the order of the rows.
"""

from collections.abc import Iterator
from functools import lru_cache

import numpy as np
import polars as pl
from numpy.typing import NDArray

from stepthree.features.reduction import apply_reduction, count_components, fit_reduction, is_reduced
from stepthree.reading.spelling import frame_name, user_name
from stepthree.records.arrays import Floats, Ints
from stepthree.records.encoder import Encoder, Input
from stepthree.records.thresholds import LEAST_SHOWN

MAX_WIDTH = 200
"""Inputs in all, unless there are more features than that: each feature has at least one."""
MAX_SPIKES = 12
_BATCH_ROWS = 16_384
_ESSENTIAL, _USEFUL = 2.0, 1.0


def _apply_input(entry: Input, numbers: Floats, words: pl.Series) -> NDArray[np.generic]:
    match entry.kind:
        case "curve":
            values = np.array(np.interp(numbers, entry.x, entry.y), dtype=np.float32)
            values[np.isnan(numbers)] = 0
            return values
        case "number":
            return np.asarray(numbers == entry.x[0])
        case "blank":
            return np.asarray(np.isnan(numbers) & words.is_null().to_numpy())
        case "word":
            return words.eq_missing(entry.words[0]).to_numpy()
        case "other":
            return (~words.is_in(entry.words)).fill_null(False).to_numpy()


def encode(encoder: Encoder, features: pl.DataFrame) -> NDArray[np.float32]:
    matrix = np.empty((features.height, encoder.width), dtype=np.float32)
    names = {entry.feature for entry in encoder.inputs}
    # Batches keep the transposed block in cache, and the temporary arrays small.
    for start in range(0, features.height, _BATCH_ROWS):
        batch = features.slice(start, _BATCH_ROWS)
        cells = {name: numbers_and_words(batch.get_column(frame_name(name))) for name in names}
        block = np.empty((len(encoder.inputs), batch.height), dtype=np.float32)
        for row, entry in zip(block, encoder.inputs, strict=True):
            row[:] = _apply_input(entry, *cells[entry.feature])
        matrix[start : start + batch.height, : len(block)] = block.T
    place = len(encoder.inputs)
    for reduction in encoder.reductions:
        apply_reduction(
            reduction,
            features.get_column(frame_name(reduction.feature)),
            matrix[:, place : place + reduction.width],
        )
        place += reduction.width
    return matrix


def fit_encoder(
    features: pl.DataFrame, components: dict[str, int] | None = None, people: Ints | None = None
) -> Encoder:
    """Give it training rows only, and whose they are if a person can have several.

    `components` overrules how many each text and embedding gets.
    """
    counts = components or count_components(features)
    reductions = (fit_reduction(features.get_column(name), count, people) for name, count in counts.items())
    return Encoder(inputs=_fit_inputs(features, people), reductions=tuple(reductions))


def planned_width(features: pl.DataFrame, people: Ints | None = None) -> int:
    """The width that `fit_encoder` would give, without the work on texts and embeddings."""
    reduced = sum(count + 1 for count in count_components(features).values())
    return len(_fit_inputs(features, people)) + reduced


def shared_values(cells: pl.Series, people: Ints | None) -> pl.DataFrame:
    """Each `value` that enough people hold, with its `rows`."""
    held = cells.to_frame("value")
    holders = pl.len() if people is None else pl.n_unique("person")
    if people is not None:
        held = held.with_columns(person=people)
    counts = held.drop_nulls().group_by("value").agg(rows=pl.len(), holders=holders)
    return counts.filter(pl.col("holders") >= LEAST_SHOWN).drop("holders")


def _fit_inputs(features: pl.DataFrame, people: Ints | None) -> tuple[Input, ...]:
    if people is not None and pl.Series(people).n_unique() == len(people):
        people = None
    columns = [cells for cells in features.iter_columns() if not is_reduced(cells)]
    offers: list[tuple[float, Input]] = []
    for cells in columns:
        own = sorted(_offers(cells, people), key=lambda offer: -offer[0]) or [
            (0, Input(feature=user_name(cells.name), kind="blank"))
        ]
        offers += [(_ESSENTIAL, own[0][1]), *own[1:]]
    best = sorted(range(len(offers)), key=lambda place: -offers[place][0])[: max(MAX_WIDTH, len(columns))]
    inputs = [offers[place][1] for place in sorted(best)]
    return tuple(_pool_the_rest(entry, inputs) for entry in inputs)


def numbers_and_words(cells: pl.Series) -> tuple[Floats, pl.Series]:
    """A feature's numbers (NaN elsewhere) and its words (null elsewhere)."""
    if cells.dtype == pl.Struct:
        return cells.struct.field("number").to_numpy(), cells.struct.field("word")
    if cells.dtype.is_numeric():
        return cells.to_numpy().astype(float, copy=False), _no_words(len(cells))
    return np.full(len(cells), np.nan), cells.cast(pl.String)


@lru_cache(4)
def _no_words(rows: int) -> pl.Series:
    return pl.Series(dtype=pl.String).clear(rows)


def _offers(cells: pl.Series, people: Ints | None) -> Iterator[tuple[float, Input]]:
    """The inputs that a feature could use. An indicator's priority is the share of rows that it marks."""
    name, rows = user_name(cells.name), len(cells)
    numbers, words = numbers_and_words(cells)
    is_number = ~np.isnan(numbers)
    yield from _number_offers(name, numbers[is_number], None if people is None else people[is_number], rows)
    if is_number.all():
        return
    is_word = words.is_not_null().to_numpy()
    counts = shared_values(words, people).sort("rows", "value", descending=True)
    common = counts.filter(pl.col("rows") >= rows / 2000).head(MAX_WIDTH)
    # Of two values, one indicator says all.
    only_two = common.height == 2 and common["rows"].sum() == rows
    for word, count in common.tail(1 if only_two else MAX_WIDTH).iter_rows():
        yield count / rows, Input(feature=name, kind="word", words=(word,))
    rare = is_word & ~words.is_in(common["value"].implode()).fill_null(False).to_numpy()
    for marked, entry in (
        (rare, Input(feature=name, kind="other")),
        (~is_number & ~is_word, Input(feature=name, kind="blank")),
    ):
        if (marked.sum() if people is None else len(np.unique(people[marked]))) >= LEAST_SHOWN:
            yield float(marked.mean()), entry


def _capped(known: Floats, people: Ints | None) -> Floats:
    """In order, and level beyond the fifth person from each end."""
    ordered = lows = highs = np.sort(known)
    if people is not None:
        own = (
            pl.DataFrame({"x": known, "person": people})
            .group_by("person")
            .agg(low=pl.min("x"), high=pl.max("x"))
        )
        lows, highs = np.sort(own["low"]), np.sort(own["high"])
    if len(lows) < LEAST_SHOWN:
        return ordered[:0]
    return np.asarray(ordered.clip(lows[LEAST_SHOWN - 1], highs[-LEAST_SHOWN]))


def _shared_numbers(given: Floats, people: Ints | None) -> Floats:
    if people is not None:
        return shared_values(pl.Series(given), people)["value"].to_numpy()
    values, counts = np.unique(given, return_counts=True)
    return np.asarray(values[counts >= LEAST_SHOWN])


def _number_offers(name: str, given: Floats, people: Ints | None, rows: int) -> Iterator[tuple[float, Input]]:
    exact, counts = np.unique(_capped(given, people), return_counts=True)
    if len(exact) < 2:
        if len(given):  # A level line, by which new rows are still read as numbers.
            yield _ESSENTIAL, Input(feature=name, kind="curve", x=(0.0,), y=(0.0,))
        return
    # A value that few people hold is moved a little toward the next, so that no knot is anybody's own.
    is_shared = np.isin(exact, _shared_numbers(given, people))
    values = np.where(is_shared, exact, exact + (np.append(exact[1:], exact[-2]) - exact) / 3)
    known = np.repeat(values, counts)
    ends = np.quantile(known, [0.001, 0.999], method="nearest")
    low, high = ends if ends[0] < ends[1] else values[[0, -1]]
    # The line is level beyond five deviations, so that no outlier outweighs the other features.
    unit = (np.clip(known, low, high) - low) / (high - low)
    reach = np.clip(unit.mean() + 5 * unit.std() * np.array([-1, 1]), 0, 1)
    yield _ESSENTIAL, _curve(name, low + reach * (high - low), reach, known)
    if len(values) <= 8:
        return
    standard = (unit - unit.mean()) / unit.std()
    # The allowances keep chance from giving a normal column a second input.
    skewed = abs(np.mean(standard**2 * standard)) > 1 + 4 * np.sqrt(6 / len(known))
    heavy = np.mean((standard**2) ** 2) > 6 + 4 * np.sqrt(24 / len(known))
    if not (skewed or heavy):
        return
    # Ranks spread out what the line squeezes together. A value that most rows share would take up the
    # whole scale, so it counts for no more than a quarter as many rows as the rest.
    weights = np.minimum(counts, max(1, (len(known) - counts.max()) / 4))
    ranks = (np.cumsum(weights) - weights / 2) / weights.sum()
    knots = np.unique(np.searchsorted(ranks, np.linspace(0, 1, 33)).clip(max=len(values) - 1))
    yield _USEFUL, _curve(name, values[knots], ranks[knots], known)
    if counts.max() > len(known) / 2:
        # Amounts such as capital gains are mostly zero, and otherwise pile up on a few exact values.
        for place in np.argsort(-counts, kind="stable")[:MAX_SPIKES]:
            if is_shared[place] and counts[place] >= max(2 * LEAST_SHOWN, (len(known) - counts.max()) / 50):
                yield counts[place] / rows, Input(feature=name, kind="number", x=(values[place],))


def _curve(name: str, x: Floats, y: Floats, known: Floats) -> Input:
    """The curve through (x, y), at mean 0 and deviation 1 on the training rows, but no taller than 10."""
    mapped = np.interp(known, x, y)
    scale = max(float(mapped.std()), float(y[-1] - y[0]) / 10)
    return Input(
        feature=name, kind="curve", x=tuple(x.tolist()), y=tuple(((y - mapped.mean()) / scale).tolist())
    )


def _pool_the_rest(entry: Input, inputs: list[Input]) -> Input:
    if entry.kind != "other":
        return entry
    own = (other.words[0] for other in inputs if other.feature == entry.feature and other.kind == "word")
    return entry.model_copy(update={"words": tuple(own)})
