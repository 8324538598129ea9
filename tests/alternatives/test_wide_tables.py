"""The shortcuts that keep the time in step with the number of columns."""

import numpy as np
import pytest

from stepthree.alternatives.boosting import ScreenedStudent, Student
from stepthree.alternatives.reruns import Reruns
from stepthree.alternatives.screening import screen
from stepthree.records.calibration import Calibration
from stepthree.records.card import Card, Condition, Line
from stepthree.records.models import Candidate, Dense, Layer


@pytest.fixture(scope="module")
def wide():
    """The first 150 inputs are near-copies, which alone would fill the screen."""
    random = np.random.default_rng(0)
    features = random.normal(size=(2000, 400)).astype(np.float32)
    features[:, :150] = features[:, :1] + 0.3 * features[:, :150]
    features[:, 200] = 0
    return features, 2.0 * features[:, 0] + 0.4 * features[:, 333] + 0.5 * np.abs(features[:, 399])


def test_the_screen_keeps_a_weak_input_and_one_that_acts_at_both_ends(wide):
    features, target = wide
    places = screen(features, target, np.ones(len(target)))
    assert {333, 399} <= set(places)
    assert 200 not in places
    assert screen(features[:, :256], target, np.ones(len(target))) is None


def test_screened_trees_read_the_inputs_in_their_own_places(wide):
    features, target = wide
    trees = ScreenedStudent(features[:1500]).imitate(target[:1500], np.ones(1500))
    assert (trees.apply(features[1500:].T) - target[1500:]).std() < 0.15 * target.std()


def models(features, random):
    def layer(outputs, inputs):
        weights, biases = random.normal(size=(outputs, inputs)), random.normal(size=outputs)
        return Layer(weights=weights.tolist(), biases=biases.tolist())

    line = Line(condition=Condition(inputs=(1,), threshold=0.5, feature="x"), points=0.3)
    trees = Student(features).imitate(features[:, 1] * features[:, 2], np.ones(len(features)))
    networks = Dense(layers=(layer(1, 5),)), Dense(layers=(layer(6, 5), layer(3, 6), layer(1, 3)))
    return *networks, trees, Card(lines=(line,))


def test_a_rerun_moves_the_score_as_a_whole_run_does():
    random = np.random.default_rng(1)
    features, score = random.normal(size=(300, 4)).astype(np.float32), random.normal(size=300)
    calibration = Calibration(scores=(-9, 9), logits=(-9, 9))
    for model in models(features, random):
        candidate = Candidate(family="network", description="", model=model, calibration=calibration)
        reruns = Reruns(candidate, features, score)
        for places in ([1], [1, 3]):
            changed = features.copy()
            changed[:, places] = features[::-1, places]
            moved = candidate.logits(changed, score) - candidate.logits(features, score)
            assert moved.any()
            assert reruns.movement(np.array(places), changed[:, places]) == pytest.approx(moved, abs=1e-8)
