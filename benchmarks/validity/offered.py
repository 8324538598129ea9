"""How often a score that was made elsewhere is suspected, rightly and wrongly.

    python -m benchmarks.validity.offered [--tables 30]

Each table holds one column for each way of making the score. Finished tables are kept.
"""

import argparse
import json
from collections.abc import Iterator
from dataclasses import replace

import numpy as np
import polars as pl
from scipy.special import expit, logit
from sklearn.ensemble import HistGradientBoostingClassifier, RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from threadpoolctl import threadpool_limits

from benchmarks.common import WORK, publish, table
from benchmarks.real_tables import compared, prepare_frame
from benchmarks.validity.designs import SMALLEST_SWEEP
from benchmarks.validity.summary import rate, shown
from benchmarks.validity.worlds import People, random_world
from stepthree import Settings
from stepthree.alternatives.contest import Contest
from stepthree.analysis.local import train_locally
from stepthree.analysis.trained import Trained
from stepthree.inference.forms import contested_on
from stepthree.records.arrays import Floats
from stepthree.records.findings import METHOD

_ROWS = 8000
_SIGNS = {
    "saw_outcomes": "Withheld for seeing the outcomes",
    "reads_group": "Withheld for reading the group",
    "leans_to_group": "Said to lean to the group",
}
_MODELS = {
    "Logistic regression": LogisticRegression,
    "30 boosted trees of 8 leaves": lambda: HistGradientBoostingClassifier(max_iter=30, max_leaf_nodes=8),
    "100 boosted trees of 31 leaves": HistGradientBoostingClassifier,
    "A forest of 20 trees": lambda: RandomForestClassifier(20, min_samples_leaf=10, random_state=0),
}


def _scores(people: People, others: People) -> Iterator[tuple[str, Floats]]:
    for name, make in _MODELS.items():
        for rows, words in ((others, "other rows"), (people, "these rows")):
            model = make().fit(rows.x, rows.outcome)
            yield f"{name}, fitted on {words}", model.predict_proba(people.x)[:, 1].clip(0.002, 0.998)
    for bonus in (0.1, 0.3):
        best = logit(people.forecast.clip(1e-4, 1 - 1e-4))
        yield f"The best forecast, with {bonus} in log odds for the group", expit(best + bonus * people.group)


def try_table(index: int) -> list[dict[str, object]]:
    random = np.random.default_rng([7, index])
    world = random_world(random)
    people, others = (world.draw(_ROWS, random) for _ in range(2))
    scores = dict(_scores(people, others))
    contested = expit(logit(people.forecast.clip(1e-4, 1 - 1e-4)) + 0.5 * people.noise)
    known = {"group": people.group * 1, "outcome": people.outcome * 1, "contested": contested}
    frame = pl.DataFrame(people.x).hstack(pl.DataFrame(known | scores))
    roles = compared("group", "1", "0", "outcome", "1", score="contested", candidate_score=list(scores))
    prepared = prepare_frame(frame, Settings(roles=roles, **SMALLEST_SWEEP))
    search_alone = prepared.review.grid.model_copy(update={"cells": ()})
    prepared = replace(prepared, review=prepared.review.model_copy(update={"grid": search_alone}))
    finished = train_locally(prepared, workers=1)
    field = Trained.read(finished.results, finished.models.__getitem__).field(prepared)
    form = contested_on(prepared.parts["test"], prepared.search.criteria, testing=True)
    return [tested.scrutiny.model_dump() for tested in Contest(field, form).results]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("--tables", type=int, default=30)
    tables, records = parser.parse_args().tables, []
    (kept := WORK / f"offered-{METHOD}").mkdir(parents=True, exist_ok=True)
    for index in range(tables):
        if not (path := kept / f"{index}.json").exists():
            with threadpool_limits(1):
                path.write_text(json.dumps(try_table(index)))
        records += json.loads(path.read_text())
    rows = [
        [name, *(shown(rate(own, sign)) for sign in _SIGNS)]
        for (name,), own in pl.DataFrame(records).group_by("column", maintain_order=True)
    ]
    publish(
        "offered",
        "# Scores that were made elsewhere\n\nFrom `python -m benchmarks.validity.offered`, on "
        f"{tables} simulated tables of {_ROWS:,} rows. Intervals are 95%.\n\n"
        + table(["The score", *_SIGNS.values()], rows),
    )


if __name__ == "__main__":
    main()
