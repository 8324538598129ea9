"""Texts and embeddings as a few dense inputs: the principal components of their training rows."""

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from stepthree.features.words import fit_vocabulary, thinned, weigh_terms
from stepthree.records.arrays import Floats
from stepthree.records.encoder import Reduction, Vocabulary

MOST_COMPONENTS = 96
COMPONENTS_IN_ALL = 192
ROWS_PER_COMPONENT = 20
LEAST_COMPONENTS = 8
FIT_ROWS = 20_000
_FIT_BYTES = 20_000_000
_POWER_STEPS = 4
_BATCH_ROWS = 4_096

TEXT = pl.Struct({"text": pl.String})
"""The type of free text among the features, where a plain string is a category."""

Matrix = NDArray[np.float64] | csr_array


def fit_reduction(cells: pl.Series, count: int) -> Reduction:
    """Give it training rows only."""
    known = cells.filter(~is_blank(cells))
    vocabulary = None
    if cells.dtype == TEXT:
        texts = known.struct.field("text")
        known = known[thinned(texts, FIT_ROWS, _FIT_BYTES)]
        vocabulary = fit_vocabulary(known.struct.field("text"))
    else:
        known = known.gather_every((len(known) - 1) // FIT_ROWS + 1)
    # One thread, so that sums are taken in the same order on any number of cores.
    with threadpool_limits(1):
        mean, components = _principal_components(_vectors(known, vocabulary), count)
    return Reduction(
        feature=cells.name,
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
    """By subspace iteration from a fixed start, which needs no dense copy of a sparse matrix.

    They share one scale, at which the first has a deviation of 1: scaled apart, the last and noisiest
    would weigh as much as the first. Those beyond the matrix's rank are zeros.
    """
    rows, size = vectors.shape
    mean = np.asarray(vectors.sum(axis=0)) / rows

    def spread(basis: Floats) -> Floats:
        """The covariance matrix times `basis`."""
        return np.asarray(vectors.T @ (vectors @ basis - mean @ basis) / rows)

    basis = np.random.default_rng(0).standard_normal((size, min(size, count + 16)))
    for _ in range(_POWER_STEPS):
        basis = np.linalg.qr(spread(basis)).Q
    variances, rotation = np.linalg.eigh(basis.T @ spread(basis))
    variances, axes = variances[::-1][:count], (basis @ rotation).T[::-1][:count]
    components = np.zeros((count, size))
    for place in np.flatnonzero(variances > 1e-9 * variances.max(initial=1e-12 * (mean @ mean))):
        axis = axes[place]
        # Words that always come together have equal entries, so rounding would pick the largest of them.
        components[place] = axis * np.sign(axis @ np.sin(np.arange(size) + 1)) / np.sqrt(variances[0])
    return mean, components


def _rounded(values: Floats) -> Floats:
    """To six digits of the largest, which halves the stored encoder."""
    largest = np.abs(values).max(initial=0)
    return np.round(values, 5 - int(np.floor(np.log10(largest)))) + 0.0 if largest else values
