"""Which features a candidate relies on, and which way, found by shuffling each among the test rows."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from stepthree.alternatives.choice import Search
from stepthree.alternatives.contest import Tested
from stepthree.alternatives.directions import find_directions
from stepthree.alternatives.reruns import Reruns
from stepthree.inference import scoring
from stepthree.inference.part import Part
from stepthree.records.alternatives import Reliance, Swapped
from stepthree.records.arrays import Floats, Ints
from stepthree.records.thresholds import LEAST_GROUP

_SCREENED_ROWS = 2_000
_UNDONE = 6
_LISTED = 40
_ROUNDING = 1e-6


class Shuffles:
    """A score that was made elsewhere cannot be run on shuffled rows, so nothing is known of its inputs."""

    def __init__(self, tested: Tested, search: Search) -> None:
        self._tested, self._confirming, self._search = tested, tested.confirming, search
        self._feature_of, self._inputs = np.array(search.feature_of), search.encoder.inputs

    def reliance(self) -> tuple[Reliance, ...]:
        """Largest first."""
        total = sum(share for share, _ in self._screened.values())
        return tuple(
            Reliance.model_validate(
                {"feature": name, "share": share / total, "swapped": self._swapped(name)}
                | {"undone": self.undone([name]) if place < _UNDONE else None}
                | figures
            )
            for place, (name, (share, figures)) in enumerate([*self._screened.items()][:_LISTED])
        )

    def against(self) -> tuple[str, ...]:
        """Those that move the score furthest the wrong way come first."""
        sizes = {
            name: share**0.5 * against
            for name, (share, figures) in self._screened.items()
            if isinstance(against := figures.get("against"), float) and against
        }
        return tuple(sorted(sizes, key=sizes.__getitem__, reverse=True))

    def undone(self, features: Sequence[str]) -> float | None:
        """The share of the reduction in the gap that is lost when these features are shuffled."""
        confirming, tested = self._confirming, self._tested
        if tested.candidate is None:
            return None
        inputs = self._shuffled(confirming.rows, features)
        shuffled = confirming.gap(
            confirming.form.candidate(tested.candidate.logits(inputs, confirming.rows.score))
        )
        own = confirming.gap(tested.conditions.output).value
        reduction = confirming.contested_gap.value - own
        return (shuffled.value - own) / reduction if reduction > 1e-9 else None

    def change_auc(self) -> float | None:
        """How well the change from the contested score tells the protected group from the reference group."""
        rows, calibrations = self._confirming.rows, self._confirming.criteria.calibrations
        if rows.score is None:
            return None
        change, compared = (self._tested.logits - calibrations[0](rows.score)).round(6), rows.members.compared
        held = compared > 0
        protected = rows.members.protected[held] / compared[held]
        return scoring.auc(change[held], protected, (rows.mass * compared)[held]).value

    @cached_property
    def _screened(self) -> dict[str, tuple[float, dict[str, object]]]:
        """For each feature that moves the score: its mean squared movement, and its directions."""
        if (candidate := self._tested.candidate) is None:
            return {}
        rows, found = self._confirming.rows[:_SCREENED_ROWS], {}
        reruns, directions = Reruns(candidate, rows.features, rows.score), find_directions(self._search)
        order = _order(rows)
        for name in dict.fromkeys(self._feature_of.tolist()):
            places = np.flatnonzero(self._feature_of == name)
            moved = reruns.movement(places, rows.features[:, places][order])
            moved[np.abs(moved) < _ROUNDING] = 0
            if moved.any():
                own = places[~directions.is_spike[places]]
                values = rows.features[:, own]
                figures = self._directions(
                    own, values[order] - values, moved * rows.mass, directions.signs[own]
                )
                found[name] = float(np.average(np.square(moved), weights=rows.mass)), figures
        return dict(sorted(found.items(), key=lambda item: -item[1][0]))

    def _directions(self, own: Ints, steps: Floats, moved: Floats, signs: Ints) -> dict[str, object]:
        """`steps` are the changes in one feature's inputs, and `moved` those in the score, by weight."""
        if own[0] >= len(self._inputs):
            return {}
        toward = np.sign(steps) * signs
        # Two values are in order only if every input that differs has a direction, and these agree.
        ordered = np.abs(toward.sum(axis=1)) == (steps != 0).sum(axis=1)
        figures: dict[str, object] = {"against": _upward(-toward.sum(axis=1)[ordered], moved[ordered])}
        kinds = [self._inputs[place].kind for place in own]
        if "curve" in kinds:
            curve = kinds.index("curve")
            return figures | {"predicts": int(signs[curve]), "rising": _upward(steps[:, curve], moved)}
        counts = np.abs(steps).sum(axis=0)
        effects = {
            self._inputs[place].words[0]: float(moved @ step) / count
            for place, kind, step, count in zip(own, kinds, steps.T, counts, strict=True)
            if kind == "word" and count >= LEAST_GROUP
        }
        for key, side in (("favors", 1), ("disfavors", -1)):
            leaning = {word: side * effect for word, effect in effects.items() if side * effect > 0}
            figures[key] = max(leaning, key=leaning.__getitem__, default=None)
        return figures

    def _swapped(self, name: str) -> Swapped | None:
        rows, after = self._confirming.rows, self._tested.conditions.output.selection
        if rows.selected is None or after is None:
            return None
        sides = np.array([after.share - rows.selected, rows.selected - after.share]).clip(min=0)
        if sides.sum(axis=1).min() < LEAST_GROUP:
            return None
        sides *= rows.mass
        own = [place for place, entry in enumerate(self._inputs) if entry.feature == name]
        reading = self._search.encoder.readings.get(name)
        if curves := [place for place in own if self._inputs[place].kind == "curve"]:
            curve, encoded = self._inputs[curves[0]], rows.features[:, curves[0]]
            sides *= encoded != 0
            if (reading and reading.kind == "date") or not sides.any(axis=1).all():
                return None
            added, dropped = sides @ np.interp(encoded, curve.y, curve.x) / sides.sum(axis=1)
            return Swapped(word=None, added=added, dropped=dropped)
        if not (words := [place for place in own if self._inputs[place].kind == "word"]):
            return None
        shares = sides @ rows.features[:, words] / sides.sum(axis=1, keepdims=True)
        most = int(np.abs(shares[0] - shares[1]).round(9).argmax())
        return Swapped(
            word=self._inputs[words[most]].words[0], added=shares[0, most], dropped=shares[1, most]
        )

    def _shuffled(self, rows: Part, features: Sequence[str]) -> Floats:
        inputs, own = rows.features.copy(), np.isin(self._feature_of, features)
        inputs[:, own] = inputs[:, own][_order(rows)]
        return inputs


def _order(rows: Part) -> Ints:
    return np.random.default_rng(0).permutation(len(rows))


def _upward(steps: Floats, moved: Floats) -> float | None:
    """The share of the movement that goes the way of the steps."""
    along = np.sign(steps) * moved
    return float(along.clip(min=0).sum() / np.abs(along).sum()) if along.any() else None
