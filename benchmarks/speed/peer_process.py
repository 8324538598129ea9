"""A peer's search on Adult, as a process of its own: `peer_process.py NAME FILE`.

Each imports its own library alone, trains, and scores the other rows with every candidate. It tests nothing
and writes nothing.
"""

import sys

import numpy as np
import pandas as pd
from lightgbm import LGBMClassifier

_SMALL_TREES = {"n_estimators": 100, "num_leaves": 16, "verbose": -1}
rows = pd.read_csv(sys.argv[2]).sample(frac=1, random_state=0)
features = pd.get_dummies(rows.drop(columns=["sex", "race", "income", "contested_score"])).to_numpy(float)
outcome, group = (rows["income"] == ">50K").to_numpy(int), (rows["sex"] == "Male").to_numpy(int)


def fairlearn(share: float, trees: dict[str, int]) -> None:
    from fairlearn.reductions import DemographicParity, GridSearch

    fitted = round(share * len(rows))
    search = GridSearch(LGBMClassifier(**trees), DemographicParity(), grid_size=41)
    search.fit(features[:fitted], outcome[:fitted], sensitive_features=group[:fitted])
    for model in search.predictors_:
        model.predict_proba(features[fitted:])


def oxonfair() -> None:
    from oxonfair import DataDict, FairPredictor, group_metrics

    fitted, tuned = round(0.4 * len(rows)), round(0.5 * len(rows))
    models = [LGBMClassifier(**_SMALL_TREES).fit(features[:fitted], y[:fitted]) for y in (outcome, group)]
    scores = np.hstack([model.predict_proba(features) for model in models])
    validation = DataDict(*(values[fitted:tuned] for values in (outcome, scores, group)))
    fair = FairPredictor(lambda x: x[:, :2].copy(), validation, inferred_groups=lambda x: x[:, 2:])
    fair.fit(group_metrics.accuracy, group_metrics.demographic_parity, 0.02)
    for offset in fair.frontier[1].T:
        fair.offset = offset.T
        fair.predict_proba(scores[tuned:])


{
    "fairlearn": lambda: fairlearn(0.5, {"verbose": -1}),
    "fairlearn-small": lambda: fairlearn(0.4, _SMALL_TREES),
    "fairlearn-one-thread": lambda: fairlearn(0.4, _SMALL_TREES | {"n_jobs": 1}),
    "oxonfair": oxonfair,
}[sys.argv[1]]()
