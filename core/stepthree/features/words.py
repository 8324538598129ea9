"""Texts as sparse rows of weighted terms (TF-IDF). A term is a word, or two words in a row."""

import itertools
from collections.abc import Iterator

import numpy as np
import polars as pl
from scipy.sparse import csr_array

from stepthree.records.arrays import Ints
from stepthree.records.encoder import Vocabulary
from stepthree.records.thresholds import LEAST_SHOWN

MOST_TERMS = 5_000
MOST_WORDS = 3_000
"""The words of one text that are read."""
_BATCH_TEXTS = 1_000
_WORD = r"\p{Han}|[\w--\p{Han}]+"
"""Chinese is written without spaces, so each of its characters counts as a word."""


def fit_vocabulary(texts: pl.Series, most: int = MOST_TERMS, people: Ints | None = None) -> Vocabulary:
    """The terms that the most texts share, of those that at least five people use."""
    from sklearn.feature_extraction.text import CountVectorizer, TfidfTransformer

    counter = CountVectorizer(analyzer=_terms, binary=True, min_df=LEAST_SHOWN, dtype=np.int32)
    try:
        present = counter.fit_transform(_words(texts))
    except ValueError:  # No term is shared so widely.
        return Vocabulary(terms=(), weights=())
    shared = np.asarray(present.sum(axis=0)).ravel()
    kept = np.argsort(-shared, kind="stable")
    if people is not None:
        rows = np.arange(len(texts))
        users = (csr_array((np.ones(len(rows)), (people, rows))) @ csr_array(present) > 0).sum(axis=0)
        kept = kept[users[kept] >= LEAST_SHOWN]
    terms, weights = counter.get_feature_names_out(), TfidfTransformer().fit(present).idf_.round(6)
    return Vocabulary(terms=tuple(terms[kept[:most]]), weights=tuple(weights[kept[:most]].tolist()))


def weigh_terms(vocabulary: Vocabulary, texts: pl.Series) -> csr_array:
    """(1 + ln count) × weight, scaled to length 1. A text with none of the terms is all zeros."""
    from sklearn.feature_extraction.text import TfidfVectorizer

    if not vocabulary.terms or not len(texts):
        return csr_array((len(texts), len(vocabulary.terms)))
    weigher = TfidfVectorizer(analyzer=_terms, vocabulary=vocabulary.terms, sublinear_tf=True)
    weigher.idf_ = np.array(vocabulary.weights)
    return csr_array(weigher.transform(_words(texts)))


def thinned(texts: pl.Series, most: int, most_bytes: int) -> slice:
    """Evenly spaced rows, few and short enough to be held as terms."""
    size = int(texts.str.len_bytes().clip(upper_bound=10 * MOST_WORDS).cast(pl.Int64).sum())
    return slice(None, None, max((len(texts) - 1) // most, size // most_bytes) + 1)


def _words(texts: pl.Series) -> Iterator[list[str]]:
    """Python's own patterns know no scripts, and would part a letter from its vowel marks."""
    for start in range(0, len(texts), _BATCH_TEXTS):
        plain = texts.slice(start, _BATCH_TEXTS).fill_null("").str.normalize("NFKC").str.to_lowercase()
        yield from plain.str.extract_all(_WORD).list.head(MOST_WORDS).to_list()


def _terms(words: list[str]) -> list[str]:
    return [*words, *map(" ".join, itertools.pairwise(words))]
