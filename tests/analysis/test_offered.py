"""Scores that the user's expert made elsewhere."""

import zipfile

import numpy as np
import polars as pl
import pytest
from sklearn.ensemble import HistGradientBoostingClassifier

from stepthree import InputError
from stepthree.report.document import tables_of

TRUTH = pl.col("x1") + 0.8 * pl.col("x2") - 0.5 * pl.col("x3")


def codes(findings):
    return [reason.code for reason in findings.reasons]


def fitted_on(rows, scored):
    inputs = ["x1", "x2", "x3"]
    model = HistGradientBoostingClassifier(max_iter=40, early_stopping=False).fit(
        rows[inputs], rows["repaid"]
    )
    return model.predict_proba(scored[inputs])[:, 1]


def test_a_better_score_is_demonstrated_in_place_of_the_search_and_is_no_feature(run, biased, tmp_path):
    frame = biased(6000).with_columns(risk=-40 * TRUTH + 500, poor=pl.col("x2"))
    findings = run(frame, {"candidate_score": ["poor", "risk"]}, out=tmp_path)
    assert (findings.finding, findings.search.candidates) == ("demonstrated", {"offered": 2})
    assert [(best.passed, best.level) for best in findings.candidates] == [(False, 0.0125), (True, 0.0125)]
    assert (findings.alternative.scrutiny.column, findings.alternative.scrutiny.lower_is_favorable) == (
        "risk",
        True,
    )
    assert "cannot know what their model read" in findings.qualifiers[0].sentence
    statuses = {challenge.code: challenge.status for challenge in findings.challenges}
    assert {statuses[code] for code in ("same_person", "stand_in", "protected_features")} == {
        "cannot_be_checked"
    }
    assert findings.error_rates is None
    assert "scrutiny" in tables_of(findings)
    with zipfile.ZipFile(tmp_path / "evidence.zip") as bundle:
        assert "alternative.json" not in bundle.namelist()
        assert not {b"risk", b"poor"} & set(bundle.read("encoder.json").split(b'"'))


def test_a_model_that_was_fitted_on_these_rows_is_told_from_one_fitted_on_others(run, biased):
    frame = biased(6000)
    frame = frame.with_columns(leaky=fitted_on(frame, frame), honest=fitted_on(biased(30_000, seed=1), frame))
    leaky, honest = (run(frame, {"candidate_score": [name]}) for name in ("leaky", "honest"))
    assert all(check.passed for check in leaky.alternative.checks)
    assert (leaky.finding, codes(leaky)) == ("not_shown", ["saw_outcomes"])
    assert honest.finding == "demonstrated"


def test_a_bonus_for_the_group_is_no_alternative(run, biased):
    frame = biased(6000).with_columns(ours=TRUTH + 0.3 * (pl.col("group") == "b"))
    findings = run(frame, {"candidate_score": ["ours"]})
    assert (findings.finding, codes(findings)) == ("not_shown", ["reads_group"])


@pytest.mark.parametrize(
    ("name", "message"),
    [("partial", "must decide for everyone"), ("score", "named twice"), ("absent", "no column")],
)
def test_a_score_that_cannot_be_tested_is_refused(run, biased, name, message):
    frame = biased(1000).with_columns(partial=pl.when(pl.Series(np.arange(1000) % 9 > 0)).then(TRUTH))
    with pytest.raises(InputError, match=message):
        run(frame, {"candidate_score": [name]})
