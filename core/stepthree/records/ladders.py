"""What the search leaves behind: ladders of ever stronger candidates, fixed without the test rows."""

from collections.abc import Callable
from functools import lru_cache

import numpy as np

from stepthree.records.alternatives import Restriction, Try
from stepthree.records.arrays import Floats
from stepthree.records.base import Record
from stepthree.records.models import Candidate, Dense, Layer, Trees


class Ladder(Record):
    """Its rungs are its `steps`; or with `strengths`, mixtures of two steps, which are 0 and 1."""

    steps: tuple[Candidate, ...]
    strengths: tuple[float, ...] = ()
    is_open: bool = True
    """Whether its family has models between the rungs, and beyond the last."""
    restriction: Restriction | None = None
    entry: int = 0
    """The rung that is tested first."""
    bold: int = 0
    """A stronger rung, in case the first is too weak to show a reduction."""
    chance: float = 0.0
    """The logarithm of the chance that a rung passes, as the rows that are not tested foretell it."""
    merit: float = 0.0
    is_second_best: bool = False
    """Whether those two are for unseen outcomes like the nearest selected's, for want of a better hope."""

    @property
    def height(self) -> int:
        return len(self.strengths or self.steps)

    def rung(self, place: int) -> Candidate:
        if not self.strengths:
            return self.steps[place]
        (weak, strong), share = self.steps, self.strengths[place]
        model = _mix(weak.model, strong.model, share)
        trees = len(model.trees) if isinstance(model, Trees) else 0
        description = strong.description.replace("{trees}", str(trees))
        return strong.model_copy(
            update={"model": model, "slope": self._slope(share), "description": description}
        )

    def scorer(self, features: Floats, score: Floats | None) -> Callable[[int], Floats]:
        """Each rung's log odds on these rows. A mixture's come from its two steps', which is quicker."""
        base = self.steps[0].base(score)
        output = lru_cache(2)(lambda step: self.steps[step].output(features, base))
        if not self.strengths:
            return lambda place: self.steps[place].combine(output(place), score, base)

        def mixed(place: int) -> Floats:
            share = self.strengths[place]
            sloped = self.steps[1].model_copy(update={"slope": self._slope(share)})
            return sloped.combine((1 - share) * output(0) + share * output(1), score, base)

        return mixed

    def _slope(self, share: float) -> float:
        return max((1 - share) * self.steps[0].slope + share * self.steps[1].slope, 0)


def _mix(weak: object, strong: object, share: float) -> Dense | Trees:
    if isinstance(weak, Trees) and isinstance(strong, Trees):
        return Trees(
            trees=tuple(
                tree.model_copy(update={"leaves": tuple(part * leaf for leaf in tree.leaves)})
                for model, part in ((weak, 1 - share), (strong, share))
                for tree in model.trees
                if part
            )
        )
    if not (isinstance(weak, Dense) and isinstance(strong, Dense)):
        raise TypeError("Only two sums of trees, or two networks with the same hidden layers, can be mixed.")
    weights, biases = (
        ((1 - share) * np.array(first) + share * np.array(second)).tolist()
        for (_, first), (_, second) in zip(weak.layers[-1], strong.layers[-1], strict=True)
    )
    return Dense(layers=(*strong.layers[:-1], Layer(weights=weights, biases=biases)))


class Shortlist(Record):
    """The result of one unit of the search."""

    ladders: tuple[Ladder, ...] = ()
    tries: tuple[Try, ...] = ()
    teachers_reach: float | None = None
    proxy_auc: float | None = None
    imitations: tuple[tuple[Candidate, ...], ...] = ()
    """For each candidate score that was made elsewhere: models that predict it from the features."""
