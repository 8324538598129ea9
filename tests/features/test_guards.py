"""Features that would manufacture an alternative are left out, and honest ones are not."""

import numpy as np
import pytest

from stepthree.records.arrays import TRAINING
from stepthree.records.roles import Comparison
from tests.support.samples import loans, sample_of

LOANS = loans(4000)
RNG = np.random.default_rng(1)
NOISE, CHANCE = RNG.normal(size=4000), RNG.random(4000)
REPAID, BLACK, SCORE = LOANS["repaid"] == 1, LOANS["race"] == "Black", LOANS["score"]


def fate(sample, name="suspect"):
    feature = next(feature for feature in sample.summary.features if feature.name == name)
    assert (name in sample.features.columns) == (feature.status != "left_out")
    return feature


SUSPECTS = {
    "a noisy copy of the outcome": (REPAID ^ (CHANCE < 0.08), "leaks the outcome"),
    "an amount that follows the outcome": (NOISE + 4 * REPAID, "leaks the outcome"),
    "an amount recovered after default": (
        np.where(~REPAID & (CHANCE < 0.6), abs(NOISE), 0),
        "leaks the outcome",
    ),
    "blank exactly after default": (np.where(REPAID, NOISE, np.nan), "by being blank"),
    "filled only after some defaults": (np.where(~REPAID & (CHANCE < 0.3), NOISE, np.nan), "by being blank"),
    "the attribute recoded": (np.where(BLACK, 3, 5), 'copies the protected attribute "race"'),
    "first names": (
        [f"{'bw'[int(b)]}{int(c * 30)}" for b, c in zip(BLACK, CHANCE, strict=True)],
        "attribute",
    ),
    "the score on another scale": (850 - 500 * SCORE**2, "copies the contested score"),
    "bands of the score": (np.select([SCORE < 0.3, SCORE < 0.8], ["C", "B"], "A"), "bands of that score"),
    "the decision": (np.where(SCORE >= 0.5, "accept", "decline"), "copies the contested"),
    "a row number": (np.arange(4000), "identifier"),
    "nearly unique codes": ([f"c{int(chance * 9000)}" for chance in CHANCE], "identifies rows"),
}


@pytest.mark.parametrize("suspect", SUSPECTS)
def test_a_suspect_is_left_out_with_its_reason(tmp_path, suspect):
    values, reason = SUSPECTS[suspect]
    sample = sample_of(tmp_path, LOANS | {"suspect": values})
    assert reason in fate(sample).reason
    assert fate(sample).guarded
    assert sample.features.columns == ["x", "z"]


def test_a_copy_of_a_given_decision_is_left_out(tmp_path):
    decided = SCORE + NOISE / 4 > 0.5
    columns = LOANS | {"hired": decided, "suspect": np.where(decided, "desk", "none")}
    sample = sample_of(tmp_path, columns, score=None, cutoff=None, decision="hired", selected=["true"])
    assert "copies the contested decision" in fate(sample).reason


def test_further_attributes_and_their_copies_are_never_features(tmp_path):
    age = RNG.integers(18, 80, 4000)
    columns = LOANS | {"age": age, "born": 2024 - age, "band": np.where(age < 25, "young", "older")}
    sample = sample_of(
        tmp_path, columns, also=[Comparison(column="age", protected=[">=40"], reference=["<40"])]
    )
    assert sample.features.columns == ["x", "z"]
    assert all('attribute "age"' in fate(sample, name).reason for name in ("born", "band"))


@pytest.mark.parametrize("rows", [120, 500, 5000])
@pytest.mark.parametrize("seed", range(3))
def test_honest_features_are_kept(tmp_path, rows, seed):
    rng = np.random.default_rng(seed + 10)
    columns = loans(rows, seed)
    honest = {
        "proxy": (columns["race"] == "Black") + rng.normal(size=rows) / 2,
        "branch": [f"b{code}" for code in rng.integers(rows // 12, size=rows)],
        "often_blank": np.where(rng.random(rows) < 0.7, np.nan, rng.normal(size=rows)),
        "rare_flag": (np.arange(rows) % 12 == 0).astype(int),
        "mostly_zero": np.where(rng.random(rows) < 0.8, 0, np.exp(columns["x"])),
        "sorted": np.arange(rows) * 4 // rows,
    }
    numbered = columns | honest | {"id": np.arange(rows)}
    assert sample_of(tmp_path, numbered, id="id").features.columns == ["x", "z", *honest]


def test_a_persons_repeated_rows_do_not_pass_for_a_leak(tmp_path):
    people = loans(300) | {
        "id": np.arange(300),
        "suspect": [f"b{code}" for code in RNG.integers(120, size=300)],
    }
    sample = sample_of(tmp_path, {name: np.repeat(values, 8) for name, values in people.items()}, id="id")
    assert fate(sample).status == "used"


def test_guards_see_the_first_third_of_the_split_only(tmp_path):
    numbered = LOANS | {"id": np.arange(4000)}
    training = sample_of(tmp_path, numbered, id="id").division.inspected == TRAINING
    columns = {
        "elsewhere": np.where(training, CHANCE < 0.5, REPAID),
        "there": np.where(training, REPAID, CHANCE < 0.5),
    }
    assert sample_of(tmp_path, numbered | columns, id="id").features.columns == ["x", "z", "elsewhere"]


def test_putting_a_feature_back_is_recorded_and_choosing_it_is_not_enough(tmp_path):
    columns = LOANS | {"suspect": REPAID}
    assert fate(sample_of(tmp_path, columns, features=["x", "suspect"])).status == "left_out"
    sample = sample_of(tmp_path, columns, put_back=["suspect"])
    assert fate(sample).status == "put_back"
    assert any(
        'put back "suspect"' in limit and "leaks the outcome" in limit for limit in sample.summary.limits
    )


def test_other_reasons_for_leaving_a_column_out(tmp_path):
    columns = {
        "remark": [f"spoke with the applicant {row} times" for row in range(4000)],
        "year": [2024] * 4000,
        "opened": ["01/02/2024", "03/04/2024"] * 2000,
        "code": [1, 2, 3, 4] * 1000,
    }
    sample = sample_of(tmp_path, LOANS | columns, exclude=["z"], categorical=["code"])
    expected = {
        "remark": "free text",
        "year": "the same in every",
        "opened": "date order",
        "z": "user excluded",
    }
    for name, words in expected.items():
        assert words in fate(sample, name).reason
        assert not fate(sample, name).guarded
    assert sample.features["code"].head(2).to_list() == ["1", "2"]
