"""Made-up applications whose outcome depends on nothing but what a text, or a vector, says."""

import numpy as np
import polars as pl
from scipy.stats import mannwhitneyu

from stepthree.analysis.prepared import prepare
from stepthree.analysis.review import Inputs
from stepthree.reading.files import read_table
from stepthree.records.settings import Settings
from stepthree.sample.draw import draw_sample
from tests.support.samples import loans, roles, table_of

STRONG = ("led", "managed", "launched", "mentored", "designed", "automated", "negotiated", "founded")
WEAK = ("shadowed", "observed", "attended", "assisted", "watched", "visited", "sampled", "browsed")
FILLER = tuple(f"{stem}{end}" for stem in ("team", "plan", "site", "task", "line") for end in "abcdefghijkl")


def applications(rows=2000, seed=0):
    """A latent skill picks the verbs of each résumé, and the outcome follows the skill."""
    rng = np.random.default_rng(seed)
    protected = rng.random(rows) < 0.4
    skill = rng.normal(size=rows) - 0.3 * protected
    texts = []
    for chance in 1 / (1 + np.exp(-1.5 * skill)):
        verbs = np.where(rng.random(6) < chance, rng.choice(STRONG, 6), rng.choice(WEAK, 6))
        texts.append(" ".join(f"{verb.title()} the {rng.choice(FILLER)}." for verb in verbs))
    return {
        "race": np.where(protected, "Black", "White"),
        "resume": texts,
        "score": (1 / (1 + np.exp(-skill - rng.normal(size=rows) + protected))).round(4),
        "repaid": (rng.random(rows) < 1 / (1 + np.exp(-2 * skill))).astype(int),
    }


def photographs(rows=1500, size=384, seed=0):
    """The columns, and unit vectors in which the skill is one of twenty hidden factors."""
    rng = np.random.default_rng(seed)
    factors = rng.normal(size=(rows, 20))
    vectors = factors @ rng.normal(size=(20, size)) + 2 * rng.normal(size=(rows, size))
    columns = {
        "race": rng.choice(["Black", "White"], rows),
        "score": (1 / (1 + np.exp(-factors[:, 0] - rng.normal(size=rows)))).round(4),
        "repaid": (rng.random(rows) < 1 / (1 + np.exp(-2 * factors[:, 0]))).astype(int),
    }
    return columns, (vectors / np.linalg.norm(vectors, axis=1, keepdims=True)).astype(np.float32)


def text_settings(person=None, **changes):
    return Settings(roles=roles(text=["resume"], id=person), time_budget=1, **changes)


def parts_of_ids(rows):
    """The part of each id from 0 up, whatever else its row holds."""
    table = read_table(pl.DataFrame(loans(rows) | {"id": range(rows)}).write_csv().encode())
    return draw_sample(table, roles(id="id")).part


def prepared_of(folder, columns, sentences=None):
    settings = text_settings(
        "id" if "id" in columns else None, text_encoding="sentences" if sentences else "words"
    )
    return prepare(Inputs(table_of(folder, columns)), settings, sentences)


def auc(scores, outcome):
    good = np.asarray(outcome) == 1
    return mannwhitneyu(scores[good], scores[~good]).statistic / good.sum() / (~good).sum()


def held_out_auc(prepared):
    """Of a ridge regression from the training part, on the test part."""
    training, test = prepared.parts["training"], prepared.parts["test"]
    x, y = training.features, training.outcome - training.outcome.mean()
    return auc(test.features @ np.linalg.solve(x.T @ x + 30 * np.eye(x.shape[1]), x.T @ y), test.outcome)
