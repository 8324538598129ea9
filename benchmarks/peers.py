"""The search for an alternative beside Fairlearn and OxonFair.

    python -m benchmarks.peers [--splits 20] [--workers 2]

Needs the `peers` extra. Every method gets the same encoded rows and offers candidates. From each method's
candidates Step Three's own rule picks one on the validation rows, and the same confirming test follows, with
accuracy at matched volume as the measure and a margin of 0.04. Finished splits are kept, so it resumes.
"""

import argparse
import json
import time
import warnings
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from multiprocessing import get_context
from pathlib import Path

import numpy as np
import polars as pl
from threadpoolctl import threadpool_limits

from benchmarks.common import WORK, publish, table
from benchmarks.real_tables import (
    ADULT_SCORED,
    BANK,
    COMPAS,
    TAIWAN,
    RealTable,
    prepare_frame,
    with_contested,
)
from stepthree import Settings
from stepthree.alternatives.choice import Search
from stepthree.alternatives.conditions import ConfirmingTest
from stepthree.analysis.local import train_locally
from stepthree.analysis.prepared import Prepared
from stepthree.analysis.trained import Trained
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import declared_measure
from stepthree.inference.part import Part
from stepthree.records.arrays import OTHER, Floats

TABLES = {"Adult": ADULT_SCORED, "COMPAS": COMPAS, "Bank": BANK, "Taiwan": TAIWAN}
Scorer = Callable[[Part], Floats]


def _inputs(rows: Part, with_score: bool) -> Floats:
    return np.column_stack([rows.features, rows.score]) if with_score else rows.features


def _trees():
    """As large as the students that Step Three fits."""
    from lightgbm import LGBMClassifier

    return LGBMClassifier(n_estimators=70, learning_rate=0.1, num_leaves=16, n_jobs=1, verbose=-1)


def _fit_reduction(reduction, search: Search, with_score: bool):
    rows = search.training[search.training.group != OTHER]
    reduction.fit(_inputs(rows, with_score), rows.outcome, sensitive_features=rows.group)
    return reduction


def grid_search(prepared: Prepared, with_score: bool) -> Iterator[Scorer]:
    from fairlearn.reductions import DemographicParity, GridSearch

    sweep = GridSearch(_trees(), DemographicParity(), grid_size=41, grid_limit=1)
    for model in _fit_reduction(sweep, prepared.search, with_score).predictors_:
        yield lambda rows, model=model: model.predict_proba(_inputs(rows, with_score))[:, -1]


def exponentiated_gradient(prepared: Prepared, with_score: bool) -> Iterator[Scorer]:
    """It returns a lottery between models, which is no candidate, so their weighted mean score stands in."""
    from fairlearn.reductions import DemographicParity, ExponentiatedGradient

    search = prepared.search
    larger_group = max(
        np.mean(search.training.group[search.training.group != OTHER] == side) for side in (0, 1)
    )
    gap = abs(search.seen.contrast.gap(search.seen.selected).value)
    for kept in (0.8, 0.6):
        bound = DemographicParity(difference_bound=kept * gap * larger_group)
        fitted = _fit_reduction(ExponentiatedGradient(_trees(), bound, max_iter=10), search, with_score)
        mixture = [(weight, fitted.predictors_[i]) for i, weight in fitted.weights_.items() if weight > 0]
        yield lambda rows, mixture=mixture: sum(
            weight * model.predict_proba(_inputs(rows, with_score))[:, -1] for weight, model in mixture
        )


def oxonfair(prepared: Prepared) -> Iterator[Scorer]:
    """Thresholds on the calibrated contested score for groups inferred by LightGBM, in both of its modes."""
    from oxonfair import DataDict, FairPredictor, group_metrics
    from scipy.special import expit

    from stepthree.alternatives.boosting import learn, predict

    search = prepared.search
    *parts, seen = (rows[rows.group != OTHER] for rows in (search.training, search.validation, search.seen))
    groups = learn(tuple(_inputs(rows, True) for rows in parts), tuple(rows.group for rows in parts))
    # Its cutoff is fixed at one half, so the score is shifted to put the contested cutoff there.
    calibrated = search.criteria.calibrations[0]
    middle = calibrated(seen.score[seen.selected == 1].min())

    def data(rows: Part) -> Floats:
        score = expit(calibrated(rows.score) - middle)
        inferred = expit(predict(groups, _inputs(rows, True)))
        return np.column_stack([1 - score, score, 1 - inferred, inferred])

    encoded: dict[int, Floats] = {}
    for fast in (True, False):
        fair = FairPredictor(
            lambda x: x[:, :2].copy(),
            DataDict(seen.outcome, data(seen), seen.group),
            inferred_groups=lambda x: x[:, 2:],
            use_fast=fast,
        )
        fair.fit(group_metrics.accuracy, group_metrics.demographic_parity, 0.02)
        for offset in fair.frontier[1].T:

            def score(rows: Part, fair=fair, offset=offset) -> Floats:
                if id(rows) not in encoded:
                    encoded[id(rows)] = data(rows)
                fair.offset = offset.T
                return np.diff(fair.predict_proba(encoded[id(rows)]))[:, 0]

            yield score


def step_three(prepared: Prepared) -> Iterator[Scorer]:
    finished = train_locally(prepared, 1)
    pool = Trained.read(finished.results, finished.models.__getitem__).candidates
    if choice := pool.choose(prepared.search):
        yield lambda rows: choice.candidate.logits(rows.features, rows.score)


METHODS = {
    "Step Three": step_three,
    "OxonFair, inferred groups, given the score": oxonfair,
    "Fairlearn GridSearch, given the score": partial(grid_search, with_score=True),
    "Fairlearn GridSearch": partial(grid_search, with_score=False),
    "Fairlearn ExponentiatedGradient, given the score": partial(exponentiated_gradient, with_score=True),
    "Fairlearn ExponentiatedGradient": partial(exponentiated_gradient, with_score=False),
}


def try_split(real: RealTable, split: int, methods: dict[str, Callable]) -> Iterator[dict[str, object]]:
    """The split follows the id, so numbering the rows in another order redraws it."""
    frame, roles = with_contested(real)
    frame = frame.with_columns(number=np.random.default_rng(split).permutation(frame.height))
    roles = roles.model_copy(update={"id": "number"})
    settings = Settings(roles=roles, performance="accuracy", margin=0.04, effort="quick")
    prepared = prepare_frame(frame, settings)
    search, test = prepared.search, prepared.parts["test"]
    confirming = ConfirmingTest(declared_measure(contested_on(test, search.criteria, testing=True)))
    before = test.contrast.ratio(test.selected)
    for name, method in methods.items():
        start = time.process_time()
        chosen = max(method(prepared), key=lambda scorer: search.merit(scorer(search.validation)))
        seconds = time.process_time() - start
        conditions = confirming.conditions(chosen(test))
        confirmed = confirming.passes(conditions)
        after = test.contrast.ratio(conditions.output.selection.share)
        yield {"method": name, "confirmed": confirmed, "before": before, "after": after, "seconds": seconds}


def run_split(name: str, split: int) -> Path:
    path = WORK / "peers" / f"{name}-{split}.json"
    if not path.exists():
        import fairlearn.reductions  # noqa: F401 - so that no method is charged for an import
        import oxonfair  # noqa: F401

        import stepthree.analysis.execution  # noqa: F401

        warnings.simplefilter("ignore")
        with threadpool_limits(1):
            rows = [row | {"table": name, "split": split} for row in try_split(TABLES[name], split, METHODS)]
        path.write_text(json.dumps(rows))
    return path


def summarize(rows: pl.DataFrame) -> str:
    # The gain is the move toward a ratio of 1, and counts only where it was confirmed.
    gain = ((1 - pl.col("before")).abs() - (1 - pl.col("after")).abs()) * pl.col("confirmed")
    text = "# The search beside its peers\n\n"
    text += (
        "From `python -m benchmarks.peers`. Times are processor seconds a split. The gain is the move of the "
        "impact ratio toward 1, counted as 0 where it was not confirmed. Step Three runs at quick effort. "
        "Fairlearn fits 70 trees of 16 leaves: GridSearch at 41 points up to a limit of 1, and "
        "ExponentiatedGradient for 10 iterations at two bounds. OxonFair infers groups with Step Three's own "
        "boosted trees. The peers were not tuned further.\n"
    )
    for (name,), own in rows.with_columns(gain=gain).group_by("table", maintain_order=True):
        ours, lines = own.filter(method="Step Three"), []
        for (method,), theirs in own.group_by("method", maintain_order=True):
            lead = ours["gain"] - theirs["gain"]
            lines.append(
                [
                    method,
                    f"{theirs['confirmed'].mean():.0%}",
                    f"{theirs['after'].mean():.3f}",
                    f"{theirs['gain'].mean():.3f}",
                    ""
                    if method == "Step Three"
                    else f"{lead.mean():+.3f} ± {lead.std() / len(lead) ** 0.5:.3f}",
                    f"{theirs['seconds'].mean():.1f}",
                ]
            )
        text += f"\n## {name}: contested impact ratio {ours['before'].mean():.3f}, {ours.height} splits\n\n"
        header = [
            "Method",
            "Confirmed",
            "Impact ratio",
            "Confirmed gain",
            "Step Three's lead ± s.e.",
            "Seconds",
        ]
        text += table(header, lines)
    return text


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--splits", type=int, default=20)
    parser.add_argument("--workers", type=int, default=2)
    arguments = parser.parse_args()
    (WORK / "peers").mkdir(parents=True, exist_ok=True)
    jobs = [(name, split) for split in range(arguments.splits) for name in TABLES]
    with ProcessPoolExecutor(arguments.workers, get_context("spawn")) as pool:
        paths = list(pool.map(run_split, *zip(*jobs, strict=True)))
    publish("peers", summarize(pl.DataFrame([row for path in paths for row in json.loads(path.read_text())])))


if __name__ == "__main__":
    main()
