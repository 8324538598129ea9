"""What the levels of a column, such as branches or years, add to a forecast of the outcome."""

from collections.abc import Iterable
from dataclasses import dataclass

import numpy as np
from scipy.special import chdtrc, expit

from stepthree.inference.estimate import at_mean_one
from stepthree.records.arrays import Floats, Ints

_BOLDNESS = 4
"""Effects are shrunk this many times less than is best for prediction, so that little is left to learn."""
_MANY_LEVELS = 100


@dataclass(frozen=True)
class LevelEffect:
    gain: float
    """The loss per row that knowing each level's own rate would save, less what chance would seem to."""
    p_value: float


class _Tally:
    def __init__(self, levels: Ints, outcome: Ints | Floats, logits: Floats, weight: Floats | None) -> None:
        probability = expit(logits)
        spread, residual = probability * (1 - probability), outcome - probability
        mass = at_mean_one(weight, len(logits))
        if weight is not None:
            # At this scale a surplus varies as much as its information says, as it does without weights.
            mass *= (mass @ spread) / max(np.square(mass * residual).sum(), 1e-9)
        self.places = np.unique(levels, return_inverse=True)[1]
        self.surplus = np.bincount(self.places, residual * mass)
        self.information = np.bincount(self.places, spread * mass).clip(min=1e-9)
        self.kurtosis = np.bincount(self.places, spread * (1 - 6 * spread) * mass) / self.information**2


def measure_levels(
    levels: Ints, outcome: Ints, logits: Floats, most_bends: int = 0, weight: Floats | None = None
) -> LevelEffect:
    """A score test of one effect for each level, beyond a common one or a smooth curve through them."""
    misfit, freedom, kurtosis = _misfit(_Tally(levels, outcome, logits, weight), most_bends)
    if freedom < 1:
        return LevelEffect(0.0, 1.0)
    if freedom > _MANY_LEVELS:
        # A forecast that is too sure of itself makes any small sets of rows differ, as shuffled ones show.
        shuffled = (np.random.default_rng(seed).permutation(levels) for seed in range(4))
        misfit /= max(
            np.mean([_misfit(_Tally(each, outcome, logits, weight), 0)[0] for each in shuffled]) / freedom, 1
        )
    # Small levels make the statistic vary more than χ² does, which Satterthwaite's scaling allows for.
    inflation = max(1 + kurtosis / 2, 1)
    return LevelEffect(
        (misfit - freedom) / (2 * len(outcome)), float(chdtrc(freedom / inflation, misfit / inflation))
    )


def _misfit(tally: _Tally, most_bends: int) -> tuple[float, int, float]:
    """The statistic, its degrees of freedom, and the levels' mean excess kurtosis."""
    scale = np.sqrt(tally.information)
    degree = min(max(len(scale) // 4, 1), most_bends)
    smooth = np.polynomial.legendre.legvander(np.linspace(-1, 1, len(scale)), degree)
    design, standard = smooth * scale[:, None], tally.surplus / scale
    fitted, _, rank, _ = np.linalg.lstsq(design, standard)
    return (
        float(np.square(standard - design @ fitted).sum()),
        len(scale) - int(rank),
        float(tally.kurtosis.mean()),
    )


def level_offsets(
    ways: Iterable[Ints], outcome: Ints | Floats, logits: Floats, weight: Floats | None = None
) -> Floats:
    """The log odds by which each row's levels depart from `logits`. Levels that add nothing get about 0."""
    offsets, ways = np.zeros(len(logits)), list(ways)
    for levels in ways * 2:
        tally = _Tally(levels, outcome, logits + offsets, weight)
        excess = float((tally.surplus**2 / tally.information).sum()) - len(tally.surplus)
        variance = _BOLDNESS * max(excess, 0) / tally.information.sum()
        offsets += (variance * tally.surplus / (1 + variance * tally.information)).clip(-2, 2)[tally.places]
    return offsets
