"""Training one stack: epochs, the best epoch of each member, and stopping early."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial

import numpy as np
import torch

from stepthree.records.arrays import Ints
from stepthree.records.errors import CancelledError
from stepthree.training.batches import DeviceRows, epoch_batches
from stepthree.training.evaluation import evaluate
from stepthree.training.graphs import GraphedStep, Step
from stepthree.training.recipe import Member, Recipe
from stepthree.training.stack import Stack, Weights, initial_weights


@dataclass(frozen=True)
class TrainedStack:
    weights: Weights
    """Each member at its best check."""
    best_epochs: Ints
    epochs_run: Ints


def train_stack(
    training: DeviceRows,
    validation: DeviceRows,
    width: int,
    members: Sequence[Member],
    recipe: Recipe,
    *,
    should_stop: Callable[[], bool] = lambda: False,
    graphs: bool = True,
) -> TrainedStack:
    """Train the members side by side. Each ends as it would have alone, up to rounding.

    The host waits for the device once per check of the validation rows, never per step.
    """
    device = training.features.device
    penalties = torch.tensor([member.penalties for member in members], device=device)[:, :, None]
    stack = Stack(initial_weights(members, training.features.shape[1], width, device), penalties, recipe)
    best = stack.weights.select(torch.arange(len(members), device=device))
    seeds = np.array([member.seed for member in members])
    lowest = np.full(len(members), np.inf)
    best_epochs, epochs_run, waited = np.zeros((3, len(members)), dtype=np.int64)
    active = np.arange(len(members))
    step = _stepper(stack, training, graphs)

    for epoch in range(1, recipe.epochs + 1):
        if should_stop():
            raise CancelledError
        for rows, targets in epoch_batches(training, seeds[active].tolist(), epoch, recipe):
            step(rows, targets)
        epochs_run[active] = epoch
        if epoch % recipe.check_every and epoch < recipe.epochs:
            continue

        objective = _objective(stack, validation)
        better = objective < lowest[active]
        waited[active] = np.where(objective < lowest[active] - recipe.tolerance, 0, waited[active] + 1)
        lowest[active[better]], best_epochs[active[better]] = objective[better], epoch
        sources, places = (torch.as_tensor(i, device=device) for i in (better.nonzero()[0], active[better]))
        for kept, current in zip(best.layers, stack.average.layers, strict=True):
            kept[places] = current[sources]

        going = waited[active] < (recipe.patience or np.inf)
        if not going.any():
            break
        if not going.all():
            active, stack = active[going], stack.select(torch.as_tensor(going.nonzero()[0], device=device))
            step = _stepper(stack, training, graphs)
    if not np.isfinite(lowest).all():
        raise FloatingPointError("Training diverged: a network's validation loss was never finite.")
    return TrainedStack(best, best_epochs, epochs_run)


def _stepper(stack: Stack, training: DeviceRows, graphs: bool) -> Step:
    step = partial(stack.step, training.features)
    return GraphedStep(step) if graphs and training.features.is_cuda else step


def _objective(stack: Stack, validation: DeviceRows) -> np.ndarray[tuple[int], np.dtype[np.float64]]:
    loss, gap = evaluate(stack.average, validation)
    penalty = stack.penalties[:, :, 0] * (gap if stack.recipe.signed else gap.abs())
    return (loss + penalty).mean(1).cpu().numpy()
