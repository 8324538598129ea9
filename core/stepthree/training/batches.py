"""Rows on the training device, and the batches that each member draws from them."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

import numpy as np
import torch
from torch import Tensor

from stepthree.records.arrays import PROTECTED, REFERENCE, Ints
from stepthree.training.recipe import Recipe, Rows

_ENTRIES_AT_ONCE = 2**22


@dataclass(frozen=True)
class DeviceRows:
    """Rows copied to a device once, to be shared by every stack that trains there."""

    features: Tensor
    outcome: Tensor
    group: Tensor
    mass: Tensor
    """How much each row counts, at a mean of 1."""

    @classmethod
    def of(cls, rows: Rows, device: torch.device) -> "DeviceRows":
        mass = np.ones(len(rows)) if rows.weight is None else rows.weight / rows.weight.mean()
        return cls(
            torch.as_tensor(rows.features, dtype=torch.float32, device=device),
            torch.as_tensor(rows.outcome, dtype=torch.float32, device=device),
            torch.as_tensor(rows.group, dtype=torch.int8, device=device),
            torch.as_tensor(mass, dtype=torch.float32, device=device),
        )

    def __len__(self) -> int:
        return len(self.outcome)


def gap_weights(group: Tensor, mass: Tensor) -> Tensor:
    """Weights along the last axis under which scores sum to the signed gap; zero if a group is absent."""
    reference, protected = (group == REFERENCE) * mass, (group == PROTECTED) * mass
    references, protecteds = reference.sum(-1, keepdim=True), protected.sum(-1, keepdim=True)
    weights = reference / references.clamp(min=1e-12) - protected / protecteds.clamp(min=1e-12)
    return weights * ((references > 0) & (protecteds > 0))


def row_order(seed: int, epoch: int, rows: int, available: int) -> Ints:
    """The rows that a member with this seed visits in an epoch. Fewer rows are a subset of more."""
    start = np.random.default_rng([seed, 2]).integers(available)
    return (start + np.random.default_rng([seed, 1, epoch]).permutation(rows)) % available


def epoch_batches(
    data: DeviceRows, seeds: Sequence[int], epoch: int, recipe: Recipe
) -> Iterator[tuple[Tensor, Tensor]]:
    """Yield row numbers [members × batch] and targets [3, members, 1, batch] for each step of an epoch.

    The targets are the outcome and each row's weight in the loss and in the gap. The last batch is
    padded with rows of no weight, so that every step has one shape and can be replayed as a CUDA graph.
    """
    device = data.features.device
    distinct, inverse = np.unique(seeds, return_inverse=True)
    places = torch.as_tensor(inverse, device=device)
    count, batch = recipe.rows or len(data), recipe.batch
    steps = -(-count // batch)
    order = np.full((len(distinct), steps * batch), -1)
    order[:, :count] = [row_order(int(seed), epoch, count, len(data)) for seed in distinct]
    by_step = torch.as_tensor(order, device=device).view(len(distinct), steps, batch).transpose(0, 1)
    for block in by_step.split(max(1, _ENTRIES_AT_ONCE // (len(seeds) * batch))):
        real, rows = block >= 0, block.clamp(min=0)
        mass = data.mass[rows] * real
        gap = gap_weights(data.group[rows], mass)
        targets = torch.stack([data.outcome[rows], mass / mass.sum(-1, keepdim=True), gap], dim=1)
        yield from zip(rows[:, places].flatten(1), targets[:, :, places, None], strict=True)
