"""Large tables with many categories and interactions, which a small sample learns only in part."""

from dataclasses import dataclass

import numpy as np
import polars as pl
from scipy.special import expit

from stepthree.inference.logistic import level_shift
from stepthree.records.arrays import Floats

_LEVELS = (4, 7, 12, 20, 35, 60)
_AMOUNTS = 8
CATEGORIES = tuple(f"kind{place}" for place in range(len(_LEVELS)))


@dataclass(frozen=True)
class Population:
    seed: int
    signal: float = 1.6
    """The deviation of the outcome's log odds."""
    telling: float = 1.2
    """That of the group's."""
    overlap: float = 0.4
    """The correlation of the two."""
    direct: float = 0.0
    """The shift against the protected group that no feature explains."""
    rate: float = 0.7
    share: float = 0.3
    sharp: float = 0.0
    """The weight of a rule that is slow to learn, and holds just where the features tell the group."""
    crossed: bool = False
    """Whether that rule is of a product, which takes far more rows to learn."""

    def draw(self, rows: int) -> pl.DataFrame:
        return self.draw_with_chances(rows)[0]

    def draw_with_chances(self, rows: int) -> tuple[pl.DataFrame, Floats, Floats]:
        """Also each row's chance of the favorable outcome, and of being in the protected group."""
        fixed, random = np.random.default_rng(self.seed), np.random.default_rng([self.seed, 0, 1])
        amounts = random.standard_normal((_AMOUNTS, rows))
        kinds = [random.choice(count, rows, p=fixed.dirichlet(np.full(count, 3.0))) for count in _LEVELS]
        merit, other = (_function(amounts, kinds, fixed) for _ in range(2))
        other = _standard(other - merit * np.mean(merit * other))
        leaning = self.telling * (np.sqrt(1 - self.overlap**2) * other - self.overlap * merit)
        logits = self.signal * merit
        if self.sharp:
            leaning = self.telling * np.array([1, -1, 1, -1] + [0] * 8)[kinds[2]]
            rule = amounts[0] * (amounts[1] if self.crossed else 1) - 0.25 * np.sign(leaning)
            logits = np.where(leaning != 0, self.sharp * rule, logits)
        resemblance = expit(leaning + level_shift(leaning, self.share))
        protected = random.random(rows) < resemblance
        logits = logits - self.direct * protected
        chance = expit(logits + level_shift(logits, self.rate))
        favorable = random.random(rows) < chance
        columns = {f"x{place}": values.round(3) for place, values in enumerate(amounts)}
        columns |= {
            name: np.char.add("k", kind.astype(str)) for name, kind in zip(CATEGORIES, kinds, strict=True)
        }
        columns |= {"group": np.where(protected, "b", "a"), "repaid": favorable * 1}
        return pl.DataFrame(columns), chance, resemblance


def _function(amounts: Floats, kinds: list[np.ndarray], fixed: np.random.Generator) -> Floats:
    """Half of its variance is in lines and curves, and a quarter each in categories and interactions."""
    smooth = fixed.standard_normal(_AMOUNTS) @ amounts + fixed.standard_normal(3) @ np.abs(amounts[:3])
    by_kind = sum(fixed.standard_normal(count)[kind] for count, kind in zip(_LEVELS, kinds, strict=True))
    crossed = (
        amounts[3] * amounts[4] * fixed.standard_normal()
        + amounts[5] * fixed.standard_normal(_LEVELS[2])[kinds[2]]
        + fixed.standard_normal(_LEVELS[:2])[kinds[0], kinds[1]]
        + fixed.standard_normal(_LEVELS[1:3])[kinds[1], kinds[2]]
    )
    return _standard(2**0.5 * _standard(smooth) + _standard(by_kind) + _standard(crossed))


def _standard(values: Floats) -> Floats:
    return (values - values.mean()) / values.std()
