"""Texts as sparse rows of weighted terms (TF-IDF). A term is a word, or two words in a row."""

import numpy as np
import polars as pl
from scipy.sparse import csr_array, vstack

from stepthree.records.encoder import Vocabulary

MOST_TERMS = 5_000
MOST_WORDS = 3_000
"""The words of one text that are read."""
LEAST_TEXTS = 3
"""A term that fewer texts share is not kept."""
_BATCH_TEXTS = 1_000
_WORD = r"\p{Han}|[\w--\p{Han}]+"
"""Chinese is written without spaces, so each of its characters counts as a word."""


def fit_vocabulary(texts: pl.Series, most: int = MOST_TERMS) -> Vocabulary:
    """The terms that the most texts share."""
    batches = [batch.group_by("term").agg(texts=pl.len()) for batch in map(_terms, _batches(texts))]
    shared = pl.concat(batches).group_by("term").sum().filter(pl.col("texts") >= LEAST_TEXTS)
    kept = shared.sort("texts", "term", descending=[True, False]).head(most)
    weights = 1 + np.log((1 + len(texts)) / (1 + kept["texts"].to_numpy()))
    return Vocabulary(terms=tuple(kept["term"]), weights=tuple(weights.round(6).tolist()))


def weigh_terms(vocabulary: Vocabulary, texts: pl.Series) -> csr_array:
    """(1 + ln count) × weight, scaled to length 1. A text with none of the terms is all zeros."""
    places = pl.DataFrame({"term": pl.Series(vocabulary.terms, dtype=pl.String)}).with_row_index("place")
    weights, blocks = np.array(vocabulary.weights), []
    for batch in _batches(texts):
        found = _terms(batch).join(places, on="term").sort("row", "place")
        row, place, count = (found[name].to_numpy().astype(np.int32) for name in ("row", "place", "count"))
        values = (1 + np.log(count)) * weights[place]
        values /= np.sqrt(np.bincount(row, values**2))[row]
        blocks.append(csr_array((values, (row, place)), shape=(len(batch), len(weights))))
    return csr_array(vstack(blocks, format="csr"))


def thinned(texts: pl.Series, most: int, most_bytes: int) -> slice:
    """Evenly spaced rows, few and short enough to be held as terms."""
    size = int(texts.str.len_bytes().clip(upper_bound=10 * MOST_WORDS).cast(pl.Int64).sum())
    return slice(None, None, max((len(texts) - 1) // most, size // most_bytes) + 1)


def _batches(texts: pl.Series) -> list[pl.Series]:
    return [texts.slice(start, _BATCH_TEXTS) for start in range(0, max(1, len(texts)), _BATCH_TEXTS)]


def _terms(texts: pl.Series) -> pl.DataFrame:
    """Each term of each row, with its count there."""
    words = texts.str.normalize("NFKC").str.to_lowercase().str.extract_all(_WORD).list.head(MOST_WORDS)
    single = words.to_frame("term").with_row_index("row").explode("term").drop_nulls()
    row, term = pl.col("row"), pl.col("term")
    pairs = single.select(row, pl.when(row == row.shift(-1)).then(term + " " + term.shift(-1))).drop_nulls()
    return pl.concat([single, pairs]).group_by("row", "term").agg(count=pl.len())
