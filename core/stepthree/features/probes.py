"""The guards for texts and embeddings, which are tried through the single features that they hold.

The terms or coordinates that go most with the outcome, a protected attribute or the contested output face
the guards as if they were columns. What is spread over many of them is sought with a ridge regression.
"""

from collections.abc import Iterator

import numpy as np
import polars as pl
from numpy.typing import NDArray
from scipy.sparse import csr_array
from threadpoolctl import threadpool_limits

from stepthree.features import association, guards
from stepthree.features.guards import Targets
from stepthree.features.reduction import TEXT, Matrix, is_blank
from stepthree.features.words import fit_vocabulary, thinned, weigh_terms
from stepthree.records.arrays import Flags, Floats, Ints
from stepthree.records.wording import listed, quoted

PROBED_ROWS = 4_000
WHOLE_LEAK_ACCURACY = 0.95
"""Above the bar for one column, since an honest text holds many features."""
_PROBED_BYTES = 3_000_000
_PROBED_TERMS = 20_000
_RIDGE_COLUMNS = 400
_FOLDS = 4


def suspicion(cells: pl.Series, targets: Targets) -> str | None:
    """Why a text or an embedding should be left out, if it should."""
    blank = is_blank(cells).to_numpy()
    if blank.any() and (reason := guards.suspicion("", pl.Series(np.where(blank, np.nan, 1)), targets)):
        return f"Whether it is blank was tried as a feature. {reason}"
    rows = np.flatnonzero(~blank)
    if len(rows) < 2 * association.MIN_ROWS:
        return None
    with threadpool_limits(1):
        if cells.dtype == TEXT:
            texts = cells.struct.field("text")
            rows = rows[thinned(texts.gather(rows), PROBED_ROWS, _PROBED_BYTES)]
            reasons = _text_reasons(texts.gather(rows), targets.at(rows))
        else:
            rows = rows[:: (len(rows) - 1) // PROBED_ROWS + 1]
            reasons = _embedding_reasons(cells.gather(rows).to_numpy().astype(np.float64), targets.at(rows))
        return next(reasons, None)


def _text_reasons(texts: pl.Series, targets: Targets) -> Iterator[str]:
    vocabulary = fit_vocabulary(texts, _PROBED_TERMS)
    if not vocabulary.terms:
        return
    present = weigh_terms(vocabulary, texts).astype(bool).astype(np.float64)
    for place in _closest(present, targets):
        if reason := guards.suspicion("", pl.Series(present[:, [place]].toarray()[:, 0]), targets):
            yield f"Whether it says {quoted(vocabulary.terms[place])} was tried as a feature. {reason}"
    # Terms are picked on one half and judged on the other, for among thousands some are one-sided by luck.
    first = _halves(len(texts))
    for answer in _answers(targets):
        for side in (0, 1):
            places = _one_sided(present[np.flatnonzero(first)], answer[first], side)
            says_any = present[np.flatnonzero(~first)][:, places].sum(axis=1) > 0
            held_out = targets.at(np.flatnonzero(~first))
            if says_any.any() and (reason := guards.suspicion("", pl.Series(says_any * 1.0), held_out)):
                terms = listed((quoted(vocabulary.terms[place]) for place in places), "or", most=4)
                yield f"Whether it says {terms} was tried as a feature. {reason}"
    yield from _whole_reasons(present, targets)


def _embedding_reasons(vectors: NDArray[np.float64], targets: Targets) -> Iterator[str]:
    for place in _closest(vectors, targets):
        if reason := guards.suspicion("", pl.Series(vectors[:, place]), targets):
            yield f"Number {place + 1} of its vector was tried as a feature. {reason}"
    spread = np.where(np.ptp(vectors, axis=0) > 0, vectors.std(axis=0), np.inf)
    yield from _whole_reasons((vectors - vectors.mean(axis=0)) / spread, targets)


def _answers(targets: Targets) -> list[Ints]:
    """Each is 1, 0, or -1 for a row that is neither."""
    decisions = [] if targets.selected is None else [targets.selected]
    return [targets.outcome, *(attribute.group for attribute in targets.attributes), *decisions]


def _centered(targets: Targets) -> Floats:
    """[rows, targets]: the answers, then any score's ranks, less their means; 0 where there is none."""
    columns = [np.where(answer < 0, np.nan, answer) for answer in _answers(targets)]
    if targets.score is not None:
        columns.append(pl.Series(targets.score).rank().to_numpy())
    table = np.column_stack(columns)
    means: Floats = np.nansum(table, axis=0) / np.isfinite(table).sum(axis=0).clip(min=1)
    return np.asarray(np.nan_to_num(table - means))


def _closest(matrix: Matrix, targets: Targets) -> list[int]:
    """The column that correlates most with each target."""
    return list(dict.fromkeys(_correlations(matrix, _centered(targets)).argmax(axis=0).tolist()))


def _correlations(matrix: Matrix, centered: Floats) -> Floats:
    """[columns, targets]: absolute, and in a scale of each target's own."""
    rows = matrix.shape[0]
    variance = (matrix**2).sum(axis=0) / rows - (matrix.sum(axis=0) / rows) ** 2
    spread = np.sqrt(np.where(variance > 0, variance, np.inf))
    return np.asarray(np.abs(matrix.T @ centered) / spread[:, None])


def _one_sided(present: csr_array, answer: Ints, side: int) -> Ints:
    """The terms that the other side never uses though it should have, commonest first."""
    own, other = (present.T @ (answer == code).astype(float) for code in (side, 1 - side))
    expected = own * (answer == 1 - side).sum() / max(1, (answer == side).sum())
    places = np.flatnonzero((other <= 0.01 * expected) & (expected >= association.MIN_ROWS) & (own >= 5))
    return places[np.argsort(-own[places], kind="stable")]


def _halves(rows: int) -> Flags:
    return np.random.default_rng(0).permutation(rows) < rows / 2


def _ridge(seen: Matrix, answers: Floats, unseen: Matrix) -> Floats:
    """Each target's guesses for the unseen rows, from the columns that correlate most with it."""
    from sklearn.linear_model import Ridge

    answers, guesses = answers - answers.mean(axis=0), []
    for answer, correlations in zip(answers.T, _correlations(seen, answers).T, strict=True):
        chosen = np.argsort(-correlations, kind="stable")[: min(_RIDGE_COLUMNS, len(answer) // 4)]
        known, new = (_dense(matrix[:, chosen]) for matrix in (seen, unseen))
        guesses.append(Ridge(solver="cholesky").fit(known, answer).predict(new))
    return np.column_stack(guesses)


def _dense(matrix: Matrix) -> Floats:
    return matrix.toarray() if isinstance(matrix, csr_array) else matrix


def _whole_reasons(matrix: Matrix, targets: Targets) -> Iterator[str]:
    guesses = np.empty_like(centered := _centered(targets))
    folds = np.random.default_rng(0).permutation(len(guesses)) % _FOLDS
    for fold in range(_FOLDS):
        seen, unseen = np.flatnonzero(folds != fold), np.flatnonzero(folds == fold)
        guesses[unseen] = _ridge(matrix[seen], centered[seen], matrix[unseen])
    nothing = np.zeros(len(guesses), dtype=np.int64)
    outcome, *others = (
        association.balanced_accuracy(guess, nothing, answer)
        for guess, answer in zip(guesses.T, _answers(targets), strict=False)
    )
    whole = "Taken as a whole, it"
    if guards.is_surely_above(outcome, len(guesses), WHOLE_LEAK_ACCURACY):
        yield f"{whole} leaks the outcome: alone, it predicts it with {outcome:.0%} balanced accuracy."
    copied = [f"the protected attribute {quoted(attribute.name)}" for attribute in targets.attributes]
    for what, accuracy in zip([*copied, "the contested decision"], others, strict=False):
        if accuracy >= guards.COPY_ACCURACY:
            yield f"{whole} copies {what}: alone, it gives it with {accuracy:.0%} balanced accuracy."
    if targets.score is not None:
        correlation = association.rank_correlation(guesses[:, -1], nothing, targets.score)
        if correlation >= guards.COPY_CORRELATION:
            yield f"{whole} copies the contested score, with a rank correlation of {correlation:.2f}."
