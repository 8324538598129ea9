"""A survey that was made under one margin, measure and effort gives the review for any other."""

import polars as pl
import pytest

from stepthree.analysis.outlook import review_of
from stepthree.analysis.parts import part_of
from stepthree.analysis.review import Inputs, bearing_on_rows, examine, survey
from stepthree.inference.criteria import fix_criteria
from stepthree.inference.forms import contested_on
from stepthree.inference.measures import declared_measure
from stepthree.records.arrays import TRAINING, VALIDATION
from stepthree.records.settings import Settings
from tests.support.samples import loans, roles, table_of

UNSCORED = {"score": None, "cutoff": None, "exclude": ["score"]}
DECIDED = UNSCORED | {"decision": "approved", "selected": ["1"]}
STATED = {"loss": 0.55, "gap": 0.1, "rows": 5000, "base_rate": 0.47}


@pytest.mark.parametrize(
    ("columns", "contested", "changes"),
    [
        ({}, {}, {}),
        ({}, {}, {"performance": "auc", "margin_points": 2}),
        (DECIDED, {}, {}),
        (DECIDED | {"outcome": "seen"}, {}, {"unseen_odds": 2, "margin_points": 1}),
        (UNSCORED, STATED, {}),
    ],
)
def test_the_review_is_that_of_a_fresh_survey_and_its_margin_is_the_tests(
    tmp_path, columns, contested, changes
):
    frame = pl.DataFrame(loans(800)).with_columns(approved=(pl.col("score") > 0.5).cast(int))
    frame = frame.with_columns(seen=pl.when(approved=1).then("repaid"))
    inputs = Inputs(table_of(tmp_path, frame.to_dict()))
    settings = Settings(
        roles=roles(**columns, features=["x", "z"], features_known_at_decision=True),
        contested=contested | {"parameters": 300, "training_rows": 900},
        **{"margin": 0.2, "least_reduction": 0.3, "effort": "quick", "time_budget": 3, "seed": 4} | changes,
        fit={"c3": 1},
    )
    plain = bearing_on_rows(settings)
    assert plain == Settings(roles=roles(**columns, features=["x", "z"]), contested=contested)
    fresh, sample = examine(inputs, settings)
    assert review_of(survey(inputs, plain)[0], settings) == fresh

    if "unseen_odds" in changes:
        assert (fresh.data.design.named, fresh.data.design.found) == (("unseen",), ())
        return
    rows = part_of(sample, sample.rows_in(TRAINING, VALIDATION))
    measure = declared_measure(
        contested_on(rows, fix_criteria(rows, settings, fresh.performance), testing=False)
    )
    assert 0 < fresh.margin_meaning.allowance == pytest.approx(measure.allowance.value)
