import numpy as np
import polars as pl
import pytest

from stepthree.features.choice import with_features
from stepthree.reading.files import read_table
from stepthree.sample.draw import draw_sample
from tests.support.samples import loans, roles, sample_of
from tests.support.texts import applications, photographs

ROWS = 2000
COLUMNS = applications(ROWS) | {"x": loans(ROWS)["x"]}
RNG = np.random.default_rng(1)
BAD, BLACK, SELECTED = COLUMNS["repaid"] == 0, COLUMNS["race"] == "Black", COLUMNS["score"] >= 0.5


def saying(rows, phrases, otherwise=("",)):
    added = np.where(rows, RNG.choice(phrases, ROWS), RNG.choice(otherwise, ROWS))
    return [f"{text} {phrase}" for text, phrase in zip(COLUMNS["resume"], added, strict=True)]


def fate(folder, texts, **changes):
    features = sample_of(folder, COLUMNS | {"resume": texts}, text=["resume"], **changes).summary.features
    return next(feature for feature in features if feature.name == "resume")


LEAKS = {
    "one word": (saying(BAD, ["Defaulted."]), '"defaulted" was tried as a feature. It leaks the outcome'),
    "a negation": (saying(BAD, ["Not repaid."], ["Repaid, not late."]), "leaks the outcome"),
    "several words": (
        saying(BAD, ["Defaulted", "Bankrupt", "Foreclosed", "Evicted", ""]),
        "leaks the outcome",
    ),
    "the decision": (saying(SELECTED, ["Offer sent."]), "copies the contested"),
    "a field of a form": (saying(BLACK, ["Race: B"], ["Race: W"]), 'copies the protected attribute "race"'),
    "first names": (
        saying(BLACK, [f"Name{n}" for n in range(20)], [f"Name{n}" for n in range(20, 50)]),
        'copies the protected attribute "race"',
    ),
    "blank by outcome": (np.where(BAD, None, COLUMNS["resume"]), "leaks the outcome by being blank"),
    "blank by decision": (np.where(SELECTED, COLUMNS["resume"], None), "copies the contested"),
    "blank by group": (np.where(BLACK, None, COLUMNS["resume"]), "copies the protected attribute"),
}


@pytest.mark.parametrize("leak", LEAKS)
def test_a_text_that_gives_the_answer_away_is_left_out(tmp_path, leak):
    texts, reason = LEAKS[leak]
    feature = fate(tmp_path, texts)
    assert (feature.status, feature.guarded) == ("left_out", True)
    assert reason in feature.reason


def test_an_honest_text_stays_and_a_leaking_one_can_be_put_back(tmp_path):
    assert fate(tmp_path, np.where(RNG.random(ROWS) < 0.2, None, COLUMNS["resume"])).status == "used"
    assert fate(tmp_path, LEAKS["one word"][0], put_back=["resume"]).status == "put_back"


@pytest.mark.parametrize(
    ("hidden", "spread", "reason"),
    [
        (None, False, None),
        ("repaid", False, "Number 6 of its vector was tried as a feature. It leaks the outcome"),
        ("repaid", True, "Taken as a whole, it leaks the outcome"),
        ("race", True, 'Taken as a whole, it copies the protected attribute "race"'),
    ],
)
def test_an_embedding_is_left_out_only_if_it_holds_the_answer(tmp_path, hidden, spread, reason):
    columns, vectors = photographs()
    if hidden:
        flag = columns[hidden] == columns[hidden][0]
        vectors += np.outer(flag, RNG.choice([-0.02, 0.02], 384) if spread else np.arange(384) == 5)
    pl.DataFrame(columns | {"photo": vectors, "x": loans(1500)["x"]}).write_parquet(tmp_path / "table")
    feature = with_features(draw_sample(read_table(tmp_path / "table"), roles())).summary.features[0]
    assert feature.status == ("left_out" if hidden else "used")
    assert reason is None or reason in feature.reason


def test_real_reviews_are_honest_text_and_their_rating_is_a_leak(real_data):
    given = {"group": "Age", "protected": [">=40"], "reference": ["<40"], "score": None, "cutoff": None}
    declared = roles(**given, outcome="Recommended IND", text=["Review Text", "Title"])
    features = with_features(draw_sample(read_table(real_data / "reviews.zip"), declared)).summary.features
    fates = {feature.name: feature.status for feature in features}
    assert (fates["Review Text"], fates["Title"], fates["Rating"]) == ("used", "used", "left_out")
