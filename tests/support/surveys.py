"""A seeded sample whose weights follow the outcome and the group."""

import numpy as np
import polars as pl
from scipy.special import expit


def survey(rows=1200):
    random = np.random.default_rng(7)
    protected, x = random.random(rows) < 0.4, random.normal(size=rows)
    score = expit(x - 0.5 * protected + 0.3).round(3)
    repaid = random.random(rows) < score
    weight = random.lognormal(0, 0.4, rows) * np.where(repaid, 4, 1) * np.where(protected, 0.5, 1)
    return pl.DataFrame(
        {
            "race": np.where(protected, "Black", "White"),
            "x": x.round(3),
            "score": score,
            "repaid": repaid * 1,
            "product": random.choice(list("abc"), rows),
            "person": random.integers(rows // 2, size=rows) * 2 + protected,
            "wt": weight.round(2),
        }
    )
