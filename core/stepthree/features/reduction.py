"""Texts and embeddings as a few dense inputs: the principal components of their training rows."""

from typing import TypeAlias

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from stepthree.features.words import fit_vocabulary, thinned, weigh_terms
from stepthree.reading.spelling import user_name
from stepthree.records.arrays import Floats, Ints
from stepthree.records.encoder import Reduction, Vocabulary

MOST_COMPONENTS = 96
COMPONENTS_IN_ALL = 192
ROWS_PER_COMPONENT = 20
LEAST_COMPONENTS = 8
FIT_ROWS = 20_000
_FIT_BYTES = 20_000_000
_BATCH_ROWS = 4_096

TEXT = pl.Struct({"text": pl.String})
"""The type of free text among the features, where a plain string is a category."""

Matrix: TypeAlias = NDArray[np.float64] | csr_array


def fit_reduction(cells: pl.Series, count: int, people: Ints | None = None) -> Reduction:
    """Give it training rows only. It sorts them, so that their order is of no account."""
    rows = np.flatnonzero(~is_blank(cells).to_numpy())
    vocabulary = None
    if cells.dtype == TEXT:
        texts = cells.struct.field("text")
        rows = rows[texts.gather(rows).arg_sort()]
        rows = rows[thinned(texts.gather(rows), FIT_ROWS, _FIT_BYTES)]
        vocabulary = fit_vocabulary(texts.gather(rows), people=None if people is None else people[rows])
    else:
        vectors = cells.to_numpy()
        rows = rows[np.argsort(np.einsum("ij,j->i", vectors, _direction(vectors.shape[1]))[rows])]
        rows = rows[:: (len(rows) - 1) // FIT_ROWS + 1]
    known = cells.gather(rows)
    # One thread, so that sums are taken in the same order on any number of cores.
    with threadpool_limits(1):
        mean, components = _principal_components(_vectors(known, vocabulary), count)
    return Reduction(
        feature=user_name(cells.name),
        kind="embedding" if vocabulary is None else "words",
        vocabulary=vocabulary,
        mean=tuple(_rounded(mean).tolist()),
        components=tuple(map(tuple, _rounded(components).tolist())),
    )


def apply_reduction(reduction: Reduction, cells: pl.Series, out: NDArray[np.float32]) -> None:
    components = np.array(reduction.components).T.copy()
    offset = np.array(reduction.mean) @ components
    for start in range(0, len(cells), _BATCH_ROWS):
        batch, block = cells.slice(start, _BATCH_ROWS), out[start : start + _BATCH_ROWS]
        blank = is_blank(batch).to_numpy()
        block[blank, :-1], block[:, -1] = 0, blank
        # In double precision, so that a row's inputs do not depend on the rows beside it.
        projected = _vectors(batch.filter(~blank), reduction.vocabulary) @ components - offset
        block[~blank, :-1] = projected.clip(-10, 10)


def is_reduced(cells: pl.Series) -> bool:
    return cells.dtype in (TEXT, pl.Array)


def is_blank(cells: pl.Series) -> pl.Series:
    return (cells.struct.field("text") if cells.dtype == TEXT else cells).is_null()


def as_text(cells: pl.Series) -> pl.Series:
    return cells.to_frame("text").to_struct(cells.name)


def count_components(features: pl.DataFrame) -> dict[str, int]:
    """How many each text and embedding gets. It is known before anything is encoded or fitted."""
    columns = list(filter(is_reduced, features.iter_columns()))
    counts = {}
    for cells in columns:
        rows = int((~is_blank(cells)).sum())
        count = min(MOST_COMPONENTS, COMPONENTS_IN_ALL // len(columns), rows // ROWS_PER_COMPONENT)
        count = max(count, LEAST_COMPONENTS)
        counts[cells.name] = min(count, cells.dtype.size) if isinstance(cells.dtype, pl.Array) else count
    return counts


def _vectors(cells: pl.Series, vocabulary: Vocabulary | None) -> Matrix:
    if vocabulary is not None:
        return weigh_terms(vocabulary, cells.struct.field("text"))
    return cells.to_numpy().astype(np.float64)


def _principal_components(vectors: Matrix, count: int) -> tuple[Floats, Floats]:
    """The mean and the components, of which those beyond the matrix's rank are zeros.

    They share one scale, at which the first has a deviation of 1: scaled apart, the last and noisiest
    would weigh as much as the first.
    """
    from sklearn.decomposition import PCA

    rows, size = vectors.shape
    mean, components = np.asarray(vectors.sum(axis=0)) / rows, np.zeros((count, size))
    if not size or (vectors**2).sum() / rows - mean @ mean <= 1e-12 * (mean @ mean):
        return mean, components
    if isinstance(vectors, csr_array) and min(rows, size) <= 2 * count:
        vectors = vectors.toarray()
    found = PCA(min(count, rows, size), random_state=0).fit(vectors)
    variances = found.explained_variance_ * (rows - 1) / rows
    for place in np.flatnonzero(variances > 1e-9 * variances[0]):
        axis = found.components_[place]
        # Words that always come together have equal entries, so rounding would pick the largest of them.
        components[place] = axis * np.sign(axis @ _direction(size)) / np.sqrt(variances[0])
    return mean, components


def _direction(size: int) -> Floats:
    """A fixed one, in no simple relation to any data."""
    return np.sin(np.arange(size) + 1)


def _rounded(values: Floats) -> Floats:
    """To six digits of the largest, which halves the stored encoder."""
    largest = np.abs(values).max(initial=0)
    return np.round(values, 5 - int(np.floor(np.log10(largest)))) + 0.0 if largest else values
