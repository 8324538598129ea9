"""What to train and how. Free of torch, so that planning needs no import of it."""

from dataclasses import dataclass

from stepthree.records.arrays import Floats, Ints


@dataclass(frozen=True)
class Rows:
    """Encoded features, outcomes (1 is favorable) and groups (PROTECTED, REFERENCE or OTHER)."""

    features: Floats
    outcome: Ints
    group: Ints
    weight: Floats | None = None
    """The sampling weight."""

    def __len__(self) -> int:
        return len(self.outcome)

    def first(self, count: int) -> "Rows":
        weight = None if self.weight is None else self.weight[:count]
        return Rows(self.features[:count], self.outcome[:count], self.group[:count], weight)


@dataclass(frozen=True)
class Member:
    """Two hidden layers, with one output unit for each penalty λ.

    The hidden layers and any one of the output units make an ordinary network. With a single penalty
    a member is the published recipe's model; with many, one training run traces a whole frontier.
    The seed alone decides the starting weights and the order of the rows.
    """

    seed: int
    penalties: tuple[float, ...]


@dataclass(frozen=True)
class Recipe:
    """The defaults are the published recipe."""

    learning_rate: float = 1e-3
    weight_decay: float = 0.0
    """Decoupled, as in AdamW. Biases do not decay, since that would cost calibration."""
    rows: int | None = None
    """Each member trains on this many consecutive rows, from a start that its seed decides. None is all."""
    batch: int = 256
    epochs: int = 30
    check_every: int = 1
    """Epochs between two looks at the validation rows."""
    patience: int | None = None
    """A member stops after this many checks without a better validation objective."""
    tolerance: float = 0.0
    """A gain smaller than this is kept, but does not renew the patience."""
    averaging: float = 0.0
    """The decay per step of a moving average of the weights, which is then what is checked and kept."""
    signed: bool = False
    """Penalize the reference group's mean score less the protected group's, not its absolute value."""


def count_parameters(inputs: int, width: int) -> int:
    """N as the published method counts it: the weights of one network, without biases."""
    return inputs * width + width * width + width


def sweep_recipe(width: int, rows: int) -> Recipe:
    """The recipe of an analysis. The decay eases as rows are added, so that the loss falls smoothly."""
    check_every = max(1, 2000 // rows)
    return Recipe(
        learning_rate=0.01 * min(1, (64 / width) ** 0.5),
        weight_decay=min(1.5, 7000 / rows) * (width / 64) ** 0.5,
        rows=rows,
        batch=min(256 if rows < 50_000 else 512, rows),
        epochs=60 * check_every,
        check_every=check_every,
        patience=4 if rows < 20_000 else 3,
        tolerance=1e-4,
        averaging=0.95 if rows < 20_000 else 0.99,
        signed=True,
    )
